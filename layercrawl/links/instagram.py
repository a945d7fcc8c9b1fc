"""Instagram's URL rules."""

from layercrawl.links.base import OTHER, SHORTLINK, Address, Link, Platform, account, fitting, message

RESERVED = {
    *("_u", "about", "accounts", "developer", "direct", "explore", "highlights", "legal", "p", "reel", "reels"),
    *("share", "stories", "tv"),
}
CODE = r"[A-Za-z0-9_-]{1,64}"


def _name(text: str) -> str | None:
    name = text.removeprefix("@").lower()
    return None if name in RESERVED else fitting(r"[a-z0-9_.]{1,30}", name)


def read(address: Address) -> Link:
    if address.host == "l.instagram.com":
        return Link("other", wraps=address.query.get("u"))
    match address.path:
        case ["share", _, *_]:
            return SHORTLINK
        case ["reels", "audio", *_]:
            return OTHER
        case ["p" | "reel" | "reels" | "tv", code, *_]:
            return message(None, fitting(CODE, code))
        case [name, "p" | "reel" | "reels" | "tv", code, *_]:
            return message(_name(name), fitting(CODE, code))
        case ["_u" | "stories", name, *_] | [name, *_]:
            return account(_name(name))
    return OTHER


PLATFORM = Platform(
    "instagram",
    ("instagram.com", "m.instagram.com", "l.instagram.com", "instagr.am"),
    read,
    lambda name: f"https://www.instagram.com/{name}/",
    lambda _, code: f"https://www.instagram.com/p/{code}/",
)
