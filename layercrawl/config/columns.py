"""Gives the columns of a researcher's table their names and types as properties."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from layercrawl.errors import ConfigError

INCLUDE = "include"
_TRUTHS = {"true": True, "false": False, "wahr": True, "falsch": False}
_UNKNOWN = re.compile(r"NA|NaN|nan|n/a|N/A|-|#[A-Z/0]+[!?]?")  # among numbers, as R, pandas and Excel write it
_DECISIONS = {
    **_TRUTHS,
    **dict.fromkeys(("yes", "y", "1", "1.0", "ja", "j", "oui", "si", "sí"), True),
    **dict.fromkeys(("no", "n", "0", "0.0", "nein", "non"), False),
}


def property_name(column: str) -> str:
    return re.sub(r"\W+", "_", unicodedata.normalize("NFC", column)).strip("_")


def read_decision(cell: str, column: str, path: Path, line: int) -> bool | None:
    if cell not in ("", "NA") and cell.lower() not in _DECISIONS:
        raise ConfigError(f'{path}:{line}: "{cell}" is no decision. Write yes or no under {column}.')
    return _DECISIONS.get(cell.lower())


def typed_columns(
    rows: Sequence[tuple[int, dict[str, str]]], path: Path, separator: str, warn: Callable[[str], None]
) -> list[dict[str, Any]]:
    """A column has one type. It is numbers only if each of its cells is one, with a single reading."""
    lines = defaultdict[str, dict[str, int]](dict)
    for line, cells in rows:
        read_decision(cells.get(INCLUDE, ""), INCLUDE, path, line)
        for name, cell in cells.items():
            if not _UNKNOWN.fullmatch(cell):
                lines[name].setdefault(cell, line)
    readers = defaultdict(lambda: str, {name: _reader(set(cells), separator) for name, cells in lines.items()})
    readers[INCLUDE] = lambda cell: _DECISIONS[cell.lower()]
    for name, seen in lines.items():
        odd = [cell for cell in seen if _reader({cell}, separator) is str]
        if readers[name] is str and 0 < len(odd) <= len(seen) / 2:
            warn(f'{path}:{seen[odd[0]]}: "{odd[0]}" is no plain number, so the whole column {name} is text.')
    return [
        {name: readers[name](cell) for name, cell in cells.items() if readers[name] is str or cell in lines[name]}
        for _, cells in rows
    ]


def _reader(cells: set[str], separator: str) -> Callable[[str], Any]:
    def all_fit(pattern: str) -> bool:
        return all(re.fullmatch(pattern, cell) for cell in cells)

    whole = r"-?(0|[1-9][0-9]{0,14})"
    if all_fit(whole):
        return int
    marks = "[.,]" if separator == ";" else ","
    could_be_thousands = all_fit(rf"{whole}|-?[1-9][0-9]{{0,2}}{marks}[0-9]{{3}}")
    if all_fit(rf"{whole}([.,][0-9]+)?([eE]-[0-9]+|[eE]\+?0?[0-9])?") and not could_be_thousands:
        return lambda cell: float(cell.replace(",", "."))
    return (lambda cell: _TRUTHS[cell.lower()]) if all_fit(f"(?i){'|'.join(_TRUTHS)}") else str
