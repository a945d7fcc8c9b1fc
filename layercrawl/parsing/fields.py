"""Picks values out of records, and makes of them what Neo4j can store."""

import json
import math
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import jmespath
import regex

from layercrawl.config.values import parse_time
from layercrawl.errors import ConfigError
from layercrawl.parsing.rows import Props
from layercrawl.parsing.rules import Conversion, Pick, Value

REGEX_PATIENCE = 2.0
# Filters compare these, so they have one type whatever the source sends.
_STANDARD: dict[str, Conversion] = {
    **dict.fromkeys(("followers", "subscriber_count", "views"), "integer"),
    **dict.fromkeys(("name", "display_name", "bio", "text", "language"), "text"),
    "published_at": "time",
}
_ALSO_FILLS = {"display_name": "name", "subscriber_count": "followers"}


def getter(path: str) -> Callable[[Any], Any]:
    if not regex.fullmatch(r"\w+(\.\w+)*", path):
        search = jmespath.compile(path).search

        def searched(record: Any) -> Any:
            try:
                return search(record)
            except jmespath.exceptions.JMESPathError as error:
                raise ConfigError(f"The parser rule for {path} failed: {error}") from None

        return searched
    # Plain indexing is a hundred times as fast as JMESPath.
    first, _, rest = path.partition(".")
    if not rest:
        return lambda record: record.get(first) if type(record) is dict else None
    inner = getter(rest)
    return lambda record: inner(record.get(first)) if type(record) is dict else None


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return (
            value if value.isascii() else value.encode("utf-8", "replace").decode()
        )  # the driver refuses half an emoji
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict | list) else str(value)


def texts(pick: Pick) -> Callable[[Any], list[str]]:
    """Every non-empty value that the field holds; with a regex, every match in them."""
    get = getter(pick.field)

    def values(record: Any) -> list[str]:
        found = get(record)
        if type(found) is str and found.isascii():
            return [found] if found else []
        if type(found) is list and set(map(type, found)) == {str} and all(found) and "".join(found).isascii():
            return found  # a long list of plain ids, checked without a call for each
        return [as_text(each) for each in (found if type(found) is list else [found]) if each not in (None, "")]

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


def properties(values: dict[str, Value], unreadable: Counter[str]) -> Callable[[Any], Props]:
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
            if value is None or value == [] or value == "":
                continue
            try:
                found[name] = convert(value[0] if first_only else value, conversion)
            except (ValueError, TypeError, KeyError, OverflowError, OSError):
                unreadable[f"{name} as {conversion}"] += 1
                continue
            if name in _ALSO_FILLS:
                found[_ALSO_FILLS[name]] = found[name]
        return found

    return read


def convert(value: Any, conversion: Conversion | None) -> Any:
    match conversion:
        case "text":
            return as_text(value)
        case "integer":
            if abs(whole := int(value)) >= 2**63:
                raise OverflowError
            return whole
        case "number":
            if not math.isfinite(number := float(value)):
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
