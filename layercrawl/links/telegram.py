"""Telegram's URL rules."""

from layercrawl.links.base import OTHER, Address, Link, Platform, account, digits, fitting, message

RESERVED = {
    *("addemoji", "addlist", "addstickers", "addstyle", "addtheme", "auction", "bg", "boost", "c", "call"),
    *("confirmphone", "contact", "giftcode", "i", "invoice", "iv", "joinchat", "login", "m", "msg", "newbot"),
    *("nft", "proxy", "s", "setlanguage", "share", "socks"),
}
INVITE = Link("invite")
PHONE = Link("other", personal=True)


def username(text: str | None) -> str | None:
    name = fitting(r"(?=.{1,32}$)[A-Za-z](?:_?[A-Za-z0-9])*", (text or "").removeprefix("@"))
    return name.lower() if name and name.lower() not in RESERVED else None


def _numbered(text: str | None) -> str | None:
    return f"id:{text}" if digits(text) else None


def _post(channel: str | None, *numbers: str | None) -> Link:
    """In `/name/12/345` the first number is a topic, and the last the message."""
    if channel is None:
        return OTHER
    post = None
    for number in numbers[:2]:
        if not digits(number):
            break
        post = (number or "").lstrip("0")
    return message(channel, post)


def _read_app_link(address: Address) -> Link:
    query = address.query
    match address.path:
        case ["resolve"]:
            return PHONE if "phone" in query else _post(username(query.get("domain")), query.get("post"))
        case ["privatepost"]:
            return _post(_numbered(query.get("channel")), query.get("post"))
        case ["join"]:
            return INVITE
    return OTHER


def read(address: Address) -> Link:
    if address.host == "tg:":
        return _read_app_link(address)
    if address.host == "telegram.org":
        return OTHER
    if address.host.endswith(".t.me"):
        name = address.host.removesuffix(".t.me")
        return _post(username(name), *address.path) if len(name) >= 4 and name != "auth" else OTHER
    match address.path[1:] if address.path[:1] == ["s"] else address.path:
        case ["c", number, *rest]:
            return _post(_numbered(number), *rest)
        case ["boost"]:
            return account(_numbered(address.query.get("c")))
        case ["boost", name]:
            return account(username(name))
        case ["joinchat", _]:
            return INVITE
        case ["iv"]:
            return Link("other", wraps=address.query.get("url"))
        case [first, *_] if first.startswith(("+", " ")):
            return PHONE if digits(first[1:]) else INVITE
        case [name, *rest]:
            return _post(username(name), *rest)
    return OTHER


def _account_url(name: str) -> str:
    return f"https://t.me/{name.replace('id:', 'c/')}"


PLATFORM = Platform(
    "telegram",
    ("t.me", "*.t.me", "telegram.me", "telegram.dog", "telegram.org", "tg:"),
    read,
    _account_url,
    lambda author, post: f"{_account_url(author or '')}/{post}",
    ids_need_account=True,
)
