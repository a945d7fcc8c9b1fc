"""A file of edges, crawled as if it were a platform."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from pydantic import field_validator

from layercrawl import tables
from layercrawl.connectors.base import ConnectorSettings, Direction, LocalConnector, Meter, Outcome, Page, Task
from layercrawl.connectors.edgelist_index import Bundle, EdgeIndex, Side, build_index
from layercrawl.connectors.pauses import Paused
from layercrawl.connectors.skipped import Skipped
from layercrawl.parsing.fields import filled
from layercrawl.parsing.rows import Record

ROWS_PER_PAGE = 20_000
LONGEST_LIST = 50_000
_SIDES: dict[str, list[Side]] = {"out": ["out"], "in": ["in"], "both": ["out", "in"]}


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


class EdgeListConnector(LocalConnector[EdgeListSettings]):
    Settings = EdgeListSettings
    rules = Path(__file__).with_suffix(".yaml")
    skipped: Skipped | None = None  # set this, and broken rows are counted rather than refused

    def prepare(self) -> None:
        path = self.context.path(self.settings.path)
        on_broken = self.skipped.add if self.skipped else partial(tables.refuse, path)
        self._index_file = build_index(path, self.settings.columns, _SIDES[self.first_part], self.context, on_broken)
        for line in self.skipped.lines() if self.skipped else ():
            self.context.reporter.note(f"{path.name}: {line}")

    def accounts(self) -> Iterator[str]:
        return self._index.described()

    @contextmanager
    def reading(self) -> Iterator[None]:
        with closing(EdgeIndex(self._index_file)) as self._index:
            yield

    @property
    def first_part(self) -> str:
        return self.settings.direction or self.context.direction or "out"

    def read(self, task: Task, meter: Meter) -> Page:
        """Whole lists until the page is full. The cursor says whose list is next, which, and after which neighbour."""
        if task.part != self.first_part:
            raise Paused(f"its pending accounts were selected with `direction: {task.part}`; set that to finish them")
        sides = _SIDES[task.part]
        _, start, after = task.cursor if task.cursor and task.cursor[0] == task.accounts[0] else (None, 0, "")
        lists: list[dict[str, Any]] = []
        outcomes: dict[str, Outcome] = {}
        room, cut = ROWS_PER_PAGE, None
        for number in range(start, len(task.accounts) * len(sides)):
            account, side = task.accounts[number // len(sides)], sides[number % len(sides)]
            if room <= 0:
                cut = (number, "")
                break
            try:
                if not after:
                    meter.spend()
            except Paused:
                if number == start:
                    raise
                cut = (number, "")
                break
            name, data = self._in_file(account)
            if name is None:
                outcomes[account] = Outcome("missing", f"not in {Path(self.settings.path).name}")
                continue
            bundles, cut_at = _next_part(self._index.bundles(name, side), after)
            own, other = ("source", "target") if side == "out" else ("target", "source")
            edges = [details | {own: name, other: others} for details, others in bundles]
            lists.append(
                {"account": account, "edges": edges} | filled(name=name if name != account else None, node=data or None)
            )
            room, after = room - sum(len(others) for _, others in bundles), ""
            if cut_at:
                cut = (number, cut_at)
                break
            if side == sides[-1]:
                outcomes[account] = Outcome("fetched")
        following = None
        if cut:
            done, side_at = divmod(cut[0], len(sides))
            left = [account for account in task.accounts[done:] if account not in outcomes]
            following = Task(left, task.part, [task.accounts[done], side_at, cut[1]]) if left else None
        return Page(task, msgspec.json.encode(lists), outcomes, following)

    def _in_file(self, account: str) -> tuple[str | None, dict[str, str]]:
        """The seed `@name` finds `name`, unless the file has both."""
        for name in (account, account.removeprefix("@")):
            if (data := self._index.data(name)) is not None:
                return name, data
        return None, {}

    @staticmethod
    def decode(page: Page) -> Iterator[Record]:
        for listed in msgspec.json.decode(page.body):
            yield Record(listed["account"], listed)


def _next_part(bundles: list[Bundle], after: str) -> tuple[list[Bundle], str]:
    """A list, or a page's worth of a very long one and the neighbour at which it is cut.

    The cut falls between neighbours, since only rows on one page add up.
    """
    if not after and sum(len(others) for _, others in bundles) <= LONGEST_LIST:
        return bundles, ""
    left = sorted(other for _, others in bundles for other in others if other > after)
    last = left[:LONGEST_LIST][-1] if left else ""
    part = [(details, [other for other in others if after < other <= last]) for details, others in bundles]
    return [bundle for bundle in part if bundle[1]], last if left and last < left[-1] else ""
