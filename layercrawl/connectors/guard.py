"""Keeps requests to hosts that crawled data has named away from this computer and its own network."""

import asyncio
import socket
from urllib.parse import urlsplit

from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver

from layercrawl.connectors.addresses import is_inward, is_public


class Inward(OSError):
    pass


class PublicResolver(ThreadedResolver):
    """It judges the very addresses that are connected to, so a name cannot change its answer after the check."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if not all(is_public(each["host"]) for each in found):
            raise Inward(host)
        return found


async def leads_inward(url: str, *, by_proxy: bool) -> bool:
    """For what the resolver never sees: an address in digits, and a name that a proxy will look up."""
    if is_inward(url) or not by_proxy:
        return is_inward(url)
    try:
        found = await asyncio.get_running_loop().getaddrinfo(urlsplit(url).hostname, None)
    except OSError:
        return False
    return not all(is_public(str(each[4][0])) for each in found)
