"""Applies the journal to the graph, in the journal's order. A live hop, recovery and `rebuild` are all this."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from layercrawl.archive.journal import PAGES, Entry, Journal, StoredPage, StoredTask, end_of
from layercrawl.config.seeds import Seed
from layercrawl.crawl.blueprint import Blueprint
from layercrawl.graph.database import Transaction
from layercrawl.graph.marker import Marker
from layercrawl.graph.merging import apply_claims
from layercrawl.graph.settling import settle
from layercrawl.graph.writer import Writer
from layercrawl.naming import make_key
from layercrawl.parsing.rows import Batch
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
                for position in range(
                    max(entry.id * PAGES, self._batch.position) + 1, entry.id * PAGES + task.pages + 1
                ):
                    self._parse(task, self._journal.page(position))
                    if self._batch.size >= BATCH_SIZE:
                        self._flush()
                if task.state == "open":
                    return False
            case "round":
                for pick, sampler in self._journal.sampled_in(entry.id):
                    self._batch.accounts[pick.key] = {"state": "selected", "sampler": sampler, "parent": pick.parent}
                    if len(self._batch.accounts) >= BATCH_SIZE:
                        self._flush()  # the position stays, so after a crash these are simply marked again
            case "seeds":
                seeds = [Seed(*seed) for seed in entry.data]
                self._write_alone(entry, partial(self._writer.write_seeds, seeds=seeds, hop=entry.hop))
            case "round_end":
                self._write_alone(entry, self._merge)
        self._batch.position = end_of(entry.id)
        return True

    def _parse(self, task: StoredTask, stored: StoredPage) -> None:
        batch, parser = self._batch, self._blueprint.parser(task.layer, task.connector)
        if stored.page.body:
            for record in plugin("connectors", task.connector).decode(stored.page):
                parser.parse(record, stored.position, stored.fetched_at, batch)
        for account, outcome in stored.page.outcomes.items():
            is_fetched = outcome.state == "fetched"
            batch.accounts.setdefault(make_key(task.layer, account), {}).update(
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

    def _merge(self, tx: Transaction) -> None:
        settle(tx, apply_claims(tx, self._blueprint.naming), self._blueprint.filters)

    def _write_alone(self, entry: Entry, work: Callable[[Transaction], None]) -> None:
        if self._batch.accounts:
            self._flush()
        self._queue(end_of(entry.id), work)

    def _flush(self) -> None:
        batch = self._batch
        if batch.accounts or batch.position > self._queued:
            self._queue(batch.position, partial(self._writer.write, parsed=batch))
            self._advance(self._finished)
        self._batch, self._finished = Batch(batch.hop, batch.position), 0

    def _queue(self, position: int, work: Callable[[Transaction], None]) -> None:
        self._wait()
        self._writing = self._thread.submit(self._marker.advance, position, work)
        self._queued = position

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()
