"""Reads what YouTube gives without a key: a channel's newest videos from its feed, a video's author from oEmbed."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import msgspec

from layercrawl.connectors.base import PEERS, Context, Outcome, Page, Session, Task
from layercrawl.connectors.coverage import Coverage
from layercrawl.connectors.exchange import Reply, Request, json_or_none
from layercrawl.connectors.pauses import Paused
from layercrawl.links.youtube import PLATFORM, is_channel_id
from layercrawl.platforms.youtube.records import author_of, read_feed
from layercrawl.platforms.youtube.settings import WEBSITE, WELL_KNOWN_CHANNEL, YouTubeSettings

FEED_LENGTH = 15
_REFUSALS = {
    400: Outcome("missing", "no such video"),
    401: Outcome("failed", "it may not be embedded, so only the API can name its author"),
    403: Outcome("private", "a private video"),
    404: Outcome("missing", "no such video"),
}


class _Read(msgspec.Struct):
    """A channel whose feed has been read. One of its videos then leads to its handle."""

    id: str
    video: str
    outcome: Outcome


class Feeds:
    def __init__(self, settings: YouTubeSettings, context: Context) -> None:
        self._settings, self._context = settings, context

    async def trace(self, task: Task, session: Session) -> Page:
        reply = await self._oembed(task.accounts[0], session)
        if author_of(json_or_none(reply.body)):
            return _page(task, reply, Outcome("fetched"), {"call": "oembed"})
        refusal = _REFUSALS.get(403 if reply.body == b"Forbidden" else reply.status or 0)
        if refusal is None:
            await self._require_sign_of_life(None, reply, session)
        return _page(task, reply, refusal or Outcome("failed", reply.trouble or "oEmbed names no author"), None)

    async def fetch(self, task: Task, session: Session) -> Page:
        name = task.accounts[0]
        if task.cursor:
            read = msgspec.convert(task.cursor, _Read)
            reply = await self._oembed(read.video, session)
            scope = {"call": "handle", "account": name, "id": read.id} if author_of(json_or_none(reply.body)) else None
            return _page(task, reply, read.outcome, scope)
        if not _has_feed(name):
            return _page(
                task, Reply(""), Outcome("failed", "with no `api_key`, a channel must be known as UC..."), None
            )
        reply = await self._feed(name, session, retry=True)
        if (feed := read_feed(reply.body)) is None:
            await self._require_sign_of_life(name, reply, session)
            reply = await self._feed(name, session, retry=False)
            feed = read_feed(reply.body)
        if feed is None:
            reason = f"its feed was not served (HTTP {reply.status}), which also happens to channels that exist"
            return _page(task, reply, Outcome("failed", reason), None)
        channel, videos = feed
        dated, limit = [(video["id"], video["published_at"]) for video in videos], self._settings.max_messages
        kept, coverage, ending = Coverage().after(dated, self._context, limit, is_last=len(videos) < FEED_LENGTH)
        outcome = ending or coverage.cut_short(f"a feed holds only the {FEED_LENGTH} newest videos")
        page = _page(task, reply, outcome, {"call": "feed", "account": name, "kept": kept})
        if not videos:
            return page
        following = Task(task.accounts, task.part, msgspec.to_builtins(_Read(channel["id"], videos[0]["id"], outcome)))
        return msgspec.structs.replace(page, outcomes={}, next=following)

    async def _require_sign_of_life(self, name: str | None, doubted: Reply, session: Session) -> None:
        others = dict.fromkeys([*session.fetched[:-3:-1], WELL_KNOWN_CHANNEL, *session.selected])
        for witness in [other for other in others if other != name and _has_feed(other)][:PEERS]:
            if read_feed((await self._feed(witness, session, retry=False)).body):
                return
        raise Paused(f"YouTube's feeds are out of reach: {doubted.trouble or f'HTTP {doubted.status}'}")

    async def _feed(self, name: str, session: Session, *, retry: bool) -> Reply:
        query = {"channel_id": name} if is_channel_id(name) else {"user": name.removeprefix("user:")}
        return await self._get("/feeds/videos.xml", query, session, retry)

    async def _oembed(self, video: str, session: Session) -> Reply:
        return await self._get("/oembed", {"format": "json", "url": PLATFORM.message_url(None, video)}, session, True)

    async def _get(self, path: str, query: dict[str, str], session: Session, retry: bool) -> Reply:
        def reviewed(reply: Reply) -> Reply:  # feeds of channels that exist give a 404 now and then
            return replace(reply, fault="HTTP 404") if reply.status == 404 and "feeds" in path else reply

        request = Request(f"{self._settings.base_url or WEBSITE}{path}?{urlencode(query)}")
        reply = await session.http.send(request, self._settings, session.meter, retry=retry, review=reviewed)
        if reply.is_throttled:
            raise Paused("YouTube is throttling (HTTP 429)")
        return reply


def _has_feed(name: str) -> bool:
    return is_channel_id(name) or name.startswith("user:")


def _page(task: Task, reply: Reply, outcome: Outcome, scope: Any) -> Page:
    """A task has several accounts if it was made while there was a key."""
    following = Task(task.accounts[1:], task.part) if task.accounts[1:] else None
    return Page(task, reply.body, {task.accounts[0]: outcome}, following, reply.url or None, reply.status, scope)
