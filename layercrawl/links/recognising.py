"""Tells, with no request, which account or message a URL names."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from layercrawl.links import bluesky, facebook, instagram, mastodon, telegram, threads, tiktok, twitter, youtube
from layercrawl.links.base import SHORTLINK, Address, Link, Platform

PLATFORMS: dict[str, Platform] = {
    module.PLATFORM.name: module.PLATFORM
    for module in (bluesky, facebook, instagram, mastodon, telegram, threads, tiktok, twitter, youtube)
}
OTHER_NAMES = dict.fromkeys(("x", "x_(twitter)", "twitter/x", "x/twitter"), "twitter")  # as a column's name is read
SHORTENERS = {
    *("amzn.to", "apple.co", "bbc.in", "bit.ly", "bitly.com", "buff.ly", "clck.ru", "cnn.it", "cutt.ly", "dlvr.it"),
    *("fb.me", "flip.it", "goo.gl", "goo.su", "ift.tt", "is.gd", "j.mp", "kurzelinks.de", "lnkd.in", "nyti.ms"),
    *("ow.ly", "rb.gy", "rebrand.ly", "reut.rs", "s.id", "shorturl.at", "spoti.fi", "t.ly", "t1p.de", "tiny.cc"),
    *("tinyurl.com", "tr.ee", "trib.al", "v.gd", "vk.cc", "wapo.st", "wp.me"),
}
WRAPPER_DEPTH = 3

_BY_HOST = {host: platform for platform in PLATFORMS.values() for host in platform.hosts}
_NONE = Link("none")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://|(?:tg|mailto|tel):", re.IGNORECASE)
_URL_IN_TEXT = re.compile(
    r"(?<![\w@./-])(?:(?:https?|tg|at)://|(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}/)[^\s<>\"]+", re.I
)


def classify(url: str) -> Link:
    url = url.strip().replace("&amp;", "&")
    if url.lower().startswith("at://"):  # its authority may be a DID, whose colons are no port
        return _read(PLATFORMS["bluesky"], Address("at:", url[5:].split("/"), {}, ""))
    try:
        parts = urlsplit(url if _SCHEME.match(url) else f"https://{url.removeprefix('//')}")
        host = (parts.hostname or "").removesuffix(".").removeprefix("www.")
    except ValueError:
        return _NONE
    path = [unquote(segment) for segment in parts.path.split("/") if segment]
    if parts.scheme not in ("http", "https"):
        host, path = f"{parts.scheme}:", [host, *path] if host else path
    platform = _BY_HOST.get(host) or _BY_HOST.get(f"*.{host.partition('.')[2]}")
    if platform is None:
        return SHORTLINK if host in SHORTENERS else _NONE
    return _read(platform, Address(host, path, dict(reversed(parse_qsl(parts.query))), parts.fragment))


@lru_cache(maxsize=20_000)
def destination(url: str) -> Link:
    """Like `classify`, but looks through redirect pages."""
    link = classify(url)
    for _ in range(WRAPPER_DEPTH):
        if link.wraps:
            link = classify(link.wraps)
    return link


def urls_in(text: str) -> list[str]:
    """The URLs in running text, less the punctuation after them. A text that is one URL is taken whole."""
    found = _URL_IN_TEXT.findall(text)
    if found == [text]:
        return found
    return [url.rstrip(".,;:!?)]}'»”’…") for url in found]


def _read(platform: Platform, address: Address) -> Link:
    return platform.read(address)._replace(platform=platform.name)
