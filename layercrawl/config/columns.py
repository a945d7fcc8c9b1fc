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
_DECISIONS = {
    **_TRUTHS,
    **dict.fromkeys(("yes", "y", "1", "1.0", "ja", "j", "oui", "si", "sí"), True),
    **dict.fromkeys(("no", "n", "0", "0.0", "nein", "non"), False),
    "na": None,
}


def property_name(column: str) -> str:
    return re.sub(r"\W+", "_", unicodedata.normalize("NFC", column)).strip("_")


def typed_columns(rows: Sequence[tuple[int, dict[str, str]]], path: Path, separator: str) -> list[dict[str, Any]]:
    """A column has one type. It is numbers only if each of its cells is one, with a single reading."""
    values = defaultdict(set)
    for line, cells in rows:
        if cells.get(INCLUDE, "yes").lower() not in _DECISIONS:
            raise ConfigError(f'{path}:{line}: "{cells[INCLUDE]}" is no decision. Write yes or no under {INCLUDE}.')
        for name, cell in cells.items():
            values[name].add(cell)
    readers = {name: _reader(cells - {"NA"}, separator) for name, cells in values.items()}
    readers[INCLUDE] = lambda cell: _DECISIONS[cell.lower()]
    return [
        {name: readers[name](cell) for name, cell in cells.items() if cell != "NA" or readers[name] is str}
        for _, cells in rows
    ]


def _reader(cells: set[str], separator: str) -> Callable[[str], Any]:
    def all_fit(pattern: str) -> bool:
        return bool(cells) and all(re.fullmatch(pattern, cell) for cell in cells)

    whole = r"-?(0|[1-9][0-9]{0,14})"
    if all_fit(whole):
        return int
    mark = "[.,]" if separator == ";" else r"\."
    could_be_thousands = separator == ";" and all_fit(rf"{whole}|-?[1-9][0-9]{{0,2}}[.,][0-9]{{3}}")
    if all_fit(rf"{whole}({mark}[0-9]+)?") and not could_be_thousands:
        return lambda cell: float(cell.replace(",", "."))
    return (lambda cell: _TRUTHS[cell.lower()]) if all_fit(f"(?i){'|'.join(_TRUTHS)}") else str
