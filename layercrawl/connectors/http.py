"""The one HTTP client: paced per host, bounded in time and size, and patient with a busy server."""

import asyncio
import math
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import truststore
from tenacity import AsyncRetrying, retry_if_result, stop_after_attempt, wait_exponential
from yarl import URL

from layercrawl.connectors.base import HttpSettings, Meter
from layercrawl.connectors.exchange import Reply, Request
from layercrawl.connectors.guard import Inward, PublicResolver, leads_inward
from layercrawl.connectors.pace import Departure, Pace, wait_after
from layercrawl.connectors.pauses import LongWait

LARGEST_BODY = 20 * 2**20  # after decompression
LONGEST_WAIT = 900

Review = Callable[[Reply], Reply]  # adds the `fault` or the `is_throttled` that only the caller can see


@dataclass
class _Host:
    pace: Pace
    proxy: str | None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    slots: dict[int, asyncio.Semaphore] = field(default_factory=dict)  # by `concurrency`
    quiet_until: float = 0.0


class HttpClient:
    """Follows no redirect and keeps no cookie. All who use one host share the slowest of their paces."""

    def __init__(self, last_request: datetime | None) -> None:
        """`last_request` is the latest time at which an earlier command may have made one."""
        idle = max(0, (datetime.now(UTC) - last_request).total_seconds()) if last_request else math.inf
        self._last_request = time.monotonic() - idle
        self._hosts: dict[str, _Host] = {}
        self._session, self._guarded_session = _session(None), _session(PublicResolver())

    async def close(self) -> None:
        await self._session.close()
        await self._guarded_session.close()

    def slow_down(self, url: str, settings: HttpSettings, rate: float) -> None:
        self._host(url, settings).pace.slow_down(rate)

    async def send(
        self,
        request: Request,
        settings: HttpSettings,
        meter: Meter,
        *,
        retry: bool = True,
        review: Review | None = None,
    ) -> Reply:
        """The first sound reply, or else the last one."""
        retrying = AsyncRetrying(
            retry=retry_if_result(lambda reply: reply.trouble is not None),
            stop=stop_after_attempt(1 + settings.retries if retry else 1),
            wait=wait_exponential(multiplier=min(1, max(0.05, 1 / settings.requests_per_second)), max=60),
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        return await retrying(self._attempt, request, settings, meter, review)

    async def _attempt(self, request: Request, settings: HttpSettings, meter: Meter, review: Review | None) -> Reply:
        host = self._host(request.url, settings)
        if request.is_guarded and await leads_inward(request.url, by_proxy=bool(host.proxy)):
            return Reply(request.url, is_inward=True)
        async with host.slots.setdefault(settings.concurrency, asyncio.Semaphore(settings.concurrency)):
            departure = await self._wait_for_turn(host, request.url)
            meter.spend(request.quota, request.cost)
            reply = await self._exchange(request, settings.timeout, host.proxy, departure)
            if request.quota and request.billed and (billed := request.billed(reply)) is not None:
                meter.refund(request.quota, request.cost - billed)
            reply = replace(reply, is_throttled=True) if reply.status == 429 else reply
            reply = review(reply) if review and not reply.fault else reply
            host.quiet_until = max(host.quiet_until, time.monotonic() + wait_after(reply))
        return reply

    async def _exchange(self, request: Request, timeout: float, proxy: str | None, departure: Departure) -> Reply:
        status, body, fault, next_link = None, bytearray(), None, None
        headers: Mapping[str, str] = {}
        try:
            async with (self._guarded_session if request.is_guarded and not proxy else self._session).request(
                request.method,
                URL(request.url, encoded=True),
                headers=request.headers,
                data=request.body,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=timeout),
                proxy=proxy,
                trace_request_ctx={"departure": departure},
            ) as response:
                status, headers = response.status, response.headers
                next_link = _next_link(response)
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > LARGEST_BODY:
                        return Reply(request.url, status, b"", f"the reply is larger than {LARGEST_BODY // 2**20} MB")
        except TimeoutError:
            fault = f"no whole reply within {timeout:g} s"
        except aiohttp.ClientError as error:
            if isinstance(error.__cause__, Inward):
                return Reply(request.url, is_inward=True)
            fault = "the reply was cut off" if status else f"no connection ({type(error).__name__})"
        return Reply(request.url, status, bytes(body), fault, headers, next_link)

    async def _wait_for_turn(self, host: _Host, url: str) -> Departure:
        async with host.turn:
            while (wait := max(host.quiet_until, host.pace.next_turn()) - time.monotonic()) > 0:
                if host.quiet_until - time.monotonic() > LONGEST_WAIT:
                    until = datetime.now(UTC) + timedelta(seconds=min(wait, 10**7))
                    raise LongWait(f"{urlsplit(url).hostname} asks for a pause of {wait / 60:,.0f} minutes", until)
                await asyncio.sleep(wait)
            return host.pace.take_turn()

    def _host(self, url: str, settings: HttpSettings) -> _Host:
        parts = urlsplit(url)
        if parts.netloc not in self._hosts:
            direct = parts.hostname in ("127.0.0.1", "localhost", "::1") or proxy_bypass(parts.netloc)
            self._hosts[parts.netloc] = _Host(
                Pace(settings.requests_per_second, self._last_request),
                None if direct else getproxies().get(parts.scheme),
            )
        host = self._hosts[parts.netloc]
        host.pace.slow_down(settings.requests_per_second)
        return host


def _session(resolver: PublicResolver | None) -> aiohttp.ClientSession:
    trace = aiohttp.TraceConfig()
    trace.on_request_headers_sent.append(_note_departure)
    # The system's certificates: Python on macOS has none of its own, and universities add theirs.
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, ssl=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), resolver=resolver),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": f"layercrawl/{version('layercrawl')} (academic research crawler)"},
        trace_configs=[trace],
    )


async def _note_departure(_session: object, context: Any, _parameters: object) -> None:
    context.trace_request_ctx["departure"].at = time.monotonic()


def _next_link(response: aiohttp.ClientResponse) -> str | None:
    links = response.links.values() if "Link" in response.headers else ()
    return next((str(link["url"]) for link in links if "next" in str(link.get("rel")).lower().split()), None)
