"""Reads delimited text as people save it: any usual separator, a title above the header, gzip."""

import csv
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from layercrawl.errors import ConfigError

DELIMITERS = ("\t", ",", ";", "|")
SEPARATORS = (*DELIMITERS, " ")
HEAD_LINES = 200


@dataclass(frozen=True)
class Layout:
    separator: str
    columns: list[str]
    header_line: int  # 0 where there is none


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise ConfigError(f'{path}: this is not UTF-8 text. Save it as UTF-8 (in Excel: "CSV UTF-8").') from None
    except (OSError, EOFError, zlib.error) as error:
        raise ConfigError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lstrip("#").strip().lower())


def head(path: Path) -> list[str]:
    with open_text(path) as file:
        return [line.rstrip("\n") for line in islice(file, HEAD_LINES)]


def split(line: str, separator: str) -> list[str]:
    try:
        return [
            cell.strip() for cell in next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
        ]
    except csv.Error:
        return [line]


def find_header(
    lines: list[str], is_header: Callable[[list[str]], bool], separators: tuple[str, ...] = DELIMITERS
) -> Layout | None:
    for number, line in enumerate(lines, 1):
        for separator in separators:
            columns = [column_name(cell) for cell in split(line.lstrip("# "), separator)]
            if is_header(columns):
                return Layout(separator, columns, number)
    return None


def read_rows(path: Path, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header that holds anything, with its line number, padded to the header's width."""
    width = len(layout.columns)
    with open_text(path) as file:
        # Under a header, a row may well start with a hashtag; there a comment needs its space.
        comment = ("# ", "#\n") if layout.header_line else ("#", "%")
        lines = ("" if line.startswith(comment) else line for line in islice(file, layout.header_line, None))
        if not layout.header_line and layout.separator == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
        line = above = layout.header_line
        try:
            for row in reader:
                cells = [*map(str.strip, row)]
                start, line = line + 1, above + reader.line_num
                if len(cells) != width:
                    if any(cells[width:]):
                        raise ConfigError(
                            f"{path}:{start}: this row has {len(cells)} values, but the columns are "
                            f"{', '.join(layout.columns)}. Put quotes around a value that holds the separator."
                        )
                    cells = (cells + [""] * width)[:width]
                if any(cells):
                    yield start, cells
        except csv.Error as error:
            raise ConfigError(f"{path}:{line + 1}: {error}. Check the quotation marks in this row.") from None
