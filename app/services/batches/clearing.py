"""The jobs that work through a batch. An item's outcome commits with its validation, so it is recorded once."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from app.domain.batches import Outcome
from app.domain.errors import Busy, Misconfigured, Refusal
from app.domain.reasons import Reason, Why
from app.domain.roles import SCHEDULER, Actor
from app.domain.validations.validation import Validation
from app.imaging.ink import Reading
from app.services.batches.ending import finish, key_owner
from app.services.retries import OnCommit
from app.services.validation.judging import Presentation
from app.storage.database import Connection, is_outage
from app.storage.ledger import Ledger
from app.storage.queries import batches
from app.storage.queries.batches import PendingItem
from app.storage.vault import Cipher

Validate = Callable[[Actor, Presentation, OnCommit[Validation]], Validation]
CHUNK = 25  # Items in a job: enough to hide the queue's cost, few enough to lose little to a crash.
_log = logging.getLogger(__name__)
_JOBS_AT_ONCE = 40
_MOST_CRASHES = 2
_MOST_BLOCKED = 3  # With so many, it is the database that is away.
_FAILED = Reason(
    code="internal_error", message="The service failed on this item. Send the file again, or check it by hand."
)
_CRASHED = "This item's image stopped the service each time that it was tried. Check it by hand."
_one_at_a_time = threading.Lock()  # Among marked items, so that a crash is blamed on only one.


class _Settled(Exception):
    """Another worker recorded this item first, or the batch was cancelled."""


def fan_out(ledger: Ledger, batch_id: str, first: int) -> None:
    """Queue a stretch of the batch, with the rest behind it: a large batch then shares the workers with others."""
    with ledger.write() as connection:
        batch, beyond = batches.find(connection, batch_id), first + _JOBS_AT_ONCE * CHUNK
        if batch.status == "running":
            for start in range(first, min(beyond, batch.total + 1), CHUNK):
                ledger.jobs.enqueue(connection, "clear", batch_id=batch_id, first=start)
            if beyond <= batch.total:
                ledger.jobs.enqueue(connection, "fan_out", batch_id=batch_id, first=beyond)


def clear(ledger: Ledger, validate: Validate, batch_id: str, first: int, again: bool = False) -> None:
    """With `again`, an earlier try may have died of one of the items, so each is marked while it is in hand."""
    with ledger.read() as connection:
        actor = Actor(batches.find(connection, batch_id).submitted_by, "system")
        cipher = ledger.vault.find(connection, key_owner(batch_id))
        items = batches.pending_items(connection, batch_id, first, first + CHUNK - 1)
    blocked: dict[str, Exception] = {}  # One account that stays locked must not use up the others' tries.
    for item in items:
        if item.tries >= _MOST_CRASHES:
            with suppress(_Settled), ledger.write() as connection:
                _settle(ledger, connection, actor, item, "failed", code="item_crashed", message=_CRASHED)
                ledger.jobs.enqueue(
                    connection, "clear", batch_id=batch_id, first=first
                )  # The rest get their tries anew.
                return
        elif cipher and item.account_id not in blocked and len(blocked) < _MOST_BLOCKED:
            try:
                with _marked(ledger, item) if again else nullcontext(), suppress(_Settled):
                    _clear_item(ledger, validate, actor, cipher, item)
            except Exception as error:
                blocked[item.account_id] = error
    for cause in blocked.values():
        raise cause


def give_up(ledger: Ledger, connection: Connection, job: str, batch_id: str, first: int) -> None:
    """Fail what the job had left, so that the batch ends and people see those items."""
    batch = batches.find(connection, batch_id, lock=True)
    count = batches.fail_pending(
        connection, batch_id, first, first + CHUNK - 1 if job == "clear" else batch.total, _FAILED
    )
    if count and batch.processed + count == batch.total:
        finish(ledger, connection, SCHEDULER, batch_id, "done")


@contextmanager
def _marked(ledger: Ledger, item: PendingItem) -> Iterator[None]:
    with _one_at_a_time:
        ledger.apply(lambda connection: batches.set_tries(connection, item, item.tries + 1))
        try:
            yield
        except Exception:  # The process lives, so this was no crash.
            ledger.apply(lambda connection: batches.set_tries(connection, item, item.tries))
            raise


def _settle(
    ledger: Ledger, connection: Connection, actor: Actor, item: PendingItem, outcome: Outcome, **news: object
) -> None:
    if (left := batches.settle(connection, item, outcome, **news)) is None:
        raise _Settled
    if left == 0:
        finish(ledger, connection, actor, item.batch_id, "done")


def _clear_item(ledger: Ledger, validate: Validate, actor: Actor, cipher: Cipher, item: PendingItem) -> None:
    def decided(connection: Connection, made: Validation) -> None:
        news = {"validation_id": made.id, "re_presented": made.re_presented, "in_lockout": made.has(Why.lockout)}
        cause = made.leading_reason.model_dump(exclude={"subject_id"})
        _settle(ledger, connection, actor, item, made.decision, score=made.score, **news, **cause)

    with ledger.read() as connection:
        if (sealed := batches.sealed_image(connection, item)) is None:
            raise _Settled
    try:
        cheque = item.transaction_id, item.amount, item.currency, item.batch_id
        validate(
            actor, Presentation(item.account_id, [item.image(cipher, sealed)], Reading(item.document), *cheque), decided
        )
        return
    except _Settled, Busy, Misconfigured:  # Not the item's fault: the job runs again.
        raise
    except Refusal as refusal:
        code, message = refusal.code, refusal.message
    except Exception as error:  # One item must not hold up the night's batch.
        if is_outage(error):
            raise
        _log.exception("an item could not be validated", extra={"batch_id": item.batch_id, "position": item.position})
        code, message = _FAILED.code, _FAILED.message
    with ledger.write() as connection:
        _settle(ledger, connection, actor, item, "failed", code=code, message=message)
