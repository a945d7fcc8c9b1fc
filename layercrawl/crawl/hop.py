"""The hop: select, fetch and replay, round by round; and the run, which is hops until a stop condition holds."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version

from layercrawl.archive.journal import Spent
from layercrawl.archive.ledger import Ledger
from layercrawl.config.changes import changes
from layercrawl.connectors.pauses import BudgetSpent, Paused
from layercrawl.connectors.tables.records import UNNAMED
from layercrawl.crawl.commits import SharedCommits
from layercrawl.crawl.fetching import Fetcher
from layercrawl.crawl.matching import Matching
from layercrawl.crawl.preview import expected
from layercrawl.crawl.reports import HopReport, RunReport, layer_reports
from layercrawl.crawl.sampling import Plan
from layercrawl.crawl.selecting import Scope, Selector
from layercrawl.crawl.trial import silent_rules
from layercrawl.replay.reading import Reader
from layercrawl.reporting import Advance
from layercrawl.sampling.slots import slots_of
from layercrawl.workspace import Workspace

WRITE_EVERY = 0.5  # seconds; a slow crawl shows in the graph soon, and a fast one still writes in batches


@dataclass
class Crawl:
    space: Workspace
    selector: Selector
    fetcher: Fetcher
    on_hop: Callable[[HopReport], None]

    def __post_init__(self) -> None:
        self._config, self._journal, self._replay = self.space.config, self.space.journal, self.space.upkeep.replay
        self._ledger = Ledger(self._journal)
        self._clock = time.monotonic()
        self._advance: Advance | None = None
        self._is_one_round = True

    def hop(self, layers: Sequence[str], hand_coded: Sequence[str]) -> HopReport:
        """An interrupted hop is finished first. If it is one of these layers', that was the hop asked for."""
        scope = Scope(layers, hand_coded)
        if open_hop := self._ledger.open_hop():
            report = self._finish(open_hop, scope, {})
            if set(layers) & set(report.layers):
                return report
        plan = self._plan(scope)
        return (
            self._start(plan, scope) if plan.tasks else HopReport(None, idle=plan.idle, pending=self._ledger.pending())
        )

    def run(self, hand_coded: Sequence[str]) -> RunReport:
        everyone, stop = list(self._config.layers), self._config.stop
        # A layer with no limit would never end, so it samples only beside one that has a limit.
        bounded = [name for name, layer in self._config.layers.items() if layer.stop.is_set or stop.is_set]
        scope = Scope(everyone, hand_coded if bounded else everyone, bounded)
        open_hop = self._ledger.open_hop()
        hops = [self._finish(open_hop, scope, {})] if open_hop else []
        while True:
            paused = _still_paused(hops)
            if hops and hops[-1].is_open:
                return RunReport(hops, paused)
            plan = self._plan(scope.without(paused))
            if not plan.tasks:
                upcoming = {} if bounded else expected(self.selector, Scope(everyone).without(paused), self.space)
                if hops:
                    self._journal.add_event("stop", self._ledger.last_hop(), {"layers": plan.idle | paused})
                return RunReport(
                    hops, plan.idle | paused, {name: each for name, each in upcoming.items() if each.accounts}
                )
            hops.append(self._start(plan, scope.without(paused)))
            scope = replace(scope, unsampled=()) if bounded else scope

    def _plan(self, scope: Scope) -> Plan:
        self.space.upkeep.record_seeds()
        Matching(self.space).keep_current()
        with self.space.reporter.progress("Selecting", is_brief=True):
            plan = self.selector.next_round(scope, None)
        self._journal.remember([] if plan.tasks else plan.memories)
        return plan

    def again(self, layers: Sequence[str], kind: str, planned: Callable[[], Plan]) -> HopReport:
        """A hop that selects nobody new. One that was interrupted is finished first."""
        scope = Scope(layers, layers)
        if (open_hop := self._ledger.open_hop()) and (report := self._finish(open_hop, scope, {})).is_open:
            return report
        plan = planned()
        return self._start(plan, scope, kind) if plan.tasks else HopReport(None, idle=plan.idle)

    def _start(self, plan: Plan, scope: Scope, kind: str = "crawl") -> HopReport:
        hop = self._ledger.last_hop() + 1
        config, before = self.space.recorded_config(), self._journal.last("hop")
        for change in changes(before.data["config"], config) if before else ():
            self.space.reporter.note(f"Changed since hop {hop - 1}, and recorded: {change}"[:500])
        opening = {"config": config, "version": version("layercrawl"), "totals": self._totals(), "scope": asdict(scope)}
        self._journal.open_round(hop, opening | {"kind": kind}, plan.memories, plan.tasks)
        plan.tasks.clear()  # they are read from the journal, and a large hop's would take much memory
        return self._finish(hop, scope, plan.idle)

    def _finish(self, hop: int, wanted: Scope, idle: dict[str, str]) -> HopReport:
        """`wanted` is what this command was asked for, which for an interrupted hop may differ from the hop's own."""
        opening = next(self._journal.latest("hop")).data
        scope = Scope(**opening.get("scope", {"layers": list(self._ledger.shares(hop))}))
        with ExitStack() as self._shown:
            self._advance = None
            pauses, idle = self._rounds(hop, scope, wanted, idle)
        self._book_time(hop)
        if self._ledger.open_hop() is None:
            Matching(self.space).keep_current()
        report = HopReport(
            hop,
            layer_reports(self._ledger, hop),
            {name: now - opening["totals"][name] for name, now in self._totals().items()},
            idle,
            {layer: str(pause) for layer, pause in pauses.items()},
            self._ledger.pending(),
            self._ledger.open_hop() is not None,
            _waiting(pauses),
        )
        self.on_hop(report)
        return report

    def _rounds(
        self, hop: int, scope: Scope, wanted: Scope, idle: dict[str, str]
    ) -> tuple[dict[str, Paused], dict[str, str]]:
        pauses: dict[str, Paused] = {}
        is_again = next(self._journal.latest("hop")).data.get("kind", "crawl") != "crawl"
        with SharedCommits(self.space, self.selector.sources.values()) as commits:
            while True:
                if round_id := self._ledger.open_round():
                    layers, is_tracing = self._ledger.layers_in(round_id), self._ledger.traces_only(round_id)
                    latest = self._fetch(hop, layers, is_tracing, commits)
                    pauses |= latest
                    if self._holds_up_nothing(hop, round_id, _waiting(pauses), wanted):
                        return pauses, idle
                    reasons = {layer: str(why) for layer, why in latest.items()}
                    self._journal.close_round(hop, reasons, traced=is_tracing)
                    with commits.writing():
                        self._replay.catch_up(self._advance or (lambda _: None))
                plan = self.selector.next_round(scope, hop, only_traces=is_again)
                idle = {layer: why for layer, why in (idle | plan.idle).items() if layer not in plan.layers}
                if not plan.tasks:
                    break
                self._journal.open_round(hop, None, plan.memories, plan.tasks)
        self._journal.remember(plan.memories)
        stopped = {layer: str(why) for layer, why in pauses.items()}
        self._journal.add("hop_end", hop, {"paused": stopped, "idle": idle | plan.idle})
        self._replay.catch_up()
        self._report_silent_rules(hop)
        return pauses, idle

    def _holds_up_nothing(self, hop: int, round_id: int, waiting: dict[str, datetime | None], wanted: Scope) -> bool:
        """While no other layer could go on anyway, leaving the round open keeps the sample as it would have been."""
        layers = set(self._ledger.layers_in(round_id))
        if not (layers <= waiting.keys() and layers & set(wanted.layers)):
            return False
        if self._ledger.traces_only(round_id) and self._ledger.shares(hop).keys() - layers:
            return False
        return not self.selector.next_round(wanted.without(waiting.keys() | self._ledger.paused_in(hop)), None).tasks

    def _fetch(self, hop: int, layers: list[str], is_tracing: bool, commits: SharedCommits) -> dict[str, Paused]:
        advance = self._progress(hop, layers, is_tracing)
        self._book_time(hop, is_due=self._config.stop.time is not None)
        fetching = self.fetcher.start(hop, layers)
        try:
            while not wait([fetching], WRITE_EVERY).done:
                commits.close()
                self._replay.catch_up(advance)
                self._book_time(hop)
            if pauses := fetching.result():  # otherwise the rest is written with the round's end
                self._replay.catch_up(advance)
            return pauses
        finally:
            fetching.cancel()

    def _progress(self, hop: int, layers: list[str], is_tracing: bool) -> Advance:
        """A hop of many rounds has one display for all of them."""
        if self._advance is None or self._is_one_round:
            self._shown.close()
            sizes = [
                slot.sampler.per_hop for slot in slots_of(self._config) if self._ledger.selected_by(slot.name, hop)
            ]
            self._is_one_round = not any(sizes)
            total = max(self._ledger.accounts_after(self.space.marker.applied), sum(filter(None, sizes)))
            label = f"Hop {hop}: {', '.join(layers)}{', tracing linked messages' * (is_tracing and self._is_one_round)}"
            self._advance = self._shown.enter_context(self.space.reporter.progress(label, total))
        return self._advance

    def _report_silent_rules(self, hop: int) -> None:
        blueprint, reader = self.space.blueprint, Reader(self._journal)
        for layer in self._ledger.shares(hop):
            tasks = [task for task in self._journal.tasks_of(hop, layer) if task.size]
            records = (record for task in tasks for _, found in reader.read(task) for record in found)
            settings = blueprint.layers[layer]
            first, second = (getattr(each, "tables", {}).keys() for each in (settings.connector, settings.fallback))
            unasked = () if self._ledger.passed_on(hop, layer) else second - first - {UNNAMED}
            for place, rule in silent_rules(layer, settings.parser, blueprint.naming, records, unasked):
                text = f"the rule for {rule} matched nothing in hop {hop}. See why with `layercrawl try`."
                self.space.reporter.note(self.space.source.describe(("layers", layer, "parser", *place), text))

    def _book_time(self, hop: int, *, is_due: bool = True) -> None:
        if is_due or time.monotonic() - self._clock > WRITE_EVERY:
            before, self._clock = self._clock, time.monotonic()
            self._journal.add_spending(Spent(hop, "", 0, self._clock - before))

    def _totals(self) -> dict[str, int]:
        return self.space.database.rows("read/totals")[0]


def _waiting(pauses: dict[str, Paused]) -> dict[str, datetime | None]:
    return {layer: pause.until for layer, pause in pauses.items() if not isinstance(pause, BudgetSpent)}


def _still_paused(hops: list[HopReport]) -> dict[str, str]:
    """A layer sits out the rest of a run, unless it has named a time and that has come."""
    latest = {layer: report for report in hops for layer in report.layers}
    now = datetime.now(UTC)
    return {
        layer: report.paused[layer]
        for layer, report in latest.items()
        if layer in report.paused and (report.is_open or (report.waiting.get(layer) or now) >= now)
    }
