"""Reads a GraphML file as the rows of an edge list, in bounded memory."""

from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse

from layercrawl import tables
from layercrawl.connectors.edgelist_file import Details, Row, read_weight
from layercrawl.errors import ConfigError

OnNode = Callable[[str, dict[str, str]], None]


def is_graphml(path: Path) -> bool:
    with tables.open_bytes(tables.existing_file(path)) as file:
        return b"<graphml" in file.read(4096)


def read_graphml(
    path: Path,
    other_layer: Callable[[str], str | None],
    on_node: OnNode,
    note: Callable[[str], None],
    *,
    keeps_prefixes: bool = False,
) -> Iterator[Row]:
    """A node whose id starts with its `layer`, as in layercrawl's own exports, is on that layer."""
    layers: dict[str, str | None] = {}  # by prefix; None for the file's own
    foreign = 0

    def placed(name: str) -> tuple[str | None, str]:
        prefix, _, rest = name.partition(":")
        return (layers[prefix], rest) if prefix in layers and rest else (None, name)

    for number, (tag, own, data) in enumerate(_elements(path), 1):
        try:
            if tag == "node":
                if not keeps_prefixes and own["id"].startswith(f"{data.get('layer')}:"):
                    layers[data["layer"]] = other_layer(data["layer"])
                if (node := placed(own["id"]))[0] is None:
                    on_node(node[1], data)
                continue
            (source_layer, source), (target_layer, target) = placed(own["source"]), placed(own["target"])
            kind, weight = data.get("kind", "follow").lower(), read_weight(data.get("weight", "1"), ",")
        except (KeyError, ValueError) as error:
            cause = f"it has no {error}." if isinstance(error, KeyError) else error
            raise ConfigError(f"{path}: {tag} number {number} among the nodes and edges: {cause}") from None
        if source_layer:
            foreign += 1
        else:
            yield source, target, Details(kind, weight, target_layer, ())
    if foreign:
        others = ", ".join(sorted(filter(None, layers.values())))
        note(f"{path.name}: {foreign:,} of its edges start on other layers ({others}). Read it for those too.")


def _elements(path: Path) -> Iterator[tuple[str, dict[str, str], dict[str, str]]]:
    """Each node and edge, with its XML attributes and its data."""
    names: dict[str | None, str] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    graph = Element("")
    with tables.open_bytes(path) as file:
        try:
            for event, element in iterparse(file, ("start", "end")):
                tag = element.tag.rpartition("}")[2]
                if event == "start":
                    graph = element if tag == "graph" else graph
                elif tag == "key":
                    names[element.get("id")] = name = tables.column_name(element.get("attr.name") or "")
                    for kind in defaults.keys() & {element.get("for")}:
                        defaults[kind] |= {name: usual} if (usual := element.findtext("{*}default")) else {}
                elif tag in defaults:
                    data = {
                        names.get(each.get("key"), ""): text for each in element if (text := (each.text or "").strip())
                    }
                    yield tag, dict(element.attrib), defaults[tag] | data
                    graph.clear()
        except ParseError as error:
            raise ConfigError(f"{path}:{error.position[0]}: this is not whole XML: {error.msg}.") from None
