"""Exports that can be passed on: with ids alone, or with pseudonyms. What is not known to be harmless is left out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from layercrawl.export.sheets import Chunk, Sheet, sorted_on_disk
from layercrawl.graph.cut import Cut
from layercrawl.naming import layer_of
from layercrawl.parsing.rows import Props

_KEYS = {"key", "parent", "author", "accounts"}
_OF_THE_CRAWL = {
    *("account_count", "covered_from", "covered_until", "discovered_hop", "fetched", "fetched_accounts", "hop"),
    *("layer", "node_type", "sampler", "seed", "state", "truncated"),
}
_MEASURES = {"comments", "followers", "following", "forwarded", "language", "likes", "published_at", "shares", "views"}
_OF_EDGES = {"source", "target", "kind", "weight", "rejected_weight", "layer", "target_layer", "label", "days", "role"}


class Withholding:
    def __init__(self, cut: Cut, hashed: Callable[[str], str]) -> None:
        self._hashed, self._renames = hashed, cut.pseudonymise
        self._measures = {*cut.keep, *(() if cut.ids_only else _MEASURES)}
        self._is_on = cut.pseudonymise or cut.ids_only

    def rows(self, pieces: Iterable[list[Props]]) -> Iterator[list[Props]]:
        if not self._is_on:
            return iter(pieces)
        kept = ([self._row(row) for row in rows] for rows in pieces)
        # In the order of the true keys, the first row would give away who is first in the alphabet.
        return sorted_on_disk((row["key"], row) for row in chain.from_iterable(kept)) if self._renames else kept

    def edges(self, sheet: Sheet) -> Sheet:
        if not self._is_on:
            return sheet
        allowed = _OF_EDGES | self._measures
        chunks = ({name: column for name, column in chunk.items() if name in allowed} for chunk in sheet.chunks)
        columns = {name: type_ for name, type_ in sheet.columns.items() if name in allowed}
        return replace(sheet, columns=columns, chunks=self._renamed(chunks) if self._renames else chunks)

    def _renamed(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        names: list[str] = []

        def placed() -> Iterator[tuple[str, tuple[Any, ...]]]:
            for chunk in chunks:
                renamed = {**chunk} | {end: list(map(self._key, chunk[end])) for end in ("source", "target")}
                names[:] = names or renamed
                places = map(" ".join, zip(renamed["source"], renamed["target"], renamed["kind"], strict=True))
                yield from zip(places, zip(*(renamed[name] for name in names), strict=True), strict=True)

        for rows in sorted_on_disk(placed()):
            yield dict(zip(names, zip(*rows, strict=True), strict=True))

    def _row(self, row: Props) -> Props:
        kept = {name: value for name, value in row.items() if name in _OF_THE_CRAWL or name in self._measures}
        kept |= {name: self._keys(value) for name, value in row.items() if name in _KEYS or name.endswith("_targets")}
        if self._renames and row.get("actor"):
            kept["actor"] = " | ".join(sorted(self._hashed(f"actor {name}") for name in row["actor"].split(" | ")))
        if row.get("rejected"):
            kept["rejected"] = row["rejected"].partition(":")[0]  # a condition may spell out a name
        return kept | {"label": kept["key"]}

    def _keys(self, value: Any) -> Any:
        if not (self._renames and value):
            return value
        if isinstance(value, list):
            return sorted(map(self._key, value))
        return " | ".join(sorted(map(self._key, value.split(" | "))))

    def _key(self, key: str) -> str:
        return f"{layer_of(key)}:{self._hashed(key)}"
