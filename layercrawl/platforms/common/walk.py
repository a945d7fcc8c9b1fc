"""How far an account, or a search, has been read."""

from hashlib import blake2b
from typing import Any

import msgspec

from layercrawl.connectors.base import Outcome
from layercrawl.connectors.coverage import Coverage

REMEMBERED_TOKENS = 50
MOST_EMPTY_PAGES = 50  # in a row


class Walk(msgspec.Struct, omit_defaults=True):
    name: str  # of the account, or the query
    parts: list[str]  # still to be read
    known: dict[str, Any] = {}  # what the profile has told
    token: Any = None  # of the current part's next page
    earlier_tokens: list[str] = []
    pages: int = 0
    empty_pages: int = 0
    listed: int = 0
    coverage: Coverage = Coverage()
    gaps: list[str] = []
    is_private: bool = False  # it shows its profile, and no more

    @property
    def part(self) -> str:
        return self.parts[0]

    @property
    def outcome(self) -> Outcome:
        if self.is_private:
            return Outcome("private", "a protected account")
        return self.coverage.cut_short("; ".join(dict.fromkeys(self.gaps))) if self.gaps else self.coverage.finished()

    def note_gap(self, gap: str) -> None:
        self.gaps = [*self.gaps, f"{self.part}: {gap}"]

    def end_part(self, gap: str | None = None) -> None:
        if gap:
            self.note_gap(gap)
        self.parts, self.token, self.earlier_tokens = self.parts[1:], None, []
        self.pages = self.empty_pages = self.listed = 0

    def go_on(self, token: Any) -> None:
        digest = blake2b(repr(token).encode("utf-8", "replace"), digest_size=6).hexdigest()
        if digest in self.earlier_tokens or self.empty_pages >= MOST_EMPTY_PAGES:
            self.end_part("the pages repeat")
        else:
            self.token, self.earlier_tokens = token, [*self.earlier_tokens[-REMEMBERED_TOKENS:], digest]
