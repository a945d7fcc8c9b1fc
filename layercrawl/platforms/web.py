"""Tells when two web addresses name the same page, or the same outlet."""

import re
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from layercrawl.platforms.urls import WRAPPER_DEPTH, classify

_TRACKING = re.compile(r"utm_\w+|(fb|g|y|ms|d)clid|igsh(id)?|mc_[ce]id|ref_(src|url)|wt_z?mc|xtor|at_(medium|campaign)")


def page(url: str) -> str | None:
    """The address less its scheme, `www`, tracking parameters, anchor and closing slash."""
    if not (parts := _parts(_unwrapped(url))):
        return None
    query = sorted(pair for pair in parse_qsl(parts.query, True) if not _TRACKING.fullmatch(pair[0].lower()))
    route = f"#{parts.fragment}" if parts.fragment.startswith(("/", "!")) else ""  # some sites put the page there
    return f"{_host(parts)}{unquote(parts.path).rstrip('/')}{'?' * bool(query)}{urlencode(query)}{route}"


def outlet(url: str) -> str | None:
    """The host. A platform is no outlet, and a short link hides its own."""
    url = _unwrapped(url)
    parts = _parts(url) if classify(url).kind == "none" else None
    return _host(parts) if parts else None


def _unwrapped(url: str) -> str:
    for _ in range(WRAPPER_DEPTH):
        url = classify(url).wraps or url
    return url


def _parts(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url.strip() if "://" in url[:12] else f"https://{url.strip()}")
    except ValueError:
        return None
    return parts if parts.hostname and parts.scheme in ("http", "https") and "@" not in parts.netloc else None


def _host(parts: SplitResult) -> str:
    return (parts.hostname or "").removesuffix(".").removeprefix("www.")
