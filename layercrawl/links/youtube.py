"""YouTube's URL rules. `@x`, `user:x` and `c:x` are separate name spaces, and may be three channels."""

import re

from layercrawl.links.base import OTHER, SHORTLINK, Address, Link, Platform, account, fitting, message

RESERVED = {
    *("about", "account", "ads", "attribution_link", "browse", "c", "channel", "channels", "clip", "creators", "e"),
    *("embed", "explore", "feed", "feeds", "gaming", "hashtag", "howyoutubeworks", "iframe_api", "index", "kids"),
    *("live", "logout", "movies", "music", "oembed", "oops", "playlist", "post", "premium", "redirect", "results"),
    *("s", "search", "shared", "shorts", "signin", "source", "storefront", "t", "trending", "upload", "user", "v"),
    *("w", "watch", "watch_popup", "watch_videos", "yt"),
}


def _video(text: str) -> Link:
    identifier = fitting(r"[A-Za-z0-9_-]{11}", re.split(r"[?&]", text)[0])
    return OTHER if identifier in ("videoseries", "live_stream") else message(None, identifier)


def is_channel_id(text: str | None) -> bool:
    return bool(fitting(r"UC[A-Za-z0-9_-]{22}", text))


def _channel(text: str | None) -> Link:
    return account(text) if is_channel_id(text) else OTHER


def _named(space: str, text: str) -> Link:
    # Not \w, which leaves out the combining marks of Indic scripts and Thai.
    return account(space + text.lower()) if fitting(r"(?:[\w.-]|[^\x00-\x7f\s]){1,100}", text) else OTHER


def read(address: Address) -> Link:
    if address.host == "youtu.be":
        return _video(address.path[0]) if address.path else OTHER
    match address.path:
        case ["watch" | "watch_popup"]:
            return _video(address.query.get("v", ""))
        case ["embed", "live_stream"]:
            return _channel(address.query.get("channel"))
        case ["shorts" | "live" | "embed" | "v" | "e" | "watch", video, *_]:
            return _video(video)
        case ["attribution_link"]:
            video_in_target = re.search(r"^/watch\?(?:.*&)?v=([^&]*)", address.query.get("u", ""))
            return _video(video_in_target[1]) if video_in_target else OTHER
        case ["redirect"]:
            return Link("other", wraps=address.query.get("q"))
        case ["clip", _]:
            return SHORTLINK
        case ["channel", channel, *_]:
            return _channel(channel)
        case ["user" | "c" as space, name, *_]:
            return _named(f"{space}:", name)
        case [name, *_] if name.startswith("@"):
            return _named("@", name[1:])
        case [name, *_] if name.lower() not in RESERVED and "." not in name:
            return _named("c:", name)
    return OTHER


def _account_url(name: str) -> str:
    path = f"channel/{name}" if is_channel_id(name) else name.replace(":", "/", 1)
    return f"https://www.youtube.com/{path}"


PLATFORM = Platform(
    "youtube",
    ("youtube.com", "m.youtube.com", "music.youtube.com", "youtu.be", "youtube-nocookie.com"),
    read,
    _account_url,
    lambda _, video: f"https://www.youtube.com/watch?v={video}",
    has_ids=True,
    handle=lambda text: text.lower() if text.startswith(("@", "user:", "c:")) else text,
)
