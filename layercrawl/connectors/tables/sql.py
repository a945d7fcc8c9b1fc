"""A table that is a query to SQLite or PostgreSQL. It can only read, and the account is a bound parameter."""

import re
import sqlite3
import ssl
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from pydantic import SecretStr, field_validator

from layercrawl import tables
from layercrawl.connectors.base import ConnectorSettings, Context
from layercrawl.connectors.pauses import Paused
from layercrawl.connectors.tables.base import RowsUnreadable, RowTable
from layercrawl.errors import ConfigError
from layercrawl.values import Seconds

_NAME = r"\$node_name\b|\$\{node_name\}"
_TEXT_COMMENT_OR_NAME = re.compile(rf"""'(?:[^']|'')*'|"[^"]*"|--.*|{_NAME}""")
_PARAMETER = ":node_name"  # both drivers spell it so


class SqlSettings(ConnectorSettings):
    database: SecretStr
    query: str
    password: SecretStr | None = None
    timeout: Seconds = 300

    @field_validator("query")
    @classmethod
    def _with_the_name_bound(cls, query: str) -> str:
        def bound(match: re.Match[str]) -> str:
            if re.fullmatch(_NAME, match[0].strip("'\"")):
                return _PARAMETER
            if re.search(_NAME, match[0]) and not match[0].startswith("--"):
                raise ValueError("$node_name is a parameter, and cannot stand inside a text. Write '%' || $node_name.")
            return match[0]

        if _PARAMETER not in (query := _TEXT_COMMENT_OR_NAME.sub(bound, query)):
            raise ValueError("put $node_name where the account's name belongs, as in WHERE author = $node_name.")
        return query


class _Refused(Exception):
    """The database objects to the query."""


class _SQLite:
    def __init__(self, path: Path, settings: SqlSettings) -> None:
        uri = f"{tables.existing_file(path).resolve().as_uri()}?mode=ro"
        self._db = sqlite3.connect(uri, uri=True, timeout=settings.timeout, check_same_thread=False)
        self._db.text_factory = lambda text: text.decode("utf-8", "replace")
        self._db.execute("PRAGMA query_only = ON")

    def close(self) -> None:
        self._db.close()

    def run(self, query: str, account: str | None) -> tuple[list[str], list[Any]]:
        try:
            cursor = self._db.execute(query, {"node_name": account})
            return [column[0] for column in cursor.description or ()], cursor.fetchall()
        except sqlite3.Error as error:
            raise _Refused(error) from None


class _PostgreSQL:
    def __init__(self, url: str, settings: SqlSettings) -> None:
        import pg8000.native
        import truststore

        parts = urlsplit(url)
        mode = parse_qs(parts.query).get("sslmode", ["prefer"])[0]
        secure = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if mode.startswith("verify") else None
        self._errors = pg8000.native
        try:
            self._db = pg8000.native.Connection(
                unquote(parts.username or "postgres"),
                host=parts.hostname or "localhost",
                port=parts.port or 5432,
                database=unquote(parts.path.lstrip("/")) or None,
                password=settings.password.get_secret_value() if settings.password else unquote(parts.password or ""),
                ssl_context=secure or {"disable": False, "require": True}.get(mode),
                timeout=settings.timeout,
            )
            self._db.run("SET default_transaction_read_only = on; SET TIME ZONE 'UTC'")
        except ValueError:
            raise _Refused("write `database` like postgresql://user@host:5432/name") from None
        except pg8000.native.DatabaseError as error:
            raise _Refused(error.args[0]["M"]) from None
        except (pg8000.native.InterfaceError, OSError) as error:
            raise Paused(f"PostgreSQL does not answer: {error}") from None

    def close(self) -> None:
        with suppress(self._errors.InterfaceError, OSError):
            self._db.close()

    def run(self, query: str, account: str | None) -> tuple[list[str], list[Any]]:
        try:
            rows = self._db.run(query, node_name=account)
        except self._errors.DatabaseError as error:
            code, message = error.args[0]["C"], error.args[0]["M"]
            if code[:2] in ("08", "53", "57"):  # the connection, the server's resources, its operator
                raise Paused(f"PostgreSQL: {message}") from None
            raise _Refused(message) from None
        except (self._errors.InterfaceError, OSError) as error:
            raise Paused(f"PostgreSQL does not answer: {error}") from None
        return [column["name"] for column in self._db.columns or ()], rows or []


class SqlTable(RowTable[SqlSettings]):
    Settings = SqlSettings
    is_local = True
    batch = 200

    def __init__(self, settings: SqlSettings, context: Context, shared: dict[Any, Any]) -> None:
        super().__init__(settings, context, shared)
        self._connection: _SQLite | _PostgreSQL | None = None

    def prepare(self, remembered: Sequence[str]) -> None:
        try:
            with closing(self._connect()) as connection:
                columns, _ = connection.run(self.settings.query, None)
        except _Refused as error:
            raise ConfigError(f"the database says: {error}") from None
        except Paused as pause:  # other layers can go on
            self.context.reporter.note(f"{self.context.layer}: {pause}")
            return
        if twice := [name for name in columns if columns.count(name) > 1]:
            raise ConfigError(f'the query gives two columns called "{twice[0]}". Rename one with AS.')

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            self._disconnect()

    def rows(self, account: str) -> list[Any]:
        try:
            self._connection = self._connection or self._connect()
            columns, rows = self._connection.run(self.settings.query, account)
        except _Refused as error:
            raise RowsUnreadable(f"the database says: {error}") from None
        except Paused:
            self._disconnect()
            raise
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def _connect(self) -> _SQLite | _PostgreSQL:
        database = self.settings.database.get_secret_value()
        if re.match(r"postgres(ql)?(\+\w+)?://", database):
            return _PostgreSQL(database, self.settings)
        if "://" in (path := database.removeprefix("sqlite:///")):
            raise ConfigError("`database` is an SQLite file's path, or starts with postgresql://.")
        return _SQLite(self.context.path(path), self.settings)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
