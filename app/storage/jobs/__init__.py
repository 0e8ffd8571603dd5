"""The job queue, on each database."""

from app.storage.database import Database
from app.storage.jobs.on_sqlite import SqliteQueue
from app.storage.jobs.queue import JobQueue


def job_queue(database: Database) -> JobQueue:
    if database.embedded:
        return SqliteQueue(database)
    from app.storage.jobs.on_postgres import PostgresQueue  # Slow to import, and SQLite does without.

    return PostgresQueue(database)
