"""The archive's SQLite file: its format, and transactions that are on disk when they end."""

import sqlite3
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from layercrawl.errors import LayercrawlError

FORMAT = 4


class Store:
    """One connection, which the fetching and the replaying thread take in turns."""

    def __init__(self, path: Path, setup_lock: FileLock) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._using(), setup_lock:
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            try:
                self._set_up()
            except BaseException:
                self._db.close()
                raise
        self.project_id: str = self.rows("SELECT id FROM project")[0][0]

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def rows(self, query: str, *values: Any) -> list[Any]:
        with self._using():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._using(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def copy_to(self, path: Path) -> None:
        """As it is at one moment, and without the bytes of what has been deleted."""
        self.rows("VACUUM INTO ?", str(path))

    def vacuum(self) -> bool:
        """Returns whether nothing that has been deleted is left in its files."""
        self.rows("VACUUM")
        return not self.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]

    def _set_up(self) -> None:
        found = self._db.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            raise LayercrawlError(
                f"{self.path} has format {found}, and this layercrawl reads up to {FORMAT}. Install a newer layercrawl."
            )
        if found == 0 and self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise LayercrawlError(f"{self.path} is not a layercrawl archive. Move it out of the project's folder.")
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = FULL")  # or a power cut could leave the graph ahead of the archive
        if found < FORMAT:  # each format's file makes it of the one before
            files = (Path(__file__).with_name(f"format_{number + 1}.sql") for number in range(found, FORMAT))
            steps = "".join(file.read_text(encoding="utf-8") for file in files)
            project = "" if found else f"INSERT INTO project VALUES ('{uuid.uuid4()}')"
            self._db.executescript(f"BEGIN; {steps}; {project}; PRAGMA user_version = {FORMAT}; COMMIT;")

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                is_damaged = getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
                fix = "Restore it from a copy." if is_damaged else "Check the disk's free space and permissions."
                raise LayercrawlError(f"{self.path}: {error}. {fix}") from error
