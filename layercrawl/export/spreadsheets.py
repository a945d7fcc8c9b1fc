"""CSV and Excel files: Gephi's node and edge tables, and flat tables with their codebook."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from layercrawl.errors import ConfigError
from layercrawl.export.codebook import codebook
from layercrawl.export.extract import Network
from layercrawl.export.sheets import Chunk, Sheet, Type, as_texts, beside, each_known, free_names, legible, legible_id
from layercrawl.files import Replacements
from layercrawl.tables import FORMULA_STARTS, inert

EXCEL_ROWS = 1_048_575
_IDS = ("key", "source", "target")
_NEEDS_CARE = re.compile(rf"[^ -\[\]-~\n]|\n[{re.escape(''.join(FORMULA_STARTS))}]")
# Gephi alone reads these backslashes as escapes, and would drop the row or change its text.
_GEPHI_ESCAPE = re.compile(r'\\(?=[nrtbf\\",\s]|$)')


def write_gephi_tables(network: Network, path: Path, files: Replacements) -> None:
    direction = "Directed" if network.is_directed else "Undirected"
    nodes, edges = network.nodes, network.edges
    with files.text(beside(path, "nodes")) as file:
        others = [name for name in nodes.columns if name not in ("key", "label")]
        # Gephi takes any table with a `source` or a `target` for edges.
        _write_rows(file, [("Id", "Label", *free_names(others, {"id", "label", "timeset", "source", "target"}))])
        for chunk in nodes.chunks:
            _write_rows(file, zip(*_gephi_cells(nodes, chunk, ["key", "label", *others]), strict=True))
    with files.text(beside(path, "edges")) as file:
        own = ("Source", "Target", "Type", "Kind", "Weight")
        others = [name for name in edges.columns if name not in ("source", "target", "kind", "weight")]
        _write_rows(file, [(*own, *free_names(others, {"id", "label", "timeset", *map(str.lower, own)}))])
        for chunk in edges.chunks:
            # Gephi keeps parallel edges apart by Kind alone.
            kinds = {**chunk, "kind": chunk.get("label", chunk["kind"])}
            sources, targets, *rest = _gephi_cells(edges, kinds, ["source", "target", "kind", "weight", *others])
            _write_rows(file, zip(sources, targets, [direction] * len(sources), *rest, strict=True))


def write_csv_table(sheet: Sheet, path: Path, files: Replacements) -> None:
    # Without the byte-order mark, Excel reads the text in a local code page.
    with files.text(path, encoding="utf-8-sig") as file:
        _write_rows(file, [list(sheet.columns)])
        for chunk in sheet.chunks:
            _write_rows(file, zip(*_cells(sheet, chunk, list(sheet.columns)), strict=True))
    write_codebook(sheet, path, files)


def write_codebook(sheet: Sheet, path: Path, files: Replacements) -> None:
    with files.text(beside(path, "codebook").with_suffix(".csv")) as file:
        _write_rows(file, codebook(sheet))


def write_excel_table(sheet: Sheet, path: Path, files: Replacements) -> None:
    from layercrawl.workbooks import write_workbook  # slow to import

    def rows() -> Iterator[Sequence[Any]]:
        yield list(sheet.columns)
        for chunk in sheet.chunks:
            yield from zip(
                *(_for_excel(name, chunk[name], type_) for name, type_ in sheet.columns.items()), strict=True
            )

    if (sheet.size or 0) > EXCEL_ROWS:
        raise ConfigError(f"{path}: a sheet holds {EXCEL_ROWS:,} rows, not {sheet.size:,}. Export as .csv or .parquet.")
    with files.binary(path) as file:
        write_workbook(file, {"Data": rows(), "Codebook": codebook(sheet)})


def _for_excel(name: str, values: Sequence[Any], type_: Type) -> Sequence[Any]:
    if type_ == "time":
        return each_known(lambda at: at.replace(tzinfo=None) - at.utcoffset(), values)
    if type_ not in ("string", "list"):
        return values
    # A carriage return is read back as a line feed, which does no harm to a text but could make two ids one.
    if name in _IDS:
        return each_known(lambda key: legible_id(key).replace("\r", "\\u000d"), as_texts(values, type_))
    return each_known(lambda text: re.sub(r"\r\n?", "\n", legible(text)), as_texts(values, type_))


def _cells(sheet: Sheet, chunk: Chunk, names: list[str]) -> Iterator[Sequence[Any]]:
    for name in names:
        texts = as_texts(chunk[name], sheet.columns[name])
        if sheet.columns[name] in ("string", "list") and _NEEDS_CARE.search("\n" + "\n".join(filter(None, texts))):
            texts = each_known(inert, each_known(legible_id if name in _IDS else legible, texts))
        yield texts


def _gephi_cells(sheet: Sheet, chunk: Chunk, names: list[str]) -> Iterator[Sequence[Any]]:
    for texts in _cells(sheet, chunk, names):
        has_backslash = "\\" in "".join(filter(None, texts))
        yield each_known(partial(_GEPHI_ESCAPE.sub, r"\\u005c"), texts) if has_backslash else texts


def _write_rows(file: TextIO, rows: Any) -> None:
    csv.writer(file).writerows(rows)
