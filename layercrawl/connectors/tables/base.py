"""The seam between the tables connector and one kind of table."""

import asyncio
import json
import threading
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import Any, ClassVar, Generic

from layercrawl.connectors.base import ConnectorSettings, Context, Outcome, Session, SettingsT
from layercrawl.connectors.tables.records import Layout
from layercrawl.secrecy import Secrets


@dataclass(frozen=True)
class Ask:
    accounts: list[str]  # one, unless the table has a `batch`
    variables: Mapping[str, str] = field(default_factory=dict)  # what earlier tables remembered
    cursor: Any = None
    retry: bool = True


@dataclass(frozen=True)
class Answer:
    body: bytes = b""
    layout: Layout | None = None  # None if the body is archived but not to be read
    cursor: Any = None  # of the next page
    ending: Outcome | None = None  # why there is nothing, or no more
    lacks: Sequence[str] = ()  # the accounts that it says nothing about
    remembered: Mapping[str, str] = field(default_factory=dict)
    url: str | None = None
    status: int | None = None
    is_doubtful: bool = False  # the failure may be the source's, and not the account's
    is_presumed: bool = False  # the ending is doubtful until the table has answered for some account
    is_likely_an_outage: bool = False


class Table(ABC, Generic[SettingsT]):
    Settings: ClassVar[type[ConnectorSettings]]
    is_local: ClassVar[bool] = False  # so quick that its `batch` need not set the size of a task
    batch = 1
    concurrency = 1

    def __init__(self, settings: SettingsT, context: Context, shared: dict[Any, Any]) -> None:
        """`shared` is one dictionary for all the tables of a connector."""
        self.settings = settings
        self.context = context
        self.secrets = Secrets(settings, context.variables)

    def prepare(self, remembered: Sequence[str]) -> None:
        """Raise ConfigError for all that is wrong with the settings. Earlier tables remember these variables."""

    @property
    def remembers(self) -> Sequence[str]:
        return ()

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        yield

    @abstractmethod
    async def read(self, ask: Ask, session: Session) -> Answer:
        """Trouble that is surely the source's is Paused."""


class RowTable(Table[SettingsT]):
    """A table that lists an account's rows. `rows` runs in a thread, and may raise Paused."""

    @abstractmethod
    def rows(self, account: str) -> Iterable[Any]: ...

    async def read(self, ask: Ask, session: Session) -> Answer:
        session.meter.spend()
        is_over = threading.Event()  # a thread cannot be cancelled
        try:
            found = await asyncio.to_thread(
                lambda: {account: list(self.rows(account)) for account in ask.accounts if not is_over.is_set()}
            )
        except RowsUnreadable as error:
            return Answer(ending=Outcome("failed", self.secrets.scrub(str(error))), is_doubtful=True)
        finally:
            is_over.set()
        body = json.dumps({account: rows for account, rows in found.items() if rows}, default=as_json).encode()
        return Answer(body, Layout("rows"), lacks=[account for account, rows in found.items() if not rows])


class RowsUnreadable(Exception):
    """One account's rows cannot be had. If no account's can, the layer pauses."""


def as_json(value: Any) -> str:
    return value.isoformat() if isinstance(value, date) else value.hex() if isinstance(value, bytes) else str(value)
