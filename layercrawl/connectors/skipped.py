"""What of a file could not be imported, counted and located."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from layercrawl.reporting import counted

PLACES_SHOWN = 10
MOST_REASONS = 20


@dataclass
class Skipped:
    unit: str = "line"
    counts: dict[str, int] = field(default_factory=dict)  # by reason
    places: dict[str, list[int]] = field(default_factory=dict)

    def add(self, place: int, reason: str) -> None:
        reason = reason if reason in self.counts or len(self.counts) < MOST_REASONS else "other faults"
        self.counts[reason] = self.counts.get(reason, 0) + 1
        places = self.places.setdefault(reason, [])
        if len(places) <= PLACES_SHOWN and place not in places:
            places.append(place)

    def lines(self) -> Iterator[str]:
        for reason, count in self.counts.items():
            places = self.places[reason]
            shown = ", ".join(map(str, places[:PLACES_SHOWN])) + ", ..." * (len(places) > PLACES_SHOWN)
            yield f"{counted(count, 'item')} left out, at {self.unit} {shown}: {reason.removesuffix('.')}."
