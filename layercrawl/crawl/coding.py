"""Hand-coding between hops: a list of candidates goes out, and its `include` column comes back."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from layercrawl import tables
from layercrawl.config.columns import INCLUDE, property_name, typed_columns
from layercrawl.errors import ConfigError, suggestion
from layercrawl.files import replacing
from layercrawl.naming import layer_of
from layercrawl.parsing.rows import Props
from layercrawl.reporting import counted
from layercrawl.workspace import Workspace

COLUMNS = ("key", INCLUDE, "name", "bio", "followers", "url", "referrer_count", "referrers", "example")


class _Sheet(msgspec.Struct, frozen=True):
    digest: str  # as it was written, or as a hop last read it
    layers: list[str]
    is_spent: bool = False


class Coding:
    """Remembers which lists are out, so that the next hop cannot overlook their decisions."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._memo = space.scratch / "candidates.json"
        self._read_back: dict[str, _Sheet] = {}

    def check_free(self, path: Path) -> None:
        tables.check_sheet_name(path)
        known = self._out().get(self._name(path))
        if path.exists() and not (known and known.digest == _digest(path)):
            raise ConfigError(f"{path} exists, and may hold your coding. Choose another name, or delete it.")

    def hand_out(self, path: Path, rows: Sequence[dict[str, Any]]) -> None:
        tables.write_sheet(path, "Candidates", [COLUMNS, *([row[name] for name in COLUMNS] for row in rows)])
        layers = sorted({layer_of(row["key"]) for row in rows})
        self._remember(self._out() | {self._name(path): _Sheet(_digest(path), layers)})

    def take_back(self, given: Path | None) -> list[str]:
        """Record the decisions of the given list, and of those that have been edited. Returns their layers."""
        if given:
            self._adopt(given)
        for name, sheet in self._out().items():
            if self._is_edited(path := self._space.folder / name, sheet):
                digest, coding = _digest(path), self._read(path)
                if coding not in self._space.journal.codings()[-1:]:
                    self._space.journal.add_coding(path.name, coding)
                decisions = [columns.get(INCLUDE) for columns in coding.values()]
                yes, no, blank = (decisions.count(each) for each in (True, False, None))
                counts = f"{counted(yes, 'account')} included, {no:,} excluded, {blank:,} undecided"
                self._space.reporter.note(f"{path.name}: {counts}.")
                self._read_back[name] = _Sheet(digest, sorted({*sheet.layers, *map(layer_of, coding)}))
        return sorted({layer for sheet in self._read_back.values() for layer in sheet.layers})

    def close(self, layers: Sequence[str]) -> None:
        """These layers have hopped. Their lists are read again only if they are edited again."""
        out = self._out()
        for name, sheet in (out | self._read_back).items():
            if left := [layer for layer in sheet.layers if layer not in layers]:
                out[name] = replace(out[name], layers=left)
            else:
                out[name] = _Sheet(sheet.digest, [], is_spent=True)
        self._remember(out)

    def _adopt(self, path: Path) -> None:
        """It takes the place of the list that it was saved from."""
        self._read(path)  # a wrong file is not remembered
        out = self._out()
        layers = [layer for name in list(out) if Path(name).stem == path.stem for layer in out.pop(name).layers]
        self._remember(out | {self._name(path): _Sheet("", layers)})

    def _is_edited(self, path: Path, sheet: _Sheet) -> bool:
        if path.is_file() and _digest(path) != sheet.digest:
            return True
        if not sheet.is_spent:
            for other in (path.with_suffix(suffix) for suffix in (*tables.SHEET_SUFFIXES, ".ods", ".xls", ".numbers")):
                is_new = other.is_file() and other.stat().st_mtime >= self._memo.stat().st_mtime
                if is_new and self._name(other) not in self._out():
                    raise ConfigError(f"{path.name} is unchanged, but {other.name} is newer. Add --include {other}.")
            state = "unchanged" if path.is_file() else "gone"
            self._space.reporter.note(f"{path.name} is {state}, so it decides nothing. --include names a coded list.")
        return False

    def _read(self, path: Path) -> dict[str, Props]:
        tables.existing_file(path)
        layout = tables.header_of(path, lambda columns: {"key", INCLUDE} <= set(columns))
        if layout is None:
            raise ConfigError(f'{path}: no header has the columns "key" and "{INCLUDE}".')
        own = {
            at: property_name(name) for at, name in enumerate(layout.columns) if name == INCLUDE or name not in COLUMNS
        }
        lines, at_key = list(tables.read_rows(path, layout)), layout.columns.index("key")
        named = [(line, {name: cells[at] for at, name in own.items() if name and cells[at]}) for line, cells in lines]
        coding: dict[str, Props] = {}
        for (line, cells), columns in zip(
            lines, typed_columns(named, path, layout.separator, self._space.reporter.note), strict=True
        ):
            key, layers = cells[at_key], self._space.config.layers
            if layer_of(key) not in layers or ":" not in key:
                raise ConfigError(f'{path}:{line}: "{key}" is no key of a layer. {suggestion(layer_of(key), layers)}')
            if coding.setdefault(key, {INCLUDE: None} | columns).get(INCLUDE) != columns.get(INCLUDE):
                raise ConfigError(f"{path}:{line}: {key} is listed twice, with different decisions.")
        return coding

    def _name(self, path: Path) -> str:
        whole = path.resolve()
        return str(whole.relative_to(self._space.folder) if whole.is_relative_to(self._space.folder) else whole)

    def _out(self) -> dict[str, _Sheet]:
        return msgspec.json.decode(self._memo.read_bytes(), type=dict[str, _Sheet]) if self._memo.exists() else {}

    def _remember(self, out: dict[str, _Sheet]) -> None:
        if out != self._out():
            with replacing(self._memo) as file:
                file.write(msgspec.json.encode(out).decode())


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()
