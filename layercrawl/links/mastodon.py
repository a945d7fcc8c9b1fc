"""Mastodon's URL rules. Other sites use `/@name` too, so only listed instances count."""

from layercrawl.links.base import OTHER, Address, Link, Platform, account, digits, fitting, message

INSTANCES = (
    *("chaos.social", "fosstodon.org", "hachyderm.io", "infosec.exchange", "mas.to", "mastodon.online"),
    *("mastodon.social", "mastodon.world", "mstdn.social", "norden.social", "social.bund.de", "troet.cafe"),
)


def _name(text: str, host: str) -> str | None:
    return fitting(r"[a-z0-9_.-]{1,100}@[a-z0-9.-]{1,253}", (text if "@" in text else f"{text}@{host}").lower())


def read(address: Address) -> Link:
    match address.path:
        case ["users", user, "statuses", post, *_]:
            pass
        case ["users", user, *_]:
            post = ""
        case [first, *rest] if first.startswith("@"):
            user, post = first[1:], rest[0] if rest else ""
        case _:
            return OTHER
    name = _name(user, address.host)
    # A remote post is shown under the viewing host's own number, which names nothing at its home.
    return message(name, digits(post)) if name and name.endswith(f"@{address.host}") else account(name)


def _account_url(name: str) -> str:
    user, _, host = name.partition("@")
    return f"https://{host}/@{user}"


PLATFORM = Platform(
    "mastodon",
    INSTANCES,
    read,
    _account_url,
    lambda author, post: f"{_account_url(author or '')}/{post}",
    ids_need_account=True,
)
