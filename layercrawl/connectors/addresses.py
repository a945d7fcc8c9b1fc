"""Handles the addresses that requests go to, without re-encoding what a server wrote."""

import ipaddress
from typing import Annotated
from urllib.parse import quote, unquote_plus, urlsplit

from pydantic import AfterValidator

_PORTS = {"http": 80, "https": 443}


def origin(url: str) -> tuple[str, str, int] | None:
    """None if no request can go there."""
    try:
        parts = urlsplit(url)
        if parts.scheme in _PORTS and parts.hostname and parts.port != 0 and parts.username is None:
            return parts.scheme, parts.hostname.encode("idna").decode(), parts.port or _PORTS[parts.scheme]
    except ValueError:
        pass
    return None


def checked_address(url: str) -> str:
    if origin(url) is None:
        raise ValueError("write it like https://api.example/users, with no login inside.")
    if "$" in urlsplit(url).netloc:
        raise ValueError("the host must be written out, so that no account's name decides where a request goes.")
    return url


Address = Annotated[str, AfterValidator(checked_address)]


def sendable(url: str) -> str:
    parts = urlsplit(url)
    path, query = (quote(text, safe="%/:?@!$&'()*+,;=[]") for text in (parts.path, parts.query))
    return parts._replace(netloc=parts.netloc.encode("idna").decode(), path=path, query=query, fragment="").geturl()


def with_parameter(url: str, name: str, value: str) -> str:
    base, _, query = url.partition("?")
    others = [pair for pair in query.split("&") if pair and unquote_plus(pair.partition("=")[0]) != name]
    return f"{base}?{'&'.join([*others, quote(name, safe='$') + '=' + quote(value, safe=',')])}"


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return parsed.is_global and not parsed.is_multicast


def is_inward(url: str) -> bool:
    """Whether it plainly names this computer or its own network."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return not is_public(host)
    except ValueError:
        ending = host.rpartition(".")[2]
        return ending == host or ending in ("localhost", "local", "internal") or ending[:1].isdigit()
