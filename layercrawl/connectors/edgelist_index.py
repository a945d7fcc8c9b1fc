"""An edge list, indexed in SQLite once for each version of the file, so that a look-up costs what it returns."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from layercrawl.config.seeds import misspelt_layer
from layercrawl.connectors.base import Context
from layercrawl.connectors.edgelist_file import KNOWN_COLUMNS, find_layout, read_edges
from layercrawl.errors import ConfigError
from layercrawl.naming import LAYER_NAME

INDEX_VERSION = 1
_COLUMNS = "SELECT source, target, kind, weight, target_layer, others FROM edges"
_LISTS = {
    "out": f"{_COLUMNS} WHERE source = ? AND target > ? ORDER BY target, rowid",
    "in": f"{_COLUMNS} WHERE target = ? AND source > ? AND target_layer IS NULL ORDER BY source, rowid",
}


class EdgeIndex:
    def __init__(self, file: Path) -> None:
        self._db = sqlite3.connect(file)

    def close(self) -> None:
        self._db.close()

    def has(self, account: str) -> bool:
        query = """SELECT EXISTS (SELECT 1 FROM edges WHERE source = ?1)
                   OR EXISTS (SELECT 1 FROM edges WHERE target = ?1 AND target_layer IS NULL)"""
        return bool(self._db.execute(query, (account,)).fetchone()[0])

    def edges(self, account: str, side: Literal["out", "in"], after: str) -> Iterator[dict[str, Any]]:
        """An account's rows, in the order of their other ends."""
        for source, target, kind, weight, layer, others in self._db.execute(_LISTS[side], (account, after)):
            edge = {"source": source, "target": target, "kind": kind, "weight": weight}
            if layer:
                edge["target_layer"] = layer
            yield edge | json.loads(others) if others else edge


def build_index(path: Path, columns: list[str] | None, context: Context) -> Path:
    stat = path.stat()
    version = repr((INDEX_VERSION, path.name, stat.st_size, stat.st_mtime_ns, columns, context.naming.platforms))
    folder = context.scratch / "edgelists" / context.layer
    index = folder / f"{sha256(version.encode()).hexdigest()[:16]}.sqlite"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not index.exists():
            partial = folder / "partial"
            for stale in (partial, *folder.glob("*.sqlite")):
                stale.unlink(missing_ok=True)
            with context.reporter.progress(f"Indexing {path.name}"), closing(sqlite3.connect(partial)) as db:
                db.execute("PRAGMA journal_mode = OFF")
                db.execute("CREATE TABLE edges (source TEXT, target TEXT, kind TEXT, weight, target_layer, others)")
                db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?)", _rows(path, columns, context))
                db.execute("CREATE INDEX outward ON edges (source, target)")
                db.execute("CREATE INDEX inward ON edges (target, source)")
                db.commit()
            partial.replace(index)
    return index


def _rows(path: Path, columns: list[str] | None, context: Context) -> Iterator[tuple[object, ...]]:
    layout = find_layout(path, columns)
    if unused := [name for name in layout.columns if name and name not in KNOWN_COLUMNS]:
        context.reporter.note(
            f"{path.name}: only parser rules can use the columns {', '.join(unused)}. "
            f"An edge is made from {', '.join(KNOWN_COLUMNS)}."
        )
    naming, own = context.naming, context.layer

    @cache
    def layer_called(name: str) -> str:
        layer = naming.layer_for(name if name in naming.platforms else name.lower())
        if not re.fullmatch(LAYER_NAME, layer):
            raise ValueError(f'"{name}" cannot name a layer.')
        if layer not in naming.platforms:
            if problem := misspelt_layer(layer, list(naming.platforms)):
                raise ValueError(problem)
            context.reporter.note(f'{path.name}: no layer "{layer}" is defined, so its accounts are not fetched.')
        return layer

    for row in read_edges(path, layout):
        try:
            layer = layer_called(row.target_layer) if row.target_layer else own
        except ValueError as error:
            raise ConfigError(f"{path}:{row.line}: target_layer: {error}") from None
        yield (
            naming.account_id(own, row.source),
            naming.account_id(layer, row.target),
            row.kind,
            row.weight,
            None if layer == own else layer,
            row.others and json.dumps(row.others),
        )
