"""A platform's daily allowance of requests."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Quota:
    name: str  # is archived, so it holds no key
    limit: int
    zone: str  # in which its day ends at midnight

    def today(self) -> str:
        return self._now().date().isoformat()

    def resets_at(self) -> datetime:
        return datetime.combine(self._now().date() + timedelta(days=1), time(), ZoneInfo(self.zone))

    def when_to_return(self) -> str:
        return f"it is renewed at {self.resets_at().astimezone():%Y-%m-%d %H:%M %Z}"

    def _now(self) -> datetime:
        return datetime.now(ZoneInfo(self.zone))
