"""Why a layer has to wait: a pause, and the daily quota that often causes one."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo


class Paused(Exception):
    """The layer cannot go on for now. Its unfinished accounts stay pending, and nothing is concluded about them."""

    def __init__(self, reason: str, until: datetime | None = None) -> None:
        super().__init__(reason)
        self.until = until


class BudgetSpent(Paused):
    """Time does not mend it."""


class LongWait(Paused):
    """One host asks for it."""


@dataclass(frozen=True)
class Quota:
    name: str  # is archived, so it holds no key
    limit: int
    zone: str | None  # in which its day ends at midnight; None if it is never renewed

    def today(self) -> str:
        return self._now().date().isoformat() if self.zone else ""

    def spent(self, reason: str | None = None) -> Paused:
        if self.zone is None:
            return BudgetSpent(f"max_items ({self.limit:,}) leaves no room for another page; raise it to go on")
        reason = reason or f"the day's quota of {self.limit:,} units is spent"
        midnight = datetime.combine(self._now().date() + timedelta(days=1), time(), ZoneInfo(self.zone))
        return Paused(f"{reason}; it is renewed at {midnight.astimezone():%Y-%m-%d %H:%M %Z}", midnight)

    def _now(self) -> datetime:
        return datetime.now(ZoneInfo(self.zone or "UTC"))
