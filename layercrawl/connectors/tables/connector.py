"""Asks each table in turn about each account, and concludes how the account ends."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from itertools import takewhile
from typing import Any

import msgspec

from layercrawl.connectors.base import PEERS, Connector, Context, Outcome, Page, Session, Task
from layercrawl.connectors.pauses import Paused
from layercrawl.connectors.tables.base import Answer, Ask, Table
from layercrawl.connectors.tables.records import UNNAMED, Layout, values_by_account
from layercrawl.connectors.tables.settings import TablesSettings
from layercrawl.cost import Api
from layercrawl.errors import ConfigError
from layercrawl.parsing.rows import Record
from layercrawl.plugins import plugin


class _Progress(msgspec.Struct, omit_defaults=True):
    done: list[str] = []  # tables
    variables: dict[str, str] = {}
    gaps: list[str] = []
    is_found: bool = False
    is_alone: bool = False  # its batch failed, so it is asked about by itself


class _Cursor(msgspec.Struct, omit_defaults=True):
    progress: dict[str, _Progress] = {}
    paging: tuple[str, list[str], Any] | None = None  # the table that is half read, for whom, and its own cursor


class TablesConnector(Connector[TablesSettings]):
    Settings = TablesSettings
    first_part = "tables"
    joins_pages = True

    def __init__(self, settings: TablesSettings, context: Context) -> None:
        super().__init__(settings, context)
        shared: dict[Any, Any] = {}
        self._tables: dict[str, Table[Any]] = {
            name: plugin("connectors", table.type)(table, context, shared) for name, table in settings.tables.items()
        }
        remote = [table for table in self._tables.values() if not table.is_local]
        self.accounts_per_task = max(table.batch for table in remote or self._tables.values())
        self._slots = {name: asyncio.Semaphore(table.concurrency) for name, table in self._tables.items()}
        self._last_answered: dict[str, Ask] = {}

    @property
    def concurrency(self) -> int:
        return max(table.concurrency for table in self._tables.values())

    @classmethod
    def api(cls, settings: TablesSettings) -> Api:
        rates = [rate for table in settings.tables.values() if (rate := getattr(table, "requests_per_second", None))]
        return Api(min(rates, default=None), further_calls=max(0, len(rates) - 1), caveat=super().api(settings).caveat)

    @property
    def label(self) -> str:
        return "+".join(dict.fromkeys(table.type for table in self.settings.tables.values()))

    def prepare(self) -> None:
        remembered: list[str] = []
        for name, table in self._tables.items():
            try:
                table.prepare(remembered)
            except ConfigError as error:
                raise ConfigError(_about(name, str(error))) from None
            remembered = [*remembered, *table.remembers]

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for table in self._tables.values():
                await stack.enter_async_context(table.opened())
            yield

    async def fetch(self, task: Task, session: Session) -> Page:
        cursor = msgspec.convert(task.cursor or {}, _Cursor)
        progress = {account: cursor.progress.get(account) or _Progress() for account in task.accounts}
        name, ask = self._next_ask(progress, cursor)
        answer = await self._confirmed(name, ask, task, session) if ask.accounts else Answer()
        outcomes = {
            account: ending for account in ask.accounts if (ending := self._take(name, ask, answer, account, progress))
        }
        for account, state in progress.items():
            if account not in outcomes and self._table_due(state) is None:
                outcomes[account] = self._concluded(state)
        left = {account: state for account, state in progress.items() if account not in outcomes}
        following = _Cursor(
            {account: state for account, state in left.items() if state != _Progress()},
            None if answer.cursor is None else (name, ask.accounts, answer.cursor),
        )
        return Page(
            task,
            answer.body,
            outcomes,
            Task(list(left), task.part, msgspec.to_builtins(following)) if left else None,
            answer.url,
            answer.status,
            scope={"table": name, "accounts": ask.accounts, "layout": msgspec.to_builtins(answer.layout)},
            is_profile=ask.cursor is None and answer.cursor is None,
        )

    def _table_due(self, state: _Progress) -> str | None:
        return next((name for name in self._tables if name not in state.done), None)

    def _next_ask(self, progress: dict[str, _Progress], cursor: _Cursor) -> tuple[str, Ask]:
        """Accounts go on one by one until they reach a table with a batch, and wait there for each other."""
        if cursor.paging and cursor.paging[0] in self._tables:
            name, accounts, position = cursor.paging
            if still := [progress[account] for account in accounts if account in progress]:
                return name, Ask(accounts, still[0].variables, position)
        waiting: dict[str, list[str]] = {}
        for account, state in progress.items():
            if (due := self._table_due(state)) is not None:
                if self._tables[due].batch == 1 or state.is_alone:
                    return due, Ask([account], state.variables)
                waiting.setdefault(due, []).append(account)
        for name, table in self._tables.items():
            if name in waiting:
                return name, Ask(waiting[name][: table.batch])
        return UNNAMED, Ask([])  # their last table has been taken out of the config

    def _take(self, name: str, ask: Ask, answer: Answer, account: str, all_: dict[str, _Progress]) -> Outcome | None:
        """Note what the answer means for one account. Returns its outcome if no further table is to be asked."""
        state, ending = all_.get(account), answer.ending
        if state is None:  # excluded while its batch was half read
            return None
        if ending and ending.state != "fetched" and len(ask.accounts) > 1 and ask.cursor is None:
            state.is_alone = True  # one bad name must not take its whole batch with it
            return None
        state.is_found |= answer.layout is not None and account not in answer.lacks
        state.variables = {**answer.remembered, **state.variables}
        if ending:
            reason = _about(name, ending.reason or "")
            if not state.is_found or (ending.state == "failed" and self.context.can_fall_back):
                return Outcome("missing" if ending.state == "fetched" else ending.state, reason)
            state.gaps = [*state.gaps, reason]
        if answer.cursor is None:
            state.done, state.is_alone = [*state.done, name], False
            if not state.is_found and not self._tables[name].is_local:
                return Outcome("missing", _about(name, "there is no record of it"))
        return None

    def _concluded(self, state: _Progress) -> Outcome:
        if not state.is_found:
            return Outcome("missing", "no table has a row for it")
        return Outcome("fetched", "; ".join(state.gaps) or None, truncated=bool(state.gaps))

    async def _confirmed(self, name: str, ask: Ask, task: Task, session: Session) -> Answer:
        """A failure stands only if it comes again right after the same table has answered for somebody else."""
        answer = await self._read(name, ask, session)
        is_proven = name in self._last_answered or session.fetched
        if not (answer.is_doubtful or (answer.is_presumed and not is_proven)):
            return answer
        if self.context.is_trial or (self.context.can_fall_back and answer.status != 401):
            return answer
        had_witnesses = False
        async for witness in self._witnesses(name, ask, task, session):
            had_witnesses, sign = True, await self._read(name, replace(witness, retry=False), session)
            has_failed = sign.is_doubtful or (sign.ending is not None and sign.ending.state == "failed")
            if not (has_failed or (sign.is_presumed and answer.is_presumed)):
                again = replace(ask, retry=answer.is_presumed)  # or one hiccup would turn "missing" into "failed"
                return await self._read(name, again, session) if answer.is_doubtful else answer
        if had_witnesses or answer.is_likely_an_outage:
            fix = "If they are all gone, add `missing: 404`" if answer.is_presumed else "`layercrawl try` shows a reply"
            raise Paused(_about(name, f"no account can be read: {answer.ending and answer.ending.reason}. {fix}"))
        return answer

    async def _witnesses(self, name: str, ask: Ask, task: Task, session: Session) -> AsyncIterator[Ask]:
        if name in self._last_answered:
            yield self._last_answered[name]
        others = dict.fromkeys([*reversed(session.fetched), *session.selected, *task.accounts])
        for other in [other for other in others if [other] != ask.accounts][:PEERS]:
            witness = Ask([other], retry=False)
            for earlier in takewhile(name.__ne__, self._tables) if ask.variables else ():
                if self._tables[earlier].remembers:
                    remembered = (await self._read(earlier, witness, session)).remembered
                    witness = replace(witness, variables={**remembered, **witness.variables})
            if witness.variables.keys() >= ask.variables.keys():
                yield witness

    async def _read(self, name: str, ask: Ask, session: Session) -> Answer:
        async with self._slots[name]:
            answer = await self._tables[name].read(ask, session)
        if answer.layout:
            self._last_answered[name] = replace(ask, cursor=None)
        return answer

    @staticmethod
    def decode(page: Page) -> Iterator[Record]:
        if page.scope and page.scope["layout"]:
            name, layout = page.scope["table"], msgspec.convert(page.scope["layout"], Layout)
            for account, value in values_by_account(page.body, layout, page.scope["accounts"]).items():
                yield Record(account, value if name == UNNAMED else {name: value})


def _about(table: str, text: str) -> str:
    return text if table == UNNAMED else f"{table}: {text}"
