"""Spaces requests evenly, and so that no second holds more than the rate allows.

A leaky bucket would lose a timer's lateness on every request, which adds up at high rates.
"""

import time
from collections import deque
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from layercrawl.connectors.exchange import Reply
from layercrawl.values import parse_time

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

    def slow_down(self, rate: float) -> None:
        if rate < self.rate:
            self._due, self.rate = self._due + MARGIN / rate - MARGIN / self.rate, rate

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


def wait_after(reply: Reply) -> float:
    """For how many seconds a reply asks its host to be left alone."""
    headers, waits = reply.headers, [0.0]
    if (reply.is_throttled or (reply.status or 0) >= 500) and (wait := _seconds_until(headers.get("Retry-After"))):
        return wait
    for name in ("RateLimit", "X-RateLimit", "X-Rate-Limit"):
        if headers.get(f"{name}-Remaining", "0" if reply.is_throttled else "") == "0":
            waits.append(_seconds_until(headers.get(f"{name}-Reset")))
    # Throttling that names no time still holds back the other requests to this host for a moment.
    return max(waits) or float(reply.is_throttled)


def _seconds_until(header: str | None) -> float:
    """It gives seconds from now, a Unix time, or a date."""
    if header and header.replace(".", "", 1).isdecimal():
        number = float(header)
        return number if number < 10**9 else number / (1000 if number > 10**12 else 1) - time.time()
    try:
        read = parse_time if (header or "")[:4].isdecimal() else parsedate_to_datetime
        return read(header or "").timestamp() - time.time()
    except (ValueError, TypeError, OverflowError):
        return 0
