"""Streams a network into GraphML that Gephi and networkx both read whole."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from layercrawl.files import replacing
from layercrawl.graph.network import AccountNetwork
from layercrawl.reporting import Advance

_FORBIDDEN = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_ENTITIES = {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_NEEDS_CARE = re.compile(r"[^ !#-%'-;=?-~]")


@dataclass(frozen=True)
class Exported:
    path: Path
    accounts: int
    never_fetched: int
    ties: int


def _xml(text: str) -> str:
    if not _NEEDS_CARE.search(text):
        return text
    # Spelt out rather than dropped, so that two ids which differ only in a control character stay two.
    return escape(_FORBIDDEN.sub(lambda found: f"\\u{ord(found[0]):04x}", text), _ENTITIES)


def _name(text: str) -> str:
    """An id that itself reads like a spelt-out character stays apart from that one too."""
    return _xml(text.replace("\\u", "\\u005cu"))


def _scalar(value: Any) -> str:
    if isinstance(value, list):
        return " | ".join(map(_scalar, value))
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else str(value)


def write_graphml(network: AccountNetwork, path: Path, advance: Advance) -> Exported:
    accounts = never_fetched = ties = 0
    name_of = lru_cache(maxsize=100_000)(_name)
    # Gephi names its columns after the keys' ids, which must differ in more than case, and from the edges' keys.
    ids = {
        name: name if re.fullmatch(r"(?!(id|kind|(rejected_)?weight)$)[a-z][a-z0-9_]*", name) else f"_{number}"
        for number, name in enumerate(network.attributes)
    }
    with replacing(path) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for name, scalar in network.attributes.items():
            file.write(f'<key id="{ids[name]}" for="node" attr.name="{_xml(name)}" attr.type="{scalar}"/>\n')
        file.write('<key id="kind" for="edge" attr.name="kind" attr.type="string"/>\n')
        file.write('<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n')
        if network.with_rejected:
            file.write('<key id="rejected_weight" for="edge" attr.name="rejected_weight" attr.type="double"/>\n')
        file.write('<graph edgedefault="directed">\n')
        for account in network.accounts():
            data = "".join(f'<data key="{ids[name]}">{_xml(_scalar(value))}</data>' for name, value in account.items())
            file.write(f'<node id="{name_of(account["key"])}">{data}</node>\n')
            accounts += 1
            never_fetched += account["state"] != "fetched"
            advance(1)
        for source, leaving in network.ties():
            # Gephi sums parallel edges into one unless the element's own `label` tells them apart.
            file.writelines(
                f'<edge id="e{number}" source="{name_of(source)}" target="{name_of(target)}" label="{name_of(kind)}">'
                f'<data key="kind">{name_of(kind)}</data><data key="weight">{weight}</data>'
                + (f'<data key="rejected_weight">{rejected}</data></edge>\n' if network.with_rejected else "</edge>\n")
                for number, (target, kind, weight, rejected) in enumerate(leaving, ties)
            )
            ties += len(leaving)
            advance(1)
        file.write("</graph>\n</graphml>\n")
    return Exported(path, accounts, never_fetched, ties)
