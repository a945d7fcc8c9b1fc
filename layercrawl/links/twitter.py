"""The URL rules of X, whose platform name here is `twitter`."""

from layercrawl.links.base import OTHER, SHORTLINK, Address, Link, Platform, account, digits, fitting, message

RESERVED = {
    *("compose", "explore", "hashtag", "home", "i", "intent", "jobs", "login", "logout", "messages"),
    *("notifications", "privacy", "search", "settings", "share", "signup", "tos"),
}


def _name(text: str) -> str | None:
    name = text.removeprefix("@").lower()
    return None if name in RESERVED else fitting(r"[a-z0-9_]{1,20}", name)


def read(address: Address) -> Link:
    if address.host == "t.co":
        return SHORTLINK
    old_form = address.fragment.split("/")[1:] if address.fragment.startswith("!/") else []
    match address.path or old_form:
        case ["i", "web", "status", post, *_]:
            return message(None, digits(post))
        case [name, "status" | "statuses", post, *_]:
            return message(_name(name), digits(post))
        case ["i", "user", number] if digits(number):
            return account(f"id:{number}")
        case ["intent", "user" | "follow"]:
            return account(_name(address.query.get("screen_name", "")))
        case [name, *_]:
            return account(_name(name))
    return OTHER


PLATFORM = Platform(
    "twitter",
    (
        *(prefix + host for host in ("x.com", "twitter.com") for prefix in ("", "m.", "mobile.")),
        *("t.co", "fxtwitter.com", "vxtwitter.com", "fixupx.com"),
    ),
    read,
    lambda name: f"https://x.com/{name.replace('id:', 'i/user/')}",
    lambda _, post: f"https://x.com/i/status/{post}",
    has_ids=True,
)
