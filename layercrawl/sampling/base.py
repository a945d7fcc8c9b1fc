"""The seam between a crawl and a sampler."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from layercrawl.config.values import Size, Strict
from layercrawl.connectors.base import Direction


class Pick(NamedTuple):
    key: str
    parent: str | None  # the account that led to it


class Selection(NamedTuple):
    picks: list[Pick]
    state: Any = None  # journalled with the picks, as JSON, and handed back in the next round


class Reader(Protocol):
    def __call__(self, statement: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run a statement from `cypher/` by its name, read-only."""


@dataclass(frozen=True)
class Round:
    read: Reader
    layer: str
    random_seed: int
    number: int  # how many selections this sampler has made for this layer
    room: int  # the most accounts that the hop and the budgets allow
    state: Any

    def current_key(self, key: str) -> str:
        """A key in a sampler's state may since have become an alias."""
        return str(dict(self.read("identity/resolve", keys=[key])[0]["pairs"]).get(key, key))


class Sampler(Strict):
    """A sampler's settings and its driver in one. A subclass adds its own settings as fields."""

    type: str
    direction: Direction | None = None
    per_hop: Size | None = None  # with none, a hop is one round

    @abstractmethod
    def select(self, round_: Round) -> Selection:
        """Choose from the stored graph alone, with no chance but what `random_seed` gives."""
