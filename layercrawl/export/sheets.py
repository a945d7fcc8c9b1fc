"""Typed columns, in chunks: what every network and table is made of, and every format is written from."""

import math
import pickle
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Literal

from layercrawl.errors import LayercrawlError
from layercrawl.parsing.rows import Props

Type = Literal["string", "long", "double", "boolean", "time", "list"]
Chunk = Mapping[str, Sequence[Any]]  # by column; None is unknown

SORTED_PIECE = 10_000

_TYPES: dict[type, Type] = {
    str: "string",
    int: "long",
    float: "double",
    bool: "boolean",
    datetime: "time",
    list: "list",
}
_ILLEGIBLE = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Sheet:
    columns: dict[str, Type]
    chunks: Iterable[Chunk]  # can be read once
    size: int | None = None  # rows, where that is known beforehand


def text(value: Any) -> str:
    if isinstance(value, list):
        return " | ".join(map(text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else str(value)


def legible(value: str) -> str:
    """Spells out what XML forbids and R stops reading at. Dropping it could make two ids one."""
    return _ILLEGIBLE.sub(lambda found: f"\\u{ord(found[0]):04x}", value)


def legible_id(value: str) -> str:
    """An id that itself reads like a spelt-out character stays apart from that one too."""
    return legible(value.replace("\\u", "\\u005cu"))


def each_known(change: Callable[[Any], Any], values: Sequence[Any]) -> list[Any]:
    return [None if value is None else change(value) for value in values]


def as_texts(values: Sequence[Any], type_: Type) -> Sequence[Any]:
    if type_ == "string":
        return values
    if type_ in ("long", "double", "boolean"):  # few distinct values, as a rule
        return list(map({value: None if value is None else text(value) for value in set(values)}.get, values))
    return each_known(text, values)


def free_names(names: Iterable[str], taken: set[str]) -> list[str]:
    """Numbered where they would clash, since Gephi has columns of its own and ignores letter case."""
    used, free = set(taken), []
    for name in names:
        choices = chain([name], (f"{name}_{number}" for number in count(2)))
        free.append(next(choice for choice in choices if choice.lower() not in used))
        used.add(free[-1].lower())
    return free


def beside(path: Path, part: str) -> Path:
    return path.with_name(f"{path.stem}.{part}{path.suffix}")


def typed(pieces: Iterable[list[Props]], first: dict[str, Type]) -> Sheet:
    """The columns are `first`, then all others by name. Rows wait in a file until every column's type is known."""
    found, size = defaultdict[str, set[type]](set), 0
    spool = TemporaryFile()  # noqa: SIM115  # closed by `_chunks`
    try:
        for rows in filter(None, pieces):
            chunk = {name: [row.get(name) for row in rows] for name in set[str]().union(*rows)}
            for name, values in chunk.items():
                found[name].update(map(type, values))
            pickle.dump((len(rows), chunk), spool)
            size += len(rows)
    except BaseException:
        spool.close()
        raise
    types = {name: classes - {type(None)} for name, classes in sorted(found.items())}
    columns = first | {name: _type_of(classes) for name, classes in types.items() if classes}
    changes = {name: change for name in columns if (change := _change(types.get(name, set()), columns[name]))}
    return Sheet(columns, _chunks(spool, columns, changes), size)


def sorted_on_disk(placed: Iterable[tuple[str, Any]]) -> Iterator[list[Any]]:
    """Pairs of a place and a row become pieces of rows. Those with the same place keep their order."""
    with closing(sqlite3.connect("")) as db:  # a file that SQLite deletes
        try:
            db.execute("CREATE TABLE rows (place, row)")
            db.executemany("INSERT INTO rows VALUES (?, ?)", ((place, pickle.dumps(row)) for place, row in placed))
            ordered = db.execute("SELECT row FROM rows ORDER BY place, rowid")
        except sqlite3.OperationalError as error:
            raise LayercrawlError(f"The rows could not be sorted in the temporary folder: {error}.") from error
        while piece := ordered.fetchmany(SORTED_PIECE):
            yield [pickle.loads(row) for (row,) in piece]


def _type_of(classes: set[type]) -> Type:
    if classes == {int, float}:
        return "double"
    if list in classes:
        return "list"
    return _TYPES.get(next(iter(classes)), "string") if len(classes) == 1 else "string"


def _change(classes: set[type], type_: Type) -> Callable[[Any], Any] | None:
    """What gives every value of a column its type."""
    if type_ == "double" and float in classes:
        return lambda number: number if math.isfinite(number) else None
    if type_ == "list" and classes - {list}:
        return lambda value: value if isinstance(value, list) else [value]
    return text if type_ == "string" and classes - {str} else None


def _chunks(spool: IO[bytes], columns: dict[str, Type], changes: dict[str, Callable[[Any], Any]]) -> Iterator[Chunk]:
    with spool:
        end = spool.tell()
        spool.seek(0)
        while spool.tell() < end:
            size, chunk = pickle.load(spool)
            filled = {name: chunk.get(name) or [None] * size for name in columns}
            yield filled | {name: each_known(change, filled[name]) for name, change in changes.items()}
