"""What the matcher is told about accounts, and what it answers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol, get_args

from layercrawl.config.models import Mode
from layercrawl.errors import ConfigError, suggestion
from layercrawl.naming import layer_of

PROFILE_LINK, VERIFIED_LINK, MOVED_TO = "profile_link", "verified_link", "moved_to"


def checked_mode(mode: Mode) -> Mode:
    if mode not in get_args(Mode):
        raise ConfigError(f'Unknown mode "{mode}". {suggestion(str(mode), get_args(Mode))}')
    return mode


class Profile(NamedTuple):
    key: str
    platform: str
    handles: Sequence[str]  # as written, since capitals show where words begin
    name: str = ""
    bio: str = ""
    urls: Sequence[str] = ()
    verified_urls: Sequence[str] = ()  # the platform has checked that these link back
    links: Mapping[str, str] = {}  # the keys of the accounts that it links, each with one of the three kinds above
    followers: float | None = None

    @property
    def layer(self) -> str:
        return layer_of(self.key)


class Settled(NamedTuple):
    """What the researcher has decided, in accounts' keys."""

    together: Sequence[Sequence[str]] = ()
    named: Sequence[Sequence[str]] = ()  # likewise, and no two of these are one actor
    apart: Sequence[tuple[str, str]] = ()


class Pair(NamedTuple):
    """Two accounts' keys, and why they seem to be one actor's."""

    one: str
    other: str
    score: float
    evidence: str


class Matches(NamedTuple):
    links: list[Pair]  # in the order in which they were made; each joins two groups
    doubts: list[Pair]  # too weak to be made, the likeliest first


class Post(NamedTuple):
    """A message in its author's own words."""

    key: str
    author: str
    at: int  # in seconds
    text: str
    urls: Sequence[str]
    targets: Sequence[str]  # the messages that it links, quotes or answers


class Copy(NamedTuple):
    later: str
    earlier: str
    likeness: float


class Conduct(Protocol):
    """What a crawl knows beyond profiles."""

    def posts(self, keys: Iterable[str] | None = None) -> Iterable[Post]: ...

    def neighbours(self, keys: list[str]) -> Mapping[str, Sequence[str]]: ...
