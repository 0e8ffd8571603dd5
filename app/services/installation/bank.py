"""The one place where an installation's parts are wired together. A use case is handed only those that it needs."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from app.domain.accounts.lockout import LockoutRule
from app.domain.errors import Misconfigured
from app.formats.cash_letter import PayingBank
from app.matching.calibration import load_calibration
from app.services.access.idempotency import Idempotency
from app.services.accounts.signatories import read_signatory
from app.services.accounts.viewing import read_account
from app.services.batches.submitting import submit_batch
from app.services.examiner import Examiner
from app.services.installation.encryption import unlock
from app.services.validation.rehearsing import rehearse
from app.services.validation.validate import validate
from app.settings import Settings
from app.storage.audit_log import AuditLog
from app.storage.database import Database
from app.storage.jobs import job_queue
from app.storage.ledger import Ledger
from app.storage.profiles.gallery import Gallery
from app.storage.profiles.store import ProfileStore
from app.storage.queries import accounts
from app.storage.schema import exists, migrate
from app.workers.pool import ComputePool


class Bank:
    def __init__(
        self, settings: Settings, clock: Callable[[], datetime] = lambda: datetime.now(UTC), create: bool = True
    ) -> None:
        self.settings = settings
        try:
            calibration = load_calibration(settings.calibration_file)
        except (OSError, ValueError) as error:
            raise Misconfigured(f"COUNTERSIGN_CALIBRATION_FILE: {error}") from error
        url = settings.database_url.get_secret_value() if settings.database_url else None
        database = Database(url, settings.data_dir, settings.database_connections, settings.database_timeout_seconds)
        try:
            if not (create or exists(database)):
                where = settings.data_dir if settings.self_contained else "that database"
                raise Misconfigured(f"There is no installation in {where}. Set COUNTERSIGN_DATA_DIR or _DATABASE_URL.")
            migrate(database)
            vault, cipher = unlock(database, settings)
        except BaseException:
            database.close()
            raise
        self.ledger = Ledger(database, clock, AuditLog(database, cipher), job_queue(database), vault, cipher)
        self.profiles = ProfileStore(database, vault, calibration, settings.profile_cache_mb << 20)
        gallery = Gallery(database, vault, self.ledger.audit_log, self.profiles)
        self.examiner = Examiner(calibration, self.profiles, gallery, settings.copies_across_customers)
        window, duration = (timedelta(minutes=m) for m in (settings.lockout_window_minutes, settings.lockout_minutes))
        self.lockout_rule = LockoutRule(settings.lockout_failures, window, duration)
        self.pool = ComputePool(settings.workers, settings.queue_per_worker)
        self.idempotency = Idempotency(self.ledger)
        self.stopping = threading.Event()
        # The use cases that several routes, commands and jobs share.
        paying = PayingBank(settings.cash_letter_currency, self._has, settings.routing_numbers, settings.on_us_pattern)
        self.submit_batch = partial(submit_batch, self.ledger, paying, self.pool.give_way)
        self.validate = partial(validate, self.ledger, self.examiner, self.lockout_rule)
        self.rehearse = partial(rehearse, self.ledger, self.examiner, self.lockout_rule)
        self.read_account = partial(read_account, self.ledger, self.profiles, self.lockout_rule)
        self.read_signatory = partial(read_signatory, self.ledger, self.profiles)

    def close(self) -> None:
        self.stopping.set()
        self.pool.close()
        self.ledger.database.close()

    def _has(self, account_id: str) -> bool:
        with self.ledger.read() as connection:
            return accounts.exists(connection, account_id)
