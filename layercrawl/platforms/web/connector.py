"""Fetches a site's home page and feeds, as far as its robots.txt allows, and expands short links."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import urljoin, urlsplit

from pydantic import Field

from layercrawl.connectors.base import TRACE, Context, Outcome, Page, Session, Task, Unmetered
from layercrawl.connectors.exchange import REDIRECTS, Reply
from layercrawl.links.recognising import destination
from layercrawl.links.web import site_of
from layercrawl.parsing.rows import Record
from layercrawl.platforms.common.connector import OPTED_OUT, Refused
from layercrawl.platforms.common.findings import Json
from layercrawl.platforms.common.hosts import MOST_REDIRECTS, HostsConnector, HostSettings
from layercrawl.platforms.common.replies import PROFILE
from layercrawl.platforms.common.walk import Walk
from layercrawl.platforms.web.replies import WebReplies
from layercrawl.platforms.web.robots import Robots

MOST_FEEDS = 3  # of those that a page announces
LONGEST_DELAY = 120


class WebSettings(HostSettings):
    requests_per_second: float = Field(0.5, gt=0)
    expand_short_links: bool = False


class _Unreachable(Exception):
    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class WebConnector(HostsConnector[WebSettings]):
    Settings: ClassVar[type[WebSettings]] = WebSettings
    platform = "web"
    title = "the site"
    replies = WebReplies

    def __init__(self, settings: WebSettings, context: Context) -> None:
        super().__init__(settings, context)
        self.messages_per_trace = int(settings.expand_short_links)
        self._robots: dict[str, Robots] = {}

    @staticmethod
    def seed_id(text: str) -> str:
        if site := site_of(text):
            return site
        raise ValueError("is no website. Give its domain, such as example.org, or the address of its feed.")

    @staticmethod
    def host_of(account: str) -> str:
        return account

    @cached_property
    def _given(self) -> dict[str, list[str]]:
        """By site, the addresses under which the config's seeds name it."""
        given: dict[str, list[str]] = {}
        for text in self.context.written_seeds:
            if "/" in text and (site := site_of(text)):
                given.setdefault(site, []).append(text if "://" in text else f"https://{text}")
        return given

    def reviewed(self, reply: Reply) -> Reply:
        return reply

    async def permit(self, url: str, session: Session) -> None:
        home = _home(url)
        if not (home in self._robots and self._robots[home].is_fresh):
            # Not counted: a budget must buy the same sample however often the command is started.
            reply = await self.get(f"{home}robots.txt", replace(session, meter=Unmetered()), needs_permit=False)
            if reply.trouble:  # then nothing may be fetched
                raise _Unreachable(reply)
            self._robots[home] = Robots.of(reply)
        robots = self._robots[home]
        if not robots.allows(url) or robots.delay > LONGEST_DELAY:
            raise Refused("private", "robots.txt forbids it")
        if robots.delay:
            session.http.slow_down(self.request(url).url, self.settings, 1 / robots.delay)

    async def ask(self, walk: Walk, session: Session) -> Reply:
        site, given = walk.name, self._given.get(walk.name, [])
        if walk.part != PROFILE:
            urls = [walk.known["feeds"][-len(walk.parts)]]
        elif site_of(site) != site:
            raise Refused("failed", "this is no domain")
        else:  # many a domain answers only with www, and some only without encryption
            usual = f"{self.address(site)}/"
            urls = [usual, *([f"https://www.{site}/", f"http://{site}/"] if usual.startswith("https") else [])]
            urls = list(dict.fromkeys([*map(_home, given[:1]), *urls]))
        for url in urls:
            try:
                reply = await self.get(url, session)
            except _Unreachable as unreachable:
                reply = unreachable.reply
            except Refused as refusal:
                if walk.part != PROFILE or refusal.outcome.state != "private" or not self._feeds_given(site):
                    raise
                reply = Reply(url, 200)  # its feed may be allowed
            if reply.status:
                break
        reached = site_of(reply.url) or ""
        walk.known = walk.known | {"site": site, "url": reply.url, "is_own": f".{reached}".endswith(f".{site}")}
        return reply

    def _feeds_given(self, site: str) -> list[str]:
        return [url for url in self._given.get(site, ()) if url.rstrip("/") != _home(url).rstrip("/")]

    def check(self, walk: Walk, reply: Reply, content: Json) -> None:
        if walk.part == PROFILE and reply.status in (401, 403, 451):
            raise Refused("private", f"the site refuses (HTTP {reply.status})")

    def learn(self, walk: Walk, profile: Json) -> None:
        read = WebReplies(PROFILE, None, walk.known)
        if self.settings.honour_opt_outs and read.asks_to_be_left_out(profile):
            raise Refused("private", OPTED_OUT)
        feeds = list(dict.fromkeys([*self._feeds_given(walk.name), *read.feeds(profile)[:MOST_FEEDS]]))
        walk.known |= {"feeds": feeds}
        if not walk.known["is_own"]:
            walk.note_gap(f"it redirects to {site_of(walk.known['url']) or 'a platform'}")
        elif not feeds:
            walk.note_gap("it announces no feed, so no article was read")
        walk.parts = [PROFILE, *["posts"] * len(feeds)]

    def next_token(self, walk: Walk, reply: Reply, content: Json) -> Any:
        return None

    def gap_at_the_end(self, walk: Walk) -> str | None:
        return None if walk.part == PROFILE else "a feed holds only the newest articles"

    async def facts(self, walk: Walk, items: list[Json], session: Session) -> dict[str, Any]:
        return {name: walk.known[name] for name in ("site", "url", "is_own")}

    async def fetch(self, task: Task, session: Session) -> Page:
        return await (self._expand(task, session) if task.part == TRACE else super().fetch(task, session))

    async def _expand(self, task: Task, session: Session) -> Page:
        """Only shorteners are asked, never the page that they lead to."""
        name = task.accounts[0]
        url, outcome = f"https://{name}", Outcome("failed", "too many redirects")
        try:
            for _ in range(MOST_REDIRECTS):
                reply = await self.get_once(url, session)
                if reply.trouble:
                    await self.require_sign_of_life(Walk(urlsplit(url).netloc, [TRACE]), reply, session)
                if reply.status not in REDIRECTS or "Location" not in reply.headers:
                    why = reply.trouble or f"it leads nowhere (HTTP {reply.status})"
                    raise Refused("missing" if reply.status in (404, 410) else "failed", why)
                url = urljoin(url, reply.headers["Location"])
                if destination(url).kind != "shortlink":
                    body = json.dumps({"short": f"https://{name}", "long": url}).encode()
                    return Page(task, body, {name: Outcome("fetched")}, url=reply.url, status=reply.status)
        except Refused as refusal:
            outcome = refusal.outcome
        return Page(task, b"", {name: outcome})

    @classmethod
    def decode(cls, page: Page) -> Iterator[Record]:
        if page.task.part == TRACE:
            yield Record("", {"expanded": json.loads(page.body)})
        yield from super().decode(page)


def _home(url: str) -> str:
    return urljoin(url, "/")
