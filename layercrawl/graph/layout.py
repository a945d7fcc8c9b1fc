"""Lays a batch out as statements' parameters. This needs no database, so it is done while the last batch is written."""

from collections.abc import Set
from datetime import datetime
from typing import Any, NamedTuple

from layercrawl.parsing.rows import Batch, EdgeKey, EdgeValue, Props, Shape


class EdgeTable(NamedTuple):
    """Rows name their ends by place in these lists, so that Neo4j looks each node up once."""

    sources: list[str]
    targets: list[str]
    rows: list[list[Any]]  # source's place, targets' places, kind, weight, page, further properties
    has_properties: bool

    def split(self, sources_with_edges: Set[str], new_targets: Set[str]) -> tuple["EdgeTable", "EdgeTable"]:
        """The edges that need MERGE, and those that cannot exist yet."""
        if not sources_with_edges and not self.has_properties:
            return _tabulate({}), self
        doubtful: dict[EdgeKey, EdgeValue] = {}
        certain: dict[EdgeKey, EdgeValue] = {}
        for source_at, places, kind, weight, page, props in self.rows:
            source = self.sources[source_at]
            for target in (self.targets[place] for place in places):
                may_exist = source in sources_with_edges and target not in new_targets
                (doubtful if may_exist or props else certain)[source, target, kind] = (weight, page, props)
        return _tabulate(doubtful), _tabulate(certain)


class LaidOut(NamedTuple):
    batch: Batch
    account_keys: list[str]
    edges: dict[Shape, EdgeTable]


def lay_out(batch: Batch) -> LaidOut:
    edges = {shape: _tabulate(rows) for shape, rows in sorted(batch.edges.items())}
    accounts = dict.fromkeys([*batch.accounts, *batch.hearsay])
    for shape, table in edges.items():
        for label, keys in ((shape.source, table.sources), (shape.target, table.targets)):
            if label == "Account":
                accounts.update(dict.fromkeys(keys))
    return LaidOut(batch, list(accounts), edges)


def node_row(node: int | None, props: Props) -> list[Any]:
    """Times travel apart, as text: the driver takes longer to pack one than all the rest of a row."""
    times = {name: value.isoformat() for name, value in props.items() if type(value) is datetime}
    return [node, {name: value for name, value in props.items() if name not in times} if times else props, times]


def _tabulate(edges: dict[EdgeKey, EdgeValue]) -> EdgeTable:
    sources: dict[str, int] = {}
    targets: dict[str, int] = {}
    rows: list[list[Any]] = []
    previous, places = None, []
    for (source, target, kind), value in edges.items():
        if (source, kind, value) != previous:  # an account's list is mostly one run
            previous, places = (source, kind, value), list[int]()
            rows.append([sources.setdefault(source, len(sources)), places, kind, *value])
        places.append(targets.setdefault(target, len(targets)))
    return EdgeTable(list(sources), list(targets), rows, any(row[-1] for row in rows))
