"""A table that is a file of rows."""

import json
import sqlite3
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, closing
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from layercrawl import tables
from layercrawl.connectors.base import ConnectorSettings
from layercrawl.connectors.index import indexed
from layercrawl.connectors.tables.base import RowTable, as_json
from layercrawl.connectors.tables.donations import documents, donors
from layercrawl.errors import ConfigError, suggestion
from layercrawl.parsing.fields import every, items
from layercrawl.parsing.rules import FieldPath
from layercrawl.reporting import counted
from layercrawl.values import OneOrMore

INDEX_VERSION = 1
Row = tuple[int, list[str], Any]  # its line or number, the accounts that it is about, and itself


class FileSettings(ConnectorSettings):
    path: str
    key: OneOrMore[str] = []
    records: FieldPath | None = None
    members: OneOrMore[str] = []


class FileTable(RowTable[FileSettings]):
    Settings = FileSettings
    is_local = True
    batch = 500

    def prepare(self, remembered: Sequence[str]) -> None:
        self._path = self.context.path(self.settings.path)
        version = (INDEX_VERSION, self.settings.key, self.settings.records, self.settings.members)
        self._index = indexed(self._path, version, self.context, self._fill)
        with closing(sqlite3.connect(self._index)) as db:
            count, first = db.execute("SELECT count(*), min(line) FROM rows WHERE account IS NULL").fetchone()
        if count:
            self.context.reporter.note(
                f"{self._path.name}: {counted(count, 'row')} with no {' or '.join(self.settings.key)} "
                f"cannot be reached by any account. The first is number {first}."
            )

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        with closing(sqlite3.connect(self._index, check_same_thread=False)) as self._db:
            yield

    def rows(self, account: str) -> list[Any]:
        for name in dict.fromkeys((account, account.removeprefix("@"))):
            if found := self._db.execute("SELECT row FROM rows WHERE account = ? ORDER BY line", (name,)).fetchall():
                rows: list[Any] = json.loads(f"[{','.join(row for (row,) in found)}]")
                return rows
        return []

    def _fill(self, db: sqlite3.Connection) -> None:
        spelt = cache(lambda name: self.context.naming.account_id(self.context.layer, name.strip()))
        encode = json.JSONEncoder(default=as_json).encode
        db.execute("CREATE TABLE rows (account TEXT, line INTEGER, row TEXT)")
        db.executemany(
            "INSERT INTO rows VALUES (?, ?, ?)",
            (
                (account, line, encode(row))
                for line, names, row in self._read()
                for account in dict.fromkeys(map(spelt, names)) or [None]
            ),
        )
        db.execute("CREATE INDEX rows_by_account ON rows (account, line)")
        if db.execute("SELECT 1 FROM rows WHERE account IS NOT NULL").fetchone() is None:
            first = db.execute("SELECT row FROM rows").fetchone()
            if not first or not isinstance(row := json.loads(first[0]), dict):
                raise ConfigError(f"{self._path}: this file holds no rows.")
            key = (self.settings.key or [""])[0]
            raise ConfigError(f'{self._path}: no row has a value for the key "{key}". {suggestion(key, row)}')

    def _read(self) -> Iterator[Row]:
        if self._path.is_dir():
            return self._donated()
        kind = Path(self._path.name.lower().removesuffix(".gz")).suffix
        if kind == ".json" and not self.settings.key:
            return self._by_their_names()
        if not self.settings.key:
            raise ConfigError("add `key`, the column that says which account a row is about.")
        readers = {".json": self._json, ".jsonl": self._lines, ".ndjson": self._lines, ".parquet": self._parquet}
        if kind not in readers:
            return self._delimited()
        keys = [every(key if "." in key else json.dumps(key)) for key in self.settings.key]
        return ((line, [name for key in keys for name in key(row)], row) for line, row in readers[kind]())

    def _donated(self) -> Iterator[Row]:
        if self.settings.key:
            raise ConfigError("in a folder, each file's name says whose it is. Remove `key`.")
        for file in donors(self._path):
            found = (items(self.settings.records)(each) for each in documents(file, self.settings.members))
            yield from ((number, [file.stem], row) for number, row in enumerate(chain.from_iterable(found), 1))

    def _delimited(self) -> Iterator[Row]:
        keys = [tables.column_name(key) for key in self.settings.key]
        layout = tables.header_of(self._path, lambda columns: set(keys) <= set(columns))
        if layout is None:
            raise ConfigError(f"{self._path}: no header has the column {' and '.join(keys)}.")
        for line, cells in tables.read_rows(self._path, layout):
            if not tables.repeats_header(cells, layout):
                row = {name: cell for name, cell in zip(layout.columns, cells, strict=True) if cell}
                yield line, [tables.whole_id(row[key], self._path, line) for key in keys if key in row], row

    def _document(self) -> Any:
        with tables.open_text(self._path) as file:
            try:
                return json.load(file)
            except json.JSONDecodeError as error:
                fix = " If it has one record to a line, end its name in .jsonl." * (error.msg == "Extra data")
                raise ConfigError(f"{self._path}:{error.lineno}: this is not JSON: {error.msg}.{fix}") from None

    def _json(self) -> Iterator[tuple[int, Any]]:
        return enumerate(items(self.settings.records)(self._document()), 1)

    def _by_their_names(self) -> Iterator[Row]:
        found = items(self.settings.records)(self._document())
        if len(found) != 1 or not isinstance(found[0], dict):
            raise ConfigError("add `key`, the field that says which account a record is about.")
        for number, (name, value) in enumerate(found[0].items(), 1):
            yield from ((number, [name], row) for row in (value if isinstance(value, list) else [value]) or [{}])

    def _lines(self) -> Iterator[tuple[int, Any]]:
        with tables.open_text(self._path) as file:
            for number, line in enumerate(file, 1):
                try:
                    if line.strip():
                        yield from ((number, row) for row in items(self.settings.records)(json.loads(line)))
                except json.JSONDecodeError as error:
                    raise ConfigError(f"{self._path}:{number}: this line is not JSON: {error.msg}.") from None

    def _parquet(self) -> Iterator[tuple[int, Any]]:
        try:
            import pyarrow.parquet
        except ImportError:
            raise ConfigError("Parquet files need pyarrow. Install it with `pip install pyarrow`.") from None
        try:
            with pyarrow.parquet.ParquetFile(self._path) as file:
                yield from enumerate((row for batch in file.iter_batches() for row in batch.to_pylist()), 1)
        except pyarrow.ArrowException as error:
            raise ConfigError(f"{self._path}: this cannot be read as Parquet: {error}") from None
