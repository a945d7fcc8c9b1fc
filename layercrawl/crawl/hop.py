"""The hop: select, fetch and replay, round by round; and the run, which is hops until a stop condition holds."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from dataclasses import dataclass
from importlib.metadata import version

from layercrawl.archive.journal import Journal, Spent
from layercrawl.archive.ledger import Ledger
from layercrawl.config.models import Config
from layercrawl.config.seeds import Seed
from layercrawl.connectors.base import HttpSettings, Paused
from layercrawl.crawl.budget import BudgetSpent
from layercrawl.crawl.fetching import Fetcher
from layercrawl.crawl.replay import Replay
from layercrawl.crawl.reports import HopReport, NextHop, RunReport, layer_reports
from layercrawl.crawl.selecting import Plan, Selector
from layercrawl.graph.database import Database
from layercrawl.graph.marker import Marker
from layercrawl.reporting import Reporter

WRITE_EVERY = 0.5  # seconds; a slow crawl shows in the graph soon, and a fast one still writes in batches


@dataclass
class Crawl:
    config: Config
    seeds: list[Seed]
    journal: Journal
    database: Database
    marker: Marker
    selector: Selector
    fetcher: Fetcher
    replay: Replay
    reporter: Reporter
    on_hop: Callable[[HopReport], None]

    def __post_init__(self) -> None:
        self._ledger = Ledger(self.journal)
        self._clock = time.monotonic()

    def hop(self, layers: Sequence[str]) -> HopReport:
        """An interrupted hop is finished first. If it is one of these layers', that was the hop asked for."""
        if open_hop := self._ledger.open_hop():
            report = self._finish(open_hop, layers, {})
            if set(layers) & set(report.layers):
                return report
        plan = self._plan(layers)
        return (
            self._start(plan, layers) if plan.tasks else HopReport(None, idle=plan.idle, pending=self._ledger.pending())
        )

    def run(self) -> RunReport:
        everyone = list(self.config.layers)
        bounded = {name for name, layer in self.config.layers.items() if layer.stop.is_set or self.config.stop.is_set}
        open_hop = self._ledger.open_hop()
        hops = [self._finish(open_hop, everyone, {})] if open_hop else []
        while True:
            paused = {layer: why for report in hops for layer, why in report.paused.items()}
            if hops and hops[-1].is_open:
                return RunReport(hops, paused)
            layers = [layer for layer in everyone if layer not in paused]
            plan = self._plan(layers, seeds_only=not bounded)
            # A layer with no limit would never end, so it samples only beside one that has a limit.
            if bounded and not bounded & set(plan.layers):
                unbounded = dict.fromkeys(
                    plan.layers, "it has no stop of its own, and the layers that have one are done"
                )
                idle, plan = plan.idle | unbounded, self._plan(plan.layers, seeds_only=True)
                plan.idle = {layer: why for layer, why in idle.items() if layer not in plan.layers}
            if not plan.tasks:
                return RunReport(hops, plan.idle | paused, {} if bounded else self._next_hop(layers))
            hops.append(self._start(plan, layers))

    def _plan(self, layers: Sequence[str], *, seeds_only: bool = False) -> Plan:
        recorded = self.journal.last("seeds")
        if [Seed(*seed) for seed in (recorded.data if recorded else [])] != self.seeds:
            self.journal.add("seeds", self._ledger.last_hop(), self.seeds)
            self.replay.catch_up()
        with self.reporter.progress("Selecting"):
            return self.selector.first_round(layers, seeds_only=seeds_only)

    def _start(self, plan: Plan, layers: Sequence[str]) -> HopReport:
        hop = self._ledger.last_hop() + 1
        opening = {"config": self.config.for_the_record(), "version": version("layercrawl"), "totals": self._totals()}
        self.journal.open_round(hop, opening, plan.states, plan.tasks)
        return self._finish(hop, layers, plan.idle)

    def _finish(self, hop: int, wanted: Sequence[str], idle: dict[str, str]) -> HopReport:
        paused: dict[str, str] = {}
        waiting: frozenset[str] = frozenset()
        while True:
            if round_id := self._ledger.open_round():
                layers = self._ledger.layers_in(round_id)
                pauses = self._fetch(hop, layers)
                paused |= {layer: str(pause) for layer, pause in pauses.items()}
                # While nothing else could go on anyway, waiting keeps the sample as it would have been.
                waiting |= {layer for layer, pause in pauses.items() if not isinstance(pause, BudgetSpent)}
                if waiting >= set(layers) and set(layers) & set(wanted):
                    break
                self.journal.close_round(hop, {layer: paused[layer] for layer in pauses})
                self.replay.catch_up()
            plan = self.selector.further_round(hop)
            if not plan.tasks:
                self.journal.add("hop_end", hop, {})
                self.replay.catch_up()
                break
            self.journal.open_round(hop, None, plan.states, plan.tasks)
        self._book_time(hop)
        opening = self.journal.last("hop")
        added = {name: now - opening.data["totals"][name] for name, now in self._totals().items()} if opening else {}
        is_open = self._ledger.open_hop() is not None
        report = HopReport(
            hop, layer_reports(self._ledger, hop), added, idle, paused, self._ledger.pending(), is_open, waiting
        )
        self.on_hop(report)
        return report

    def _fetch(self, hop: int, layers: list[str]) -> dict[str, Paused]:
        total = self._ledger.accounts_after(self.marker.applied)
        self._book_time(hop)
        with self.reporter.progress(f"Hop {hop}: {', '.join(layers)}", total) as advance:
            fetching = self.fetcher.start(hop, layers)
            try:
                while True:
                    is_done = bool(wait([fetching], WRITE_EVERY).done)
                    self.replay.catch_up(advance)
                    self._book_time(hop)
                    if is_done:
                        return fetching.result()
            finally:
                fetching.cancel()

    def _book_time(self, hop: int) -> None:
        before, self._clock = self._clock, time.monotonic()
        self.journal.add_spending(Spent(hop, "", 0, self._clock - before))

    def _totals(self) -> dict[str, int]:
        return self.database.rows("read/totals")[0]

    def _next_hop(self, layers: Sequence[str]) -> dict[str, NextHop]:
        plan, expected = self._plan(layers), {}
        for layer in plan.layers:
            settings, used, seconds = self.config.layers[layer].connector, self._ledger.used(layer), None
            if used.accounts:
                paced = used.requests / settings.requests_per_second if isinstance(settings, HttpSettings) else 0
                seconds = plan.size(layer) * max(used.time, paced) / used.accounts
            expected[layer] = NextHop(plan.size(layer), seconds)
        return expected
