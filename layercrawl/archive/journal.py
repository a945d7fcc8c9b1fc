"""The journal: everything selected and fetched, committed here before Neo4j sees it."""

import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from msgspec import json

from layercrawl.archive.samples import TURNS, Memory, write_memories
from layercrawl.archive.store import Store
from layercrawl.connectors.base import SEARCH, Outcome, Page, Task
from layercrawl.naming import make_key
from layercrawl.sampling.base import Pick

# A position orders the journal: an entry's id times PAGES, plus a page's number.
PAGES = 1_000_000
REFRESH = "refresh"  # in place of a task's sampler, where it reads fetched accounts again

EntryType = Literal["seeds", "hop", "round", "task", "round_end", "hop_end", "copies"]


def end_of(entry: int) -> int:
    return entry * PAGES + PAGES - 1


class Entry(NamedTuple):
    id: int
    type: EntryType
    hop: int
    data: Any


@dataclass(frozen=True)
class NewTask:
    layer: str
    connector: str
    task: Task
    picks: Sequence[Pick]
    sampler: str | None = None
    resumes: int | None = None
    slot: str | None = None


class StoredTask(NamedTuple):
    id: int
    round: int
    layer: str
    connector: str
    state: str
    size: int
    pages: int
    next: Task | None
    resumes: int | None
    is_refresh: bool


class StoredPage(NamedTuple):
    position: int
    fetched_at: datetime
    page: Page


class Spent(NamedTuple):
    hop: int
    layer: str
    requests: int
    seconds: float
    quotas: Mapping[tuple[str, str], int] = {}  # requests, by quota and day


class NewPage(NamedTuple):
    task: int
    number: int
    page: Page
    spent: Spent


class Journal:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add(self, type_: EntryType, hop: int, data: Any) -> None:
        with self.store.transaction() as db:
            add_entry(db, type_, hop, data)

    def open_round(self, hop: int, opening: Any | None, memories: Sequence[Memory], tasks: Sequence[NewTask]) -> None:
        """Record a round's selections and sampler states, and with `opening` the hop that it starts, all or none."""
        with self.store.transaction() as db:
            if opening is not None:
                add_entry(db, "hop", hop, opening)
            round_id = add_entry(db, "round", hop, {})
            write_memories(db, memories)
            for new in tasks:
                searched = {"search": new.task.accounts[0]} if new.task.part == SEARCH else {}
                task_id = add_entry(db, "task", hop, {"resumes": new.resumes} | searched)
                db.execute(
                    "INSERT INTO tasks (id, round, hop, layer, connector, sampler, slot, size, state, next) "
                    "VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'open', ?)",
                    (
                        task_id,
                        round_id,
                        hop,
                        new.layer,
                        new.connector,
                        new.sampler,
                        new.slot,
                        len(new.picks),
                        _text(new.task),
                    ),
                )
                if new.slot:
                    db.execute(
                        "INSERT INTO selected VALUES (?, ?, ?, ?) "
                        "ON CONFLICT DO UPDATE SET accounts = accounts + excluded.accounts",
                        (hop, new.layer, new.slot, len(new.picks)),
                    )
                rows = ((task_id, place, *pick) for place, pick in enumerate(new.picks))
                db.executemany("INSERT INTO selections VALUES (?, ?, ?, ?, ?)", rows)
                if new.resumes:
                    db.execute("UPDATE tasks SET state = 'resumed' WHERE id = ?", (new.resumes,))
                    carry = "UPDATE tasks SET finished = (SELECT finished FROM tasks WHERE id = ?) WHERE id = ?"
                    db.execute(carry, (new.resumes, task_id))

    def remember(self, memories: Sequence[Memory]) -> None:
        """For steps that led to nothing which can be fetched now."""
        if memories:
            with self.store.transaction() as db:
                write_memories(db, memories)

    def close_round(self, hop: int, paused: dict[str, str], *, traced: bool) -> None:
        """Tasks that are still open are deferred to their layer's next hop. Untraced messages are simply found anew."""
        with self.store.transaction() as db:
            db.execute("UPDATE tasks SET state = iif(size, 'deferred', 'dropped') WHERE state = 'open'")
            add_entry(db, "round_end", hop, {"paused": paused, "traced": traced})

    def add_pages(self, pages: Sequence[NewPage]) -> None:
        with self.store.transaction() as db:
            for task_id, number, page, spent in pages:
                put_page(db, task_id * PAGES + number, page, now())
                following = (page.next and _text(page.next), "open" if page.next else "done")
                db.execute(
                    "UPDATE tasks SET pages = ?, next = ?, state = ?, finished = finished + ? WHERE id = ?",
                    (number, *following, len(page.outcomes), task_id),
                )
                _add_spending(db, spent)

    def add_imported(self, hop: int, opening: Any | None, layer: str, pages: Sequence[Page]) -> None:
        """As a whole round, all or none."""
        with self.store.transaction() as db:
            if opening is not None:
                add_entry(db, "hop", hop, opening)
            round_id, task_id = add_entry(db, "round", hop, {}), add_entry(db, "task", hop, {})
            db.execute(
                "INSERT INTO tasks (id, round, hop, layer, connector, size, state, pages) "
                "VALUES (?, ?, ?, ?, ?, 0, 'done', ?)",
                (task_id, round_id, hop, layer, pages[0].connector, len(pages)),
            )
            for number, page in enumerate(pages, 1):
                put_page(db, task_id * PAGES + number, page, now())
            add_entry(db, "round_end", hop, {"paused": {}})

    def add_coding(self, file: str, accounts: Mapping[str, Any]) -> None:
        with self.store.transaction() as db:
            db.execute("INSERT INTO codings (at, file, accounts) VALUES (?, ?, ?)", (now(), file, _text(accounts)))

    def codings(self) -> list[dict[str, Any]]:
        return [json.decode(text) for (text,) in self.store.rows("SELECT accounts FROM codings ORDER BY id")]

    def add_event(self, type_: Literal["stop", "forget"], hop: int, data: Mapping[str, Any]) -> None:
        with self.store.transaction() as db:
            db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", (type_, hop, now(), _text(data)))

    def events(self, type_: Literal["stop", "forget"]) -> list[dict[str, Any]]:
        rows = self.store.rows("SELECT hop, at, data FROM events WHERE type = ? ORDER BY id", type_)
        return [{"hop": hop, "at": at} | json.decode(data) for hop, at, data in rows]

    def add_spending(self, spent: Spent) -> None:
        with self.store.transaction() as db:
            _add_spending(db, spent)

    def last(self, type_: EntryType | None = None) -> Entry | None:
        return next(self.latest(type_), None)

    def latest(self, type_: EntryType | None) -> Iterator[Entry]:
        """Entries from the newest back."""
        before, where = 2**62, "type = ?1 AND id < ?2" if type_ else "id < ?2"
        while found := self._entries(f"{where} ORDER BY id DESC LIMIT 1", type_, before):
            yield found[0]
            before = found[0].id

    def entries_after(self, position: int) -> Iterator[Entry]:
        """The entries that are not wholly at or before this position."""
        start = (position + 1) // PAGES
        while entries := self._entries("id >= ? ORDER BY id LIMIT 200", start):
            yield from entries
            start = entries[-1].id + 1

    def task(self, task_id: int) -> StoredTask:
        return self._tasks("id = ?", task_id)[0]

    def tasks(self, state: Literal["open", "deferred"], layer: str) -> list[StoredTask]:
        return self._tasks("state = ? AND layer = ? ORDER BY id", state, layer)

    def picks(self, task_id: int) -> list[Pick]:
        return [
            Pick(*row)
            for row in self.store.rows(
                "SELECT key, parent, depth FROM selections WHERE task = ? ORDER BY place", task_id
            )
        ]

    def origins(self, task_id: int) -> dict[str, dict[str, Any]]:
        """For each account of a task that it did not inherit, how and when it was selected."""
        query = """SELECT key, sampler, parent, place, depth FROM selections JOIN tasks ON id = task
                   WHERE task = ? AND sampler != ?"""
        return {
            key: {"sampler": sampler, "parent": parent, "_turn": task_id * TURNS + place}
            | ({"_depth": depth} if depth else {})
            for key, sampler, parent, place, depth in self.store.rows(query, task_id, REFRESH)
        }

    def finished(self, task_id: int, pages: int) -> set[str]:
        """The keys that have their outcome within a task's first so many pages."""
        query = "SELECT layer, outcomes FROM pages JOIN tasks ON id = task WHERE position > ?1 AND position <= ?1 + ?2"
        rows = self.store.rows(query, task_id * PAGES, pages)
        return {make_key(layer, account) for layer, outcomes in rows for account in read_outcomes(outcomes)}

    def page(self, position: int) -> StoredPage:
        query = """SELECT fetched_at, request, body, outcomes, url, status, scope, passed_on,
                          coalesce(pages.connector, tasks.connector), coalesce(source, tasks.connector)
                   FROM pages JOIN tasks ON id = task WHERE position = ?"""
        at, request, body, outcomes, url, status, scope, passed_on, connector, source = self.store.rows(
            query, position
        )[0]
        page = Page(
            json.decode(request, type=Task),
            zlib.decompress(body),
            read_outcomes(outcomes),
            url=url,
            status=status,
            scope=json.decode(scope),
            connector=connector,
            source=source,
            passed_on=read_outcomes(passed_on),
        )
        return StoredPage(position, datetime.fromisoformat(at), page)

    def tasks_of(self, hop: int, layer: str) -> list[StoredTask]:
        return self._tasks("tasks.hop = ? AND layer = ? ORDER BY id", hop, layer)

    def _entries(self, where: str, *values: Any) -> list[Entry]:
        rows = self.store.rows(f"SELECT id, type, hop, data FROM entries WHERE {where}", *values)
        return [Entry(entry, type_, hop, json.decode(data)) for entry, type_, hop, data in rows]

    def _tasks(self, where: str, *values: Any) -> list[StoredTask]:
        query = f"""SELECT id, round, layer, connector, state, size, pages, next, json_extract(data, '$.resumes'),
                           sampler IS '{REFRESH}'
                    FROM tasks JOIN entries USING (id) WHERE {where}"""
        return [
            StoredTask._make([*row, following and json.decode(following, type=Task), resumes, bool(is_refresh)])
            for *row, following, resumes, is_refresh in self.store.rows(query, *values)
        ]


def read_outcomes(text: str) -> dict[str, Outcome]:
    return json.decode(text, type=dict[str, Outcome])


def add_entry(db: sqlite3.Connection, type_: EntryType, hop: int, data: Any) -> int:
    query = "INSERT INTO entries (type, hop, at, data) VALUES (?, ?, ?, ?)"
    return db.execute(query, (type_, hop, now(), _text(data))).lastrowid or 0


def put_page(db: sqlite3.Connection, position: int, page: Page, at: str) -> None:
    details = (page.url, page.status, _text(page.task), _text(page.outcomes), _text(page.scope))
    origin = (page.connector, page.source, _text(page.passed_on))
    row = (position, position // PAGES, at, *details, zlib.compress(page.body, 3), *origin)
    db.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def _add_spending(db: sqlite3.Connection, spent: Spent) -> None:
    db.execute(
        "INSERT INTO spending VALUES (?, ?, ?, ?) ON CONFLICT (hop, layer) "
        "DO UPDATE SET requests = requests + excluded.requests, seconds = seconds + excluded.seconds",
        spent[:4],
    )
    for (quota, day), requests in spent.quotas.items():
        db.execute(
            "INSERT INTO quotas VALUES (?, ?, ?) "
            "ON CONFLICT (quota, day) DO UPDATE SET requests = requests + excluded.requests",
            (quota, day, requests),
        )


def _text(value: Any) -> str:
    return json.encode(value).decode()


def now() -> str:
    return datetime.now(UTC).isoformat()
