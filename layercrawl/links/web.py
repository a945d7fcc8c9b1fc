"""Tells when two web addresses name the same page, or the same outlet."""

import re
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

from layercrawl.links.base import Link, Platform
from layercrawl.links.recognising import WRAPPER_DEPTH, classify

_TRACKING = re.compile(
    r"utm_\w+|(fb|g|y|ms|d)clid|igsh(id)?|mc_[ce]id|ref_(src|url)|wt_?z?mc|wt\.mc_id|xtor|at_(medium|campaign)|amp"
    r"|(pk|mtm)_(campaign|source|medium|kwd)|ocid|cmpid|smid|sara_ref|_ga|amp_js_v|amp_gsa|usqp"
)
_AMP_CACHE = re.compile(
    r"(?:https?://)?(?:(?:www\.)?google\.[a-z.]+/amp|[\w-]+\.cdn\.ampproject\.org/[cv])/(?:s/)?(.+)", re.IGNORECASE
)
_AMP_IN_PATH = re.compile(r"^/amp(?=/.)|(?<=.)/amp/?$|[.~_-]amp(?=\.html?$|$)(?<=[.~]amp)")
_OTHER_EDITION = re.compile(r"^(?:(?:www[0-9]?|m|mobile|amp)\.)+(?=[^.]+\.[^.])")
# Decoded, these would make another address of it. The last range stands for bytes that are not UTF-8.
_STAYS_ENCODED = re.compile(r"[%/?#\s\x00-\x1f\udc80-\udcff]")
_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
_HOST = re.compile(r"(?:[\w-]{1,63}\.)+[\w-]{1,63}|localhost")


def page(url: str) -> str | None:
    """The address less its scheme, `www`, AMP, tracking parameters, anchor and closing slash."""
    if not (parts := _parts(_unwrapped(url))):
        return None
    pairs = parse_qsl(parts.query, True, errors="surrogateescape")
    query = sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0].lower()) and pair[1] != "amp")
    route = f"#{parts.fragment}" if parts.fragment.startswith(("/", "!")) else ""  # some sites put the page there
    return f"{_host(parts)}{_path(parts)}{'?' * bool(query)}{urlencode(query, errors='surrogateescape')}{route}"


def outlet(url: str) -> str | None:
    """The host. A platform is no outlet, and a short link hides its own."""
    url = _unwrapped(url)
    parts = _parts(url) if classify(url).kind == "none" else None
    return _host(parts) if parts else None


def site_of(text: str) -> str | None:
    site = outlet(text)
    return site if site and _HOST.fullmatch(site.partition(":")[0]) else None


@lru_cache(maxsize=20_000)
def read(url: str) -> Link | None:
    """A site, one of its articles, or a short link: an article whose site is unknown."""
    address = page(url) or ""
    if classify(_unwrapped(url)).kind == "shortlink":
        return Link("message", None, address.partition("?")[0], platform="web") if "/" in address else None
    if not (site := site_of(url)):
        return None
    article = address.removeprefix(site).removeprefix("/")
    is_home = re.fullmatch(r"(index\.(html?|php))?", article)
    return Link("account" if is_home else "message", site, None if is_home else article, platform="web")


def _unwrapped(url: str) -> str:
    for _ in range(WRAPPER_DEPTH):
        url = classify(url).wraps or (cached[1] if (cached := _AMP_CACHE.fullmatch(url)) else url)
    return url


def _parts(url: str) -> SplitResult | None:
    url = _HALF_CHARACTER.sub("\ufffd", url)
    try:
        parts = urlsplit(url.strip() if "://" in url[:12] else f"https://{url.strip()}")
        is_web = parts.hostname and parts.port != 0 and parts.scheme in ("http", "https") and "@" not in parts.netloc
        return parts if is_web and _host(parts) else None
    except ValueError:
        return None


def _path(parts: SplitResult) -> str:
    path = "/".join(
        _STAYS_ENCODED.sub(lambda found: quote(found[0], "", errors="surrogateescape"), segment)
        for segment in (unquote(each, errors="surrogateescape") for each in parts.path.split("/"))
    )
    while (shorter := _AMP_IN_PATH.sub("", path).rstrip("/")) != path:
        path = shorter
    return path


def _host(parts: SplitResult) -> str:
    name = (parts.hostname or "").removesuffix(".")
    name = _OTHER_EDITION.sub("", name if name.isascii() else name.encode("idna").decode())
    return name if parts.port in (None, 80, 443) else f"{name}:{parts.port}"


# It has no hosts of its own: whatever is on no other platform is on it, once it has a layer.
PLATFORM = Platform(
    "web",
    (),
    lambda _: Link("none"),
    lambda site: f"https://{site}/",
    lambda start, end: f"https://{start}/{end}",
    ids_need_account=True,
    handle=lambda text: site_of(text) or text,
)
