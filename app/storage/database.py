"""Connections and transactions, alike on SQLite and PostgreSQL. Every wait has a limit.

Rows are locked in one order, or two transactions could wait for each other: a review or its validation,
the account, signatories by id, the batch.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, exc

__all__ = ["ERRORS", "Connection", "Database", "is_outage"]  # A use case passes a connection on, and never uses it.
ERRORS = exc.DBAPIError, exc.TimeoutError
_POOL_SECONDS = 5
_SQLITE_LOCK_SECONDS = 5
_CHECKPOINT_SECONDS = 0.1  # Writers wait meanwhile.
_PATIENT_SECONDS = 6 * 3600  # For work on whole tables, such as a migration.


class Database:
    """Reads take no transaction. A write is one short transaction."""

    def __init__(self, url: str | None, data_dir: Path, connections: int, seconds: float = 10) -> None:
        self.embedded, self.path, self.seconds = url is None, data_dir / "countersign.db", seconds
        pool: dict[str, Any] = {
            "isolation_level": "AUTOCOMMIT",
            "pool_size": connections,
            "max_overflow": 0,
            "pool_timeout": _POOL_SECONDS,
            "pool_use_lifo": True,
            "hide_parameters": True,  # Or a logged error would quote names and images.
        }
        if url is None:
            file = URL.create("sqlite", database=str(self.path))
            self.engine = create_engine(file, connect_args={"timeout": _SQLITE_LOCK_SECONDS}, **pool)
            event.listen(self.engine, "connect", _tune_sqlite)
            self._begin = {False: "BEGIN IMMEDIATE", True: "BEGIN IMMEDIATE"}
        else:
            from app.storage import postgres  # Slow to import, and SQLite does without.

            self.options = postgres.connection_options(url)
            self.engine = postgres.postgres_engine(self.options, seconds, **pool)
            self._begin = {False: postgres.begin(seconds), True: postgres.begin(_PATIENT_SECONDS, _PATIENT_SECONDS, 60)}
        self._writer = threading.Lock()
        self._last_write_failed = False

    def read(self, patient: bool = False) -> Connection:
        connection = self.engine.connect()
        if patient and not self.embedded:
            connection.connection.driver_connection.seconds = _PATIENT_SECONDS  # type: ignore[union-attr]
        return connection

    @contextmanager
    def write(self, patient: bool = False) -> Iterator[Connection]:
        try:
            with self._in_turn(), self.read(patient) as connection:
                connection.exec_driver_sql(self._begin[patient])
                yield connection
                connection.commit()
        except Exception as error:
            self._last_write_failed |= is_outage(error)
            raise
        self._last_write_failed = False

    def check(self) -> None:
        """Raise unless it answers. A write is tried only after one has failed, as it would queue behind the load."""
        writing = self._last_write_failed
        with self.write() if writing else self.read() as connection:
            connection.exec_driver_sql("DELETE FROM jobs WHERE id < 0" if writing else "SELECT 1 FROM jobs LIMIT 1")

    def forget_deleted(self) -> bool:
        """Empty SQLite's log, which holds old copies of pages and so destroyed keys. False while a backup needs it."""
        if not self.embedded:
            return True
        with self._in_turn(), self.read() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={round(1000 * _CHECKPOINT_SECONDS)}")
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={1000 * _SQLITE_LOCK_SECONDS}")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        """Left to SQLite's busy handler, writers sleep and starve; a lock queues them."""
        if self.embedded and not self._writer.acquire(timeout=_SQLITE_LOCK_SECONDS):
            raise exc.TimeoutError("another writer holds the database")
        try:
            yield
        finally:
            if self.embedded:
                self._writer.release()


def is_outage(error: BaseException) -> bool:
    """Whether storage is away, full, frozen or locked, so that the same work may succeed later."""
    dropped = isinstance(error, exc.DBAPIError) and error.connection_invalidated
    return dropped or isinstance(error, (exc.OperationalError, exc.InterfaceError, exc.TimeoutError, OSError))


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
