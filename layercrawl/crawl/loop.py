"""The event loop on which connectors run. It has a thread to itself, so Ctrl-C and a notebook's loop never meet it."""

import asyncio
import threading
from collections.abc import Coroutine, Iterable
from concurrent.futures import Future
from contextlib import AsyncExitStack
from datetime import datetime
from typing import Any, Self, TypeVar

from layercrawl.connectors.http import HttpClient
from layercrawl.crawl.sources import Sources

T = TypeVar("T")


class EventLoop:
    def __init__(self, sources: Iterable[Sources], last_request: datetime | None = None) -> None:
        self._last_request = last_request
        self._connectors = [connector for each in sources for connector in each.connectors]
        self._opened = AsyncExitStack()
        self._workers: set[asyncio.Task[Any]] = set()

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self.submit(self._open()).result()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        async def alone() -> T:
            # A caller that has failed itself asks for no result, and asyncio would print the traceback.
            if task := asyncio.current_task():
                task.add_done_callback(lambda done: done.cancelled() or done.exception())
            return (await self.together([work]))[0]

        return asyncio.run_coroutine_threadsafe(alone(), self._loop)

    async def together(self, work: list[Coroutine[Any, Any, T]]) -> list[T]:
        workers = [asyncio.create_task(each) for each in work]
        self._workers.update(workers)
        results = await asyncio.gather(*workers)
        self._workers.difference_update(workers)
        return results

    async def _open(self) -> None:
        self.http = HttpClient(self._last_request)
        self._opened.push_async_callback(self.http.close)
        for connector in self._connectors:
            await self._opened.enter_async_context(connector.opened())

    async def _close(self) -> None:
        for worker in self._workers:
            worker.cancel()
        await asyncio.gather(*self._workers, return_exceptions=True)
        await self._loop.shutdown_default_executor()
        await self._opened.aclose()
