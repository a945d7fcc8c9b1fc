"""Stop conditions, kept so that none is overspent."""

import time

from layercrawl.archive.journal import Spent
from layercrawl.archive.ledger import Ledger, Used
from layercrawl.config.models import Config, Stop
from layercrawl.connectors.base import Paused

UNLIMITED = 2**62


class BudgetSpent(Paused):
    pass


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

    def reached(self, **further: float) -> str | None:
        """Names a limit among those given that holds, once that much more is used."""
        for name, stop, used in self.limits:
            for what, more in further.items():
                if (limit := getattr(stop, what)) is not None and getattr(used, what) + more >= limit:
                    shown = f"{limit:g} s" if what == "time" else f"{limit:,}"
                    return f"{name}.{what} ({shown}) is reached; raise it to go on"
        return None


class Meter:
    """Counts one layer's requests and time in one round."""

    def __init__(self, hop: int, layer: str, budget: Budget) -> None:
        self._hop, self._layer, self._budget = hop, layer, budget
        self._requests = self._reported = 0
        self._started = self._reported_at = time.monotonic()

    def spend(self) -> None:
        if self._budget.limits and (
            reached := self._budget.reached(requests=self._requests, time=time.monotonic() - self._started)
        ):
            raise BudgetSpent(reached)
        self._requests += 1

    def unreported(self) -> Spent:
        now = time.monotonic()
        spent = Spent(self._hop, self._layer, self._requests - self._reported, now - self._reported_at)
        self._reported, self._reported_at = self._requests, now
        return spent
