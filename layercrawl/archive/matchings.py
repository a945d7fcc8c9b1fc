"""The archive's record of what `match` has found."""

import zlib
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from msgspec import json

from layercrawl.archive.journal import Journal, add_entry, now
from layercrawl.config.models import Mode
from layercrawl.matching.profiles import Copy, Matches


class Matching(NamedTuple):
    id: int
    hop: int
    mode: Mode | None
    basis: str


class Matchings:
    def __init__(self, journal: Journal) -> None:
        self._store = journal.store

    def last(self) -> Matching | None:
        rows = self._store.rows("SELECT id, hop, mode, basis FROM matchings WHERE kind = 'actors' AND pairs NOTNULL")
        return Matching(*rows[0]) if rows else None

    def matches(self) -> Matches:
        return json.decode(self._pairs("actors") or b"[[],[]]", type=Matches)

    def copies(self) -> list[Copy]:
        return json.decode(self._pairs("copies") or b"[]", type=list[Copy])

    def add_matches(self, hop: int, mode: Mode | None, basis: str, matches: Matches) -> None:
        last = self.last()
        if not (last and (last.mode, last.basis) == (mode, basis) and matches == self.matches()):
            self._add("actors", (hop, mode, len(matches.links), basis), matches)

    def add_copies(self, hop: int, copies: Sequence[Copy]) -> None:
        """Between hops only."""
        self._add("copies", (hop, None, len(copies), ""), copies)

    def _add(self, kind: Literal["actors", "copies"], values: tuple[int, Mode | None, int, str], pairs: Any) -> None:
        with self._store.transaction() as db:
            db.execute("UPDATE matchings SET pairs = NULL WHERE kind = ? AND pairs NOTNULL", (kind,))
            row = (kind, now(), *values, zlib.compress(json.encode(pairs), 3))
            db.execute("INSERT INTO matchings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)
            if kind == "copies":  # in the journal's order, so that their edges follow later merges as all others do
                add_entry(db, "copies", values[0], {})

    def _pairs(self, kind: str) -> bytes | None:
        rows = self._store.rows("SELECT pairs FROM matchings WHERE kind = ? AND pairs NOTNULL", kind)
        return zlib.decompress(rows[0][0]) if rows else None
