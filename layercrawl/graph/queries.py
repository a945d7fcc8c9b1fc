"""Runs a researcher's own Cypher, and turns what comes back into plain Python values."""

import re
from dataclasses import dataclass
from typing import Any

import neo4j.graph
import neo4j.time

from layercrawl.errors import QueryError
from layercrawl.graph.database import Database


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[Any]]


def run_query(database: Database, text: str, parameters: dict[str, Any], *, write: bool) -> Table:
    def work(tx: neo4j.ManagedTransaction | neo4j.Session) -> Table:
        result = tx.run(text, parameters)
        return Table(list(result.keys()), [[plain(value) for value in record] for record in result])

    if not write:
        try:
            kind = database.explain(re.sub(r"^\s*(EXPLAIN|PROFILE)\b", "", text, flags=re.I), parameters).query_type
        except QueryError:
            kind = None  # running it gives the same complaint, without our EXPLAIN in it
        if kind not in ("r", None):
            raise QueryError(
                "This query writes, and `query` only reads unless you add --write. "
                "Direct writes are not archived: `rebuild` drops them."
            )
    with database.session() as session:
        return work(session) if write else session.execute_read(work)


def plain(value: Any) -> Any:
    match value:
        case neo4j.graph.Node() | neo4j.graph.Relationship() | dict():
            return {name: plain(item) for name, item in sorted(value.items())}
        case neo4j.graph.Path():
            steps = (each for pair in zip(value.relationships, value.nodes[1:], strict=True) for each in pair)
            return [plain(each) for each in (value.start_node, *steps)]
        case neo4j.time.DateTime() | neo4j.time.Date() | neo4j.time.Time():
            return value.to_native()
        case neo4j.time.Duration():
            return value.iso_format()
        case list() | tuple():
            return [plain(item) for item in value]
    return value
