"""A file of edges, crawled as if it were a platform."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any, Literal

import msgspec
from pydantic import field_validator

from layercrawl.connectors.base import (
    Connector,
    ConnectorSettings,
    Direction,
    Outcome,
    Page,
    Paused,
    Record,
    Session,
    Task,
)
from layercrawl.connectors.edgelist_index import EdgeIndex, build_index

ROWS_PER_PAGE = 10_000
_SIDES: dict[str, list[Literal["out", "in"]]] = {"out": ["out"], "in": ["in"], "both": ["out", "in"]}


class EdgeListSettings(ConnectorSettings):
    path: str
    direction: Direction | None = None
    columns: list[str] | None = None

    @field_validator("columns")
    @classmethod
    def _has_both_ends(cls, columns: list[str]) -> list[str]:
        if not {"source", "target"} <= set(columns):
            raise ValueError('list the columns in their order, "source" and "target" among them.')
        return columns


class EdgeListConnector(Connector[EdgeListSettings]):
    Settings = EdgeListSettings
    rules = Path(__file__).with_suffix(".yaml")
    accounts_per_task = 1000

    def prepare(self) -> None:
        path = self.context.folder / Path(self.settings.path.replace("\\", "/")).expanduser()
        self._index_file = build_index(path, self.settings.columns, self.context)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        with closing(EdgeIndex(self._index_file)) as self._index:
            yield

    @property
    def first_part(self) -> str:
        return self.settings.direction or self.context.direction or "out"

    async def fetch(self, task: Task, session: Session) -> Page:
        """Whole lists until the page is full. The cursor says which list is next, and after which neighbour."""
        sides = _SIDES[task.part]
        start, after = task.cursor or (0, "")
        lists: list[dict[str, Any]] = []
        outcomes: dict[str, Outcome] = {}
        room, cursor = ROWS_PER_PAGE, None
        for number in range(start, len(task.accounts) * len(sides)):
            account, side = task.accounts[number // len(sides)], sides[number % len(sides)]
            try:
                if not after:
                    session.meter.spend()
            except Paused:
                if number == start:
                    raise
                cursor = [number, ""]
                break
            name = self._name_in_file(account)
            if name is None:
                outcomes[account] = Outcome("missing", f"not in {Path(self.settings.path).name}")
                continue
            edges, after = self._read_list(name, side, after, room)
            lists.append({"account": account, "edges": edges} | ({"name": name} if name != account else {}))
            room -= len(edges)
            if after:
                cursor = [number, after]
                break
            if side == sides[-1]:
                outcomes[account] = Outcome("fetched")
        following = Task(task.accounts, task.part, cursor) if cursor else None
        return Page(task, msgspec.json.encode(lists), outcomes, following)

    def _name_in_file(self, account: str) -> str | None:
        """The seed `@name` finds `name`, unless the file has both."""
        return next((name for name in (account, account.removeprefix("@")) if self._index.has(name)), None)

    def _read_list(self, name: str, side: Literal["out", "in"], after: str, room: int) -> tuple[list[Any], str]:
        other = "target" if side == "out" else "source"
        edges: list[dict[str, Any]] = []
        for edge in self._index.edges(name, side, after):
            # The rows of one pair stay together, since only rows on one page add up.
            if len(edges) >= max(room, 1) and edge[other] != edges[-1][other]:
                return edges, edges[-1][other]
            edges.append(edge)
        return edges, ""

    @staticmethod
    def decode(page: Page) -> Iterator[Record]:
        for listed in msgspec.json.decode(page.body):
            yield Record(listed["account"], listed)
