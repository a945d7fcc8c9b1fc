"""Answers for invented channels in the forms of YouTube's Data API."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

Json = dict[str, Any]


@dataclass
class Video:
    id: str
    time: datetime
    title: str
    description: str = ""
    views: int = 1


@dataclass
class Channel:
    id: str
    handle: str
    title: str
    subscribers: int = 1
    description: str = ""
    username: str | None = None
    videos: list[Video] = field(default_factory=list)  # oldest first
    featured: list[str] = field(default_factory=list)
    subscriptions: list[str] | None = None  # None if they are not public


def error(status: int, reason: str) -> tuple[int, Json]:
    return status, {"error": {"code": status, "message": reason, "errors": [{"reason": reason}]}}


def answer(channels: Mapping[str, Channel], resource: str, query: Mapping[str, str]) -> tuple[int, Json]:
    ids = query.get("id", "").split(",")
    owner = channels.get(query.get("channelId") or f"UC{query.get('playlistId', '')[2:]}")
    if resource == "channels":
        names = (query.get("forHandle", "").lower().removeprefix("@"), query.get("forUsername", ""))
        found = [
            each for each in channels.values() if each.id in ids or names[0] == each.handle or names[1] == each.username
        ]
        return _page([_channel(each) for each in found], query)
    if resource == "videos":
        return 200, {"items": [_video(by, video) for by in channels.values() for video in by.videos if video.id in ids]}
    if owner is None or (resource == "playlistItems" and not owner.videos):
        return error(404, "playlistNotFound" if resource == "playlistItems" else "channelNotFound")
    if resource == "playlistItems":
        return _page([_entry(owner, video) for video in reversed(owner.videos)], query)
    if resource == "channelSections":
        section = {
            "id": owner.id,
            "snippet": {"type": "multipleChannels"},
            "contentDetails": {"channels": owner.featured},
        }
        return _page([section] if owner.featured else [], query)
    if owner.subscriptions is None:
        return error(403, "subscriptionForbidden")
    return _page([_subscription(owner, channels[other]) for other in owner.subscriptions], query)


def _page(items: Sequence[Json], query: Mapping[str, str]) -> tuple[int, Json]:
    start = int(query.get("pageToken", "0"))
    end = start + int(query.get("maxResults", "5"))
    more = {"nextPageToken": str(end)} if end < len(items) else {}
    return 200, {"pageInfo": {"totalResults": len(items)}, **more} | ({"items": items[start:end]} if items else {})


def _channel(channel: Channel) -> Json:
    return {
        "id": channel.id,
        "snippet": {"title": channel.title, "description": channel.description, "customUrl": f"@{channel.handle}"},
        "statistics": {"subscriberCount": str(channel.subscribers), "videoCount": str(len(channel.videos))},
        "contentDetails": {"relatedPlaylists": {"uploads": f"UU{channel.id[2:]}"}},
    }


def _video(channel: Channel, video: Video) -> Json:
    about = {"title": video.title, "description": video.description, "publishedAt": video.time.isoformat()}
    snippet = about | {"channelId": channel.id, "channelTitle": channel.title}
    return {"id": video.id, "snippet": snippet, "statistics": {"viewCount": str(video.views)}}


def _entry(channel: Channel, video: Video) -> Json:
    snippet = _video(channel, video)["snippet"] | {"videoOwnerChannelId": channel.id}
    details = {"videoId": video.id, "videoPublishedAt": video.time.isoformat()}
    return {"id": f"entry {video.id}", "snippet": snippet, "contentDetails": details}


def _subscription(subscriber: Channel, other: Channel) -> Json:
    about = {"title": other.title, "description": other.description, "resourceId": {"channelId": other.id}}
    return {"id": f"{subscriber.id} {other.id}", "snippet": about | {"channelId": subscriber.id}}
