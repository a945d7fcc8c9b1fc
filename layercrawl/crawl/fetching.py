"""Fetches a round's open tasks into the archive, on an event loop of its own.

The loop has a thread to itself, so Ctrl-C and a notebook's own loop never meet it.
"""

import asyncio
import sqlite3
import threading
from collections.abc import Coroutine, Iterator, Mapping
from concurrent.futures import Future
from contextlib import AsyncExitStack
from typing import Any, Self, TypeVar

from msgspec.structs import replace

from layercrawl.archive.journal import PAGES, Journal, StoredTask
from layercrawl.archive.ledger import Ledger
from layercrawl.config.models import Config
from layercrawl.connectors.base import Connector, Outcome, Page, Paused, Session, Task
from layercrawl.connectors.http import HttpClient
from layercrawl.crawl.budget import UNLIMITED, Budget, Meter
from layercrawl.errors import LayercrawlError

T = TypeVar("T")
PEERS = 4


class Fetcher:
    def __init__(self, config: Config, connectors: Mapping[str, Connector[Any]], journal: Journal) -> None:
        self._config = config
        self._connectors = connectors
        self._journal = journal
        self._ledger = Ledger(journal)
        self._opened = AsyncExitStack()
        self._workers: set[asyncio.Task[Any]] = set()

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self._submit(self._open()).result()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._submit(self._close()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def start(self, hop: int, layers: list[str]) -> Future[dict[str, Paused]]:
        """The result names the layers that could not finish."""
        return self._submit(self._fetch_round(hop, layers))

    def _submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _open(self) -> None:
        self._http = HttpClient()
        self._opened.push_async_callback(self._http.close)
        for connector in self._connectors.values():
            await self._opened.enter_async_context(connector.opened())

    async def _close(self) -> None:
        for worker in self._workers:
            worker.cancel()
        await asyncio.gather(*self._workers, return_exceptions=True)
        await self._opened.aclose()

    async def _together(self, work: list[Coroutine[Any, Any, T]]) -> list[T]:
        workers = [asyncio.create_task(each) for each in work]
        self._workers.update(workers)
        results = await asyncio.gather(*workers)
        self._workers.difference_update(workers)
        return results

    async def _fetch_round(self, hop: int, layers: list[str]) -> dict[str, Paused]:
        # Who gets a budget's last request must not depend on timing, so under one, fetching goes in order.
        if self._config.stop.requests is None:
            pauses = await self._together([self._fetch_layer(hop, layer) for layer in layers])
        else:
            pauses = [await self._fetch_layer(hop, layer) for layer in layers]
        return {layer: pause for layer, pause in zip(layers, pauses, strict=True) if pause}

    async def _fetch_layer(self, hop: int, layer: str) -> Paused | None:
        tasks = self._journal.tasks("open", layer)
        if not tasks:
            return None
        connector = self._connectors.get(layer)
        if connector is None or any(task.connector != connector.settings.type for task in tasks):
            return Paused(f'its pending accounts need the connector "{tasks[0].connector}" back in the config')
        budget = Budget(self._config, layer, self._ledger)
        meter = Meter(hop, layer, budget)
        peers = [task.next.accounts[0] for task in tasks[:PEERS] if task.next]
        session = Session(self._http, meter, self._ledger.lately_fetched(layer), peers)
        queue, pauses = iter(tasks), list[Paused]()
        workers = min(connector.concurrency if budget.left("requests") == UNLIMITED else 1, len(tasks))
        try:
            await self._together([self._work(connector, queue, session, meter, pauses) for _ in range(workers)])
        finally:
            self._journal.add_spending(meter.unreported())
        return pauses[0] if pauses else None

    async def _work(
        self,
        connector: Connector[Any],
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
                    page = await _fetch_page(connector, task, session, number)
                except Paused as pause:
                    pauses.append(pause)
                    return
                self._journal.add_page(stored.id, number, page, meter.unreported())
                session.fetched.extend(name for name, outcome in page.outcomes.items() if outcome.state == "fetched")
                del session.fetched[:-PEERS]
                task = page.next
                await asyncio.sleep(0)  # a connector that never waits must still let others in, and Ctrl-C


async def _fetch_page(connector: Connector[Any], task: Task, session: Session, number: int) -> Page:
    try:
        page = await connector.fetch(task, session)
    except (Paused, LayercrawlError):
        raise
    except (OSError, sqlite3.Error, MemoryError) as error:  # this machine's trouble, not the account's
        raise Paused(f"{type(error).__name__}: {error}") from error
    except Exception as error:
        return _give_up(Page(task, b""), f"the connector failed with {type(error).__name__}: {error}"[:300])
    if page.next and (page.next == task or number >= PAGES - 2):
        return _give_up(page, "the pages never end")
    return page


def _give_up(page: Page, reason: str) -> Page:
    has_read_some = page.task.cursor is not None or bool(page.body)
    outcome = Outcome("fetched", reason, truncated=True) if has_read_some else Outcome("failed", reason)
    return replace(page, outcomes=dict.fromkeys(page.task.accounts, outcome) | page.outcomes, next=None)
