"""robots.txt, by RFC 9309."""

import time
from typing import NamedTuple

from protego import Protego

from layercrawl.connectors.exchange import Reply

AGENT = "layercrawl"
LARGEST = 2**20
GOOD_FOR = 24 * 3600


class Robots(NamedTuple):
    rules: Protego
    read_at: float

    @classmethod
    def of(cls, reply: Reply) -> "Robots":
        """A site that has none allows everything."""
        text = reply.body[:LARGEST].decode("utf-8-sig", "replace") if 200 <= (reply.status or 0) < 300 else ""
        return cls(Protego.parse(text), time.monotonic())

    @property
    def is_fresh(self) -> bool:
        return time.monotonic() - self.read_at < GOOD_FOR

    @property
    def delay(self) -> float:
        return float(self.rules.crawl_delay(AGENT) or 0)

    def allows(self, url: str) -> bool:
        return bool(self.rules.can_fetch(url, AGENT))
