"""Reads an edge list's rows. Where a file could be read in two ways, it asks rather than guesses."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from layercrawl import tables
from layercrawl.errors import ConfigError
from layercrawl.naming import LONGEST_ID

END_NAMES = [("source", "target"), ("from", "to"), ("src", "dst"), ("node_1", "node_2"), ("node1", "node2")]
KNOWN_COLUMNS = ("source", "target", "kind", "weight", "target_layer")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


class Row(NamedTuple):
    line: int
    source: str
    target: str
    kind: str
    weight: int | float
    target_layer: str
    others: dict[str, str] | None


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
    if len(cells) == 2 and _starts_with_data(path, layout, cells, has_comments=lines[0].startswith(("#", "%"))):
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
    layout = tables.find_header(lines, lambda columns: bool(ends(columns)), separators=tables.SEPARATORS[:-1])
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


def _starts_with_data(path: Path, layout: tables.Layout, first: list[str], *, has_comments: bool) -> bool:
    """A header's words would not turn up again as accounts."""
    if all(_NUMBER.fullmatch(cell) for cell in first) or (has_comments and layout.separator in " \t"):
        return True
    rows = tables.read_rows(path, layout)
    next(rows)
    return any(cell in first for _, cells in rows for cell in cells)


def read_edges(path: Path, layout: tables.Layout) -> Iterator[Row]:
    # An absent column is read from the empty cell added to each row.
    source, target, kind, weight, layer = (
        layout.columns.index(name) if name in layout.columns else -1 for name in KNOWN_COLUMNS
    )
    others = [(at, name) for at, name in enumerate(layout.columns) if name and name not in KNOWN_COLUMNS]
    header = [layout.columns[source], layout.columns[target]]
    for line, cells in tables.read_rows(path, layout):
        cells.append("")
        ends = [cells[source], cells[target]]
        if not (0 < len(ends[0]) <= LONGEST_ID and 0 < len(ends[1]) <= LONGEST_ID):
            cause = f"has an id of more than {LONGEST_ID} characters" if all(ends) else "lacks its source or its target"
            raise ConfigError(f"{path}:{line}: this row {cause}. Mend it or remove it.")
        if ends == header and layout.header_line:  # files joined end to end repeat it
            continue
        yield Row(
            line,
            ends[0],
            ends[1],
            cells[kind].lower() or "follow",
            _weight(cells[weight], f"{path}:{line}", layout.separator) if cells[weight] else 1,
            cells[layer],
            {name: cells[at] for at, name in others} if others else None,
        )


def _weight(text: str, place: str, separator: str) -> int | float:
    if separator == ";" and re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]{3}", text):
        raise ConfigError(
            f'{place}: the weight "{text}" may be a decimal or thousands. '
            f"Write it as {text}0 or {text.replace('.', '')}."
        )
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text)):
        raise ConfigError(f'{place}: the weight "{text}" is not a number. Write it like 1200 or 0.5.')
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
