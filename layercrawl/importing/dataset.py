"""An export, indexed by account, so that it can be crawled as if it were the platform, or imported whole."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import available_timezones

from pydantic import field_validator

from layercrawl.connectors.base import ConnectorSettings, LocalConnector, Meter, Outcome, Page, Task
from layercrawl.connectors.coverage import time_or_none
from layercrawl.connectors.index import indexed
from layercrawl.connectors.pauses import Paused
from layercrawl.connectors.skipped import Skipped
from layercrawl.errors import ConfigError, closest, suggestion
from layercrawl.links.recognising import destination
from layercrawl.links.telegram import username
from layercrawl.parsing.rows import Record
from layercrawl.platforms.common.exports import Hints
from layercrawl.platforms.common.findings import RULES, Findings, combined, hearsay
from layercrawl.platforms.facebook.exports import LIBRARY_COLUMNS
from layercrawl.platforms.telegram.exports import with_albums_joined

if TYPE_CHECKING:
    from layercrawl.importing.formats import Export

INDEX_VERSION = 1
ROWS_PER_PAGE = 3000


class DatasetSettings(ConnectorSettings):
    path: str | None = None  # with none, the layer holds only what is imported
    username: str | None = None
    timezone: str | None = None
    columns: dict[str, str] = {}

    @field_validator("username")
    @classmethod
    def _is_telegrams(cls, name: str) -> str:
        if valid := username(destination(name).account or name):
            return valid
        raise ValueError(f'"{name}" is no Telegram username.')

    @field_validator("timezone")
    @classmethod
    def _is_a_place(cls, zone: str) -> str:
        places = {each.lower(): each for each in available_timezones() if "/" in each or each == "UTC"}
        if zone.lower() not in places:
            close = places.get(closest(zone, places) or "", "Europe/Berlin")
            raise ValueError(f'"{zone}" is no time zone. Name it by its place, such as {close}.')
        return places[zone.lower()]

    @field_validator("columns")
    @classmethod
    def _are_read(cls, columns: dict[str, str]) -> dict[str, str]:
        for name in columns.keys() - LIBRARY_COLUMNS:
            raise ValueError(f'no column "{name}" is read. {suggestion(name, LIBRARY_COLUMNS)}')
        return columns

    @property
    def hints(self) -> Hints:
        return Hints(self.username, self.timezone, self.columns)


class DatasetConnector(LocalConnector[DatasetSettings]):
    Settings = DatasetSettings
    rules = RULES
    first_part = "everything"

    @property
    def has_source(self) -> bool:
        return self.settings.path is not None

    @property
    def label(self) -> str:
        return f"dataset: {Path(self.settings.path or '').name}"

    def prepare(self) -> None:
        if self.settings.path is None:
            return
        self._path = self.context.path(self.settings.path)
        version = (INDEX_VERSION, self.settings.hints, self.context.window)
        self._index = indexed(self._path, version, self.context, self._fill)
        with closing(sqlite3.connect(self._index)) as db:
            self.skipped = Skipped(**json.loads(db.execute("SELECT skipped FROM about").fetchone()[0]))
        for line in self.skipped.lines():
            self.context.reporter.note(f"{self._path.name}: {line}")

    @contextmanager
    def reading(self) -> Iterator[None]:
        with closing(sqlite3.connect(self._index if self.has_source else ":memory:")) as self._db:
            yield

    def accounts(self) -> Iterator[str]:
        return (name for (name,) in self._db.execute("SELECT DISTINCT account FROM items ORDER BY account"))

    def read(self, task: Task, meter: Meter) -> Page:
        """The cursor is an account, and the last of its items that has been read."""
        if not self.has_source:
            raise Paused("its pending accounts need the connector's `path` back in the config")
        records, outcomes, room, cursor = list[Findings](), dict[str, Outcome](), ROWS_PER_PAGE, None
        for name in task.accounts:
            after = task.cursor[1] if task.cursor and task.cursor[0] == name else ""
            if room <= 0:
                break
            account, rows, is_cut = self._items(name, after, room)
            if rows:
                records.append(self._record(account, [json.loads(item) for _, item in rows]))
            room -= len(rows)
            if is_cut:
                cursor = [name, rows[-1][0]]
                break
            outcomes[name] = Outcome("fetched") if rows or after else Outcome("missing", f"not in {self._path.name}")
        left = [name for name in task.accounts if name not in outcomes]
        return Page(task, json.dumps(records).encode(), outcomes, Task(left, task.part, cursor) if left else None)

    @staticmethod
    def decode(page: Page) -> Iterator[Record]:
        return (Record(record["account"], record) for record in json.loads(page.body))

    def _items(self, name: str, after: str, room: int) -> tuple[str, list[tuple[str, str]], bool]:
        known = self._db.execute("SELECT account FROM names WHERE name = ?", (name,)).fetchone()
        account, query = known[0] if known else name, "SELECT place, item FROM items WHERE account = ? AND place"
        rows = self._db.execute(f"{query} > ? ORDER BY place, rowid LIMIT ?", (account, after, room)).fetchall()
        if len(rows) < room:
            return account, rows, False
        last = rows[-1][0]  # a post's repeats, and an album's parts, stay on one page
        same = self._db.execute(f"{query} = ? ORDER BY rowid", (account, last)).fetchall()
        return account, [*(row for row in rows if row[0] != last), *same], True

    def _record(self, account: str, items: list[Findings]) -> Findings:
        beside = self._db.execute("SELECT item FROM beside WHERE account = ?", (account,)).fetchall()
        record = combined(account, [*(hearsay(json.loads(item)) for (item,) in beside), *items])
        if any("album" in post for post in record.get("posts", ())):
            record["posts"] = with_albums_joined(record["posts"])
        return record

    def _export(self) -> "Export":
        from layercrawl.importing.formats import recognise

        export, platform = recognise(self._path, self.settings.hints), self.context.naming.platforms[self.context.layer]
        if export is None:
            raise ConfigError(
                f"{self._path}: this is no platform's export. For a network, use an `edgelist` connector."
            )
        if platform not in export.platforms:
            raise ConfigError(
                f"{self._path}: this is {export.format} data from {export.platforms[0]}, and the layer "
                f'"{self.context.layer}" is not. Choose another, or give this one `platform: {export.platforms[0]}`.'
            )
        return export

    def _fill(self, db: sqlite3.Connection) -> None:
        export = self._export()
        skipped = Skipped(export.unit)
        db.execute("CREATE TABLE items (account TEXT, place TEXT, item TEXT)")
        db.execute("CREATE TABLE names (name TEXT PRIMARY KEY, account TEXT) WITHOUT ROWID")
        db.execute("CREATE TABLE beside (account TEXT PRIMARY KEY, item TEXT) WITHOUT ROWID")
        try:
            for place, found in export.findings(skipped):
                if all(self.context.window.admits(time_or_none(each.get("time"))) for each in found.get("posts", ())):
                    self._add(db, found)
                else:
                    skipped.add(place, "outside the `window`")
        except ConfigError as error:
            raise ConfigError(str(error) if str(self._path) in str(error) else f"{self._path}: {error}") from None
        db.execute("CREATE INDEX items_by_account ON items (account, place)")
        accounts = db.execute("SELECT DISTINCT account FROM items LIMIT 2").fetchall()
        if not accounts:
            raise ConfigError("\n".join([f"{self._path}: there is nothing to import.", *skipped.lines()]))
        if self.settings.username and (len(accounts) > 1 or export.platforms != ("telegram",)):
            raise ConfigError(f"{self._path}: a username is for a file that holds one Telegram channel.")
        db.execute("CREATE TABLE about AS SELECT ? AS skipped", (json.dumps(asdict(skipped)),))

    def _add(self, db: sqlite3.Connection, found: Findings) -> None:
        naming, layer, profile = self.context.naming, self.context.layer, found.get("profile", {})
        account = naming.account_id(layer, found["account"])
        for name in filter(None, (profile.get("main"), *profile.get("aliases", ()))):
            db.execute("INSERT OR IGNORE INTO names VALUES (?, ?)", (naming.account_id(layer, name), account))
        if found.get("is_beside"):
            db.execute("INSERT OR REPLACE INTO beside VALUES (?, ?)", (account, json.dumps(found)))
        else:
            db.execute("INSERT INTO items VALUES (?, ?, ?)", (account, _place(found), json.dumps(hearsay(found))))


def _place(found: Findings) -> str:
    own: Any = next(iter(found.get("posts") or found.get("follows") or found.get("followers") or ["profile"]))
    return str(own.get("album", own["id"]) if type(own) is dict else own)
