"""Picks values out of records, and makes of them what Neo4j can store."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from typing import Any

import jmespath
import regex

from layercrawl.errors import ConfigError
from layercrawl.parsing.rows import Props
from layercrawl.parsing.rules import SIMPLE_PATH, Conversion, Pick, Value
from layercrawl.values import parse_time

REGEX_PATIENCE = 2.0
# Filters compare these, so they have one type whatever the source sends.
_STANDARD: dict[str, Conversion] = {
    **dict.fromkeys(("followers", "subscriber_count", "views"), "integer"),
    **dict.fromkeys(("name", "display_name", "bio", "text", "language"), "text"),
    "published_at": "time",
}
ALSO_FILLS = {"display_name": "name", "subscriber_count": "followers"}


class Gathered(list[Any]):
    """What a path found in each of several rows, though it did not ask for a list."""

    rows: list[Any]


@cache
def getter(path: str) -> Callable[[Any], Any]:
    if not regex.fullmatch(SIMPLE_PATH, path):
        search = jmespath.compile(path).search

        def searched(record: Any) -> Any:
            try:
                return search(record)
            except (ValueError, TypeError, ArithmeticError) as error:  # JMESPath's own, and those that it lets through
                raise ConfigError(f"The parser rule for {path} failed: {error}") from None

        return searched
    # Plain indexing is a hundred times as fast as JMESPath. Unlike that, it also goes through lists unasked.
    step, _, rest = path.partition(".")
    name, inner = step.removesuffix("[]"), getter(rest) if rest else lambda value: value

    def get(record: Any) -> Any:
        if name and type(record) is list:
            gathered = Gathered(_flat(rows := [found for found in map(get, record) if found is not None]))
            gathered.rows = rows
            return gathered
        value = (record.get(name) if type(record) is dict else None) if name else record
        if step == name:
            return inner(value) if rest else value
        return list(_flat(map(inner, value))) if type(value) is list else None

    return get


def _flat(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, list):
            yield from value
        elif value is not None:
            yield value


def items(path: str | None) -> Callable[[Any], list[Any]]:
    """The list at a path, or in the record itself. A single value is a list of one."""
    get = getter(path) if path else lambda data: data
    return lambda data: found if isinstance(found := get(data), list) else [] if found is None else [found]


@cache
def every(path: str | None) -> Callable[[Any], list[str]]:
    return texts(Pick(field=path)) if path else lambda _: []


def as_text(value: Any) -> str:
    if isinstance(value, str):  # the driver refuses half an emoji
        return value if value.isascii() else value.encode("utf-8", "replace").decode()
    if isinstance(value, dict | list):
        return as_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)  # pandas makes ids floats


def filled(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if _is_given(value)}


def _is_given(value: Any) -> bool:
    return value is not None and value != "" and value != [] and value == value  # NaN is how pandas says "unknown"


def texts(pick: Pick) -> Callable[[Any], list[str]]:
    """Every non-empty value that the field holds; with a regex, every match in them."""
    get = getter(pick.field)

    def values(record: Any) -> list[str]:
        found = get(record)
        if type(found) is str and found.isascii():
            return [found] if found else []
        if isinstance(found, list) and set(map(type, found)) == {str} and all(found) and "".join(found).isascii():
            return found  # a long list of plain ids, checked without a call for each
        return [as_text(each) for each in (found if isinstance(found, list) else [found]) if _is_given(each)]

    if pick.regex is None:
        return values
    pattern = regex.compile(pick.regex)

    def matches(record: Any) -> list[str]:
        try:
            return [each for text in values(record) for each in pattern.findall(text, timeout=REGEX_PATIENCE) if each]
        except TimeoutError:
            raise ConfigError(
                f"The regex {pick.regex} of the parser rule for {pick.field} ran for over {REGEX_PATIENCE:g} s on one "
                "text. Simplify it, then run `layercrawl rebuild`; nothing fetched is lost."
            ) from None

    return matches


def properties(values: dict[str, Value], unreadable: Counter[str], *, of_one: bool = False) -> Callable[[Any], Props]:
    """`of_one` says that all rows are about the same thing, so that the first can speak for it."""
    readers = [
        (
            name,
            texts(value) if value.regex else getter(value.field),
            value.as_ or _STANDARD.get(name),
            bool(value.regex),
        )
        for name, value in values.items()
    ]

    def read(record: Any) -> Props:
        found: Props = {}
        for name, get, conversion, first_only in readers:
            value = get(record)
            if type(value) is Gathered and value:
                if not of_one and any(row != value.rows[0] for row in value.rows):
                    unreadable[f"{name}, which differs from row to row (add `each`)"] += 1
                    continue
                value = value.rows[0]
            if not _is_given(value):
                continue
            try:
                found[name] = convert(value[0] if first_only else value, conversion)
            except (ValueError, TypeError, KeyError, OverflowError, OSError):
                unreadable[f"{name} as {conversion}"] += 1
                continue
            if name in ALSO_FILLS:
                found[ALSO_FILLS[name]] = found[name]
            elif name == "language":
                found[name] = regex.split("[-_]", str(found[name]).lower())[0]  # de-AT is de
                if found[name] in ("und", "zxx"):
                    del found[name]
        return found

    return read


def convert(value: Any, conversion: Conversion | None) -> Any:
    match conversion:
        case "text":
            return as_text(value)
        case "integer":
            if abs(whole := int(value.removesuffix(".0") if isinstance(value, str) else value)) >= 2**63:
                raise OverflowError
            return whole
        case "number":
            has_decimal_comma = isinstance(value, str) and regex.fullmatch(r"-?\d+,(\d\d?|\d{4,})", value)
            if not math.isfinite(number := float(value.replace(",", ".") if has_decimal_comma else value)):
                raise OverflowError
            return number
        case "boolean":
            return {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}[str(value).lower()]
        case "time":
            is_unix = regex.fullmatch(r"[0-9]{9,11}(\.[0-9]+)?", str(value))
            return datetime.fromtimestamp(float(value), UTC) if is_unix else parse_time(value)
    if isinstance(value, list):  # a list in Neo4j has one type and no gaps
        return [as_text(each) for each in value if each is not None]
    is_storable = isinstance(value, bool | float) or (isinstance(value, int) and abs(value) < 2**63)
    return value if is_storable else as_text(value)
