"""Applies the journal to the graph, in the journal's order. A live hop, recovery and `rebuild` are all this."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from layercrawl.archive.journal import PAGES, Entry, Journal, StoredPage, StoredTask, end_of
from layercrawl.config.seeds import Seed
from layercrawl.crawl.blueprint import Blueprint
from layercrawl.graph.database import Transaction
from layercrawl.graph.layout import lay_out
from layercrawl.graph.marker import Marker
from layercrawl.graph.writer import Writer
from layercrawl.naming import make_key
from layercrawl.parsing.rows import Batch, Props
from layercrawl.plugins import plugin
from layercrawl.reporting import Advance

BATCH_SIZE = 25_000  # edges, roughly


class Replay:
    """Parses one batch while Neo4j writes the one before."""

    def __init__(self, journal: Journal, blueprint: Blueprint, marker: Marker) -> None:
        self._journal = journal
        self._blueprint = blueprint
        self._marker = marker
        self._writer = Writer(blueprint.naming, blueprint.filters)
        self._marked_round = 0

    def catch_up(self, advance: Advance = lambda _: None) -> None:
        """Apply all that can be: up to the first task that is still being fetched."""
        self._advance = advance
        self._queued = self._marker.applied
        self._batch = Batch(0, self._queued)
        self._finished = 0
        self._writing: Future[None] | None = None
        with ThreadPoolExecutor(1) as self._thread:
            for entry in self._journal.entries_after(self._queued):
                if not self._apply(entry):
                    break
            self._flush()
            self._wait()

    def _apply(self, entry: Entry) -> bool:
        self._batch.hop = entry.hop
        match entry.type:
            case "task":
                task = self._journal.task(entry.id)
                origins = self._journal.origins(task.id)
                for position in range(
                    max(entry.id * PAGES, self._batch.position) + 1, entry.id * PAGES + task.pages + 1
                ):
                    self._parse(task, origins, self._journal.page(position))
                    if self._batch.size >= BATCH_SIZE:
                        self._flush()
                if task.state == "open":
                    self._mark_waiting(task)
                    return False
                if task.state != "done":
                    self._mark_selected(task.id, task.pages)
            case "seeds":
                seeds = [Seed(*seed) for seed in entry.data]
                self._write_alone(entry, partial(self._writer.write_seeds, seeds=seeds, hop=entry.hop))
            case "round_end":
                self._write_alone(entry, self._writer.merge)
        self._batch.position = end_of(entry.id)
        return True

    def _mark_waiting(self, blocking: StoredTask) -> None:
        """Only accounts that have to wait are written as `selected`; the others go straight to their outcome."""
        if self._marked_round != blocking.round:
            self._marked_round = blocking.round
            for entry in self._journal.entries_after(end_of(blocking.id - 1)):
                self._mark_selected(entry.id, blocking.pages if entry.id == blocking.id else 0)
                if len(self._batch.accounts) >= BATCH_SIZE:
                    self._flush()  # the position stays, so after a crash these are simply marked again

    def _mark_selected(self, task_id: int, pages_applied: int) -> None:
        origins = self._journal.origins(task_id)
        for key in origins.keys() - self._journal.finished(task_id, pages_applied):
            self._batch.accounts.setdefault(key, {}).update(origins[key], state="selected")

    def _parse(self, task: StoredTask, origins: dict[str, Props], stored: StoredPage) -> None:
        batch, parser = self._batch, self._blueprint.parser(task.layer, task.connector)
        if stored.page.body:
            for record in plugin("connectors", task.connector).decode(stored.page):
                parser.parse(record, stored.position, stored.fetched_at, batch)
        for account, outcome in stored.page.outcomes.items():
            is_fetched = outcome.state == "fetched"
            key = make_key(task.layer, account)
            batch.accounts.setdefault(key, {}).update(
                origins.get(key, {}),
                state=outcome.state,
                reason=outcome.reason,
                truncated=outcome.truncated if is_fetched else None,
                covered_from=outcome.covered_from,
                covered_until=outcome.covered_until,
                hop=batch.hop,
                fetched_at=stored.fetched_at if is_fetched else None,
                page=stored.position,
            )
        batch.size += len(stored.page.outcomes)
        batch.position = stored.position
        self._finished += len(stored.page.outcomes)

    def _write_alone(self, entry: Entry, work: Callable[[Transaction], None]) -> None:
        if self._batch.accounts:
            self._flush()
        self._queue(end_of(entry.id), work)

    def _flush(self) -> None:
        batch = self._batch
        if batch.accounts or batch.position > self._queued:
            self._queue(batch.position, partial(self._writer.write, parsed=lay_out(batch)))
            self._advance(self._finished)
        self._batch, self._finished = Batch(batch.hop, batch.position), 0

    def _queue(self, position: int, work: Callable[[Transaction], None]) -> None:
        self._wait()
        self._writing = self._thread.submit(self._marker.advance, position, work)
        self._queued = position

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()
