"""Fetches a round's open tasks into the archive."""

import asyncio
from collections.abc import Iterator, Mapping
from concurrent.futures import Future

from layercrawl.archive.journal import Journal, NewPage, StoredTask
from layercrawl.archive.ledger import Ledger
from layercrawl.config.models import Config
from layercrawl.connectors.base import PEERS, Session
from layercrawl.connectors.pauses import BudgetSpent, Paused
from layercrawl.crawl.budget import Budget, Meter
from layercrawl.crawl.loop import EventLoop
from layercrawl.crawl.sources import Sources
from layercrawl.sampling.base import UNLIMITED

NEGLIGIBLE = 0.01  # seconds that are not worth a commit of their own


class Fetcher:
    def __init__(self, config: Config, sources: Mapping[str, Sources], journal: Journal, loop: EventLoop) -> None:
        self._config = config
        self._sources = sources
        self._journal = journal
        self._ledger = Ledger(journal)
        self._loop = loop
        self._unstored: list[NewPage] = []

    def start(self, hop: int, layers: list[str]) -> Future[dict[str, Paused]]:
        """The result names the layers that could not finish."""
        return self._loop.submit(self._fetch_round(hop, layers))

    async def _fetch_round(self, hop: int, layers: list[str]) -> dict[str, Paused]:
        # Who gets a budget's last request must not depend on timing, so under one, fetching goes in order.
        if self._config.stop.requests is None:
            pauses = await self._loop.together([self._fetch_layer(hop, layer) for layer in layers])
        else:
            pauses = [await self._fetch_layer(hop, layer) for layer in layers]
        return {layer: pause for layer, pause in zip(layers, pauses, strict=True) if pause}

    async def _fetch_layer(self, hop: int, layer: str) -> Paused | None:
        tasks = self._journal.tasks("open", layer)
        if not tasks:
            return None
        sources = self._sources.get(layer)
        if sources is None or any(task.connector != sources.connector.settings.type for task in tasks):
            return Paused(f'its pending accounts need the connector "{tasks[0].connector}" back in the config')
        budget = Budget(self._config, layer, self._ledger)
        meter = Meter(hop, layer, budget, self._ledger)
        peers = [task.next.accounts[0] for task in tasks[:PEERS] if task.next and task.next.is_about_accounts]
        session = Session(self._loop.http, meter, self._ledger.lately_fetched(layer), peers)
        queue, pauses = iter(tasks), list[Paused]()
        at_once = sources.slowest.concurrency if budget.left("requests") == UNLIMITED else 1
        # Spare workers take the host's free slots while others wait for their pages to be archived.
        workers = min(at_once + (at_once // 2 if sources.slowest.requests_per_second else 0), len(tasks))
        seconds = budget.left("time")
        try:
            async with asyncio.timeout(seconds if seconds < UNLIMITED else None):
                await self._loop.together([self._work(sources, queue, session, meter, pauses) for _ in range(workers)])
        except TimeoutError:
            pauses.append(BudgetSpent(budget.reached(time=seconds + 1) or ""))
        finally:
            if (rest := meter.unreported()).requests or rest.quotas or rest.seconds > NEGLIGIBLE or seconds < UNLIMITED:
                self._journal.add_spending(rest)
        return pauses[0] if pauses else None

    async def _work(
        self,
        sources: Sources,
        queue: Iterator[StoredTask],
        session: Session,
        meter: Meter,
        pauses: list[Paused],
    ) -> None:
        for stored in queue:
            task, number = stored.next, stored.pages
            while task:
                if pauses:
                    return
                number += 1
                try:
                    page = await sources.fetch(task, session, number)
                except Paused as pause:
                    pauses.append(pause)
                    return
                await self._store(NewPage(stored.id, number, page, meter.unreported()))
                if task.is_about_accounts:
                    session.fetched.extend(
                        name for name, outcome in page.outcomes.items() if outcome.state == "fetched"
                    )
                    del session.fetched[:-PEERS]
                task = page.next

    async def _store(self, page: NewPage) -> None:
        """Pages that arrive together share a commit, which waits for the disk."""
        self._unstored.append(page)
        try:
            await asyncio.sleep(0)  # this also lets others in, and Ctrl-C, if the connector never waits
        finally:
            if self._unstored:
                self._journal.add_pages(self._unstored)
                self._unstored = []
