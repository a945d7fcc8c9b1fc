"""Stop conditions, kept so that none is overspent."""

import time
from collections import Counter

from layercrawl.archive.journal import Spent
from layercrawl.archive.ledger import Ledger, Used
from layercrawl.config.models import Config, Stop
from layercrawl.connectors.pauses import BudgetSpent, Quota
from layercrawl.sampling.base import UNLIMITED


class Budget:
    """The project's limits and one layer's, against what the journal says has been used."""

    def __init__(self, config: Config, layer: str, ledger: Ledger) -> None:
        limits = ((f"layers.{layer}.stop", config.layers[layer].stop, layer), ("stop", config.stop, None))
        self.limits: list[tuple[str, Stop, Used]] = [
            (name, stop, ledger.used(by)) for name, stop, by in limits if stop.is_set
        ]

    def left(self, what: str) -> float:
        lefts = (
            limit - getattr(used, what) for _, stop, used in self.limits if (limit := getattr(stop, what)) is not None
        )
        return min(lefts, default=UNLIMITED)

    def room(self, own: int, by_all: int) -> int:
        """How many more accounts the layer may select, beyond those that it and all layers have in this round."""
        lefts = (
            stop.accounts - used.accounts - (by_all if name == "stop" else own)
            for name, stop, used in self.limits
            if stop.accounts is not None
        )
        return min(lefts, default=UNLIMITED)

    def out_of_accounts(self, own: int, by_all: int) -> str | None:
        return None if self.room(own, by_all) > 0 else self.reached(accounts=own) or self.reached(accounts=by_all)

    def reached(self, **further: float) -> str | None:
        """Names a limit among those given that holds, once that much more is used."""
        for name, stop, used in self.limits:
            for what, more in further.items():
                if (limit := getattr(stop, what)) is not None and getattr(used, what) + more >= limit:
                    shown = f"{limit:g} s" if what == "time" else f"{limit:,}"
                    return f"{name}.{what} ({shown}) is reached; raise it to go on"
        return None


class QuotaMeter:
    """Counts requests against platforms' daily quotas, which the archive carries from run to run."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._used: dict[tuple[str, str], int] = {}
        self._unreported: Counter[tuple[str, str]] = Counter()

    def left(self, quota: Quota) -> int:
        day = (quota.name, quota.today())
        if day not in self._used:
            self._used[day] = self._ledger.quota_used(*day)
        return quota.limit - self._used[day]

    def spend(self, quota: Quota | None = None, cost: int = 1) -> None:
        if quota:
            if self.left(quota) < cost:
                raise quota.spent()
            self.refund(quota, -cost)

    def refund(self, quota: Quota, units: int) -> None:
        day = (quota.name, quota.today())
        self._used[day] = quota.limit - self.left(quota) - units
        self._unreported[day] -= units

    def unreported(self) -> Counter[tuple[str, str]]:
        unreported, self._unreported = self._unreported, Counter()
        return unreported


class Meter:
    """Counts one layer's requests and time in one round."""

    def __init__(self, hop: int, layer: str, budget: Budget, ledger: Ledger) -> None:
        self._hop, self._layer, self._budget, self._quotas = hop, layer, budget, QuotaMeter(ledger)
        self._requests = self._reported = 0
        self._started = self._reported_at = time.monotonic()

    def left(self, quota: Quota) -> int:
        return self._quotas.left(quota)

    def refund(self, quota: Quota, units: int) -> None:
        self._quotas.refund(quota, units)

    def spend(self, quota: Quota | None = None, cost: int = 1) -> None:
        if self._budget.limits and (
            reached := self._budget.reached(requests=self._requests, time=time.monotonic() - self._started)
        ):
            raise BudgetSpent(reached)
        self._quotas.spend(quota, cost)
        self._requests += 1

    def unreported(self) -> Spent:
        now = time.monotonic()
        requests, seconds = self._requests - self._reported, now - self._reported_at
        self._reported, self._reported_at = self._requests, now
        return Spent(self._hop, self._layer, requests, seconds, self._quotas.unreported())
