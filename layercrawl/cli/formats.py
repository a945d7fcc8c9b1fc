"""Prints a table for a person, a spreadsheet or a program."""

import csv
import json
import math
import sys
from datetime import date, time
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from layercrawl.cli.terminal import printable
from layercrawl.graph.queries import Table
from layercrawl.tables import inert

MOST_ALIGNED_ROWS = 2000  # aligning more takes longer than anyone would wait
LONGEST_SIDE = 500


def for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: for_json(item) for name, item in value.items()}
    if isinstance(value, list):
        return [for_json(item) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _cell(value: Any) -> str:
    value = for_json(value)
    return (
        "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    )


def print_json(value: Any) -> None:
    print(printable(json.dumps(for_json(value), ensure_ascii=False, indent=2, default=str)))


def print_csv(table: Table) -> None:
    def shown(value: Any) -> str:
        text = _cell(inert(value))
        return printable(text) if sys.stdout.isatty() else text

    csv.writer(sys.stdout).writerows([shown(value) for value in row] for row in (table.columns, *table.rows))


def print_table(table: Table) -> None:
    if len(table.rows) > MOST_ALIGNED_ROWS:
        for row in (table.columns, *table.rows):
            print(*(" ".join(printable(_cell(value)).split()) for value in row), sep="\t")
        return
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, name in enumerate(table.columns):
        is_number = any(type(row[at]) in (int, float) for row in table.rows)
        shown.add_column(Text(printable(name)), justify="right" if is_number else "left", overflow="fold")
    for row in table.rows:
        shown.add_row(*(Text(printable(_cell(value))) for value in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(shown)


def print_side_by_side(one: dict[str, Any], other: dict[str, Any]) -> None:
    shown = RichTable(box=box.MINIMAL, show_header=False, show_edge=False, pad_edge=False, expand=True)
    shown.add_column(style="dim")
    for _ in range(2):
        shown.add_column(ratio=1, overflow="fold")
    for name in one:
        if any(cells := [printable(_cell(side[name]))[:LONGEST_SIDE] for side in (one, other)]):
            shown.add_row(name.replace("_", " "), *map(Text, cells))
    Console().print(shown)
