"""Turns pages into the records that rules see."""

import json
from collections.abc import Iterator
from typing import Any

from layercrawl.archive.journal import PAGES, Journal, StoredPage, StoredTask
from layercrawl.connectors.base import REDACTED, Page
from layercrawl.connectors.tables.records import joined
from layercrawl.parsing.rows import Record
from layercrawl.plugins import plugin


def decoded(page: Page) -> list[Record]:
    if isinstance(page.scope, dict) and REDACTED in page.scope:
        return [Record(*record) for record in json.loads(page.body)]
    return list(plugin("connectors", page.connector).decode(page)) if page.body else []


class Assembly:
    """Takes one task's pages in order. Nothing of an account that went on to the fallback comes through."""

    def __init__(self) -> None:
        self._held: dict[str, list[Any]] = {}

    def records(self, page: Page) -> list[Record]:
        connector = plugin("connectors", page.connector)
        records = [record for record in decoded(page) if record.account not in page.passed_on]
        if not connector.joins_pages:
            return records
        for record in records:
            self._held.setdefault(record.account, []).append(record.data)
        for account in page.passed_on:
            self._held.pop(account, None)
        return [Record(account, joined(self._held.pop(account))) for account in page.outcomes if account in self._held]


class Reader:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._assembly = Assembly()
        self._position = 0

    def read(self, task: StoredTask, after: int = 0) -> Iterator[tuple[StoredPage, list[Record]]]:
        """The task's pages after this position."""
        for position in range(max(task.id * PAGES, after) + 1, task.id * PAGES + task.pages + 1):
            stored = self._journal.page(position)
            if position != self._position + 1:
                self._assembly = Assembly()
                for earlier in (
                    self._before(task, position) if plugin("connectors", stored.page.connector).joins_pages else ()
                ):
                    self._assembly.records(self._journal.page(earlier).page)
            self._position = position
            yield stored, self._assembly.records(stored.page)

    def _before(self, task: StoredTask, position: int) -> list[int]:
        """The pages that came before, also in the deferred tasks that this one resumes."""
        positions = list(range(task.id * PAGES + 1, position))
        while task.resumes:
            task = self._journal.task(task.resumes)
            positions[:0] = range(task.id * PAGES + 1, task.id * PAGES + task.pages + 1)
        return positions
