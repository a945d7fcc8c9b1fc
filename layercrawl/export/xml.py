"""GraphML and GEXF, as Gephi, networkx and igraph all read them whole."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, repeat
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from layercrawl.export.extract import Network
from layercrawl.export.sheets import Chunk, Sheet, Type, as_texts, each_known, free_names, legible, legible_id
from layercrawl.files import Replacements

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_ENTITIES = {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_HARMLESS = bytes(set(range(0x20, 0x7F)) - set(b'"&<>\\'))
_ENDS = ("source", "target")


def write_graphml(network: Network, path: Path, files: Replacements) -> None:
    nodes, edges = network.nodes, network.edges
    attributes = [name for name in edges.columns if name not in _ENDS]
    # A key's id is its column's id in Gephi, and nodes and edges may not share one.
    edge_ids = _ids(attributes, {"label"})
    node_ids = _ids(nodes.columns, set(edge_ids.values()))
    with files.text(path) as file:
        file.write(f'{_DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for element, sheet, ids in (("node", nodes, node_ids), ("edge", edges, edge_ids)):
            for name, id_ in ids.items():
                declared = f'attr.name="{_escaped(name)}" attr.type="{_scalar(sheet.columns[name])}"'
                file.write(f'<key id="{id_}" for="{element}" {declared}/>\n')
        file.write(f'<graph edgedefault="{_direction(network)}">\n')
        for chunk in nodes.chunks:
            data = _data(nodes, chunk, node_ids, '<data key="{}">', "</data>")
            file.write(_lines('<node id="', _names(chunk["key"]), '">', *data, "</node>\n"))
        for chunk, start in _edge_starts(edges):
            # Gephi sums parallel edges into one unless the element's own `label` tells them apart.
            data = _data(edges, chunk, edge_ids, '<data key="{}">', "</data>")
            file.write(_lines(*start, '" label="', _labels(chunk), '">', *data, "</edge>\n"))
        file.write("</graph>\n</graphml>\n")


def write_gexf(network: Network, path: Path, files: Replacements) -> None:
    nodes, edges = network.nodes, network.edges
    node_ids = _ids([name for name in nodes.columns if name != "label"], {"label"})
    edge_ids = _ids([name for name in edges.columns if name not in (*_ENDS, "weight")], {"label", *node_ids.values()})
    with files.text(path) as file:
        file.write(f'{_DECLARATION}<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n')
        # Whole days, since networkx cannot read the format `dateTime`.
        file.write(f'<graph defaultedgetype="{_direction(network)}" mode="dynamic" timeformat="date">\n')
        for element, sheet, ids in (("node", nodes, node_ids), ("edge", edges, edge_ids)):
            file.write(f'<attributes class="{element}" mode="static">\n')
            for name, id_ in ids.items():
                file.write(f'<attribute id="{id_}" title="{_escaped(name)}" type="{_scalar(sheet.columns[name])}"/>\n')
            file.write("</attributes>\n")
        file.write("<nodes>\n")
        for chunk in nodes.chunks:
            start = ('<node id="', _names(chunk["key"]), '" label="', _texts(chunk["label"], "string"), '"')
            file.write(_lines(*start, _since(chunk), ">", *_attvalues(nodes, chunk, node_ids), "</node>\n"))
        file.write("</nodes>\n<edges>\n")
        for chunk, start_of_edge in _edge_starts(edges):
            weight = ('" kind="', _labels(chunk), '" weight="', as_texts(chunk["weight"], "double"), '"')
            spells = list(map(_spells, chunk["days"])) if any(chunk.get("days", ())) else ""
            data = _attvalues(edges, chunk, edge_ids)
            file.write(_lines(*start_of_edge, *weight, _since(chunk), ">", *data, spells, "</edge>\n"))
        file.write("</edges>\n</graph>\n</gexf>\n")


def _direction(network: Network) -> str:
    return "directed" if network.is_directed else "undirected"


def _scalar(type_: Type) -> str:
    return "string" if type_ in ("time", "list") else type_


def _ids(names: Iterable[str], taken: set[str]) -> dict[str, str]:
    plain = {name: name if re.fullmatch(r"[a-z][a-z0-9_]*", name) else "column" for name in names}
    return dict(zip(plain, free_names(plain.values(), {"id", "timeset", *taken}), strict=True))


def _edge_starts(edges: Sheet) -> Iterator[tuple[Chunk, tuple[Any, ...]]]:
    numbers = count()
    for chunk in edges.chunks:
        ids = [f'<edge id="e{number}" source="' for _, number in zip(chunk["source"], numbers, strict=False)]
        yield chunk, (ids, _names(chunk["source"]), '" target="', _names(chunk["target"]))


def _labels(chunk: Chunk) -> Sequence[str]:
    return _names(chunk["label" if "label" in chunk else "kind"])


def _since(chunk: Chunk) -> str | list[str]:
    if "published_at" not in chunk:
        return ""
    return [f' start="{at:%Y-%m-%d}"' if hasattr(at, "year") else "" for at in chunk["published_at"]]


def _spells(days: str) -> str:
    spells = "".join(f'<spell start="{day}" end="{day}"/>' for day in days.split())
    return spells and f"<spells>{spells}</spells>"


def _attvalues(sheet: Sheet, chunk: Chunk, ids: dict[str, str]) -> tuple[Any, ...]:
    return "<attvalues>", *_data(sheet, chunk, ids, '<attvalue for="{}" value="', '"/>'), "</attvalues>"


def _data(sheet: Sheet, chunk: Chunk, ids: dict[str, str], opening: str, after: str) -> Iterator[str | Sequence[str]]:
    for name, id_ in ids.items():
        before, values = opening.format(id_), chunk[name]
        if None in values:
            yield ["" if each is None else f"{before}{each}{after}" for each in _texts(values, sheet.columns[name])]
        else:
            yield from (before, _texts(values, sheet.columns[name]), after)


def _lines(*parts: str | Sequence[str]) -> str:
    """Each part is the same text for every line, or a column of texts."""
    merged: list[str | Sequence[str]] = []
    for part in parts:
        if merged and isinstance(part, str) and isinstance(merged[-1], str):
            merged[-1] += part
        else:
            merged.append(part)
    columns = [repeat(part) if isinstance(part, str) else part for part in merged]
    return "".join(chain.from_iterable(zip(*columns, strict=False)))


def _texts(values: Sequence[Any], type_: Type) -> Sequence[Any]:
    texts = as_texts(values, type_)
    return _where_needed(_escaped, texts) if type_ in ("string", "list") else texts


def _names(ids: Sequence[str]) -> Sequence[str]:
    return _where_needed(lambda name: escape(legible_id(name), _ENTITIES), ids)


def _escaped(value: str) -> str:
    return escape(legible(value), _ENTITIES)


def _where_needed(change: Callable[[str], str], texts: Sequence[Any]) -> Sequence[Any]:
    """Most columns need no escaping at all, which one look at the whole tells."""
    whole = "".join(filter(None, texts))
    if whole.isascii() and not whole.encode().translate(None, _HARMLESS):
        return texts
    return each_known({each: change(each) for each in set(texts) if each is not None}.get, texts)
