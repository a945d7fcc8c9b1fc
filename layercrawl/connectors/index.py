"""An SQLite index of a researcher's file, made once for each version of it."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from layercrawl import tables
from layercrawl.connectors.base import Context


def indexed(path: Path, settings: object, context: Context, fill: Callable[[sqlite3.Connection], None]) -> Path:
    files = sorted(path.iterdir()) if path.is_dir() else [tables.existing_file(path)]
    states = [(file.name, (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files]
    folder = context.scratch / "indexes" / _digest(context.layer, str(path), settings)
    index = folder / f"{_digest(states, context.naming.platforms)}.sqlite"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not index.exists():
            partial = folder / "partial"
            for stale in (partial, *folder.glob("*.sqlite")):
                stale.unlink(missing_ok=True)
            with context.reporter.progress(f"Indexing {path.name}"), closing(sqlite3.connect(partial)) as db:
                db.execute("PRAGMA journal_mode = OFF")
                fill(db)
                db.commit()
            partial.replace(index)
    return index


def _digest(*values: object) -> str:
    return sha256(repr(values).encode()).hexdigest()[:16]
