"""Reads YouTube's replies, from the API or without a key, into records of one form."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import regex

from layercrawl.connectors.base import Page
from layercrawl.connectors.exchange import json_or_none
from layercrawl.links.recognising import destination, urls_in
from layercrawl.links.youtube import is_channel_id
from layercrawl.parsing.fields import every, getter, items
from layercrawl.parsing.rows import Record

_HASHTAG = regex.compile(r"(?<!\S)#(\w*[^\W\d]\w*)")
_SPACES = {
    "": "http://www.w3.org/2005/Atom",
    "yt": "http://www.youtube.com/xml/schemas/2015",
    "media": "http://search.yahoo.com/mrss/",
}

Fields = dict[str, Any]


def decode(page: Page) -> Iterator[Record]:
    """`scope` names the call, the account that it was for, and the videos that are kept."""
    if not page.scope:
        return
    call, account, kept = page.scope["call"], page.scope.get("account"), page.scope.get("kept", [])
    content = json_or_none(page.body)
    match call:
        case "channels":
            for item in listed(content):
                if (name := account or item["id"]) in page.task.accounts:
                    yield Record(name, {"channel": _channel(item, name)})
        case "playlistItems" | "videos":
            yield Record(account, {"videos": [video for video in videos_in(content) if video["id"] in kept]})
        case "channelSections":
            yield Record(account, {"featured": [*dict.fromkeys(every("items[].contentDetails.channels")(content))]})
        case "subscriptions":
            others = [_picked(item, _SUBSCRIPTION) for item in listed(content)]
            followed = [*dict.fromkeys(other["id"] for other in others if other["id"])]
            yield Record(
                account, {"subscriptions": followed, "others": others, "subscriptions_public": page.status == 200}
            )
        case "trace":
            yield from _traced(content, page.task.accounts, kept)
        case "feed":
            channel, videos = read_feed(page.body) or ({}, [])
            yield Record(account, {"channel": channel, "videos": [video for video in videos if video["id"] in kept]})
        case "handle":
            yield Record(account, {"channel": {"id": page.scope["id"], "aliases": [author_of(content)]}})
        case "oembed":
            author = author_of(content) or ""
            video = _video({"id": page.task.accounts[0], "title": content.get("title")})
            yield Record(author, {"videos": [video], "others": [{"id": author, "title": content.get("author_name")}]})


def listed(content: Any) -> list[Fields]:
    return [item for item in items("items")(content) if isinstance(item, dict) and isinstance(item.get("id"), str)]


def videos_in(content: Any) -> list[Fields]:
    """Of a `videos` or a `playlistItems` reply, less the playlist's entries for private and deleted videos."""
    found = []
    for item in listed(content):
        fields, entry = _picked(item, _VIDEO), _picked(item, _PLAYLIST_ENTRY)
        if entry["id"]:
            if not entry["channel_id"] and fields["title"] in ("Private video", "Deleted video"):
                continue
            fields |= entry
        found.append(_video(fields))
    return found


def read_feed(body: bytes) -> tuple[Fields, list[Fields]] | None:
    try:
        feed = ElementTree.fromstring(body.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    # The feed's own channel id has been seen empty, and without its "UC".
    ids = [
        feed.findtext("entry/yt:channelId", "", _SPACES),
        destination(feed.findtext("author/uri", "", _SPACES)).account or "",
    ]
    if (channel := next(filter(is_channel_id, ids), None)) is None:
        return None
    videos = [
        {name: entry.findtext(path, None, _SPACES) for name, path in _FEED_ENTRY.items()}
        | {"views": next((each.get("views") for each in entry.iterfind(".//media:statistics", _SPACES)), None)}
        for entry in feed.iterfind("entry", _SPACES)
    ]
    about = {
        "id": channel,
        "title": feed.findtext("title", None, _SPACES),
        "created_at": feed.findtext("published", None, _SPACES),
    }
    return about, [_video(video) for video in videos if video["id"]]


def author_of(oembed: Any) -> str | None:
    link = destination(str(getter("author_url")(oembed)))
    return link.account if link.platform == "youtube" else None


_CHANNEL = {
    "id": "id",
    "title": "snippet.title",
    "description": "snippet.description",
    "custom_url": "snippet.customUrl",
    "country": "snippet.country",
    "created_at": "snippet.publishedAt",
    "subscribers": "statistics.subscriberCount",
    "video_count": "statistics.videoCount",
    "view_count": "statistics.viewCount",
}
_VIDEO = {
    "id": "id",
    "channel_id": "snippet.channelId",
    "channel_title": "snippet.channelTitle",
    "title": "snippet.title",
    "description": "snippet.description",
    "published_at": "snippet.publishedAt",
    "language": "snippet.defaultLanguage || snippet.defaultAudioLanguage",
    "tags": "snippet.tags",
    "views": "statistics.viewCount",
    "likes": "statistics.likeCount",
    "comments": "statistics.commentCount",
}
_PLAYLIST_ENTRY = {  # whose own id, channel and time are the playlist's
    "id": "contentDetails.videoId || snippet.resourceId.videoId",
    "channel_id": "snippet.videoOwnerChannelId",
    "published_at": "contentDetails.videoPublishedAt || snippet.publishedAt",
}
_SUBSCRIPTION = {"id": "snippet.resourceId.channelId", "title": "snippet.title", "description": "snippet.description"}
_FEED_ENTRY = {
    "id": "yt:videoId",
    "title": "title",
    "description": "media:group/media:description",
    "published_at": "published",
}


def _picked(item: Fields, paths: dict[str, str]) -> Fields:
    return {name: getter(path)(item) for name, path in paths.items()}


def _channel(item: Fields, asked_as: str) -> Fields:
    channel = _picked(item, _CHANNEL)
    custom = str(channel["custom_url"] or "").lower()
    return channel | {
        "aliases": [custom if custom.startswith("@") else f"c:{custom}"] if custom else [],
        "subscribers": None if getter("statistics.hiddenSubscriberCount")(item) else channel["subscribers"],
        "guessed_from": asked_as if asked_as.startswith("c:") and asked_as != f"c:{custom}" else None,
    }


def _video(fields: Fields) -> Fields:
    text = "\n\n".join(str(part) for part in (fields.get("title"), fields.get("description")) if part)
    return fields | {"text": text, "hashtags": [*dict.fromkeys(_HASHTAG.findall(text))], "links": urls_in(text)}


def _traced(content: Any, asked: list[str], in_window: list[str]) -> Iterator[Record]:
    by_channel = defaultdict(list)
    for video in videos_in(content):
        if video["id"] in asked and video["channel_id"]:
            # A link to it counts whenever it was published. Its own links count only inside the window.
            by_channel[video["channel_id"]].append(video if video["id"] in in_window else video | {"links": []})
    for channel, videos in by_channel.items():
        yield Record(channel, {"videos": videos, "others": [{"id": channel, "title": videos[0]["channel_title"]}]})
