"""The terms in which a platform states its URL rules."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Address(NamedTuple):
    """A URL taken apart: the host in lower case and without `www.`, the rest percent-decoded."""

    host: str
    path: list[str]
    query: dict[str, str]
    fragment: str


class Link(NamedTuple):
    """What a URL names. `account` is None where the URL hides a message's author."""

    kind: Literal["account", "message", "invite", "shortlink", "other", "none"]
    account: str | None = None
    message: str | None = None
    wraps: str | None = None  # the URL inside a redirect page
    personal: bool = False  # holds a phone number, and is not to be kept
    platform: str | None = None


OTHER = Link("other")
SHORTLINK = Link("shortlink")


def account(name: str | None) -> Link:
    return Link("account", name) if name else OTHER


def message(author: str | None, identifier: str | None) -> Link:
    """A message; or, where the id is not valid, the account that the URL still names."""
    return Link("message", author, identifier) if identifier else account(author)


def fitting(pattern: str, text: str | None) -> str | None:
    return text if text and re.fullmatch(pattern, text) else None


def digits(text: str | None) -> str | None:
    return fitting(r"[0-9]{1,32}", text)


def plain_handle(text: str) -> str:
    return text.removeprefix("@").lower()


@dataclass(frozen=True)
class Platform:
    name: str
    hosts: tuple[str, ...]  # "*.example.org" stands for its subdomains, and "scheme:" for an app's links
    read: Callable[[Address], Link]
    account_url: Callable[[str], str]
    message_url: Callable[[str | None, str], str]
    ids_need_account: bool = False  # whether a message's id is unique only within its account
    has_ids: bool = False  # whether an account is often first seen under its name, and later keyed by its id
    handle: Callable[[str], str] = plain_handle  # the one spelling of a name
