"""Takes accounts out of every table of the archive, in one transaction."""

import sqlite3
import zlib
from collections.abc import Set
from typing import Any

from msgspec import json

from layercrawl.archive.journal import Journal, put_page
from layercrawl.connectors.base import Task
from layercrawl.naming import id_of, layer_of, make_key
from layercrawl.privacy.redacting import Redactor
from layercrawl.reporting import Advance


def erase(journal: Journal, keys: Set[str], redactor: Redactor, advance: Advance) -> tuple[int, int]:
    """Returns how many pages were rewritten, and how many still hold a word of their names."""
    rewritten = left = 0
    with journal.store.transaction() as db:
        db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", zip(redactor.forgotten.hashes))
        for position, layer in db.execute("SELECT position, layer FROM pages JOIN tasks ON id = task").fetchall():
            stored = journal.page(position)
            if page := redactor.redacted(layer, stored.page):
                put_page(db, position, page, stored.fetched_at.isoformat())
                rewritten += 1
            left += redactor.is_named_in((page or stored.page).body.decode("utf-8", "replace"))
            advance(1)
        _from_tasks(db, redactor)
        _from_samples(db, keys, redactor)
        _from_lists(db, keys, redactor)
    return rewritten, left


def _text(value: Any) -> str:
    return json.encode(value).decode()


def _from_tasks(db: sqlite3.Connection, redactor: Redactor) -> None:
    """A cursor may hold anything, so the task's other accounts start again."""
    for number, layer, state, text in db.execute(
        "SELECT id, layer, state, next FROM tasks WHERE next NOTNULL"
    ).fetchall():
        task = json.decode(text, type=Task)
        names = list(dict.fromkeys([*task.accounts, *task.passed_on]))
        others = [name for name in names if not redactor.is_its(layer, name)]
        if others != names:
            following = _text(Task(others, task.part, None, task.on_fallback)) if others else None
            change = (
                following,
                "done" if state == "deferred" and not others else state,
                len(names) - len(others),
                number,
            )
            db.execute("UPDATE tasks SET next = ?, state = ?, finished = finished + ? WHERE id = ?", change)


def _from_samples(db: sqlite3.Connection, keys: Set[str], redactor: Redactor) -> None:
    stand_ins = [(make_key(layer_of(key), redactor.stand_in(layer_of(key), id_of(key))), key) for key in keys]
    db.executemany("UPDATE selections SET key = ? WHERE key = ?", stand_ins)
    listed, among = (_text(sorted(keys)),), "IN (SELECT value FROM json_each(?1))"
    db.execute(f"UPDATE selections SET parent = NULL WHERE parent {among}", listed)
    db.execute(f"DELETE FROM steps WHERE target {among} OR (source {among} AND target ISNULL)", listed)
    db.execute(f"UPDATE steps SET source = NULL WHERE source {among}", listed)

    def without(value: Any) -> Any:
        if type(value) is list:
            return [kept for each in value if (kept := without(each)) is not None or each is None]
        if type(value) is dict:  # a step that is under way is drawn again if they are part of it
            under_way = {
                name: type(value[name])() for name in ("pending", "swap") if without(value.get(name)) != value.get(name)
            }
            return {name: without(each) for name, each in value.items()} | under_way
        return None if type(value) is str and value in keys else value

    for slot, state, queue in db.execute("SELECT slot, state, queue FROM samplers").fetchall():
        picks = [[key, without(parent), *more] for key, parent, *more in json.decode(queue) if key not in keys]
        change = (_text(without(json.decode(state))), _text(picks), slot)
        db.execute("UPDATE samplers SET state = ?, queue = ? WHERE slot = ?", change)


def _from_lists(db: sqlite3.Connection, keys: Set[str], redactor: Redactor) -> None:
    for number, text in db.execute("SELECT id, data FROM entries WHERE type = 'seeds'").fetchall():
        seeds = [seed for seed in json.decode(text) if seed[0] not in keys]
        db.execute("UPDATE entries SET data = ? WHERE id = ?", (_text(seeds), number))
    for number, text in db.execute("SELECT id, accounts FROM codings").fetchall():
        coded = {key: columns for key, columns in json.decode(text).items() if key not in keys}
        db.execute("UPDATE codings SET accounts = ? WHERE id = ?", (_text(coded), number))

    def kept(pairs: list[list[Any]]) -> list[list[Any]]:
        return [
            [*pair[:3], *("(withheld)" if redactor.is_named_in(evidence) else evidence for evidence in pair[3:])]
            for pair in pairs
            if keys.isdisjoint(pair[:2])
        ]

    for number, kind, packed in db.execute("SELECT id, kind, pairs FROM matchings WHERE pairs NOTNULL").fetchall():
        found = json.decode(zlib.decompress(packed))
        pairs = kept(found) if kind == "copies" else list(map(kept, found))
        db.execute("UPDATE matchings SET pairs = ? WHERE id = ?", (zlib.compress(json.encode(pairs)), number))
