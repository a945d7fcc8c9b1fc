"""An edge list, indexed in SQLite once for each version of the file, so that a look-up costs what it returns."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from msgspec import json

from layercrawl import tables
from layercrawl.connectors.base import Context
from layercrawl.connectors.edgelist_file import KNOWN_COLUMNS, Details, Row, find_layout, read_edges
from layercrawl.connectors.graphml import is_graphml, read_graphml
from layercrawl.connectors.index import indexed
from layercrawl.errors import ConfigError
from layercrawl.naming import LAYER_NAME, misspelt_layer

INDEX_VERSION = 2
ROWS_IN_MEMORY = 250_000

Side = Literal["out", "in"]
Bundle = tuple[dict[str, Any], list[str]]  # what some of an account's rows have in common, and their other ends


class EdgeIndex:
    def __init__(self, file: Path) -> None:
        self._db = sqlite3.connect(file)

    def close(self) -> None:
        self._db.close()

    def data(self, account: str) -> dict[str, str] | None:
        """What GraphML says of it, if the file has it at all."""
        row = self._db.execute("SELECT data FROM accounts WHERE id = ?", (account,)).fetchone()
        return json.decode(row[0] or b"{}", type=dict[str, str]) if row else None

    def described(self) -> Iterator[str]:
        """The accounts that are more than an edge's target."""
        query = "SELECT id FROM accounts WHERE data NOTNULL OR EXISTS (SELECT 1 FROM lists WHERE account = id)"
        return (account for (account,) in self._db.execute(query))

    def bundles(self, account: str, side: Side) -> list[Bundle]:
        query = "SELECT bundle FROM lists WHERE account = ? AND side = ? ORDER BY rowid"
        return [json.decode(bundle) for (bundle,) in self._db.execute(query, (account, side))]


def build_index(
    path: Path, columns: list[str] | None, sides: Sequence[Side], context: Context, on_broken: tables.OnBroken
) -> Path:
    version = (INDEX_VERSION, columns, sides)
    return indexed(path, version, context, lambda db: _fill(db, path, columns, sides, context, on_broken))


def _fill(
    db: sqlite3.Connection,
    path: Path,
    columns: list[str] | None,
    sides: Sequence[Side],
    context: Context,
    on_broken: tables.OnBroken,
) -> None:
    def add_node(name: str, data: dict[str, str]) -> None:
        account = context.naming.account_id(context.layer, name)
        db.execute("INSERT OR REPLACE INTO accounts VALUES (?, ?)", (account, json.encode(data)))

    db.execute("CREATE TABLE accounts (id TEXT PRIMARY KEY, data BLOB) WITHOUT ROWID")
    db.execute("CREATE TABLE lists (account TEXT, side TEXT, bundle BLOB)")
    if is_graphml(path):
        edges = read_graphml(path, _layer_names(path, context), add_node, context.reporter.note)
    else:
        layout = find_layout(path, columns)
        if unused := [name for name in layout.columns if name and name not in KNOWN_COLUMNS]:
            context.reporter.note(
                f"{path.name}: only parser rules can use the columns {', '.join(unused)}. "
                f"An edge is made from {', '.join(KNOWN_COLUMNS)}."
            )
        edges = read_edges(path, layout, _layer_names(path, context), on_broken)
    while rows := list(islice(edges, ROWS_IN_MEMORY)):
        _add(db, _respelt(rows, context), sides)
    if db.execute("SELECT 1 FROM accounts").fetchone() is None:
        raise ConfigError(f"{path}: this file holds no edges.")
    db.execute("CREATE INDEX lists_by_account ON lists (account, side)")


def _add(db: sqlite3.Connection, rows: list[Row], sides: Sequence[Side]) -> None:
    within_layer = [row for row in rows if row[2].target_layer is None]
    accounts = {row[0] for row in rows} | {row[1] for row in within_layer}
    db.executemany("INSERT OR IGNORE INTO accounts VALUES (?, NULL)", zip(sorted(accounts)))
    for side in sides:
        bundles: defaultdict[tuple[str, Details], list[str]] = defaultdict(list)
        for own, other, details in rows if side == "out" else ((row[1], row[0], row[2]) for row in within_layer):
            bundles[own, details].append(other)
        lists = ((own, side, json.encode((details.as_record(), others))) for (own, details), others in bundles.items())
        db.executemany("INSERT INTO lists VALUES (?, ?, ?)", lists)


def _respelt(rows: list[Row], context: Context) -> list[Row]:
    """On a known platform, `@Name` and `name` are one account."""
    own, spell = context.layer, cache(context.naming.account_id)
    if not any(context.naming.platform(layer or own) for layer in {None, *(row[2].target_layer for row in rows)}):
        return rows
    return [
        (spell(own, source), spell(details.target_layer or own, target), details) for source, target, details in rows
    ]


def _layer_names(path: Path, context: Context) -> Callable[[str], str | None]:
    naming = context.naming

    @cache
    def other_layer(name: str) -> str | None:
        layer = naming.layer_for(name if name in naming.platforms else name.lower())
        if not re.fullmatch(LAYER_NAME, layer):
            raise ValueError(f'"{name}" cannot name a layer.')
        if layer not in naming.platforms:
            if problem := misspelt_layer(layer, list(naming.platforms)):
                raise ValueError(problem)
            context.reporter.note(f'{path.name}: no layer "{layer}" is defined, so its accounts are not fetched.')
        return None if layer == context.layer else layer

    return other_layer
