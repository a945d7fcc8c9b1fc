"""Sheets as pandas and networkx hold them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from layercrawl.export.extract import Network
from layercrawl.export.sheets import Chunk, Sheet, Type, as_texts
from layercrawl.graph.queries import Table

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

_DTYPES: dict[Type, Any] = {
    "string": "string",
    "long": "Int64",
    "double": "float64",
    "boolean": "boolean",
    "time": "datetime64[us, UTC]",
    "list": "object",
}


def sheet_frame(sheet: Sheet) -> "pd.DataFrame":
    columns: dict[str, list[Any]] = {name: [] for name in sheet.columns}
    for chunk in sheet.chunks:
        for name, values in columns.items():
            values += chunk[name]
    return _frame(list(columns), list(columns.values()), [_DTYPES[type_] for type_ in sheet.columns.values()])


def table_frame(table: Table) -> "pd.DataFrame":
    columns = [[row[at] for row in table.rows] for at in range(len(table.columns))]
    # pandas would make floats of whole numbers with a gap, and so round large ones.
    dtypes = ["Int64" if set(map(type, values)) == {int, type(None)} else None for values in columns]
    return _frame(table.columns, columns, dtypes)


def _frame(names: list[str], columns: list[list[Any]], dtypes: list[Any]) -> "pd.DataFrame":
    import pandas as pd

    series = (pd.Series(values, dtype=dtype) for values, dtype in zip(columns, dtypes, strict=True))
    return pd.DataFrame(dict(zip(names, series, strict=True)))


def to_networkx(network: Network) -> "nx.MultiGraph[str]":
    import networkx as nx

    graph: nx.MultiGraph[str] = nx.MultiDiGraph() if network.is_directed else nx.MultiGraph()
    for chunk in network.nodes.chunks:
        graph.add_nodes_from(zip(chunk["key"], attributes(network.nodes, chunk), strict=True))
    for chunk in network.edges.chunks:
        for source, target, label, data in edge_rows(network.edges, chunk):
            graph.add_edge(source, target, label)
            graph.edges[source, target, label].update(data)
    return graph


def edge_rows(sheet: Sheet, chunk: Chunk) -> Iterator[tuple[str, str, str, dict[str, Any]]]:
    labels, data = chunk.get("label", chunk["kind"]), attributes(sheet, chunk, ("source", "target"))
    return zip(chunk["source"], chunk["target"], labels, data, strict=True)


def attributes(sheet: Sheet, chunk: Chunk, left_out: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Scalars only, as in the files, so that networkx can write the graph again."""
    rows: list[dict[str, Any]] = [{} for _ in next(iter(chunk.values()))]
    for name, type_ in sheet.columns.items():
        if name not in left_out:
            values = as_texts(chunk[name], type_) if type_ in ("time", "list") else chunk[name]
            for row, value in zip(rows, values, strict=True):
                if value is not None:
                    row[name] = float(value) if type_ == "double" else value
    return rows
