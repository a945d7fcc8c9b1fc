"""For platforms on which crawled data names the hosts: each is guarded, and none can hold up the others."""

from abc import abstractmethod
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, TypeVar
from urllib.parse import urljoin, urlsplit

from pydantic import AfterValidator

from layercrawl.connectors.addresses import is_inward, origin, sendable
from layercrawl.connectors.base import Session, checked_origin
from layercrawl.connectors.exchange import REDIRECTS, Reply, Request
from layercrawl.connectors.pauses import LongWait, Paused
from layercrawl.platforms.common.connector import Refused, SocialConnector, SocialSettings
from layercrawl.platforms.common.replies import PROFILE
from layercrawl.platforms.common.walk import Walk
from layercrawl.values import Size

MOST_REDIRECTS = 5
MOST_WITNESSES = 3


class HostSettings(SocialSettings):
    base_url: str = ""  # stands in for every host
    hosts: dict[str, Annotated[str, AfterValidator(checked_origin)]] = {}
    allow_private: bool = False
    honour_opt_outs: bool = True
    concurrency: Size = 8


SettingsT = TypeVar("SettingsT", bound=HostSettings)


class HostsConnector(SocialConnector[SettingsT]):
    @staticmethod
    @abstractmethod
    def host_of(account: str) -> str: ...

    def headers_for(self, url: str) -> dict[str, str]:
        return {}

    async def permit(self, url: str, session: Session) -> None:
        """Raise Refused if this address is not to be asked for."""

    def address(self, host: str) -> str:
        """A server on one's own network rarely has a certificate."""
        return f"http://{host}" if is_inward(f"http://{host}") else f"https://{host}"

    def request(self, url: str) -> Request:
        """Only the addresses that the config itself gives may be private."""
        if origin(url) is None:
            raise Refused("failed", "an address that cannot be asked for")
        parts, settings = urlsplit(url), self.settings
        own = settings.hosts.get(parts.netloc.lower().removeprefix("www.")) or settings.base_url
        is_given = own or origin(url) in map(origin, settings.hosts.values())
        target = f"{own}{parts._replace(scheme='', netloc='').geturl()}" if own else url
        return Request(
            sendable(target), headers=self.headers_for(url), is_guarded=not (is_given or settings.allow_private)
        )

    async def get(self, url: str, session: Session, *, needs_permit: bool = True) -> Reply:
        """Follows redirects. The reply's `url` is the last address, as the host knows it."""
        for _ in range(MOST_REDIRECTS + 1):
            if needs_permit:
                await self.permit(url, session)
            reply = await self.get_once(url, session)
            if reply.status not in REDIRECTS or "Location" not in reply.headers:
                return reply
            url = urljoin(url, reply.headers["Location"])
        raise Refused("failed", "too many redirects")

    async def get_once(self, url: str, session: Session) -> Reply:
        try:
            reply = await self.send(self.request(url), session)
        except LongWait:
            reply = Reply(url, 429, is_throttled=True)
        if reply.is_inward:
            raise Refused("failed", f"{urlsplit(url).netloc} is a private address; see `allow_private`")
        return replace(reply, url=self.secrets.scrub(url))

    async def require_sign_of_life(self, walk: Walk, reply: Reply, session: Session) -> None:
        """Trouble stands once some host answers. With none, only a host that has never answered is taken for dead."""
        own = self.host_of(walk.name)
        proven, others = ([self.host_of(name) for name in names] for names in (session.fetched[::-1], session.selected))
        witnesses = [host for host in dict.fromkeys([*proven, *others]) if host != own][:MOST_WITNESSES]
        if reply.is_throttled and self.settings.base_url:
            witnesses = []
        for host in [own, *witnesses] if reply.status and not reply.is_throttled else witnesses:
            with suppress(LongWait, Refused):
                request = self.request(f"{self.address(host)}/robots.txt")
                witness = await session.http.send(request, self.settings, session.meter, retry=False)
                if witness.status and not witness.trouble:
                    return
        if reply.status or proven or walk.part != PROFILE or self.settings.base_url:
            state = "throttling" if reply.is_throttled else "out of reach"
            raise Paused(f"{own} is {state} ({reply.trouble}), and no other host answers")
