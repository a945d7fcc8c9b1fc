"""Reads a platform's archived pages. A platform says only where its items are, and what each of them holds."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from layercrawl.connectors.base import SEARCH
from layercrawl.connectors.exchange import json_or_none
from layercrawl.parsing.rows import Record
from layercrawl.platforms.common.findings import Findings, Json, Person, combined, hearsay

PROFILE = "profile"
PEOPLE = ("follows", "followers")
DATED = ("posts", SEARCH)


class Replies(ABC):
    def __init__(self, part: str, content: Json, facts: dict[str, Any]) -> None:
        """`facts` are what the connector has learned on earlier pages, and chosen to keep with this one."""
        self.part, self.content, self.facts = part, content, facts

    @staticmethod
    def parse(body: bytes) -> Json:
        return json_or_none(body)

    @abstractmethod
    def items(self) -> list[Json]:
        """The page's accounts or posts; of a profile, just that. Raises if the reply has another shape."""

    @abstractmethod
    def person(self, item: Json) -> Person: ...

    @abstractmethod
    def post(self, item: Json) -> Findings:
        """About its author; or, if it is only passed on, about whoever does that."""

    @abstractmethod
    def time(self, item: Json) -> str | None: ...

    def opted_out(self, value: dict[str, Any]) -> str | None:
        """If this object is, or is by, an account that asks not to be collected: that account."""
        return None

    def records(self, account: str, kept: list[int]) -> Iterator[Record]:
        listed = self.items()
        items = [listed[at] for at in kept]
        if self.part == SEARCH:
            by_author = defaultdict[str, list[Findings]](list)
            for found in map(self.post, items):
                by_author[found["account"]].append(hearsay(found))
            yield from (Record(author, combined(author, own)) for author, own in by_author.items())
            return
        if self.part == PROFILE:
            parts = [self.profile(item) for item in items]
        elif self.part in PEOPLE:
            parts = [{"others": [each], self.part: [each["account"]]} for each in map(self.person, items)]
        else:
            parts = [{name: found for name, found in self.post(item).items() if name != "profile"} for item in items]
        yield Record(account, combined(account, parts) | {"part": self.part, "reply": self.content})

    def profile(self, item: Json) -> Findings:
        return {"profile": self.person(item)}

    def without_opt_outs(self, value: Json, found: set[str]) -> Json:
        """A copy in which all of theirs is null."""
        if type(value) is list:
            return [self.without_opt_outs(each, found) for each in value]
        if type(value) is not dict:
            return value
        if account := self.opted_out(value):
            found.add(account)
            return None
        return {name: self.without_opt_outs(each, found) for name, each in value.items()}
