"""Exports that can be passed on: with ids alone, or with pseudonyms. What is not known to be harmless is left out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from layercrawl.export.sheets import Chunk, Sheet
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
        return iter([sorted(chain.from_iterable(kept), key=lambda row: row["key"])]) if self._renames else kept

    def edges(self, sheet: Sheet) -> Sheet:
        if not self._is_on:
            return sheet
        allowed = _OF_EDGES | self._measures
        chunks = ({name: column for name, column in chunk.items() if name in allowed} for chunk in sheet.chunks)
        columns = {name: type_ for name, type_ in sheet.columns.items() if name in allowed}
        return replace(sheet, columns=columns, chunks=self._renamed(chunks) if self._renames else chunks)

    def _renamed(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        rows = [
            dict(zip(chunk, values, strict=True)) for chunk in chunks for values in zip(*chunk.values(), strict=True)
        ]
        for row in rows:
            row["source"], row["target"] = self._key(row["source"]), self._key(row["target"])
        rows.sort(key=lambda row: (row["source"], row["target"], row["kind"]))
        if rows:
            yield {name: [row.get(name) for row in rows] for name in {name: None for row in rows for name in row}}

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
        return (
            sorted(map(self._key, value)) if isinstance(value, list) else " | ".join(map(self._key, value.split(" | ")))
        )

    def _key(self, key: str) -> str:
        return f"{layer_of(key)}:{self._hashed(key)}"
