"""TikTok's URL rules."""

from layercrawl.links.base import OTHER, SHORTLINK, Address, Link, Platform, account, digits, fitting, message


def _name(segment: str) -> str | None:
    return fitting(r"[a-z0-9_.]{1,64}", segment[1:].lower()) if segment.startswith("@") else None


def read(address: Address) -> Link:
    if address.host in ("vm.tiktok.com", "vt.tiktok.com"):
        return SHORTLINK
    match address.path:
        case ["t", _]:
            return SHORTLINK
        case ["embed", video] | ["embed", "v2", video]:
            return message(None, digits(video))
        case [name, "video" | "photo", video, *_]:
            return message(_name(name), digits(video))
        case [name, *_]:
            return account(_name(name))
    return OTHER


PLATFORM = Platform(
    "tiktok",
    ("tiktok.com", "m.tiktok.com", "vm.tiktok.com", "vt.tiktok.com"),
    read,
    lambda name: f"https://www.tiktok.com/@{name}",
    lambda _, video: f"https://www.tiktok.com/@/video/{video}",
)
