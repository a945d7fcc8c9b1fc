"""The ties between accounts or actors: one for each pair and kind, in order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, repeat
from operator import itemgetter, neg
from typing import Any

from layercrawl.export.nodes import Owners
from layercrawl.export.sheets import Chunk, Sheet, Type
from layercrawl.graph.paging import read_ahead
from layercrawl.graph.reader import EDGE_LOAD, Reader
from layercrawl.naming import layer_of

Row = tuple[Any, ...]  # source, target, kind, weight; then the rejected weight and the day, where those are read
EDGE_COLUMNS: dict[str, Type] = {"source": "string", "target": "string", "kind": "string", "weight": "double"}


def layered_kind(source_layer: str, target_layer: str, kind: str) -> str:
    return f"{source_layer}.{kind}" if source_layer == target_layer else f"{source_layer}>{target_layer}.{kind}"


class Ties:
    def __init__(self, reader: Reader, owners: Owners, *, with_days: bool) -> None:
        self._reader, self._owners, self._cut = reader, owners, reader.cut
        self._with_days = with_days
        self._reads_days = with_days or self._cut.has_window
        self.undated = Counter[str]()  # by kind, the ties of which a window has left something out for want of a date

    def sheet(self) -> Sheet:
        columns = EDGE_COLUMNS.copy()
        if self._cut.rejected:
            columns["rejected_weight"] = "double"
        if self._cut.level == "actors":
            columns |= {"layer": "string", "target_layer": "string"}
        return Sheet(columns, self._chunks())

    def _chunks(self) -> Iterator[Chunk]:
        for nodes, rows in read_ahead(self._read, self._owners.in_pieces(EDGE_LOAD)):
            if self._cut.has_window:
                self.undated.update(kind for _, _, kind in {row[:3] for row in rows if not row[-1]})
                rows = [row for row in rows if row[-1]]
            if self._cut.level == "actors":
                rows = list(self._between_owners(rows, nodes))
            if rows:
                yield self._summed(rows)

    def _read(self, nodes: dict[str, list[str]]) -> tuple[dict[str, list[str]], list[Row]]:
        keys = list({key: None for accounts in nodes.values() for key in accounts})
        kept = self._reader.ties(keys, with_days=self._reads_days, with_rejected=False)
        if not self._cut.rejected:
            return nodes, list(zip(*kept, strict=True))
        # What is rejected is the whole, less what the filters keep.
        whole = self._reader.ties(keys, with_days=self._reads_days, with_rejected=True)
        less = zip(*kept[:3], repeat(0), map(neg, kept[3]), *kept[4:], strict=False)
        return nodes, [*zip(*whole[:4], whole[3], *whole[4:], strict=True), *less]

    def _between_owners(self, rows: list[Row], nodes: dict[str, list[str]]) -> Iterator[Row]:
        owners = self._owners.of
        for source, target, kind, *amounts in rows:
            layered = (layer_of(source), layer_of(target), kind)
            for owner in owners.get(source, (source,)):
                if owner in nodes:
                    # An account's loop does not tie the people who share it.
                    for other in (owner,) if source == target else owners.get(target, (target,)):
                        yield owner, other, layered, *amounts

    def _summed(self, rows: list[Row]) -> Chunk:
        rows.sort()
        columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
        if len(set(zip(*columns[:3], strict=True))) < len(rows):
            columns = list(zip(*(self._one(list(same)) for _, same in groupby(rows, itemgetter(0, 1, 2))), strict=True))
        chunk = dict(zip(EDGE_COLUMNS, columns, strict=False))
        if self._cut.rejected:
            chunk["rejected_weight"] = columns[4]
        if self._with_days:
            chunk["days"] = columns[-1]
        if self._cut.level == "actors":
            chunk["label"] = [layered_kind(*layered) for layered in chunk["kind"]]
            chunk["layer"], chunk["target_layer"], chunk["kind"] = zip(*chunk["kind"], strict=True)
        return chunk

    def _one(self, parts: list[Row]) -> Row:
        if len(parts) == 1:
            return parts[0]
        rejected = [round(sum(part[4] for part in parts), 9)] if self._cut.rejected else []
        days = [" ".join(sorted({part[-1] for part in parts} - {""}))] if self._reads_days else []
        return *parts[0][:3], sum(part[3] for part in parts), *rejected, *days
