"""Reads tables as people save them: any usual separator, a title above the header, gzip, Excel."""

import csv
import gzip
import io
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

from layercrawl.errors import ConfigError
from layercrawl.files import replacing, replacing_bytes

DELIMITERS = ("\t", ",", ";", "|")
SEPARATORS = (*DELIMITERS, " ")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
SHEET_SUFFIXES = (".csv", ".xlsx")
HEAD_LINES = 200
MOST_TITLE_ROWS = 3  # of several cells; more are data, and then one that happens to read like a header
_WORKBOOK = re.compile(r"(.*\.xls[xm])(?:#(.+))?", re.IGNORECASE)

OnBroken = Callable[[int, str], None]  # is told a row's line, and what is wrong with it


@dataclass(frozen=True)
class Layout:
    separator: str
    columns: list[str]
    header_line: int  # 0 where there is none


def existing_file(path: Path) -> Path:
    """The file itself, where the path goes on to name a sheet."""
    file = path.with_name(workbook[1]) if (workbook := _WORKBOOK.fullmatch(path.name)) else path
    if not file.is_file():
        raise ConfigError(f"there is no file {file}.")
    return file


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    if workbook := _WORKBOOK.fullmatch(path.name):
        from layercrawl.workbooks import sheet_as_text  # slow to import

        yield io.StringIO(sheet_as_text(existing_file(path), workbook[2]))
        return
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ConfigError(f'{path}: save this as .xlsx, or as "CSV UTF-8".')
    try:
        with open_bytes(path) as file:
            yield io.TextIOWrapper(file, encoding="utf-8")
    except UnicodeDecodeError:
        raise ConfigError(f'{path}: this is not UTF-8 text. Save it as UTF-8 (in Excel: "CSV UTF-8").') from None


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Past any byte-order mark."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            file.seek(len(BOM_UTF8) * (file.read(len(BOM_UTF8)) == BOM_UTF8))
            yield cast(BinaryIO, file)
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


def header_of(path: Path, fit: Callable[[list[str]], int]) -> Layout | None:
    """The line whose cells `fit` best. A title above may well hold a header's word, but has not the rows' form."""
    lines = [(number, line) for number, line in enumerate(head(path), 1) if line.strip(' \t,;|"')]
    best, best_rank = None, (False, 0)
    for at, (number, line) in enumerate(lines):
        for separator in DELIMITERS:
            columns = [column_name(cell) for cell in split(line.lstrip("# "), separator)]
            if (score := fit(columns)) and columns != (best and best.columns):
                above = [split(text, separator) for _, text in lines[:at] if not text.startswith("#")]
                below = "".join(text for _, text in lines[at + 1 : at + 2])
                has_rows_form = separator in below if len(columns) > 1 else not re.search("[\t,;|]", below)
                is_near_the_top = sum(sum(map(bool, cells)) > 1 for cells in above) <= MOST_TITLE_ROWS
                if is_near_the_top and (rank := (has_rows_form, score)) >= best_rank:
                    best, best_rank = Layout(separator, columns, number), rank
    if best and (twice := [name for name in best.columns if name and best.columns.count(name) > 1]):
        raise ConfigError(f'{path}:{best.header_line}: two columns are called "{twice[0]}". Rename one.')
    return best


def repeats_header(cells: list[str], layout: Layout) -> bool:
    """As files do that were joined end to end."""
    return len(cells[0]) >= len(layout.columns[0]) and all(map(str.__eq__, map(column_name, cells), layout.columns))


def whole_id(text: str, path: Path, line: int) -> str:
    if "E+" in text and re.fullmatch(r"[0-9][.,][0-9]+E\+[0-9]+", text):
        raise ConfigError(
            f"{path}:{line}: a spreadsheet has rounded the id {text}. Enter it again in a column of text."
        )
    return text


def inert(value: Any) -> Any:
    """A spreadsheet would run some texts as formulas."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def check_sheet_name(path: Path) -> None:
    if path.suffix.lower() not in SHEET_SUFFIXES:
        raise ConfigError(f"{path}: the format goes by the extension, which is .csv or .xlsx.")
    if not path.parent.is_dir():
        raise ConfigError(f"{path}: there is no folder {path.parent}. Create it first.")


def write_sheet(path: Path, title: str, lines: Iterable[Sequence[Any]]) -> None:
    """For a person to fill in."""
    if path.suffix.lower() == ".xlsx":
        from layercrawl.workbooks import write_workbook

        with replacing_bytes(path) as binary:
            write_workbook(binary, {title: lines})
    else:
        with replacing(path) as file:
            file.write("\ufeff")  # without it, Excel garbles all but ASCII
            csv.writer(file).writerows([inert(value) for value in line] for line in lines)


def _is_comment(line: str, layout: Layout) -> bool:
    """Under a header, a row may well start with a hashtag. There a comment has a space, and not a row's width."""
    width = len(layout.columns)
    could_be_a_row = width > 1 and layout.separator != " " and len(split(line, layout.separator)) == width
    return not layout.header_line or (line.startswith(("# ", "#\n")) and not could_be_a_row)


def refuse(path: Path, line: int, cause: str) -> None:
    raise ConfigError(f"{path}:{line}: {cause}")


def read_rows(path: Path, layout: Layout, on_broken: OnBroken | None = None) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header that holds anything, with its line number, padded to the header's width."""
    width, on_broken = len(layout.columns), on_broken or partial(refuse, path)
    with open_text(path) as file:
        comment = "#" if layout.header_line else ("#", "%")
        line = above = layout.header_line  # the last line of the row before

        def without_comments() -> Iterator[str]:
            for number, text in enumerate(islice(file, above, None), above):
                yield "" if text.startswith(comment) and number == line and _is_comment(text, layout) else text

        lines = without_comments()
        if not layout.header_line and layout.separator == " ":
            lines = (text.replace("\t", " ").strip() for text in lines)
        reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
        while True:
            try:
                for row in reader:
                    cells = [*map(str.strip, row)]
                    start, line = line + 1, above + reader.line_num
                    if len(cells) != width:
                        if any(cells[width:]):
                            cause = (
                                f"this row has {len(cells)} values, but the columns are {', '.join(layout.columns)}."
                            )
                            on_broken(start, f"{cause} Put quotes around a value that holds the separator.")
                            continue
                        cells = (cells + [""] * width)[:width]
                    if any(cells):
                        yield start, cells
                return
            except csv.Error as error:
                start, line = line + 1, above + reader.line_num
                if line > start:  # an open quote has swallowed other rows
                    refuse(path, start, f"{error}. Check the quotation marks in this row.")
                on_broken(start, f"{error}. Check the quotation marks in this row.")
