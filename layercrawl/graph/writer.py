"""Writes a batch of rows, with as few look-ups as it takes to be sure of each."""

from collections import Counter
from collections.abc import Mapping, Sequence

from layercrawl.config.annotations import Annotations
from layercrawl.config.seeds import Seed
from layercrawl.graph.actors import replace_copies
from layercrawl.graph.aliases import resolve, resolve_batch
from layercrawl.graph.annotating import annotate_accounts, annotate_actors
from layercrawl.graph.database import Transaction
from layercrawl.graph.filters import Criteria
from layercrawl.graph.layout import EdgeTable, LaidOut, lay_out, node_row
from layercrawl.graph.merging import apply_claims
from layercrawl.graph.nodes import Nodes, NodeWriter
from layercrawl.graph.settling import Touched, settle
from layercrawl.graph.topology import judge_topology
from layercrawl.matching.profiles import Copy
from layercrawl.naming import MessageName, Naming, id_of, layer_of, make_key
from layercrawl.parsing.rows import AUTHORSHIP, FOLLOWING, Batch, Label, Shape
from layercrawl.statements import statement

FEW = 50  # for so few nodes, MERGE is quicker than asking which edges are certainly new


def edge_statement(name: str, shape: Shape) -> str:
    return statement(f"write/{name}", Source=shape.source, ROLE=shape.role, Target=shape.target)


class Writer:
    def __init__(self, naming: Naming, filters: Mapping[str, Criteria], annotations: Annotations) -> None:
        self._naming = naming
        self._filters = filters
        self._last: LaidOut | None = None
        self._unaliased: set[tuple[Label, str]] = set()  # layers, until the next merge
        self._annotations, self._annotated = annotations, annotations.keys()
        self._accounts, self._messages = NodeWriter("Account", naming), NodeWriter("Message", naming)

    def write(self, tx: Transaction, parsed: LaidOut) -> None:
        if parsed is self._last:  # its transaction was rolled back, with the nodes that it made
            self._forget()
        self._last = parsed
        resolved = resolve_batch(tx, parsed.batch, parsed.account_keys, self._unaliased)
        batch, account_keys, edges = parsed if resolved is parsed.batch else lay_out(resolved)
        if batch.refreshing:
            tx.run(statement("write/before_refresh"), rows=list(batch.refreshing.items()))
        facts = {key: row.facts for key, row in batch.messages.items()}
        hearsay = {key: row.hearsay for key, row in batch.messages.items() if row.hearsay}
        nodes: dict[Label, Nodes] = {
            "Account": self._accounts.write(tx, account_keys, batch.accounts, batch.hearsay, batch.hop),
            "Message": self._messages.write(tx, list(batch.messages), facts, hearsay, batch.hop),
        }
        if batch.imported:
            rows = [node_row(nodes["Account"].ids[key], props) for key, props in batch.imported.items()]
            tx.run(statement("write/imported"), rows=rows)
        touched = Touched(accounts=nodes["Account"].new.union(batch.accounts, batch.hearsay))
        touched.messages = {
            key for key in batch.messages if facts[key] or key in hearsay or key in nodes["Message"].new
        }
        for shape, table in edges.items():
            _write_edges(tx, shape, table, nodes[shape.source], nodes[shape.target])
            if shape.source == "Message":
                touched.messages.update(table.sources)
            elif shape != AUTHORSHIP:
                touched.edge_sources.update(table.sources)
                touched.tie_sources.update([] if shape == FOLLOWING else table.sources)
        if batch.refreshed:
            tx.run(
                statement("write/after_refresh"),
                rows=[[key, *node_row(None, props)[1:]] for key, props in batch.refreshed.items()],
            )
        if short := [key for key, row in batch.messages.items() if not row.scope and layer_of(key) == self._naming.web]:
            touched.add_sources(tx.run(statement("write/through_short_links"), keys=short)[0])
        gained = _settle_authors(tx, batch, nodes["Message"].new, touched)
        seeds = _seed_authors(tx, gained)
        touched.annotated = seeds | annotate_accounts(
            tx, self._annotations, seeds | nodes["Account"].new & self._annotated
        )
        touched.messages.update(gained)
        touched.add_referrers(tx, "Message", gained)
        settle(tx, touched, self._filters)
        _add_claims(tx, batch)

    def merge(self, tx: Transaction) -> None:
        self._unaliased.clear()
        touched, named = apply_claims(tx, self._naming)
        if touched.accounts or touched.messages:  # keys have moved
            self._forget()
        touched.accounts |= named
        touched.annotated = annotate_accounts(tx, self._annotations, named if self._annotated else ())
        settle(tx, touched, self._filters)

    def write_seeds(self, tx: Transaction, seeds: Sequence[Seed], hop: int) -> None:
        # Seeds may have been journalled under a platform's name, before it had a layer.
        keys = {seed.key: make_key(self._naming.layer_for(layer_of(seed.key)), id_of(seed.key)) for seed in seeds}
        aliases = resolve(tx, "Account", keys.values())
        keys = {journalled: aliases.get(key, key) for journalled, key in keys.items()}
        former = tx.value(statement("write/clear_seeds"), kept=list(keys.values()))
        self._forget()  # that may have deleted nodes
        batch = Batch(hop)
        actors: dict[str, list[str]] = {}
        for seed in seeds:
            actors.setdefault(keys[seed.key], []).extend(filter(None, [seed.actor_key]))
            if seed.is_message:
                facts = {"seed": True, "_actors": actors[keys[seed.key]]}
                batch.message(MessageName(keys[seed.key], None, False), 0).facts = facts
            else:
                batch.accounts[keys[seed.key]] = {"seed": True}
        rows = {  # of several spellings, the first
            key: {"key": key, "name": seed.actor or seed.actor_id, "id": seed.actor_id}
            for seed in reversed(seeds)
            if (key := seed.actor_key)
        }
        tx.run(statement("write/actors"), rows=list(rows.values()))
        annotate_actors(tx, self._annotations)
        self.write(tx, lay_out(batch))
        tx.run(statement("write/controls"), rows=[[key, actors[key]] for key in batch.accounts if actors[key]])
        touched = Touched(accounts=set(former), annotated=_seed_authors(tx, list(batch.messages)))
        touched.annotated |= annotate_accounts(
            tx, self._annotations, touched.annotated.union(former) if self._annotated else ()
        )
        settle(tx, touched, self._filters)

    def write_copies(self, tx: Transaction, copies: Sequence[Copy]) -> None:
        settle(tx, Touched(messages=replace_copies(tx, copies)), self._filters)
        judge_topology(tx, self._filters)

    def _forget(self) -> None:
        self._accounts.forget()
        self._messages.forget()


def _settle_authors(tx: Transaction, batch: Batch, new: set[str], touched: Touched) -> list[str]:
    """Only a message whose key does not name its author can lack one, or have two. Returns those with a new one."""
    unscoped = {key: row for key, row in batch.messages.items() if row.scope is None}
    authors = Counter(message for _, message, _ in batch.edges.get(AUTHORSHIP, ()) if message in unscoped)
    doubtful = [key for key, row in unscoped.items() if authors[key] != (key in new) or "state" in row.facts]
    gained: list[str] = tx.value(statement("write/authorless"), keys=doubtful) if doubtful else []
    for account in tx.value(statement("write/supposed_authors"), keys=gained) if gained else ():
        touched.accounts.add(account)
        touched.tie_sources.add(account)
    return gained


def _seed_authors(tx: Transaction, messages: list[str]) -> set[str]:
    rows = tx.value(statement("write/seed_authors"), keys=messages) if messages else []
    if rows:
        tx.run(statement("write/controls"), rows=rows)
    return {account for account, _ in rows}


def _write_edges(tx: Transaction, shape: Shape, table: EdgeTable, sources: Nodes, targets: Nodes) -> None:
    old = {sources.ids[key]: key for key in table.sources if key not in sources.new}
    parts = {"edges": table}
    if len(table.sources) > FEW or len(table.targets) > FEW:
        with_edges = tx.value(edge_statement("with_edges", shape), ids=list(old)) if old else []
        parts["edges"], parts["new_edges"] = table.split({old[node] for node in with_edges}, targets.new)
    for name, part in parts.items():
        if part.rows:
            source_ids, target_ids = (
                [sources.ids[key] for key in part.sources],
                [targets.ids[key] for key in part.targets],
            )
            tx.run(edge_statement(name, shape), sources=source_ids, targets=target_ids, rows=part.rows)


def _add_claims(tx: Transaction, batch: Batch) -> None:
    claims = [
        {"key": key, "label": "Account", "page": batch.position, **claim._asdict()}
        for key, claim in batch.claims.items()
    ]
    claims += [{"key": key, "label": "Message"} for key, row in batch.messages.items() if "members" in row.facts]
    if claims:
        tx.run(statement("identity/add_claims"), rows=claims)
