"""Fills $node_name and its kin into a template, escaped for the place where it lands."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import quote
from xml.sax.saxutils import escape

ONE, SEVERAL = "node_name", "node_names"
Values = Mapping[str, str | list[str]]
Escape = Callable[[str | list[str], str], str]  # of a value, and the template's text before it

_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_PRINTABLE = "".join(chr(code) for code in range(0x20, 0x7F) if chr(code) != "%")


class Unsendable(Exception):
    """This account cannot be asked about."""


def variables_in(templates: Iterable[str]) -> set[str]:
    return {match[1] or match[2] for template in templates for match in _VARIABLE.finditer(template)}


def fill(template: str, values: Values, escaped: Escape) -> str:
    """Other dollar signs stay, as GraphQL and OData need them."""

    def filled(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        return escaped(values[name], template[: match.start()]) if name in values else match[0]

    return _VARIABLE.sub(filled, template)


def as_is(value: str | list[str], _before: str = "") -> str:
    return value if isinstance(value, str) else ",".join(value)


def in_url(value: str | list[str], before: str) -> str:
    if value in (".", "..") and "?" not in before:
        raise Unsendable("in an address, this name would lead to another path")
    return ",".join(quote(each, safe="") for each in ([value] if isinstance(value, str) else value))


def in_form(value: str | list[str], _before: str) -> str:
    return in_url(value, "?")


def in_header(value: str | list[str], _before: str) -> str:
    return quote(as_is(value), safe=_PRINTABLE)


def in_xml(value: str | list[str], _before: str) -> str:
    return escape(as_is(value), {'"': "&quot;", "'": "&apos;"})


def in_json(value: str | list[str], before: str) -> str:
    """Between quotes it is part of that text. Elsewhere it is one number, text or list."""
    marks = re.findall(r'\\.|"', before)
    if marks.count('"') % 2 == 0:
        is_number = isinstance(value, str) and re.fullmatch(r"0|[1-9][0-9]*", value)
        return as_is(value) if is_number else json.dumps(value)
    text = json.dumps(as_is(value))[1:-1]
    is_in_inner_quotes = marks[::-1][: marks[::-1].index('"')].count('\\"') % 2 == 1  # as in a GraphQL query
    return json.dumps(text)[1:-1] if is_in_inner_quotes else text
