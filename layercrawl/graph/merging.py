"""Makes one node of an account's or a message's several names, at the end of a round."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from layercrawl.graph.aliases import resolve
from layercrawl.graph.database import Transaction
from layercrawl.graph.nodes import from_key
from layercrawl.graph.settling import Touched
from layercrawl.naming import Naming, layer_of, make_key
from layercrawl.parsing.rows import Label, Props
from layercrawl.statements import statement

# Which of two nodes' states says more. A message has none, and counts as discovered.
_STATE_RANK = {"discovered": 0, "selected": 1, "missing": 2, "failed": 3, "private": 4, "fetched": 5}
_OUTCOME = ("reason", "truncated", "covered_from", "covered_until")
_HOW_REACHED = ("hop", "sampler", "parent", "_turn", "_depth")


@dataclass(eq=False)
class _Group:
    """Nodes that are to become one."""

    key: str
    nodes: list[Props]
    names: set[str] = field(default_factory=set)  # further aliases
    stable_id: str | None = None


def apply_claims(tx: Transaction, naming: Naming) -> tuple[Touched, set[str]]:
    """Also returns the keys of all the accounts that claims were about."""
    claims: list[Props] = tx.value(statement("identity/take_claims"))
    touched = Touched()
    if not claims:
        return touched, set()
    accounts = _group_accounts(tx, [claim for claim in claims if claim["label"] == "Account"])
    moved = {node["key"]: group.key for group in accounts for node in group.nodes if node["key"] != group.key}
    scoped = tx.value(statement("identity/scoped_messages"), keys=list(moved)) if moved else []
    rekeyed: dict[str, str] = {key: moved[account] + key.removeprefix(account) for account, key, _ in scoped}
    if moved:
        tx.run(statement("identity/move_children"), pairs=[*map(list, moved.items())])
    _fold(tx, "Account", accounts, naming, touched)
    _fold(tx, "Message", _group_rekeyed(tx, rekeyed), naming, touched)

    claimed: list[str] = [claim["key"] for claim in claims if claim["label"] == "Message"]
    albums = {rekeyed.get(key, key) for key in claimed}
    albums |= {rekeyed[key] for _, key, has_members in scoped if has_members}
    # Messages that have just arrived under an account's key may be members of albums that it already had.
    albums |= set(resolve(tx, "Message", rekeyed.values()).values())
    _fold(tx, "Message", _group_albums(tx, albums), naming, touched)
    return touched, {group.key for group in accounts}


def _load(tx: Transaction, label: Label, keys: Iterable[str]) -> dict[str, Props]:
    wanted = sorted(set(keys))
    rows = tx.value(statement("identity/nodes", Label=label), keys=wanted) if wanted else []
    return {node["key"]: node for node in rows}


def _group_accounts(tx: Transaction, claims: list[Props]) -> list[_Group]:
    names = {
        name
        for claim in claims
        for name in (claim["key"], claim.get("main"), claim.get("id_key"), *claim["aliases"])
        if name
    }
    aliases = resolve(tx, "Account", names)
    nodes = _load(tx, "Account", (aliases.get(name, name) for name in names))
    holders = {key: _Group(key, [node], stable_id=node.get("stable_id")) for key, node in nodes.items()}
    holders |= {alias: holders[key] for alias, key in aliases.items() if key in holders}
    for claim in claims:
        group = holders[claim["key"]]
        group.stable_id = group.stable_id or claim.get("stable_id")
    for claim in claims:
        group = holders[claim["key"]]
        if claim.get("stable_id") not in (None, group.stable_id):
            continue
        main, *others = (
            name if _is_free(name, group, holders) else None for name in (claim.get("main"), *claim["aliases"])
        )
        for name in filter(None, (claim.get("id_key"), main, *others)):
            other = holders.setdefault(name, group)
            group.names.add(name)
            if other is not group:
                group.nodes += other.nodes
                group.names |= other.names
                group.stable_id = group.stable_id or other.stable_id
                holders |= {each: group for each in _all_names(other) | {name} if holders.get(each) is other}
        group.key = main or claim.get("id_key") or group.key
    return sorted({holders[claim["key"]] for claim in claims}, key=lambda group: group.key)


def _is_free(name: str | None, group: _Group, holders: dict[str, _Group]) -> bool:
    """Two accounts never merge through a name that has changed hands."""
    rival = holders.get(name or "")
    return not (rival and group.stable_id and rival.stable_id not in (None, group.stable_id))


def _group_rekeyed(tx: Transaction, rekeyed: dict[str, str]) -> list[_Group]:
    members = defaultdict(list)
    for key, node in _load(tx, "Message", [*rekeyed, *rekeyed.values()]).items():
        members[rekeyed.get(key, key)].append(node)
    return [_Group(key, nodes) for key, nodes in sorted(members.items())]


def _group_albums(tx: Transaction, keys: set[str]) -> list[_Group]:
    albums = _load(tx, "Message", keys)
    others = {
        key: {_sibling(key, member) for member in album.get("members", [])} - {key} for key, album in albums.items()
    }
    known = _load(tx, "Message", (name for names in others.values() for name in names))
    groups, taken = [], set(albums)
    for key, names in sorted(others.items()):
        # A message that was read in its own right is not folded into another.
        free = {name for name in names - taken if "page" not in known.get(name, {})}
        taken |= free
        groups.append(_Group(key, [albums[key], *(known[name] for name in sorted(free) if name in known)], free))
    return groups


def _sibling(key: str, identifier: str) -> str:
    scope, slash, _ = key.rpartition("/")
    return f"{scope}/{identifier}" if slash else make_key(layer_of(key), identifier)


def _all_names(group: _Group) -> set[str]:
    return group.names.union(*([node["key"], *node.get("aliases", [])] for node in group.nodes))


def _joined(label: Label, group: _Group, naming: Naming) -> Props:
    """The node that knows most wins each property, and of two such the later."""
    nodes = sorted(
        group.nodes, key=lambda node: (_STATE_RANK[node.get("state", "discovered")], node.get("page", 0), node["key"])
    )
    best = nodes[-1]
    first = min(
        (node for node in nodes if node.get("state") == best.get("state")), key=lambda node: node.get("page", 2**62)
    )
    joined = {name: value for node in nodes for name, value in node.items()}
    joined |= {name: best.get(name) for name in _OUTCOME} | {name: first.get(name) for name in _HOW_REACHED}
    joined["discovered_hop"] = min(node["discovered_hop"] for node in nodes)
    joined["stable_id"] = group.stable_id
    # A message's key follows its account's aliases, so only the other ids of an album need their own.
    aliases = _all_names(group) if label == "Account" else group.names
    joined["aliases"] = sorted(aliases - {group.key}) or None
    derived = from_key(label, group.key, naming)
    if best.get("url") not in (None, from_key(label, best["key"], naming)["url"]):
        del derived["url"]  # a rule's URL is better than one made from the key
    if "stable_id" in first:  # it has been in the sample under its true name, and its tosses stand
        del derived["draw"]
        joined["draw"] = first["draw"]
    if annotated := sorted({name for node in nodes for name in node.get("_annotated", [])}):
        joined["_annotated"] = annotated
    return joined | derived


def _fold(tx: Transaction, label: Label, groups: list[_Group], naming: Naming, touched: Touched) -> None:
    rows, pairs, changed = [], [], []
    for group in groups:
        keys = sorted(node["key"] for node in group.nodes)
        survivor = group.key if group.key in keys else keys[0]
        rows.append({"was": survivor, "properties": _joined(label, group, naming)})
        pairs += [[key, survivor] for key in keys if key != survivor]
        if keys != [group.key]:
            changed.append(group.key)
    if pairs:
        for role in ("PRODUCTION", "RECEPTION", "CURATION"):
            for left, right in (("-", "->"), ("<-", "-")):
                tx.run(statement("identity/move_edges", Label=label, ROLE=role, Left=left, Right=right), pairs=pairs)
        if label == "Account":
            tx.run(statement("identity/move_actors"), pairs=pairs)
        tx.run(statement("identity/remove", Label=label), keys=[old for old, _ in pairs])
    if rows:
        tx.run(statement("identity/replace", Label=label), rows=rows)
    touched.add_referrers(tx, label, changed)
    if label == "Message":
        touched.messages.update(changed)
    else:
        for keys_to_settle in (touched.accounts, touched.edge_sources, touched.tie_sources):
            keys_to_settle.update(changed)
        touched.tie_sources.update(
            tx.value(statement("identity/tied_through_messages"), keys=changed) if changed else []
        )
