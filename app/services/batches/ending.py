"""A batch ends when it is done, cancelled, or never arrives whole."""

from datetime import timedelta

from app.domain.batches.batch import Batch, Status
from app.domain.errors import Conflict
from app.domain.roles import SCHEDULER, Actor
from app.services.dispositions.releasing import await_deadline
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import batches

_ABANDONED_AFTER = timedelta(hours=6)


def key_owner(batch_id: str) -> str:
    return f"/{batch_id}"  # No signatory can have this id.


def all_judged(ledger: Ledger, connection: Connection, actor: Actor, batch_id: str) -> None:
    """Only now can the riskiest be told from the rest."""
    if ledger.policies.current(connection).policy.review_budget or batches.find(connection, batch_id).proposed_policy:
        ledger.jobs.enqueue(connection, "budget", batch_id=batch_id)
    else:
        finish(ledger, connection, actor, batch_id, "done")


def finish(ledger: Ledger, connection: Connection, actor: Actor, batch_id: str, status: Status) -> None:
    done = {"last_done_at": ledger.now()} if status == "done" else {}
    batches.set_status(connection, batch_id, status, finished_at=ledger.now(), **done)
    ledger.vault.destroy(connection, key_owner(batch_id))
    # The feed leaves a shadow's out, as a system that follows it would pay what the shadow says.
    shadow = batches.find(connection, batch_id).shadow
    ledger.record(
        connection, actor, "shadow.finished" if shadow else "batch.finished", subject_id=batch_id, status=status
    )
    if not shadow:
        await_deadline(ledger, connection, ledger.policies.current(connection).policy)


def cancel_batch(ledger: Ledger, actor: Actor, batch_id: str) -> Batch:
    """What is validated by now stays so."""
    with ledger.write(patient=True) as connection:
        if (status := batches.find(connection, batch_id, lock=True).status) in ("done", "failed"):
            raise Conflict("batch_finished", f"The batch is already {status}.")
        if status != "cancelled":
            finish(ledger, connection, actor, batch_id, "cancelled")
        return batches.find(connection, batch_id)


def fail_abandoned(ledger: Ledger) -> None:
    """A file whose upload was cut off, and never sent again, must not keep its images for ever."""
    with ledger.write(patient=True) as connection:
        for batch_id in batches.still_receiving(connection, ledger.now() - _ABANDONED_AFTER):
            finish(ledger, connection, SCHEDULER, batch_id, "failed")
