"""An HTTP request and its reply, apart from the client, which is slow to import."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from layercrawl.connectors.pauses import Quota

REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True)
class Request:
    url: str  # percent-encoded, and sent exactly so
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None
    quota: Quota | None = None
    cost: int = 1  # the most of the quota that it can take
    billed: Callable[["Reply"], int | None] | None = None  # what it did take, where that can be told
    is_guarded: bool = False  # crawled data has named its host, which therefore may not be a private one


@dataclass(frozen=True)
class Reply:
    url: str
    status: int | None = None
    body: bytes = b""  # as far as it arrived
    fault: str | None = None  # why it is not whole
    headers: Mapping[str, str] = field(default_factory=dict)
    next_link: str | None = None  # from its Link headers
    is_throttled: bool = False
    is_final: bool = False  # it says all that there is to say, whatever its status
    is_inward: bool = False  # the request was guarded, and not sent

    @property
    def trouble(self) -> str | None:
        """What went wrong in a way that another try may mend."""
        busy = self.is_throttled or (self.status and (self.status == 408 or self.status >= 500))
        return None if self.is_final else f"HTTP {self.status}" if busy else self.fault


def json_or_none(body: bytes) -> Any:
    """By the standard library, since msgspec refuses half an emoji."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
