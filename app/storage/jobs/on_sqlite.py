"""Jobs on SQLite: rows in a table, run by the server and deleted once done, so that a restart resumes them."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from app.storage.database import Database
from app.storage.jobs.queue import UPKEEP, Job, Perform, priority, retry_seconds
from app.storage.rows import AnyRow
from app.storage.tables import jobs

_log = logging.getLogger(__name__)
_POLL_SECONDS = 0.25
_UPKEEP_SECONDS = 3600


class SqliteQueue:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._running: set[int] = set()
        self._next_upkeep = 0.0

    def enqueue(self, connection: Connection, name: str, in_seconds: int = 0, **arguments: Any) -> None:
        due_at = datetime.now(UTC) + timedelta(seconds=in_seconds)
        connection.execute(
            insert(jobs), {"name": name, "arguments": arguments, "priority": priority(name), "due_at": due_at}
        )

    def waiting(self, connection: Connection) -> int:
        return connection.execute(select(func.count()).select_from(jobs)).scalar_one()

    def work(self, perform: Perform, threads: int, stop: threading.Event) -> None:
        with ThreadPoolExecutor(threads, thread_name_prefix="job") as pool:
            for _ in range(threads):
                pool.submit(self._loop, perform, stop)

    def _loop(self, perform: Perform, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                if job := self._take():
                    self._run(job, perform)
                else:
                    stop.wait(_POLL_SECONDS)
            except Exception:
                _log.exception("the job queue is unavailable")
                stop.wait(retry_seconds(1))

    def _take(self) -> AnyRow | None:
        with self._lock:
            if time.monotonic() >= self._next_upkeep:
                with self._database.write() as connection:
                    self.enqueue(connection, UPKEEP)
                self._next_upkeep = time.monotonic() + _UPKEEP_SECONDS
            due = select(jobs).where(jobs.c.due_at <= datetime.now(UTC), jobs.c.id.not_in(self._running))
            with self._database.read() as connection:
                job = connection.execute(due.order_by(jobs.c.priority.desc(), jobs.c.due_at).limit(1)).first()
            if job:
                with self._database.write() as connection:
                    connection.execute(update(jobs).filter_by(id=job.id), {"tries": job.tries + 1})
                self._running.add(job.id)
            return job

    def _run(self, job: AnyRow, perform: Perform) -> None:
        try:
            try:
                perform(Job(job.name, job.arguments, job.tries + 1))
                outcome: Any = delete(jobs)
            except Exception:
                outcome = update(jobs).values(
                    due_at=datetime.now(UTC) + timedelta(seconds=retry_seconds(job.tries + 1))
                )
            with self._database.write() as connection:
                connection.execute(outcome.where(jobs.c.id == job.id))
        finally:
            with self._lock:
                self._running.discard(job.id)
