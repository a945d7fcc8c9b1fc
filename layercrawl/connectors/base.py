"""The seam between a crawl and a source of data."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Protocol, TypeVar
from urllib.parse import urlsplit

import msgspec
from pydantic import Field, field_validator

from layercrawl.connectors.pauses import Quota
from layercrawl.cost import Api
from layercrawl.naming import Naming
from layercrawl.parsing.rows import Record
from layercrawl.reporting import Reporter
from layercrawl.values import Count, Seconds, Size, Strict, Window

if TYPE_CHECKING:
    from layercrawl.connectors.http import HttpClient

Direction = Literal["out", "in", "both"]
TRACE = "trace"  # the part that finds messages' authors; such a task's `accounts` are ids of messages
SEARCH = "search"  # the part that finds seeds; such a task's only "account" is the query
IMPORT = "import"
REDACTED = "redacted"  # in the scope of a page whose body `forget` has replaced by its records
PEERS = 4  # the most accounts that a session offers as witnesses
NEW_SINCE = ContextVar[datetime | None]("new_since", default=None)  # set by each worker for its task


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """How reading one account ended. Only the crawl gives "rejected", to an account that it stops after its profile."""

    state: Literal["fetched", "missing", "private", "failed", "rejected"]
    reason: str | None = None
    truncated: bool = False
    covered_from: datetime | None = None
    covered_until: datetime | None = None


class Task(msgspec.Struct, frozen=True, omit_defaults=True):
    accounts: list[str]  # ids, without the layer. Only those not finished yet; the crawl may take some out
    part: str  # such as "messages" or "out"
    cursor: Any = None  # whatever the connector needs to go on, as JSON
    # The crawl's own:
    on_fallback: bool = False
    passed_on: dict[str, Outcome] = {}  # the accounts that the fallback has yet to finish, and why it got them
    since: datetime | None = None  # where a refresh starts

    @property
    def is_about_accounts(self) -> bool:
        return self.part not in (TRACE, SEARCH)


class Page(msgspec.Struct, frozen=True):
    """A reply as it arrived, with what the connector concluded from it."""

    task: Task
    body: bytes
    outcomes: dict[str, Outcome] = {}  # for the accounts that this page finishes
    next: Task | None = None
    url: str | None = None
    status: int | None = None
    scope: Any = None  # what `decode` needs beside the body, as JSON
    is_profile: bool = False  # whether filters can judge its accounts by it, before any more is fetched
    # The crawl's own:
    connector: str = ""
    source: str = ""
    passed_on: dict[str, Outcome] = {}  # the accounts that it sends to the fallback


class Meter(Protocol):
    def spend(self, quota: Quota | None = None, cost: int = 1) -> None:
        """Count one request, or raise Paused if the budget or the quota does not allow it."""

    def refund(self, quota: Quota, units: int) -> None: ...

    def left(self, quota: Quota) -> int: ...


class Unmetered:
    """For requests that belong to no hop."""

    def spend(self, quota: Quota | None = None, cost: int = 1) -> None:
        pass

    def refund(self, quota: Quota, units: int) -> None:
        pass

    def left(self, quota: Quota) -> int:
        return quota.limit


@dataclass(frozen=True)
class Session:
    """What a connector may use while a round is fetched."""

    http: "HttpClient"
    meter: Meter
    fetched: list[str] = field(default_factory=list)  # a few accounts known to exist, the latest last
    selected: Sequence[str] = ()  # the first few of this round


@dataclass(frozen=True)
class Context:
    layer: str
    folder: Path  # paths in the config are relative to it
    scratch: Path  # for what can be made again
    naming: Naming
    whole_window: Window
    direction: Direction | None  # the sampler's, if it names one
    reporter: Reporter
    variables: Mapping[str, str]  # what each ${NAME} in the config stood for
    can_fall_back: bool  # whether a second source takes the accounts that this one fails on
    is_trial: bool = False  # a page or two will do, and any reply is to be shown
    max_pages: int | None = None  # of each list, if the sampler sets a limit
    queries: Sequence[str] = ()  # among the seeds
    written_seeds: Sequence[str] = ()  # the others, as the config has them

    @property
    def window(self) -> Window:
        """The messages that are wanted of the account at hand."""
        whole = self.whole_window
        if (since := NEW_SINCE.get()) is None:
            return whole
        return Window.model_construct(
            since=min(max(since, whole.since or since), whole.until or since), until=whole.until
        )

    def path(self, written: str) -> Path:
        return self.folder / Path(written.replace("\\", "/")).expanduser()


class ConnectorSettings(Strict):
    type: str


class HttpSettings(ConnectorSettings):
    requests_per_second: float = Field(1, gt=0)
    concurrency: Size = 1
    retries: Count = 4
    timeout: Seconds = 30


def checked_origin(url: str) -> str:
    parts = urlsplit(url)
    is_origin = parts.hostname and parts.port != 0 and not (parts.path.strip("/") or parts.query or parts.username)
    if parts.scheme not in ("http", "https") or not is_origin:
        raise ValueError("give a scheme and a host and nothing else, such as https://telegram.me.")
    return url.rstrip("/")


class PlatformSettings(HttpSettings):
    base_url: str

    @field_validator("base_url")
    @classmethod
    def _is_origin(cls, url: str) -> str:
        return checked_origin(url)


SettingsT = TypeVar("SettingsT", bound=ConnectorSettings)


class Connector(ABC, Generic[SettingsT]):
    Settings: ClassVar[type[ConnectorSettings]]
    rules: ClassVar[Path | None] = None  # its parser rules, in the users' rule language
    platform: ClassVar[str | None] = None
    joins_pages: ClassVar[bool] = False  # whether rules see one record for each account, made of all its pages' records
    can_search: ClassVar[bool] = False
    accounts_per_task = 1
    messages_per_trace = 0  # how many messages' authors one TRACE task finds; 0 if it cannot

    def __init__(self, settings: SettingsT, context: Context) -> None:
        self.settings = settings
        self.context = context

    @staticmethod
    def seed_id(text: str) -> str:
        """The id that a bare name or number stands for. Raise ValueError, saying why, if it can name no account."""
        return text

    @classmethod
    def api(cls, settings: SettingsT) -> Api:
        rate = settings.requests_per_second if isinstance(settings, HttpSettings) else None
        return Api(rate, caveat="This connector has no page size, so each list counts as one request. See --page.")

    @property
    def has_source(self) -> bool:
        return True

    @property
    def concurrency(self) -> int:
        return self.settings.concurrency if isinstance(self.settings, HttpSettings) else 1

    @property
    def requests_per_second(self) -> float | None:
        return self.api(self.settings).requests_per_second

    @property
    def label(self) -> str:
        """What its accounts record as their `source`."""
        return self.settings.type

    def prepare(self) -> None:
        """Find all that is wrong with the settings, and raise ConfigError, before any layer makes a request."""

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Hold whatever fetching needs, for as long as a command crawls."""
        yield

    @property
    @abstractmethod
    def first_part(self) -> str:
        """The part that an account's first task asks for."""

    @abstractmethod
    async def fetch(self, task: Task, session: Session) -> Page:
        """Return the next page. Trouble with one account is an Outcome; trouble with the source is Paused."""

    @staticmethod
    @abstractmethod
    def decode(page: Page) -> Iterable[Record]:
        """Read an archived page, with no I/O and no settings."""


class LocalConnector(Connector[SettingsT]):
    """Reads an index of a file. It never waits, and so can also be imported whole."""

    accounts_per_task = 1000

    @abstractmethod
    def reading(self) -> AbstractContextManager[object]: ...

    @abstractmethod
    def accounts(self) -> Iterator[str]:
        """All of whom the file has something to tell."""

    @abstractmethod
    def read(self, task: Task, meter: Meter) -> Page: ...

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        with self.reading():
            yield

    async def fetch(self, task: Task, session: Session) -> Page:
        return self.read(task, session.meter)
