"""The one place where an installation's parts are wired together."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from app.domain.accounts.lockout import LockoutRule
from app.domain.errors import Misconfigured
from app.domain.policy import Policy
from app.domain.roles import Actor
from app.matching.calibration import load_calibration
from app.services.installation.encryption import unlock
from app.settings import Settings
from app.storage.audit_log import AuditLog
from app.storage.database import Database
from app.storage.jobs.on_sqlite import SqliteQueue
from app.storage.jobs.queue import JobQueue
from app.storage.profiles.gallery import Gallery
from app.storage.profiles.store import ProfileStore
from app.storage.schema import exists, migrate
from app.workers.pool import ComputePool


class Bank:
    def __init__(
        self, settings: Settings, clock: Callable[[], datetime] = lambda: datetime.now(UTC), create: bool = True
    ) -> None:
        self.settings, self.now = settings, clock
        try:
            self.calibration = load_calibration(settings.calibration_file)
        except (OSError, ValueError) as error:
            raise Misconfigured(f"COUNTERSIGN_CALIBRATION_FILE: {error}") from error
        configured = settings.database_url.get_secret_value() if settings.database_url else None
        self.database = Database(
            configured, settings.data_dir, settings.database_connections, settings.database_timeout_seconds
        )
        try:
            if not (create or exists(self.database)):
                where = settings.data_dir if self.database.embedded else "that database"
                raise Misconfigured(f"There is no installation in {where}. Set COUNTERSIGN_DATA_DIR or _DATABASE_URL.")
            if self.database.embedded:
                settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            migrate(self.database)
            self.vault, self.cipher = unlock(self.database, settings)
        except BaseException:
            self.database.close()
            raise
        self.audit_log = AuditLog(self.database, self.cipher)
        self.profiles = ProfileStore(self.database, self.vault, self.calibration, settings.profile_cache_mb << 20)
        self.gallery = Gallery(self.database, self.vault, self.audit_log, self.profiles)
        self.pool = ComputePool(settings.workers, settings.queue_per_worker)
        self.jobs = _job_queue(self.database)
        self.lockout_rule = LockoutRule(
            settings.lockout_failures,
            timedelta(minutes=settings.lockout_window_minutes),
            timedelta(minutes=settings.lockout_minutes),
        )
        self.policies = {0: Policy()}  # By version; a version never changes.
        self.in_flight: dict[bytes, object] = {}  # Idempotency keys.
        self.stopping = threading.Event()

    def record(
        self,
        connection: Connection,
        actor: Actor,
        action: str,
        account_id: str | None = None,
        subject_id: str | None = None,
        **detail: Any,
    ) -> None:
        """Add the audit event to the transaction that it describes. It outlives erasure, so give it no names."""
        known = {name: value for name, value in {**detail, "key_id": actor.key_id}.items() if value is not None}
        self.audit_log.append(connection, self.now(), actor.person, action, account_id, subject_id, known)

    def close(self) -> None:
        self.stopping.set()
        self.pool.close()
        self.database.close()


def _job_queue(database: Database) -> JobQueue:
    if database.embedded:
        return SqliteQueue(database)
    from app.storage.jobs.on_postgres import PostgresQueue  # Slow to import, and SQLite does without.

    return PostgresQueue(database)
