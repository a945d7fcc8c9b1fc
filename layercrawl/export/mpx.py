"""multinet's format. It allows one edge per pair on a layer, so each kind of tie has a layer of its own."""

import shutil
import string
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import quote

from layercrawl.export.extract import Network
from layercrawl.export.sheets import Sheet, Type, as_texts
from layercrawl.export.ties import layered_kind
from layercrawl.files import Replacements
from layercrawl.naming import layer_of

# multinet's reader takes ASCII only, has no quoting, and drops the spaces from a name.
_PLAIN = "".join(set(string.punctuation) - set('%,"'))


def write_mpx(network: Network, path: Path, files: Replacements) -> None:
    nodes, edges = network.nodes, network.edges
    attributes = [column for column in nodes.columns if column not in ("key", "actor")]  # multinet's word for a node
    amounts = [column for column in ("weight", "rejected_weight") if column in edges.columns]
    # The layers are known only after the edges, and must stand before them.
    with files.text(path) as file, _spool() as members, _spool() as edge_lines:
        file.write(f"#VERSION\n3.0\n\n#TYPE\nmultiplex\n\n#ACTOR ATTRIBUTES\n{_declared(nodes, attributes)}")
        file.write(f"\n#EDGE ATTRIBUTES\n{_declared(edges, amounts)}")
        platforms = set[str]()
        for chunk in nodes.chunks:
            keys, values = (
                list(map(_name, chunk["key"])),
                (_values(chunk[each], nodes.columns[each]) for each in attributes),
            )
            file.write("\n#ACTORS\n" * (not platforms) + _lines(keys, *values))  # an empty section is an error
            members.write(_lines(keys, chunk["layer"]))
            platforms.update(*(each.split(" | ") for each in set(chunk["layer"])))
        layers = _write_edges(edges, amounts, edge_lines)
        # An account is on every layer of its platform, if only without ties.
        homes = {
            platform: [layer for layer in sorted(layers) if layer.startswith(f"{_name(platform)}.")]
            or [_name(platform)]
            for platform in platforms
        }
        if platforms:
            direction = "DIRECTED" if network.is_directed else "UNDIRECTED"
            file.write("\n#LAYERS\n")
            file.writelines(f"{layer},{direction},LOOPS\n" for layer in sorted(layers.union(*homes.values())))
            file.write("\n#VERTICES\n")
            members.seek(0)
            for key, own in (line.rstrip("\n").split(",") for line in members):
                file.writelines(f"{key},{layer}\n" for platform in own.split(" | ") for layer in homes[platform])
        file.write("\n#EDGES\n" * bool(layers))
        edge_lines.seek(0)
        shutil.copyfileobj(edge_lines, file)


def _write_edges(edges: Sheet, amounts: Sequence[str], file: IO[str]) -> set[str]:
    """Returns the layers that they are on."""
    layer, layers = lru_cache(maxsize=None)(lambda *parts: _name(layered_kind(*parts))), set[str]()
    for chunk in edges.chunks:
        ends = chunk["source"], chunk["target"]
        on = list(map(_name, chunk["label"]) if "label" in chunk else map(layer, *map(_layers, ends), chunk["kind"]))
        layers.update(on)
        values = (_values(chunk[column], "double") for column in amounts)
        file.write(_lines(*(list(map(_name, keys)) for keys in ends), on, *values))
    return layers


def _spool() -> IO[str]:
    return TemporaryFile("w+", encoding="utf-8", newline="")


@lru_cache(maxsize=100_000)
def _name(text: str) -> str:
    return quote(text, _PLAIN) or "NA"


def _layers(keys: Sequence[str]) -> list[str]:
    return list(map(layer_of, keys))


def _declared(sheet: Sheet, names: Sequence[str]) -> str:
    return "".join(f"{_name(name)},{'NUMERIC' if _is_number(sheet.columns[name]) else 'STRING'}\n" for name in names)


def _is_number(type_: Type) -> bool:
    return type_ in ("long", "double")


def _values(values: Sequence[Any], type_: Type) -> list[str]:
    texts = as_texts(values, type_)
    if _is_number(type_):
        return [each or "nan" for each in texts]
    quoted = {each: quote((each or "").strip() or "NA", f"{_PLAIN} ") for each in set(texts)}
    return [quoted[each] for each in texts]


def _lines(*columns: Sequence[str]) -> str:
    return "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"
