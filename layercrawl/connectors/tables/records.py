"""Reads tables' archived replies, and joins an account's into the one record that rules see."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from layercrawl.parsing.fields import every, items

UNNAMED = ""  # a connector's only table may have no name; its value is then the record itself


class Layout(msgspec.Struct, frozen=True, omit_defaults=True):
    form: Literal["json", "text", "lines", "rows"]
    records: str | None = None  # in a batch's reply, the list of records
    key: str | None = None  # and in each of those, whose it is


def values_by_account(body: bytes, layout: Layout, accounts: Sequence[str]) -> dict[str, Any]:
    if layout.form == "text":
        return {accounts[0]: {"text": body.decode("utf-8", "replace")}}
    if layout.form == "lines":
        return {accounts[0]: [json.loads(line) for line in body.splitlines() if line.strip()]}
    content = json.loads(body)
    if layout.form == "rows":
        return dict(content)
    if layout.key is None:
        return {accounts[0]: content}
    exact, loose, names = defaultdict[str, list[Any]](list), defaultdict[str, list[Any]](list), every(layout.key)
    for record in items(layout.records)(content):
        for name in names(record):
            (exact[name] if name in accounts else loose[_loosely(name)]).append(record)
    # APIs answer with a name's own spelling, whichever was asked for.
    return {account: found for account in accounts if (found := exact[account] or loose[_loosely(account)])}


def _loosely(name: str) -> str:
    return name.removeprefix("@").casefold()


def joined(pages: list[Any]) -> Any:
    """Lists follow one another, and of single values the first stands."""
    present = [page for page in pages if page is not None]
    if len(present) < 2:
        return present[0] if present else None
    if all(type(page) is dict for page in present):
        names = dict.fromkeys(name for page in present for name in page)
        return {name: joined([page.get(name) for page in present]) for name in names}
    if type(present[0]) is not list:
        return present[0]
    whole, last = list[Any](), list[Any]()
    for page in present:
        if type(page) is list:
            whole += page[_overlap(last, page) :]
            last = page
    return whole


def _overlap(before: list[Any], after: list[Any]) -> int:
    """A list that grows while it is paged shows one page's end again on the next. That is no second follow."""
    if not after or after[0] not in before:
        return 0
    tail = before[before.index(after[0]) :]
    has_real_repeats = any(len(set(map(repr, page))) < len(page) for page in (before, after))
    return len(tail) if tail == after[: len(tail)] and not has_real_repeats else 0
