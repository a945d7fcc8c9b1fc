"""The URL rules of Threads."""

from layercrawl.links.base import OTHER, SHORTLINK, Address, Link, Platform, account, fitting, message
from layercrawl.links.instagram import CODE


def read(address: Address) -> Link:
    match address.path:
        case ["share", _]:
            return SHORTLINK
        case ["t", code]:
            return message(None, fitting(CODE, code))
        case [first, *rest] if name := fitting(r"@[a-z0-9_.]{1,30}", first.lower()):
            is_post = len(rest) > 1 and rest[0] == "post"
            return message(name[1:], fitting(CODE, rest[1])) if is_post else account(name[1:])
    return OTHER


PLATFORM = Platform(
    "threads",
    ("threads.com", "threads.net"),
    read,
    lambda name: f"https://www.threads.com/@{name}",
    lambda _, code: f"https://www.threads.com/t/{code}",
)
