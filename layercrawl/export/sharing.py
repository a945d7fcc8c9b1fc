"""Ties between those who have posted the same URLs, domains or hashtags."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from layercrawl.export.nodes import Owners
from layercrawl.export.sheets import Chunk, Sheet
from layercrawl.export.ties import EDGE_COLUMNS
from layercrawl.graph.paging import LOAD_PER_PIECE, read_ahead
from layercrawl.graph.reader import EDGE_LOAD, Reader
from layercrawl.links.web import outlet, page


def _hashtag(written: str) -> str | None:
    return written.removeprefix("#").casefold() or None


_SOURCES = {"urls": ("urls", page), "domains": ("urls", outlet), "hashtags": ("hashtags", _hashtag)}


def shared_ties(reader: Reader, owners: Owners) -> Sheet:
    return Sheet(EDGE_COLUMNS, _chunks(reader, _things_by_node(reader, owners)))


def _things_by_node(reader: Reader, owners: Owners) -> dict[str, list[int]]:
    property_, normal = _SOURCES[reader.cut.shared or ""]
    normal = lru_cache(maxsize=50_000)(normal)
    numbers: dict[str, int] = {}

    def read(nodes: dict[str, list[str]]) -> tuple[dict[str, list[str]], list[Any]]:
        keys = list({key for accounts in nodes.values() for key in accounts})
        return nodes, reader.posted(keys, property_, with_links=reader.cut.shared == "urls")

    things = {}
    for nodes, messages in read_ahead(read, owners.in_pieces(EDGE_LOAD)):
        posted = defaultdict[str, set[int]](set)
        for account, texts, links in messages:
            found = chain(filter(None, (normal(str(each)) for each in texts)), links)
            posted[account].update(numbers.setdefault(thing, len(numbers)) for thing in found)
        for node, accounts in nodes.items():
            if own := set[int]().union(*(posted[account] for account in accounts)):
                things[node] = list(own)
    return things


def _chunks(reader: Reader, things: dict[str, list[int]]) -> Iterator[Chunk]:
    """The pairs can far outnumber the posts, so they are made for one node at a time."""
    keys, listed = list(things), defaultdict[int, list[int]](list)
    for place, own in enumerate(things.values()):
        for thing in own:
            listed[thing].append(place)
    holders = {thing: np.array(places, np.int32) for thing, places in listed.items() if len(places) > 1}
    kind = f"shared_{reader.cut.shared}"
    sources, targets, weights = list[str](), list[str](), list[int]()
    for place, own in enumerate(things.values()):
        if shared := [holders[thing] for thing in own if thing in holders]:
            others, counts = np.unique(np.concatenate(shared), return_counts=True)
            wanted = (others > place) & (counts >= reader.cut.min_shared)
            targets += [keys[other] for other in others[wanted].tolist()]
            weights += counts[wanted].tolist()
            sources += [keys[place]] * (len(targets) - len(sources))
        if len(sources) >= LOAD_PER_PIECE or (sources and place == len(keys) - 1):
            yield {"source": sources, "target": targets, "kind": [kind] * len(sources), "weight": weights}
            sources, targets, weights = [], [], []
