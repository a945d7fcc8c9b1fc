"""Reads channels through the Data API: first the profiles, 50 to a call, then one channel after another."""

from typing import Any

import msgspec
from msgspec.structs import replace

from layercrawl.connectors.base import Context, Outcome, Page, Session, Task
from layercrawl.connectors.coverage import Coverage, time_or_none
from layercrawl.links.youtube import is_channel_id
from layercrawl.parsing.fields import getter
from layercrawl.platforms.youtube.client import Call, Client
from layercrawl.platforms.youtube.records import listed, videos_in
from layercrawl.platforms.youtube.settings import YouTubeSettings

PER_CALL = 50
MOST_SUBSCRIPTIONS = 1000  # that the API gives
MOST_UPLOADS = 20_000  # likewise, by users' reports
_RESOURCES = {"uploads": "playlistItems", "featured": "channelSections", "subscriptions": "subscriptions"}


class _Channel(msgspec.Struct, omit_defaults=True):
    id: str
    names: list[str]  # under which it was selected
    playlist: str
    parts: list[str]  # still to be read
    tokens: list[str] = []  # of the current part's pages
    listed: int = 0  # items on those pages
    uncounted: list[str] = []  # videos whose statistics are still to be read
    coverage: Coverage = Coverage()
    gaps: list[str] = []

    def end_part(self, gap: str | None = None) -> None:
        self.parts, self.tokens, self.listed = self.parts[1:], [], 0
        self.gaps = [*self.gaps, gap] if gap else self.gaps

    @property
    def outcome(self) -> Outcome:
        return self.coverage.cut_short("; ".join(dict.fromkeys(self.gaps))) if self.gaps else self.coverage.finished()


class Api:
    def __init__(self, settings: YouTubeSettings, context: Context, key: str) -> None:
        self._settings, self._context, self._client = settings, context, Client(settings, key)

    async def trace(self, task: Task, session: Session) -> Page:
        call = await self._client.call("videos", _about_videos(task.accounts), session)
        videos = {video["id"]: video for video in videos_in(call.content) if video["channel_id"]}
        absent = (
            Outcome("missing", "private or deleted") if call.content is not None else Outcome("failed", call.failure)
        )
        kept = [
            name for name, video in videos.items() if self._context.window.admits(time_or_none(video["published_at"]))
        ]
        outcomes = {name: Outcome("fetched") if name in videos else absent for name in task.accounts}
        return Page(
            task, call.reply.body, outcomes, None, call.reply.url, call.reply.status, {"call": "trace", "kept": kept}
        )

    async def fetch(self, task: Task, session: Session) -> Page:
        known = msgspec.convert(task.cursor or [], list[_Channel])
        channels = [
            replace(each, names=names) for each in known if (names := [n for n in each.names if n in task.accounts])
        ]
        outcomes: dict[str, Outcome] = {}
        if unknown := [name for name in task.accounts if not any(name in channel.names for channel in channels)]:
            call, scope = await self._read_profiles(unknown, channels, outcomes, session)
        else:
            call, scope = await self._read_on(channels[0], session)
        for channel in channels:
            outcomes |= dict.fromkeys(() if channel.parts or channel.uncounted else channel.names, channel.outcome)
        left = [name for name in task.accounts if name not in outcomes]
        cursor = msgspec.to_builtins([channel for channel in channels if channel.names[0] in left])
        following = Task(left, task.part, cursor) if left else None
        return Page(task, call.reply.body, outcomes, following, call.reply.url, call.reply.status, scope, bool(unknown))

    async def _read_profiles(
        self, unknown: list[str], channels: list[_Channel], outcomes: dict[str, Outcome], session: Session
    ) -> tuple[Call, Any]:
        ids, name = [*filter(is_channel_id, unknown)][:PER_CALL], unknown[0]
        # An old /c/ address has no look-up of its own. Most became the channel's handle, so that is tried.
        by_name = {"forUsername": name[5:]} if name.startswith("user:") else {"forHandle": name.replace("c:", "@", 1)}
        which = {"id": ",".join(ids), "maxResults": PER_CALL} if ids else by_name
        call = await self._client.call("channels", {"part": "snippet,statistics,contentDetails", **which}, session)
        found = {item["id"] if ids else name: item for item in listed(call.content)}
        for asked in ids or [name]:
            if item := found.get(asked):
                self._add(channels, asked, item)
            elif call.content is None and not call.is_ordinary_refusal:
                outcomes[asked] = Outcome("failed", call.failure)
            elif asked.startswith("c:"):
                outcomes[asked] = Outcome(
                    "failed", "the API cannot look up a /c/ address, and no handle is spelt like it"
                )
            else:
                outcomes[asked] = Outcome("missing", "no such channel, or a terminated one")
        return call, {"call": "channels", "account": None if ids else name}

    def _add(self, channels: list[_Channel], name: str, item: dict[str, Any]) -> None:
        if same := next((channel for channel in channels if channel.id == item["id"]), None):
            same.names = [*same.names, name]
            return
        parts: list[str] = [part for part in _RESOURCES if part in self._settings.read]
        playlist = getter("contentDetails.relatedPlaylists.uploads")(item) or f"UU{item['id'][2:]}"
        channels.append(_Channel(item["id"], [name], playlist, parts))

    async def _read_on(self, channel: _Channel, session: Session) -> tuple[Call, Any]:
        scope: dict[str, Any] = {"account": channel.names[0]}
        if kept := channel.uncounted:
            call = await self._client.call("videos", _about_videos(kept), session)
            channel.uncounted = []
            channel.gaps = channel.gaps if call.content is not None else [*channel.gaps, f"statistics: {call.failure}"]
            return call, scope | {"call": "videos", "kept": kept}
        part, token = channel.parts[0], channel.tokens[-1] if channel.tokens else None
        paged = {"maxResults": PER_CALL, "pageToken": token}
        parameters: dict[str, dict[str, Any]] = {
            "uploads": {"part": "snippet,contentDetails", "playlistId": channel.playlist, **paged},
            "featured": {"part": "snippet,contentDetails", "channelId": channel.id},
            "subscriptions": {"part": "snippet", "channelId": channel.id, **paged},
        }
        call = await self._client.call(_RESOURCES[part], parameters[part], session)
        if call.content is None:
            is_complete = call.is_ordinary_refusal and not token  # no uploads, or subscriptions that are not public
            channel.end_part(None if is_complete else f"{part}: {call.failure}")
            return call, scope | {"call": "subscriptions"} if "subscriptionForbidden" in call.reasons else None
        return call, scope | {"call": _RESOURCES[part], "kept": self._turn_page(channel, call.content)}

    def _turn_page(self, channel: _Channel, content: dict[str, Any]) -> list[str]:
        part, token, kept, ending = channel.parts[0], content.get("nextPageToken"), list[str](), None
        channel.listed += len(listed(content))
        if part == "uploads":
            dated = [(video["id"], video["published_at"]) for video in videos_in(content)]
            limit = self._settings.max_messages
            kept, channel.coverage, ending = channel.coverage.after(dated, self._context, limit, is_last=not token)
            channel.uncounted = kept if "statistics" in self._settings.read else []
        most = MOST_UPLOADS if part == "uploads" else MOST_SUBSCRIPTIONS
        if (
            not token
            and channel.listed >= most - PER_CALL
            and (getter("pageInfo.totalResults")(content) or 0) > most - 1
        ):
            channel.end_part(f"{part}: the API gives no more than {most:,}")
        elif ending or not token:
            channel.end_part(ending.reason if ending else None)
        elif len(channel.tokens) + 1 == self._context.max_pages:
            channel.end_part(f"{part}: max_pages ({self._context.max_pages}) reached")
        elif token in channel.tokens or len(channel.tokens) > 2 * most / PER_CALL:
            channel.end_part(f"{part}: the pages repeat")
        else:
            channel.tokens = [*channel.tokens, token]
        return kept


def _about_videos(ids: list[str]) -> dict[str, Any]:
    return {"part": "snippet,statistics", "id": ",".join(ids), "maxResults": PER_CALL}
