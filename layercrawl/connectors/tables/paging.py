"""The ways in which APIs page, and the guard that keeps each of them from looping."""

from hashlib import blake2b
from typing import Any, Literal, Self
from urllib.parse import urljoin

import msgspec
from pydantic import Field, model_validator

from layercrawl.connectors.exchange import Reply
from layercrawl.parsing.fields import as_text, getter
from layercrawl.parsing.rules import FieldPath
from layercrawl.values import Count, Size, Strict

REMEMBERED = 100  # pages; `limit` ends a longer loop
_KEYS = {  # needed, and allowed besides
    "cursor": ({"read", "send"}, {"in_", "more", "limit", "items"}),
    "offset": ({"send"}, {"in_", "more", "limit", "items", "start"}),
    "page": ({"send"}, {"in_", "more", "limit", "items", "start"}),
    "next_url": ({"read"}, {"more", "limit", "items"}),
    "link_header": (set(), {"more", "limit", "items"}),
}


class Position(msgspec.Struct, frozen=True, omit_defaults=True):
    value: str | int | None = None  # the cursor, offset, page number or address to ask for
    pages: int = 0
    seen: str = ""  # digests of the latest cursors and contents


class Turn(msgspec.Struct, frozen=True):
    next: Position | None = None
    cut_short: str | None = None
    is_repeat: bool = False


class Paging(Strict):
    type: Literal["cursor", "offset", "page", "next_url", "link_header"]
    read: FieldPath | None = None
    send: str | None = None
    in_: Literal["query", "body"] | None = Field(None, alias="in")
    items: FieldPath | None = None
    more: FieldPath | None = None
    start: Count | None = None
    limit: Size = 1000

    @model_validator(mode="after")
    def _has_what_its_type_needs(self) -> Self:
        self.require_only(*_KEYS[self.type], by=f"{self.type} paging")
        return self

    @property
    def counts(self) -> bool:
        return self.type in ("offset", "page")

    @property
    def first(self) -> Position:
        return Position((int(self.type == "page") if self.start is None else self.start) if self.counts else None)

    def turn(self, position: Position, reply: Reply, content: Any) -> Turn:
        listed = getter(self.items)(content) if self.items else content
        if self.counts and not isinstance(listed, list) and (listed is not None or not position.pages):
            # Some APIs leave an empty list out, but then the reply holds no other.
            lost = f"`pages.items` ({self.items or 'not set'}) is no list in this reply, so no more was asked for"
            return Turn(cut_short=lost if _lists(content) else None)
        shown = _lists(listed) if content is not None else [reply.body]
        marks = [_digest(shown)] if shown else []
        if marks and marks[0] in position.seen.split():
            return Turn(cut_short="the pages repeat", is_repeat=True)
        following = self._following(position, reply, content, listed)
        if following is None or (self.more and str(getter(self.more)(content)).lower() in ("false", "0")):
            return Turn()
        marks += [_digest(position.value)]
        if _digest(following) in (seen := [*position.seen.split(), *marks]):
            return Turn(cut_short="the pages repeat")
        if position.pages + 1 >= self.limit:
            return Turn(cut_short=f"`pages.limit` ({self.limit:,}) reached")
        return Turn(Position(following, position.pages + 1, " ".join(seen[-2 * REMEMBERED :])))

    def _following(self, position: Position, reply: Reply, content: Any, listed: Any) -> str | int | None:
        if self.counts:
            return int(position.value or 0) + (len(listed) if self.type == "offset" else 1) if listed else None
        value = getter(self.read)(content) if self.read else reply.next_link
        if not value or value == "0":
            return None
        if self.type == "cursor":
            return value if type(value) is int and abs(value) < 2**63 else as_text(value)
        return urljoin(reply.url, as_text(value))


def _lists(content: Any) -> list[Any]:
    """The outermost lists that hold anything: what a page shows, less its cursors and times."""
    if isinstance(content, dict):
        return [found for value in content.values() for found in _lists(value)]
    return [content] if isinstance(content, list) and content else []


def _digest(value: Any) -> str:
    return blake2b(ascii(value).encode(), digest_size=5).hexdigest()
