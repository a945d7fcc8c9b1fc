"""Makes actors of links: who belongs together, and how sure each account's place is."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from layercrawl.matching.profiles import Pair

T = TypeVar("T", bound=Hashable)


class Partition(Generic[T]):
    def __init__(self) -> None:
        self._sets: dict[T, list[T]] = {}

    def of(self, item: T) -> list[T]:
        return self._sets.get(item) or [item]

    def has_together(self, one: T, other: T) -> bool:
        return one == other or self.of(one) is self.of(other)

    def join(self, one: T, other: T) -> None:
        if not self.has_together(one, other):
            small, large = sorted((self.of(one), self.of(other)), key=len)
            large += small
            self._sets.update(dict.fromkeys([*small, large[0]], large))

    def sets(self) -> list[list[T]]:
        return [items for item, items in self._sets.items() if item == items[0]]


class Place(NamedTuple):
    """An account's place in its actor."""

    score: float  # of the weakest link on its way to the account that stands for the actor
    evidence: str


class Links:
    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._of = defaultdict[str, list[tuple[str, Pair]]](list)
        for pair in pairs:
            self._of[pair.one].append((pair.other, pair))
            self._of[pair.other].append((pair.one, pair))

    def best_of(self, key: str) -> Place:
        other, pair = max(self._of[key], key=lambda each: each[1].score)
        return Place(pair.score, f"with {other}: {pair.evidence}")

    def reached_from(self, starts: Iterable[str]) -> Iterator[tuple[str, Place]]:
        waiting = [(key, 1.0) for key in starts]
        seen = {key for key, _ in waiting}
        for key, so_far in waiting:
            for other, pair in self._of.get(key, ()):
                if other not in seen:
                    seen.add(other)
                    waiting.append((other, score := min(so_far, pair.score)))
                    yield other, Place(score, f"with {key}: {pair.evidence}")
