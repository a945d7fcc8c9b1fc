"""Bluesky's URL rules."""

from layercrawl.links.base import OTHER, Address, Link, Platform, account, fitting, message, plain_handle


def valid_name(text: str) -> str | None:
    return fitting(r"(?=.{1,253}$)(?:did:[a-z]+:[a-z0-9._:%-]+|[a-z0-9-]+(?:\.[a-z0-9-]+)+)", plain_handle(text))


def read(address: Address) -> Link:
    match ["profile", *address.path] if address.host == "at:" else address.path:
        case ["profile", name, "post" | "app.bsky.feed.post", key, *_] if author := valid_name(name):
            return message(author, fitting(r"[A-Za-z0-9._:~-]{1,200}", key))
        case ["profile", name] | ["profile", name, "followers" | "follows" | "known-followers" | "search"]:
            return account(valid_name(name))
    return OTHER


PLATFORM = Platform(
    "bluesky",
    ("bsky.app",),
    read,
    lambda name: f"https://bsky.app/profile/{name}",
    lambda author, key: f"https://bsky.app/profile/{author}/post/{key}",
    ids_need_account=True,
    has_ids=True,
)
