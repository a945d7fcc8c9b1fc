"""Applies the journal to the graph, in the journal's order. A live hop, recovery and `rebuild` are all this."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from layercrawl.archive.journal import Entry, Journal, StoredPage, StoredTask, end_of
from layercrawl.archive.matchings import Matchings
from layercrawl.config.seeds import Seed
from layercrawl.connectors.base import IMPORT, SEARCH, TRACE
from layercrawl.graph.database import Transaction
from layercrawl.graph.layout import lay_out
from layercrawl.graph.marker import Marker
from layercrawl.graph.topology import judge_topology
from layercrawl.graph.writer import Writer
from layercrawl.naming import MessageName, make_key
from layercrawl.parsing.rows import Batch, Props, Record
from layercrawl.replay.blueprint import Blueprint
from layercrawl.replay.reading import Reader
from layercrawl.reporting import Advance

BATCH_SIZE = 25_000  # edges, roughly


class Replay:
    """Parses one batch while Neo4j writes the one before."""

    def __init__(self, journal: Journal, blueprint: Blueprint, marker: Marker) -> None:
        self._journal = journal
        self._blueprint = blueprint
        self._marker = marker
        self._writer = Writer(blueprint.naming, blueprint.criteria, blueprint.annotations)
        self._reader = Reader(journal)
        self._marked_round = 0
        self._may_have_claims = True  # without any, the end of a round needs no transaction of its own

    def catch_up(self, advance: Advance = lambda _: None) -> None:
        """Apply all that can be: up to the first task that is still being fetched."""
        self._advance = advance
        self._queued = self._marker.applied
        self._batch = Batch(0, self._queued)
        self._finished = 0
        self._writing: Future[None] | None = None
        with ThreadPoolExecutor(1) as self._thread:  # it starts no thread until it has work
            self._is_last = False
            for entry in self._journal.entries_after(self._queued):
                if not self._apply(entry):
                    break
            self._is_last = True
            self._flush()
            self._wait()

    def _apply(self, entry: Entry) -> bool:
        if entry.hop != self._batch.hop and (self._batch.accounts or self._batch.messages):
            self._flush()
        self._batch.hop = entry.hop
        match entry.type:
            case "task":
                task = self._journal.task(entry.id)
                origins = self._journal.origins(task.id)
                for stored, records in self._reader.read(task, self._batch.position):
                    self._parse(task, origins, stored, records)
                    if self._batch.size >= BATCH_SIZE:
                        self._flush()
                if task.state == "open":
                    self._mark_waiting(task)
                    return False
                if task.state != "done" and not task.is_refresh:
                    self._mark_selected(task.id, task.pages)
            case "seeds":
                seeds = [Seed(*seed) for seed in entry.data]
                self._write_alone(entry, partial(self._writer.write_seeds, seeds=seeds, hop=entry.hop))
            case "round_end" if self._may_have_claims or self._batch.has_claims or entry.data.get("traced"):
                self._write_alone(entry, partial(self._end_round, entry=entry))
                self._may_have_claims = False
            case "hop_end" if self._is_among_the_last(entry):
                self._write_alone(entry, partial(judge_topology, filters=self._blueprint.criteria))
            case "copies" if entry == self._journal.last("copies"):  # each list replaces the one before
                self._write_alone(entry, partial(self._writer.write_copies, copies=Matchings(self._journal).copies()))
        self._batch.position = end_of(entry.id)
        return True

    def _end_round(self, tx: Transaction, entry: Entry) -> None:
        self._writer.merge(tx)
        # Traced authors are selected in the same hop, so they must be judged now.
        if entry.data.get("traced") and self._is_among_the_last(entry):
            judge_topology(tx, self._blueprint.criteria)

    def _is_among_the_last(self, entry: Entry) -> bool:
        """Topological verdicts do not build on earlier ones, so a rebuild needs only the last."""
        last = self._journal.last("hop_end")
        return last is None or entry.id >= last.id

    def _mark_waiting(self, blocking: StoredTask) -> None:
        """Only accounts that have to wait are written as `selected`; the others go straight to their outcome."""
        if self._marked_round != blocking.round:
            self._marked_round = blocking.round
            for entry in self._journal.entries_after(end_of(blocking.id - 1)):
                if not self._journal.task(entry.id).is_refresh:
                    self._mark_selected(entry.id, blocking.pages if entry.id == blocking.id else 0)
                if len(self._batch.accounts) >= BATCH_SIZE:
                    self._flush()  # the position stays, so after a crash these are simply marked again

    def _mark_selected(self, task_id: int, pages_applied: int) -> None:
        origins = self._journal.origins(task_id)
        for key in origins.keys() - self._journal.finished(task_id, pages_applied):
            self._batch.accounts.setdefault(key, {}).update(origins[key], state="selected")

    def _parse(self, task: StoredTask, origins: dict[str, Props], stored: StoredPage, records: list[Record]) -> None:
        batch, parser = self._batch, self._blueprint.parser(task.layer, stored.page.connector)
        for record in records:
            parser.parse(record, stored.position, stored.fetched_at, batch)
        part = stored.page.task.part
        for account in (*stored.page.task.accounts, *stored.page.outcomes) if task.is_refresh else ():
            batch.refreshing.setdefault(make_key(task.layer, account), stored.position)
        for record in records if part == SEARCH else ():
            key = self._blueprint.naming.account(task.layer, record.account)
            batch.accounts[key] |= {"seed": True, "found_by": stored.page.task.accounts[0]}
        for account, outcome in stored.page.outcomes.items() if part != SEARCH else ():
            is_fetched = outcome.state == "fetched"
            key = make_key(task.layer, account)
            if task.is_refresh:
                times = {"at": stored.fetched_at, "until": outcome.covered_until}
                batch.refreshed[key] = {
                    "state": outcome.state,
                    "reason": outcome.reason,
                    "truncated": outcome.truncated,
                } | times
                continue
            if part == IMPORT:
                how = {"source": stored.page.source, "hop": batch.hop, "fetched_at": stored.fetched_at}
                batch.accounts.setdefault(key, {})
                batch.imported.setdefault(key, how | {"page": stored.position})
                continue
            if part == TRACE:
                batch.message(MessageName(key, None, False), 0).facts |= {
                    "state": outcome.state,
                    "reason": outcome.reason,
                }
                continue
            batch.accounts.setdefault(key, {}).update(
                origins.get(key, {}),
                state="discovered" if outcome.state == "rejected" else outcome.state,  # a candidate again if readmitted
                source=stored.page.source,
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
        if self._batch.accounts or self._batch.messages:
            self._flush()
        self._queue(end_of(entry.id), work)

    def _flush(self) -> None:
        batch = self._blueprint.forgotten.without(self._batch)
        self._may_have_claims |= batch.has_claims
        if batch.accounts or batch.position > self._queued:
            self._queue(batch.position, partial(self._writer.write, parsed=lay_out(batch)))
            self._advance(self._finished)
        self._batch, self._finished = Batch(batch.hop, batch.position), 0

    def _queue(self, position: int, work: Callable[[Transaction], None]) -> None:
        self._wait()
        if self._is_last:
            self._marker.advance(position, work)
        else:
            self._writing = self._thread.submit(self._marker.advance, position, work)
        self._queued = position

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()
