"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Row, Table, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError

from app.domain.errors import Misconfigured

AnyRow = Row[*tuple[Any, ...]]
SEALING_LOCK, MIGRATION_LOCK, POLICY_LOCK = range(0x4353_0001, 0x4353_0004)


def database_url(configured: str | None, data_dir: Path) -> URL:
    if configured is None:
        return URL.create("sqlite", database=str(data_dir / "countersign.db"))
    try:
        url = make_url(configured)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise Misconfigured("COUNTERSIGN_DATABASE_URL must be postgresql://user:password@host/name, or unset.")
    return url.set(drivername="postgresql+psycopg")


class Database:
    """Reads take no transaction. A write is one short transaction, with no image work inside."""

    def __init__(self, url: URL, connections: int) -> None:
        self.url = url
        self.embedded = url.get_backend_name() == "sqlite"
        arguments: dict[str, Any] = {"timeout": 30} if self.embedded else {"connect_timeout": 5}
        self.engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            connect_args=arguments,
            pool_size=connections,
            max_overflow=connections,
            pool_timeout=10,
            pool_use_lifo=True,
            hide_parameters=True,  # Or a logged error would quote names and images.
        )
        # Left to SQLite's busy handler, writers sleep and starve; a lock queues them.
        self._writer: AbstractContextManager[Any] = threading.Lock() if self.embedded else nullcontext()
        if self.embedded:
            event.listen(self.engine, "connect", _tune_sqlite)

    def read(self) -> Connection:
        return self.engine.connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._writer, self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.embedded else "BEGIN")
            yield connection
            connection.commit()

    def take_turn(self, connection: Connection, lock: int) -> None:
        """Exclude other holders of this lock until the transaction ends. SQLite has one writer anyway."""
        if not self.embedded:
            connection.execute(select(func.pg_advisory_xact_lock(lock)))

    def upsert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.embedded else postgresql.insert(table)

    def forget_deleted(self) -> None:
        """SQLite's log holds old copies of pages, and with them destroyed keys."""
        if self.embedded:
            with self._writer, self.read() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
