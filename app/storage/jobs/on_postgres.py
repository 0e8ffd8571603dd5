"""Jobs on PostgreSQL, on procrastinate: any number of workers, on any machines."""

import asyncio
import contextlib
import logging
import threading
import time
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any

import procrastinate
from psycopg import AsyncConnection
from psycopg_pool import AsyncConnectionPool
from sqlalchemy import Connection, text
from sqlalchemy.exc import OperationalError

from app.storage import postgres
from app.storage.database import Database
from app.storage.jobs.queue import UPKEEP, Job, Perform, priority, retry_seconds

_log = logging.getLogger(__name__)
_TASK = "countersign"
CONNECTIONS = 2
_STATEMENT_SECONDS = 10
_HEARTBEAT_SECONDS = 2
_DEAD_SECONDS = 10  # Short, as a job that runs twice does no harm.
# A live worker whose last word on a job was lost with the connection would hold it for ever. Jobs take seconds.
_FORGOTTEN = """
    SELECT id FROM procrastinate_jobs job WHERE status = 'doing' AND NOT EXISTS (
        SELECT FROM procrastinate_events WHERE job_id = job.id AND at > now() - interval '2 minutes')
"""


class _Pool(AsyncConnectionPool[AsyncConnection[Any]]):
    """Gives procrastinate's statements the same isolation and limits as our own."""

    @contextlib.asynccontextmanager
    async def connection(self, timeout: float | None = None) -> AsyncIterator[AsyncConnection[Any]]:
        async with asyncio.timeout(2 * _STATEMENT_SECONDS), super().connection(timeout) as connection:
            await connection.execute(postgres.begin(_STATEMENT_SECONDS).encode())
            yield connection


class _Later(procrastinate.BaseRetryStrategy):
    def get_retry_decision(
        self, *, exception: BaseException, job: procrastinate.jobs.Job
    ) -> procrastinate.RetryDecision:
        return procrastinate.RetryDecision(retry_in={"seconds": retry_seconds(job.attempts + 1)})


class PostgresQueue:
    def __init__(self, database: Database) -> None:
        self._options = database.options
        self._deferrer = procrastinate.App(connector=procrastinate.SyncPsycopgConnector())

    def enqueue(self, connection: Connection, name: str, in_seconds: int = 0, **arguments: Any) -> None:
        driver = connection.connection.driver_connection
        later = {"seconds": in_seconds} if in_seconds else None
        task = self._deferrer.configure_task(_TASK, connection=driver, priority=priority(name), schedule_in=later)
        try:
            task.defer(job=name, arguments=arguments)
        except procrastinate.exceptions.ConnectorException as error:
            raise OperationalError(None, None, error) from error  # As any other statement's failure would be.

    def waiting(self, connection: Connection) -> int:
        query = text("SELECT count(*) FROM procrastinate_jobs WHERE status IN ('todo', 'doing')")
        return int(connection.execute(query).scalar_one())

    def work(self, perform: Perform, threads: int, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                asyncio.run(self._work(self._app(perform), threads, stop))
            except Exception:
                _log.exception("the job queue is unavailable")
            stop.wait(1)

    def _app(self, perform: Perform) -> procrastinate.App:
        connector = procrastinate.PsycopgConnector(
            pool_factory=_Pool, kwargs=self._options, min_size=1, max_size=CONNECTIONS, timeout=5
        )
        app = procrastinate.App(connector=connector)

        @app.task(name=_TASK, retry=_Later(), pass_context=True)
        def run(context: procrastinate.JobContext, job: str, arguments: dict[str, Any]) -> None:
            perform(Job(job, arguments, context.job.attempts + 1))

        @app.periodic(cron="0 * * * *")
        @app.task(name=UPKEEP, priority=priority(UPKEEP))
        def upkeep(timestamp: int) -> None:
            perform(Job(UPKEEP, {}, 1))

        return app

    async def _work(self, app: procrastinate.App, threads: int, stop: threading.Event) -> None:
        async with app.open_async():
            await app.configure_task(_TASK).defer_async(job=UPKEEP, arguments={})
            worker = asyncio.create_task(
                app.run_worker_async(
                    concurrency=threads,
                    install_signal_handlers=False,
                    delete_jobs="always",
                    listen_notify=False,  # A pooler would hand the notices to whoever has that connection next.
                    fetch_job_polling_interval=0.5,
                    update_heartbeat_interval=_HEARTBEAT_SECONDS,
                )
            )
            try:
                rescue_at = 0.0
                while not stop.is_set() and not worker.done():
                    if time.monotonic() >= rescue_at:
                        await _rescue(app)
                        rescue_at = time.monotonic() + _DEAD_SECONDS / 2
                    await asyncio.wait([worker], timeout=0.2)
            finally:
                worker.cancel()  # It finishes the jobs in hand first.
                with contextlib.suppress(asyncio.CancelledError):
                    await worker


async def _rescue(app: procrastinate.App) -> None:
    """A killed worker's jobs return only if somebody puts them back."""
    stalled = await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=_DEAD_SECONDS)
    forgotten = {row["id"] for row in await app.connector.execute_query_all_async(_FORGOTTEN)}
    for job_id in forgotten | {job.id for job in stalled if job.id}:
        with contextlib.suppress(procrastinate.exceptions.ConnectorException):  # Another worker was quicker.
            await app.job_manager.retry_job_by_id_async(job_id, datetime.now(UTC))
