"""What reading an account costs. Times are whole milliseconds, since 3600 // 0.2 is 17999 in floating point."""

import math
from typing import NamedTuple, TypeVar

WHOLE_LIST = 2**30  # as a page's size
DAY = 86_400_000

Lengths = TypeVar("Lengths")  # a number, or an array of them


class Policy(NamedTuple):
    page: int
    interval_ms: float
    latency_ms: int = 0
    further_calls: int = 0  # for each account, beside its lists
    daily_calls: int | None = None

    def calls_for(self, length: Lengths) -> Lengths:
        """An empty list takes a call too."""
        return (length + (length == 0) + self.page - 1) // self.page  # type: ignore[return-value, operator]

    def calls_within(self, seconds: float) -> int:
        budget = round(seconds * 1000)
        calls = int(budget // (self.interval_ms + self.latency_ms))
        return min(calls, self.daily_calls * math.ceil(budget / DAY)) if self.daily_calls else calls


class Api(NamedTuple):
    """What a layer's source charges, as far as its settings tell."""

    requests_per_second: float | None = None
    page: int | None = None  # of its lists of ties; None if it has none, or they come whole
    further_calls: int = 0
    daily_calls: int | None = None
    both_lists: bool = False  # whether it reads who follows an account, too
    has_counts: bool = False  # whether a list's entries show their own counts
    caveat: str | None = None
