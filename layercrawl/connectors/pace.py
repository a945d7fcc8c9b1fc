"""Spaces requests evenly, and so that no second holds more than the rate allows.

A leaky bucket would lose a timer's lateness on every request, which adds up at high rates.
"""

import time
from collections import deque
from dataclasses import dataclass

MARGIN = 1.02  # requests do not arrive quite as evenly as they leave
MOST_MADE_UP = 0.01  # seconds of lateness that the next requests may make up for


@dataclass
class Departure:
    at: float  # moved on if the request had to wait for its connection


class Pace:
    def __init__(self, rate: float, last_request: float) -> None:
        self.rate = rate
        self._due = last_request + MARGIN / rate
        self._last_second: deque[Departure] = deque()

    def next_turn(self) -> float:
        most = max(1, int(self.rate))
        while len(self._last_second) > most:
            self._last_second.popleft()
        is_full = len(self._last_second) == most
        return max(self._due, self._last_second[0].at + most * MARGIN / self.rate) if is_full else self._due

    def take_turn(self) -> Departure:
        now = time.monotonic()
        self._due = (self._due if now - self._due < MOST_MADE_UP else now) + MARGIN / self.rate
        self._last_second.append(Departure(now))
        return self._last_second[-1]
