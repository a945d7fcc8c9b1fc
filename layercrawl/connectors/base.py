"""The seam between a crawl and a source of data."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Protocol, TypeVar
from urllib.parse import urlsplit

import msgspec
from pydantic import Field, field_validator

from layercrawl.config.values import Count, Seconds, Size, Strict, Window
from layercrawl.naming import Naming
from layercrawl.reporting import Reporter

if TYPE_CHECKING:
    from layercrawl.connectors.http import HttpClient

Direction = Literal["out", "in", "both"]


class Paused(Exception):
    """The layer cannot go on for now. Its unfinished accounts stay pending, and nothing is concluded about them."""


class Task(msgspec.Struct, frozen=True):
    accounts: list[str]  # ids, without the layer
    part: str  # such as "messages" or "out"
    cursor: Any = None  # whatever the connector needs to go on, as JSON


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """How reading one account ended."""

    state: Literal["fetched", "missing", "private", "failed"]
    reason: str | None = None
    truncated: bool = False
    covered_from: datetime | None = None
    covered_until: datetime | None = None


class Page(msgspec.Struct, frozen=True):
    """A reply as it arrived, with what the connector concluded from it."""

    task: Task
    body: bytes
    outcomes: dict[str, Outcome] = {}  # for the accounts that this page finishes
    next: Task | None = None
    url: str | None = None
    status: int | None = None
    scope: Any = None  # what `decode` needs beside the body, as JSON


@dataclass(frozen=True)
class Record:
    """What a page says about one account, for the parser rules. Repeated edges within one record add up."""

    account: str
    data: dict[str, Any]


class Meter(Protocol):
    def spend(self) -> None:
        """Count one request, or raise Paused if the budget does not allow it."""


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
    window: Window
    direction: Direction | None  # the sampler's, if it names one
    reporter: Reporter


class ConnectorSettings(Strict):
    type: str


class HttpSettings(ConnectorSettings):
    base_url: str
    requests_per_second: float = Field(1, gt=0)
    concurrency: Size = 1
    retries: Count = 4
    timeout: Seconds = 30

    @field_validator("base_url")
    @classmethod
    def _is_origin(cls, url: str) -> str:
        parts = urlsplit(url)
        is_origin = parts.hostname and parts.port != 0 and not (parts.path.strip("/") or parts.query or parts.username)
        if parts.scheme not in ("http", "https") or not is_origin:
            raise ValueError("give a scheme and a host and nothing else, such as https://telegram.me.")
        return url.rstrip("/")


SettingsT = TypeVar("SettingsT", bound=ConnectorSettings)


class Connector(ABC, Generic[SettingsT]):
    Settings: ClassVar[type[ConnectorSettings]]
    rules: ClassVar[Path]  # its parser rules, in the users' rule language
    platform: ClassVar[str | None] = None
    accounts_per_task: ClassVar[int] = 1

    def __init__(self, settings: SettingsT, context: Context) -> None:
        self.settings = settings
        self.context = context

    @staticmethod
    def seed_id(text: str) -> str:
        """The id that a bare name or number stands for. Raise ValueError, saying why, if it can name no account."""
        return text

    @property
    def concurrency(self) -> int:
        return self.settings.concurrency if isinstance(self.settings, HttpSettings) else 1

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
