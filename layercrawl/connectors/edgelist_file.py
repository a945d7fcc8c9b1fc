"""Reads an edge list's rows. Where a file could be read in two ways, it asks rather than guesses."""

import math
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from layercrawl import tables
from layercrawl.errors import ConfigError
from layercrawl.naming import LONGEST_ID

END_NAMES = [("source", "target"), ("from", "to"), ("src", "dst"), ("node_1", "node_2"), ("node1", "node2")]
KNOWN_COLUMNS = ("source", "target", "kind", "weight", "target_layer")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


class Details(NamedTuple):
    kind: str
    weight: int | float
    target_layer: str | None  # None for the file's own
    others: tuple[tuple[str, str], ...]

    def as_record(self) -> dict[str, Any]:
        record = dict[str, Any](self.others, kind=self.kind, weight=self.weight)
        return record | {"target_layer": self.target_layer} if self.target_layer else record


Row = tuple[str, str, Details]


def find_layout(path: Path, headerless_columns: list[str] | None) -> tables.Layout:
    lines = tables.head(path)
    rows = [(number, line) for number, line in enumerate(lines, 1) if line.strip(" \t,;") and line[0] not in "#%"]
    if headerless_columns is None and (layout := _find_header(path, lines)):
        return layout
    if not rows:
        if len(lines) < tables.HEAD_LINES:
            raise ConfigError(f"{path}: this file holds no edges.")
        return tables.Layout(" ", headerless_columns or ["source", "target"], 0)
    number, first = rows[0]
    separator = next((each for each in tables.SEPARATORS if each in first.strip()), " ")
    cells = [cell for cell in tables.split(first.strip(), separator) if cell]
    if separator == "\t" and not any(" " in cell for cell in cells) and any("\t" not in row for _, row in rows):
        separator = " "  # tabs and spaces mixed
    if headerless_columns is not None:
        return tables.Layout(separator, headerless_columns, 0)
    layout = tables.Layout(separator, ["source", "target"], 0)
    if len(cells) == 2 and _starts_with_data(path, layout, follows_comment=lines[0].startswith(("#", "%"))):
        return layout
    raise ConfigError(
        f'{path}:{number}: there is no header with "source" and "target", and "{first[:60]}" is not plainly an edge. '
        "Name the columns so in the file; or, if it has no header, in the connector: `columns: [source, target, ...]`."
    )


def _find_header(path: Path, lines: list[str]) -> tables.Layout | None:
    def ends(columns: list[str]) -> tuple[str, str] | None:
        return next((pair for pair in END_NAMES if set(pair) <= set(columns)), None)

    # A comment such as "# links from users to pages" is no header, though it has the words.
    lines = [
        "" if line.startswith(("#", "%")) and not re.match(r"#\s*source\W", line, re.I) else line for line in lines
    ]
    layout = tables.find_header(lines, lambda columns: bool(ends(columns)))
    layout = layout or tables.find_header(lines, lambda columns: tuple(columns[:2]) in END_NAMES, separators=(" ",))
    if layout is None or (names := ends(layout.columns)) is None:
        return None
    columns = [dict(zip(names, END_NAMES[0], strict=True)).get(name, name) for name in layout.columns]
    if twice := [name for name in KNOWN_COLUMNS if columns.count(name) > 1]:
        raise ConfigError(f'{path}:{layout.header_line}: two columns are called "{twice[0]}". Rename one.')
    above = [
        line
        for line in lines[: layout.header_line - 1]
        if sum(map(bool, tables.split(line or " ", layout.separator))) > 1
    ]
    if len(above) > 2:  # rows of data, and then one that happens to read like a header
        return None
    return tables.Layout(layout.separator, columns, layout.header_line)


def _starts_with_data(path: Path, layout: tables.Layout, *, follows_comment: bool) -> bool:
    """Whether the first row is an edge, rather than a title or a header with other names."""
    rows = (cells for _, cells in tables.read_rows(path, layout))
    first, *more = islice(rows, 20)
    are_numbers = [all(_NUMBER.fullmatch(cell) for cell in cells) for cells in (first, *more)]
    if are_numbers[0] or (more and all(are_numbers[1:])):
        return are_numbers[0]
    # A header's words would not turn up again as accounts.
    return (follows_comment and layout.separator in " \t") or any(
        cell in first for cells in chain(more, rows) for cell in cells
    )


def read_edges(
    path: Path, layout: tables.Layout, other_layer: Callable[[str], str | None], on_broken: tables.OnBroken
) -> Iterator[Row]:
    source_at, target_at = layout.columns.index("source"), layout.columns.index("target")
    rest = [at for at, name in enumerate(layout.columns) if name and at not in (source_at, target_at)]

    @lru_cache(maxsize=10_000)
    def details(*cells: str) -> Details:
        named = {layout.columns[at]: cell for at, cell in zip(rest, cells, strict=True)}
        kind, weight, layer = (named.pop(name, "") for name in KNOWN_COLUMNS[2:])
        amount = read_weight(weight, layout.separator) if weight else 1
        return Details(kind.lower() or "follow", amount, other_layer(layer) if layer else None, tuple(named.items()))

    plain = None if rest else details()
    for line, cells in tables.read_rows(path, layout, on_broken):
        source, target = cells[source_at], cells[target_at]
        try:
            if not (source and target):
                raise ValueError("this row lacks its source or its target. Mend it or remove it.")
            if len(source) > LONGEST_ID or len(target) > LONGEST_ID:
                raise ValueError(f"this row has an id of more than {LONGEST_ID} characters.")
            if source != "source" or target != "target":  # files joined end to end repeat their header
                if "E+" in source or "E+" in target:
                    source, target = (tables.whole_id(end, path, line) for end in (source, target))
                yield source, target, plain or details(*[cells[at] for at in rest])
        except ValueError as error:
            on_broken(line, str(error))


def read_weight(text: str, separator: str) -> int | float:
    if separator == ";" and re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]{3}", text):
        raise ValueError(f'the weight "{text}" has two readings. Write {text}0 or {text.replace(".", "")}.')
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text)):
        raise ValueError(f'the weight "{text}" is not a number. Write it like 1200 or 0.5.')
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
