"""The node that ties a database to one archive, and says how much of that it holds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from filelock import BaseFileLock

from layercrawl.errors import LayercrawlError
from layercrawl.graph.database import Database, Transaction
from layercrawl.statements import statement

FORMAT = 3
OUR_LABELS = ("Actor", "Message", "Account", "_Claim", "_AccountAlias", "_MessageAlias")
UNFINISHED = -1  # as `applied`: the graph is half erased


class Marker:
    def __init__(self, database: Database, project_id: str, lock: BaseFileLock, *, is_local: bool) -> None:
        self._database = database
        self._project_id = project_id
        self._lock = lock
        self._is_local = is_local
        self._shared: Transaction | None = None
        self.values: dict[str, Any] = {}

    @property
    def applied(self) -> int:
        return int(self.values["applied"])

    def load(self) -> None:
        """Read the marker, claiming the database if it is free."""
        found = self._database.rows("schema/marker")[0]
        if not found["markers"]:
            with self._lock:
                self._claim()
            return
        self._accept(found["markers"][0])

    def renew_if_older(self) -> None:
        """A graph of an earlier format is made anew from the archive."""
        if self.values["format"] < FORMAT:
            self._create_schema()
            self.erase_graph()
            self.set(format=FORMAT)

    def _create_schema(self) -> None:
        with self._database.session() as session:
            for text in statement("schema/schema").split(";"):
                session.run(text).consume()

    def _claim(self) -> None:
        found = self._database.rows("schema/marker")[0]  # again: another command may have been first
        if found["has_nodes"] and not found["markers"]:
            fix = "Run `layercrawl rebuild`." if self._is_local else "Give this project a database of its own."
            raise LayercrawlError(
                f"The database at {self._database.uri} has Account, Message or Actor nodes "
                f"that are not this project's. {fix}"
            )
        self._create_schema()
        marker = {"project": self._project_id, "format": FORMAT, "applied": 0}
        self._accept(self._database.write(lambda tx: tx.value(statement("schema/claim"), marker=marker)))

    def _accept(self, values: dict[str, Any]) -> None:
        if values["project"] != self._project_id:
            fix = (
                "Put the right archive.sqlite back; or delete .layercrawl, and the graph is made anew from this one."
                if self._is_local
                else "Give this project a database of its own."
            )
            raise LayercrawlError(f"The database at {self._database.uri} belongs to another project's archive. {fix}")
        if values["format"] > FORMAT:
            raise LayercrawlError(
                f"The graph has format {values['format']}, and this layercrawl reads up to {FORMAT}. "
                "Install a newer layercrawl."
            )
        self.values = values

    def set(self, **changes: Any) -> None:
        self._database.write(lambda tx: tx.run(statement("schema/set_marker"), changes=changes))
        self.values |= changes

    def advance(self, position: int, work: Callable[[Transaction], object]) -> None:
        """Do the work and move the marker in one transaction, so that each page is applied exactly once."""
        if self._shared:
            work(self._shared)
        else:
            with self._lock:
                self._database.write(lambda tx: self._moves(tx, self.applied, position) and work(tx))
        self.values["applied"] = position

    @contextmanager
    def one_commit(self) -> Iterator[None]:
        """All advances inside share a transaction. After an error the graph is as before, and the command must end."""
        before = self.applied
        with self._lock, self._database.shared() as self._shared:
            try:
                yield
                if not self._moves(self._shared, before, self.applied):
                    raise _changed()
            finally:
                self._shared = None

    def _moves(self, tx: Transaction, expected: int, position: int) -> bool:
        """False if the marker is there already, as in the retry of a commit whose answer was lost."""
        rows = tx.run(statement("schema/advance"), project=self._project_id, expected=expected, position=position)
        if not rows or rows[0]["found"] not in (expected, position):
            raise _changed()
        return bool(rows[0]["found"] == expected)

    def erase_graph(self) -> None:
        """Remove layercrawl's nodes, and no others."""
        self.set(applied=UNFINISHED)
        for name in ("schema/erase_edges", "schema/erase_nodes"):
            for label in OUR_LABELS:
                text = statement(name, Label=label)
                while self._database.write(lambda tx, text=text: tx.value(text)):  # type: ignore[misc]
                    pass
        self.set(applied=0, rules=None, filters=None, annotations=None, actors=None)


def _changed() -> LayercrawlError:
    return LayercrawlError(
        "The graph changed under this command. Is a copy of this project using the same database? "
        "Stop it, then run `layercrawl rebuild`."
    )
