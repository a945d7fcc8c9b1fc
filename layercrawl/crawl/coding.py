"""Hand-coding between hops: a list of candidates goes out, and its `include` column comes back."""

import csv
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from layercrawl import tables
from layercrawl.config.columns import INCLUDE, property_name, typed_columns
from layercrawl.errors import ConfigError, suggestion
from layercrawl.files import replacing, replacing_bytes
from layercrawl.naming import layer_of
from layercrawl.parsing.rows import Props
from layercrawl.reporting import counted
from layercrawl.workspace import Workspace

COLUMNS = ("key", INCLUDE, "name", "bio", "followers", "url", "referrer_count", "referrers", "example")
SUFFIXES = (".csv", ".xlsx")


class Coding:
    """Remembers which list is out, so that the next hop cannot overlook its decisions."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._memo = space.scratch / "candidates.json"

    def check_free(self, path: Path) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise ConfigError(f"{path}: the format goes by the extension, which is .csv or .xlsx.")
        if not path.parent.is_dir():
            raise ConfigError(f"{path}: there is no folder {path.parent}. Create it first.")
        if path.exists() and self._out().get(self._name(path)) != _digest(path):
            raise ConfigError(f"{path} exists, and may hold your coding. Choose another name, or delete it.")

    def hand_out(self, path: Path, rows: Sequence[dict[str, Any]]) -> None:
        lines = [COLUMNS, *([row[name] for name in COLUMNS] for row in rows)]
        if path.suffix.lower() == ".xlsx":
            from layercrawl.workbooks import write_workbook

            with replacing_bytes(path) as binary:
                write_workbook(binary, lines)
        else:
            with replacing(path) as file:
                file.write("\ufeff")  # without it, Excel garbles all but ASCII
                csv.writer(file).writerows([tables.inert(value) for value in line] for line in lines)
        self._remember(self._out() | {self._name(path): _digest(path)})

    def take_back(self, given: Path | None) -> list[str]:
        """Record the decisions of the given list, or of the edited ones that are out. Returns their layers."""
        layers = []
        for path in [given] if given else self._edited():
            coding = self._read(path)
            if coding not in self._space.journal.codings()[-1:]:
                self._space.journal.add_coding(path.name, coding)
            decisions = [columns.get(INCLUDE) for columns in coding.values()]
            yes, no, blank = (decisions.count(each) for each in (True, False, None))
            self._space.reporter.note(
                f"{path.name}: {counted(yes, 'account')} included, {no:,} excluded, {blank:,} undecided."
            )
            layers += [layer_of(key) for key in coding]
            if path == given:  # it stands for the list that it was saved from
                self._remember({name: digest for name, digest in self._out().items() if Path(name).stem != path.stem})
        return list(dict.fromkeys(layers))

    def close(self, layers: Sequence[str]) -> None:
        """These layers have hopped, so their lists are spent."""
        spent = [name for name in self._out() if self._layers_in(self._space.folder / name) <= set(layers)]
        self._remember({name: digest for name, digest in self._out().items() if name not in spent})

    def _layers_in(self, path: Path) -> set[str]:
        with suppress(ConfigError):
            return {layer_of(key) for key in self._read(path)}
        return set()

    def _edited(self) -> Iterator[Path]:
        for name, digest in self._out().items():
            path = self._space.folder / name
            if path.is_file() and _digest(path) != digest:
                yield path
                continue
            for other in (path.with_suffix(suffix) for suffix in (*SUFFIXES, ".ods", ".xls", ".numbers")):
                is_new = other.is_file() and other.stat().st_mtime >= self._memo.stat().st_mtime
                if is_new and self._name(other) not in self._out():
                    raise ConfigError(f"{path.name} is unchanged, but {other.name} is newer. Add --include {other}.")
            state = "unchanged" if path.is_file() else "gone"
            self._space.reporter.note(f"{path.name} is {state}, so the sampler decides. --include names a coded list.")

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

    def _out(self) -> dict[str, str]:
        return dict(json.loads(self._memo.read_bytes())) if self._memo.exists() else {}

    def _remember(self, out: dict[str, str]) -> None:
        if out != self._out():
            with replacing(self._memo) as file:
                json.dump(out, file)


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()
