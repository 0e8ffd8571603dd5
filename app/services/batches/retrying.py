"""Try a batch's failed items once more."""

from collections.abc import Sequence
from itertools import batched

from app.domain.batches.batch import Batch
from app.domain.errors import Conflict
from app.domain.roles import Actor
from app.services.batches.ending import key_owner
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import batch_items, batches, cheques, reviews
from app.storage.queries.batch_items import Failure
from app.storage.queries.cheques import Sides
from app.storage.vault import Cipher

_AT_ONCE = 50  # Items in one transaction.


def retry_failed(ledger: Ledger, actor: Actor, batch_id: str) -> Batch:
    """From their kept images. What a person has decided stays so, as does what is wrong in the file itself."""
    with ledger.write() as connection:
        if (batch := batches.find(connection, batch_id, lock=True)).shadow:
            raise Conflict("shadow_batch", "A shadow keeps no images. Send its file again.")
        if batch.status not in ("done", "running"):
            raise Conflict("batch_not_done", f"The batch is {batch.status}. Send its file again, to go on with it.")
        failures = [one for one in batch_items.undecided_failures(connection, batch_id).values() if not one.misread]
    for chunk in batched(failures, _AT_ONCE, strict=False):
        # Each chunk is whole in itself, so a retry that is cut off leaves a batch that still ends.
        with ledger.write() as connection:
            lock_reviews(ledger, connection, chunk)
            if (status := batches.find(connection, batch_id, lock=True).status) not in ("done", "running"):
                break
            revived = {
                one.position: sides for one in chunk if (sides := withdraw(ledger, connection, actor, one, True))
            }
            if revived and status == "done":
                batches.set_status(connection, batch_id, "running", finished_at=None)
                ledger.vault.keep(connection, key_owner(batch_id), Cipher())
                ledger.record(connection, actor, "batch.resumed", subject_id=batch_id)
            for position, sides in revived.items():
                cipher = ledger.vault.find(connection, key_owner(batch_id))
                assert cipher
                batch_items.revive(connection, cipher, batch_id, position, sides)
                ledger.jobs.enqueue(connection, "clear", batch_id=batch_id, first=position, count=1)
    with ledger.read() as connection:
        return batches.find(connection, batch_id)


def lock_reviews(ledger: Ledger, connection: Connection, failures: Sequence[Failure]) -> None:
    """Before their batch."""
    for review_id in sorted(one.review_id for one in failures if one.review_id):
        reviews.get(connection, review_id, ledger.now(), lock=True)


def withdraw(ledger: Ledger, connection: Connection, actor: Actor, failure: Failure, needs_front: bool) -> Sides | None:
    """Take a failed item out of the review queue, and give its images. None if it must stay as it is."""
    review = reviews.get(connection, failure.review_id, ledger.now(), lock=True) if failure.review_id else None
    if review is None:
        return None if needs_front or failure.review_id else Sides(None)
    sides = cheques.read(connection, ledger.vault, review.id)
    if review.status != "open" or review.claimed_by or (needs_front and not sides.front):
        return None
    reviews.remove(connection, review.id)
    cheques.destroy(connection, ledger.vault, [review.id])
    which = review.model_dump(include={"batch_id", "position", "transaction_id"})
    totals = {"tally": f"-{review.disposition}", "tally_day": f"{review.created_at:%Y-%m-%d}"}
    ledger.record(connection, actor, "item.retried", review.account_id, review.id, **which, **totals)
    return sides
