"""The job that spends a batch's review budget. It chooses the same items however often it runs."""

from itertools import batched

from app.domain.batches.night import Night
from app.domain.policy import Policy, share_of
from app.domain.roles import SCHEDULER
from app.domain.validations.disposition import Handling, dispose
from app.services.batches.ending import finish
from app.services.batches.shadows import proposed_policy
from app.services.dispositions.releasing import release
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import batch_results, batches
from app.storage.queries.batches import StoredBatch

_WITHIN_BUDGET = dispose("review", "L", Handling(released_by="budget", released_as="pay"))


def spend_budget(ledger: Ledger, batch_id: str) -> None:
    with ledger.read(patient=True) as connection:
        batch, policy = batches.find(connection, batch_id), ledger.policies.current(connection).policy
        if not _is_waiting(batch):
            return
        paid = _paid(batch_results.night(connection, batch_id), batch, proposed_policy(connection, batch) or policy)
        paid_in_force = _paid(batch_results.night(connection, batch_id, in_force=True), batch, policy)
        review_ids = batch_results.reviews_by_position(connection, batch_id, since=batch.last_done_at)
    if batch.shadow:
        for positions, news in ((paid, dict(_WITHIN_BUDGET)), (paid_in_force, {"disposition_in_force": "pay"})):
            for chunk in batched(positions, 1000, strict=False):
                with ledger.write() as connection:
                    batch_results.change(connection, batch_id, chunk, **news)
    elif policy.review_budget:
        # Keyed, so that nobody outside can tell which will be drawn.
        released = sorted(
            (review_ids[at] for at in paid if at in review_ids), key=lambda one: ledger.cipher.mac(one.encode())
        )
        sample = released[: share_of(len(released), policy.review_budget.sample_share)]
        release(ledger, released, "budget", "pay", set(sample))
    with ledger.write() as connection:
        end_budget(ledger, connection, batch_id)


def end_budget(ledger: Ledger, connection: Connection, batch_id: str) -> None:
    """Also when the job is given up: what it has not paid stays held."""
    if _is_waiting(batches.find(connection, batch_id, lock=True)):
        finish(ledger, connection, SCHEDULER, batch_id, "done")


def _is_waiting(batch: StoredBatch) -> bool:
    return batch.status == "running" and batch.processed == batch.total


def _paid(night: Night, batch: StoredBatch, policy: Policy) -> list[int]:
    budget = policy.review_budget
    positions: list[int] = night.position[night.paid_within(budget.of(batch.total))].tolist() if budget else []
    return positions
