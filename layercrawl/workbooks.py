"""Excel files. A sheet is read as tab-separated text, so that one reader serves every kind of table."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from datetime import date, datetime, time
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

from layercrawl.errors import ConfigError, suggestion

_ABOUT_THE_DATA = re.compile(r"read ?me|notes?|code ?book|legende?|about|hinweise", re.IGNORECASE)
EXACT_BELOW = 10**15  # Excel keeps fifteen digits


def sheet_as_text(path: Path, sheet: str | None) -> str:
    sheets = _sheets(path, path.stat().st_mtime_ns)
    if sheet is not None:
        if sheet not in sheets:
            raise ConfigError(f'{path}: there is no sheet "{sheet}". {suggestion(sheet, sheets)}')
        return sheets[sheet]
    filled = [name for name, text in sheets.items() if text.strip()]
    filled = [name for name in filled if not _ABOUT_THE_DATA.fullmatch(name)] or filled
    if len(filled) > 1:
        raise ConfigError(
            f"{path}: this has the sheets {', '.join(filled)}. Say which to read, as in '{path.name}#{filled[0]}'."
        )
    return sheets[filled[0]] if filled else ""


@lru_cache(maxsize=1)
def _sheets(path: Path, _version: int) -> dict[str, str]:
    sheets = {}
    try:
        with warnings.catch_warnings(action="ignore"), closing(load_workbook(path, True, data_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
                text = io.StringIO()
                rows = ([_text(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows())
                csv.writer(text, delimiter="\t", lineterminator="\n").writerows(row if any(row) else [] for row in rows)
                sheets[sheet.title] = text.getvalue()
    except Exception as error:  # openpyxl passes on whatever the zip and XML readers raise
        raise ConfigError(f"{path}: this cannot be read as an Excel file ({error}). Save it again as .xlsx.") from None
    return sheets


def _text(value: Any, shown_as: str | None) -> str:
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    if isinstance(value, int | float):
        if abs(value) >= EXACT_BELOW and (isinstance(value, float) or len(str(abs(value)).rstrip("0")) <= 15):
            return f"{value:.14E}"  # as Excel writes it into a CSV file, where it is refused as an id
        is_padded = shown_as and set(shown_as) == {"0"}
        return str(int(value)).zfill(len(shown_as or "") if is_padded else 0) if value == int(value) else repr(value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date) else str(value)


def write_workbook(file: BinaryIO, sheets: Mapping[str, Iterable[Sequence[Any]]]) -> None:
    book = Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for row in rows:
            sheet.append([_cell(sheet, value) for value in row])
    book.save(file)


def _cell(sheet: Any, value: Any) -> Any:
    if not (isinstance(value, str) or (type(value) is int and abs(value) >= EXACT_BELOW)):
        return value
    text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", str(value)))
    text.data_type = "s"  # never a formula
    return text
