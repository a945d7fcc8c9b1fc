"""Writes a batch of rows, with as few look-ups as it takes to be sure of each."""

from collections.abc import Mapping, Sequence
from typing import Any

from layercrawl.config.models import Filter
from layercrawl.config.seeds import Seed
from layercrawl.graph.aliases import resolve, resolve_batch
from layercrawl.graph.database import Transaction
from layercrawl.graph.nodes import from_key
from layercrawl.graph.settling import Touched, settle
from layercrawl.graph.statements import statement
from layercrawl.naming import MessageName, Naming, id_of, layer_of, make_key
from layercrawl.parsing.rows import AUTHORSHIP, FOLLOWING, Batch, EdgeKey, EdgeValue, Label, Props, Shape


def edge_statement(name: str, shape: Shape) -> str:
    return statement(f"write/{name}", Source=shape.source, ROLE=shape.role, Target=shape.target)


class Writer:
    def __init__(self, naming: Naming, filters: Mapping[str, Filter]) -> None:
        self._naming = naming
        self._filters = filters

    def write(self, tx: Transaction, parsed: Batch) -> None:
        account_keys = parsed.account_keys()
        batch = resolve_batch(tx, parsed, account_keys)
        if batch is not parsed:
            account_keys = batch.account_keys()
        facts = {key: row.facts for key, row in batch.messages.items()}
        hearsay = {key: row.hearsay for key, row in batch.messages.items() if row.hearsay}
        new: dict[Label, set[str]] = {
            "Account": self._write_nodes(tx, "Account", account_keys, batch.accounts, {}, batch.hop),
            "Message": self._write_nodes(tx, "Message", list(batch.messages), facts, hearsay, batch.hop),
        }
        touched = Touched(accounts=new["Account"].union(batch.accounts))
        touched.messages = {key for key in batch.messages if facts[key] or key in hearsay or key in new["Message"]}
        for shape, edges in sorted(batch.edges.items()):
            sources = {source for source, _, _ in edges}
            _write_edges(tx, shape, edges, sources, new)
            if shape.source == "Message":
                touched.messages |= sources
            elif shape != AUTHORSHIP:
                touched.edge_sources |= sources
                touched.tie_sources |= set() if shape == FOLLOWING else sources
        # Only a message whose key does not name its author can have been linked before it had one.
        authored = (key for _, key, _ in batch.edges.get(AUTHORSHIP, ()))
        gained = [key for key in authored if key not in new["Message"] and batch.messages[key].scope is None]
        touched.messages.update(gained)
        touched.add_referrers(tx, "Message", gained)
        settle(tx, touched, self._filters)
        _add_claims(tx, batch)

    def write_seeds(self, tx: Transaction, seeds: Sequence[Seed], hop: int) -> None:
        # Seeds may have been journalled under a platform's name, before it had a layer.
        keys = {seed.key: make_key(self._naming.layer_for(layer_of(seed.key)), id_of(seed.key)) for seed in seeds}
        aliases = resolve(tx, "Account", keys.values())
        keys = {journalled: aliases.get(key, key) for journalled, key in keys.items()}
        former = tx.value(statement("write/clear_seeds"), kept=list(keys.values()))
        batch = Batch(hop)
        for seed in seeds:
            if seed.is_message:
                batch.message(MessageName(keys[seed.key], None, False), 0).facts["seed"] = True
            else:
                batch.accounts[keys[seed.key]] = {"seed": True}
        self.write(tx, batch)
        actors = [
            {"key": make_key("actor", seed.actor.casefold()), "name": seed.actor, "account": keys[seed.key]}
            for seed in seeds
            if seed.actor
        ]
        tx.run(statement("write/actors"), rows=actors)
        settle(tx, Touched(accounts=set(former)), self._filters)

    def _write_nodes(
        self,
        tx: Transaction,
        label: Label,
        keys: list[str],
        facts: dict[str, Props],
        hearsay: dict[str, Props],
        hop: int,
    ) -> set[str]:
        """Returns the keys that were new."""
        absent: list[str] = tx.value(statement("write/absent", Label=label), keys=keys) if keys else []
        initial: Props = {"discovered_hop": hop} | ({"state": "discovered"} if label == "Account" else {})
        if created := [
            from_key(label, key, self._naming) | initial | hearsay.get(key, {}) | facts.get(key, {}) for key in absent
        ]:
            tx.run(statement("write/new_nodes", Label=label), rows=created)
        new = set(absent)
        changed = [
            {"key": key, "facts": props, "hearsay": hearsay.get(key)}
            for key, props in facts.items()
            if key not in new and (props or key in hearsay)
        ]
        if changed:
            tx.run(statement("write/nodes", Label=label), rows=changed)
        return new


def _write_edges(
    tx: Transaction, shape: Shape, edges: dict[EdgeKey, EdgeValue], sources: set[str], new: dict[Label, set[str]]
) -> None:
    old_sources = list(sources - new[shape.source])
    with_edges = set(tx.value(edge_statement("with_edges", shape), keys=old_sources)) if old_sources else set()
    new_targets = new[shape.target]
    doubtful = {
        edge: value
        for edge, value in edges.items()
        if value[2] is not None or (edge[0] in with_edges and edge[1] not in new_targets)
    }
    certain = {edge: value for edge, value in edges.items() if edge not in doubtful} if doubtful else edges
    for name, chosen in (("edges", doubtful), ("new_edges", certain)):
        if chosen:
            tx.run(edge_statement(name, shape), **_by_place(chosen))


def _by_place(edges: dict[EdgeKey, EdgeValue]) -> dict[str, Any]:
    sources: dict[str, int] = {}
    targets: dict[str, int] = {}
    rows = [
        [sources.setdefault(source, len(sources)), targets.setdefault(target, len(targets)), kind, *value]
        for (source, target, kind), value in edges.items()
    ]
    return {"sources": list(sources), "targets": list(targets), "rows": rows}


def _add_claims(tx: Transaction, batch: Batch) -> None:
    claims = [
        {"key": key, "label": "Account", "page": batch.position, **claim._asdict()}
        for key, claim in batch.claims.items()
    ]
    claims += [{"key": key, "label": "Message"} for key, row in batch.messages.items() if "members" in row.facts]
    if claims:
        tx.run(statement("identity/add_claims"), rows=claims)
