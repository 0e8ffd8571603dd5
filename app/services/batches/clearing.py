"""The jobs that work through a batch."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass

from app.domain.errors import Busy, Misconfigured, Refusal
from app.domain.reasons import Reason
from app.domain.roles import Actor
from app.domain.validations.validation import Validation
from app.imaging.ink import Reading
from app.services.batches.ending import key_owner
from app.services.batches.outcomes import Settled, record_decided, record_failed, sender_of
from app.services.batches.shadows import Rehearse, rules_to_try, supposed_past
from app.services.retries import OnCommit
from app.services.validation.judging import Presentation
from app.services.validation.rehearsing import Rules
from app.storage.database import Connection, is_outage
from app.storage.ledger import Ledger
from app.storage.queries import batch_items, batches
from app.storage.queries.batch_items import PendingItem
from app.storage.queries.batches import StoredBatch
from app.storage.queries.cheques import Sides
from app.storage.vault import Cipher

Validate = Callable[[Actor, Presentation, OnCommit[Validation]], Validation]
CHUNK = 25  # Items in a job: enough to hide the queue's cost, few enough to lose little to a crash.
_log = logging.getLogger(__name__)
_JOBS_AT_ONCE = 40
_MOST_CRASHES = 2
_MOST_BLOCKED = 3  # With so many, it is the database that is away.
_FAILED = Reason(code="internal_error", message="The service failed on this item. Try it again, or check it by hand.")
_CRASHED = Reason(
    code="item_crashed", message="This item's image stopped the service each time that it was tried. Check it by hand."
)
_one_at_a_time = threading.Lock()  # Among marked items, so that a crash is blamed on only one.


def fan_out(ledger: Ledger, batch_id: str, first: int) -> None:
    """Queue a stretch of the batch, with the rest behind it: a large batch then shares the workers with others."""
    with ledger.write() as connection:
        batch, beyond = batches.find(connection, batch_id), first + _JOBS_AT_ONCE * CHUNK
        if batch.status == "running":
            for start in range(first, min(beyond, batch.total + 1), CHUNK):
                ledger.jobs.enqueue(connection, "clear", batch_id=batch_id, first=start)
            if beyond <= batch.total:
                ledger.jobs.enqueue(connection, "fan_out", batch_id=batch_id, first=beyond)


def clear(
    ledger: Ledger,
    validate: Validate,
    rehearse: Rehearse,
    batch_id: str,
    first: int,
    count: int | None = None,
    again: bool = False,
) -> None:
    """With `again`, an earlier try may have died of one of the items, so each is marked while it is in hand."""
    with ledger.read() as connection:
        batch, items = (
            batches.find(connection, batch_id),
            batch_items.pending(connection, batch_id, first, first + (count or CHUNK) - 1),
        )
        if (cipher := ledger.vault.find(connection, key_owner(batch_id))) is None:
            return
        clerk = _Clerk(
            ledger, validate, rehearse, batch, cipher, rules_to_try(connection, batch) if batch.shadow else []
        )
    blocked: dict[str | None, Exception] = {}  # One account that stays locked must not use up the others' tries.
    for item in items:
        if item.tries >= _MOST_CRASHES:
            with suppress(Settled), ledger.write() as connection:
                _fail(ledger, connection, batch, cipher, item, _CRASHED)
                ledger.jobs.enqueue(
                    connection, "clear", batch_id=batch_id, first=first, count=count
                )  # The rest get new tries.
                return
        elif item.account_id not in blocked and len(blocked) < _MOST_BLOCKED:
            try:
                with _marked(ledger, item) if again else nullcontext(), suppress(Settled):
                    clerk.clear(item)
            except Exception as error:
                blocked[item.account_id] = error
    for cause in blocked.values():
        raise cause


def give_up(
    ledger: Ledger, connection: Connection, job: str, batch_id: str, first: int, count: int | None = None
) -> None:
    """Fail what the job had left, so that the batch ends and people see those items."""
    batch, cipher = batches.find(connection, batch_id, lock=True), ledger.vault.find(connection, key_owner(batch_id))
    if batch.status == "running" and cipher:
        for item in batch_items.pending(
            connection, batch_id, first, first + (count or CHUNK) - 1 if job == "clear" else batch.total
        ):
            _fail(ledger, connection, batch, cipher, item, _FAILED)


@dataclass(frozen=True)
class _Clerk:
    ledger: Ledger
    validate: Validate
    rehearse: Rehearse
    batch: StoredBatch
    cipher: Cipher
    rules: list[Rules]  # For a shadow.

    def clear(self, item: PendingItem) -> None:
        with self.ledger.read() as connection:
            if (sides := batch_items.images(connection, self.cipher, item)) is None:
                raise Settled
        if fault := _own_fault(item) or self._fault_in_judging(item, sides):
            with self.ledger.write() as connection:
                record_failed(self.ledger, connection, self.batch, item, fault, sides)

    def _fault_in_judging(self, item: PendingItem, sides: Sides) -> Reason | None:
        if sides.front is None:
            _log.error("an item was damaged in storage", extra={"batch_id": item.batch_id, "position": item.position})
            return _FAILED
        try:
            self._judge(item, sides)
        except Settled, Busy, Misconfigured:  # Not the item's fault: the job runs again.
            raise
        except Refusal as refusal:
            return Reason(code=refusal.code, message=refusal.message)
        except Exception as error:  # One item must not hold up the night's batch.
            if is_outage(error):
                raise
            _log.exception(
                "an item could not be validated", extra={"batch_id": item.batch_id, "position": item.position}
            )
            return _FAILED
        return None

    def _judge(self, item: PendingItem, sides: Sides) -> None:
        ledger, batch, actor = self.ledger, self.batch, sender_of(self.batch)
        cheque = item.model_dump(
            include={"transaction_id", "amount", "currency", "batch_id", "position", "remotely_created"}
        )
        presented = Presentation(
            item.account_id or "", [sides.front or b""], Reading(item.document), back=sides.back, **cheque
        )
        if not batch.shadow:
            self.validate(
                actor, presented, lambda connection, made: record_decided(ledger, connection, batch, item, [made])
            )
            return
        with ledger.read() as connection:
            supposed = supposed_past(connection, batch, item)
        made = self.rehearse(actor, presented, supposed, self.rules)
        with ledger.write() as connection:
            record_decided(ledger, connection, batch, item, made)


def _own_fault(item: PendingItem) -> Reason | None:
    return Reason(code=item.code, message=item.message) if item.code and item.message else None


def _fail(
    ledger: Ledger, connection: Connection, batch: StoredBatch, cipher: Cipher, item: PendingItem, fault: Reason
) -> None:
    sides = batch_items.images(connection, cipher, item) or Sides(None)
    record_failed(ledger, connection, batch, item, _own_fault(item) or fault, sides)


@contextmanager
def _marked(ledger: Ledger, item: PendingItem) -> Iterator[None]:
    with _one_at_a_time:
        ledger.apply(lambda connection: batch_items.set_tries(connection, item, item.tries + 1))
        try:
            yield
        except Exception:  # The process lives, so this was no crash.
            ledger.apply(lambda connection: batch_items.set_tries(connection, item, item.tries))
            raise
