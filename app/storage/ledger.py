"""What nearly every use case is handed: transactions, the clock, the audit log, the job queue and the keys."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from app.domain.policy import Policy
from app.domain.roles import Actor
from app.storage.audit_log import AuditLog
from app.storage.database import Connection, Database
from app.storage.jobs.queue import JobQueue
from app.storage.queries.policies import Policies
from app.storage.vault import Cipher, Vault

Effect = Callable[[Connection], None]  # The writing half of a change, for the caller's transaction.


@dataclass
class Ledger:
    database: Database
    now: Callable[[], datetime]
    audit_log: AuditLog
    jobs: JobQueue
    vault: Vault
    cipher: Cipher  # The installation's own.
    policies: Policies = field(default_factory=Policies)

    def __post_init__(self) -> None:
        self.read, self.write = self.database.read, self.database.write

    def policy(self) -> Policy:
        with self.read() as connection:
            return self.policies.current(connection).policy

    def apply(self, effect: Effect) -> None:
        with self.write() as connection:
            effect(connection)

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
