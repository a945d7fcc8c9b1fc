"""The one HTTP client: paced per host, bounded in time and size, and patient with a busy server."""

import asyncio
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import truststore
from aiolimiter import AsyncLimiter
from tenacity import AsyncRetrying, retry_if_result, stop_after_attempt, wait_exponential

from layercrawl.connectors.base import HttpSettings, Meter, Paused

LARGEST_BODY = 20 * 2**20  # after decompression
LONGEST_WAIT = 900


@dataclass(frozen=True)
class Reply:
    url: str
    status: int | None = None
    body: bytes = b""  # as far as it arrived
    fault: str | None = None  # why it is not whole

    @property
    def trouble(self) -> str | None:
        """What went wrong in a way that another try may mend."""
        busy = self.status and (self.status in (408, 429) or self.status >= 500)
        return f"HTTP {self.status}" if busy else self.fault


@dataclass
class _Host:
    pace: AsyncLimiter
    slots: asyncio.Semaphore
    proxy: str | None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    quiet_until: float = 0.0


class HttpClient:
    """Follows no redirect and keeps no cookie. Layers on one host share the pace of the first to use it."""

    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = {}
        # The system's certificates: Python on macOS has none of its own, and universities add theirs.
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"layercrawl/{version('layercrawl')} (academic research crawler)"},
        )

    async def close(self) -> None:
        await self._session.close()

    async def get(
        self,
        url: str,
        settings: HttpSettings,
        meter: Meter,
        *,
        retry: bool = True,
        is_whole: Callable[[bytes], bool] = lambda _: True,
    ) -> Reply:
        """The first sound reply, or else the last one."""
        retrying = AsyncRetrying(
            retry=retry_if_result(lambda reply: reply.trouble is not None),
            stop=stop_after_attempt(1 + settings.retries if retry else 1),
            wait=wait_exponential(multiplier=min(1, max(0.05, 1 / settings.requests_per_second)), max=60),
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        return await retrying(self._attempt, url, settings, meter, is_whole)

    async def _attempt(
        self, url: str, settings: HttpSettings, meter: Meter, is_whole: Callable[[bytes], bool]
    ) -> Reply:
        host = self._host(url, settings)
        async with host.slots:
            await self._wait_for_turn(host, url)
            meter.spend()
            status, body, fault = None, bytearray(), None
            timeout = aiohttp.ClientTimeout(total=settings.timeout)
            try:
                async with self._session.get(url, allow_redirects=False, timeout=timeout, proxy=host.proxy) as response:
                    status = response.status
                    if status == 429 or status >= 500:
                        # Without a Retry-After, a 429 still holds back the other requests to this host for a moment.
                        wait = _retry_after(response.headers.get("Retry-After")) or float(status == 429)
                        host.quiet_until = max(host.quiet_until, time.monotonic() + wait)
                    async for chunk in response.content.iter_any():
                        body += chunk
                        if len(body) > LARGEST_BODY:
                            return Reply(url, status, b"", f"the reply is larger than {LARGEST_BODY // 2**20} MB")
            except TimeoutError:
                fault = f"no whole reply within {settings.timeout:g} s"
            except aiohttp.ClientError as error:
                fault = "the reply was cut off" if status else f"no connection ({type(error).__name__})"
        if status == 200 and not fault and not is_whole(bytes(body)):
            fault = "the reply was cut off"
        return Reply(url, status, bytes(body), fault)

    async def _wait_for_turn(self, host: _Host, url: str) -> None:
        async with host.turn:
            while True:
                wait = host.quiet_until - time.monotonic()
                if wait > LONGEST_WAIT:
                    raise Paused(f"{urlsplit(url).hostname} asks for a pause of {wait / 60:,.0f} minutes")
                if wait > 0:
                    await asyncio.sleep(wait)
                await host.pace.acquire()
                if host.quiet_until <= time.monotonic():
                    return

    def _host(self, url: str, settings: HttpSettings) -> _Host:
        parts = urlsplit(url)
        if parts.netloc not in self._hosts:
            direct = parts.hostname in ("127.0.0.1", "localhost", "::1") or proxy_bypass(parts.netloc)
            self._hosts[parts.netloc] = _Host(
                AsyncLimiter(1, 1 / settings.requests_per_second),
                asyncio.Semaphore(settings.concurrency),
                None if direct else getproxies().get(parts.scheme),
            )
        return self._hosts[parts.netloc]


def _retry_after(header: str | None) -> float | None:
    if header and header.replace(".", "", 1).isdecimal():
        return float(header)
    try:
        return (parsedate_to_datetime(header or "") - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return None
