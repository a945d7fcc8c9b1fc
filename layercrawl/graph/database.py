"""The connection to Neo4j, and its failures in users' words."""

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import AuthError, ClientError, DriverError, Neo4jError

from layercrawl.config.models import Neo4j
from layercrawl.errors import QueryError, ServerError
from layercrawl.graph.interrupts import cancelling
from layercrawl.server.local import REBUILD, LocalServer
from layercrawl.server.state import ServerState
from layercrawl.statements import statement

T = TypeVar("T")
DIALECT = "CYPHER 5\n"  # a researcher's own server may default to a later one
OLDEST_SERVER = (5, 26)
MOST_READERS = 4

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # it logs each retry


class Transaction:
    def __init__(self, driven: neo4j.ManagedTransaction | neo4j.Transaction) -> None:
        self._driven = driven

    def run(self, text: str, /, **parameters: Any) -> list[dict[str, Any]]:
        return [dict(record) for record in self._driven.run(DIALECT + text, parameters)]

    def value(self, text: str, /, **parameters: Any) -> Any:
        """The one value that the statement returns."""
        return next(iter(self.run(text, **parameters)[0].values()))


class Database:
    def __init__(self, uri: str, user: str, password: str | None, name: str | None, *, retry_seconds: float) -> None:
        self.uri = uri
        self._name = name
        self._shared: Transaction | None = None
        self._driver = neo4j.GraphDatabase.driver(
            uri,
            auth=None if password is None else (user, password),
            telemetry_disabled=True,
            notifications_min_severity="OFF",
            connection_timeout=15,
            max_transaction_retry_time=retry_seconds,
            liveness_check_timeout=60,
        )

    def close(self) -> None:
        self._driver.close()

    def read(self, work: Callable[[Transaction], T]) -> T:
        with self.session() as session:
            return session.execute_read(lambda managed: work(Transaction(managed)))

    def write(self, work: Callable[[Transaction], T]) -> T:
        """`work` may be run again, after a deadlock or a lost connection."""
        with self.session() as session:
            return session.execute_write(lambda managed: work(Transaction(managed)))

    def rows(self, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
        return self.records(statement(name), parameters)

    def record(self, text: str, /, **parameters: Any) -> dict[str, Any]:
        """The one record that a reading statement returns."""
        return self.records(text, parameters)[0]

    def records(self, text: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
        """Of one reading statement, with a round trip less than `read` takes."""
        with self._in_plain_words():
            if self._shared:
                return self._shared.run(text, **parameters)
            found = self._driver.execute_query(
                DIALECT + text, parameters, neo4j.RoutingControl.READ, self._name, result_transformer_=list
            )
        return list(map(dict, found))

    def in_parts(self, read: Callable[[dict[str, int]], list[T]]) -> list[T]:
        """Neo4j Community gives a statement one processor. So each gets its own `part` of so many `parts`."""
        parts = 1 if self._shared else min(os.cpu_count() or 1, MOST_READERS)
        with ThreadPoolExecutor(parts) as threads:
            found = threads.map(read, ({"parts": parts, "part": part} for part in range(parts)))
            return list(chain.from_iterable(found))

    @contextmanager
    def shared(self) -> Iterator[Transaction]:
        """A transaction that `records` joins, and so sees what is not committed yet. It is never run again."""
        with self.session() as session:  # which rolls back on an error; a transaction's own `with` fails on Ctrl-C
            self._shared = Transaction(driven := session.begin_transaction())
            try:
                yield self._shared
                driven.commit()
            finally:
                self._shared = None

    def explain(self, text: str, parameters: dict[str, Any]) -> neo4j.ResultSummary:
        with self.session(notifications_min_severity="WARNING") as session:
            return session.run(f"EXPLAIN {text}", parameters).consume()

    def version(self) -> tuple[int, ...]:
        with self.session() as session:
            release = session.run("CALL dbms.components() YIELD versions RETURN versions[0]").value()[0]
        return tuple(int(part) for part in release.replace("-", ".").split(".")[:2])

    @contextmanager
    def session(self, **options: Any) -> Iterator[neo4j.Session]:
        # Shared bookmarks make a cluster's readers wait for this process's writes.
        bookmarks = self._driver.execute_query_bookmark_manager
        with (
            self._in_plain_words(),
            self._driver.session(database=self._name, bookmark_manager=bookmarks, **options) as session,
        ):
            yield session

    @contextmanager
    def _in_plain_words(self) -> Iterator[None]:
        try:
            with cancelling():
                yield
        except AuthError as error:
            raise LoginRefused(
                f"Neo4j at {self.uri} refused the login. Check neo4j.user and neo4j.password."
            ) from error
        except ClientError as error:
            raise QueryError(f"Neo4j: {error.message}") from error
        except (DriverError, Neo4jError, OSError) as error:
            cause = getattr(error, "message", None) or str(error).partition("\n")[0]
            raise ConnectionLost(
                f"Neo4j at {self.uri} did not answer: {cause}\n"
                "Nothing fetched is lost. Check that it runs and has memory and disk space, then run the command again."
            ) from error


class LoginRefused(ServerError):
    pass


class ConnectionLost(ServerError):
    pass


def connect_to_own(settings: Neo4j) -> Database:
    password = settings.password.get_secret_value() if settings.password else None
    database = Database(settings.uri or "", settings.user, password, settings.database, retry_seconds=30)
    try:
        if (found := database.version()) < OLDEST_SERVER:
            raise ServerError(
                f"Neo4j at {settings.uri} is version {found[0]}.{found[1]}. layercrawl needs 5.26 or later."
            )
    except BaseException:
        database.close()
        raise
    return database


def connect_to_local(server: LocalServer) -> Database:
    def opened(state: ServerState) -> Database:
        # Once it has died, this server does not come back on the same port.
        return Database(f"bolt://127.0.0.1:{state.bolt_port}", "neo4j", server.password, "neo4j", retry_seconds=2)

    def answers(state: ServerState) -> bool:
        database = opened(state)
        try:
            with database.session() as session:
                session.run("RETURN 1").consume()
        except LoginRefused as error:
            raise ServerError(f"{server.home}: Neo4j refused the password in this folder. {REBUILD}") from error
        except (ServerError, QueryError):
            return False
        finally:
            database.close()
        return True

    return opened(server.start(answers))
