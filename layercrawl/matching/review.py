"""Doubtful pairs as the researcher sees them, and as a sheet that goes out and comes back."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from layercrawl import tables
from layercrawl.config.columns import read_decision
from layercrawl.errors import ConfigError

SHOWN = ("key", "name", "bio", "followers", "url", "links", "actor", "other_accounts")
SAME, FIRST, SECOND = "same", "key_1", "key_2"


class Doubt(NamedTuple):
    one: dict[str, Any]  # by the names in SHOWN
    other: dict[str, Any]
    score: float
    evidence: str


class Answer(NamedTuple):
    line: int
    one: str
    other: str
    is_same: bool


def write_sheet(path: Path, doubts: Sequence[Doubt]) -> None:
    tables.check_sheet_name(path)
    if path.exists() and _may_hold_work(path):
        raise ConfigError(f"{path} exists, and may hold your answers. Choose another name, or delete it.")
    header = [SAME, "score", *(f"{name}_{side}" for name in SHOWN for side in (1, 2)), "evidence"]
    rows = (
        [None, doubt.score, *(side[name] for name in SHOWN for side in (doubt.one, doubt.other)), doubt.evidence]
        for doubt in doubts
    )
    tables.write_sheet(path, "Review", [header, *rows])


def _may_hold_work(path: Path) -> bool:
    try:
        return any(read_sheet(path))
    except ConfigError:
        return True


def read_sheet(path: Path) -> Iterator[Answer]:
    """Rows that are left blank stay undecided."""
    tables.existing_file(path)
    layout = tables.header_of(path, lambda columns: {SAME, FIRST, SECOND} <= set(columns))
    if layout is None:
        raise ConfigError(f'{path}: no header has the columns "{SAME}", "{FIRST}" and "{SECOND}".')
    places = [layout.columns.index(name) for name in (SAME, FIRST, SECOND)]
    for line, cells in tables.read_rows(path, layout):
        same, one, other = (cells[at] for at in places)
        if not tables.repeats_header(cells, layout) and (is_same := read_decision(same, SAME, path, line)) is not None:
            yield Answer(line, one, other, is_same)
