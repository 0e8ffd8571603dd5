"""The jobs that work through a batch. An item's outcome commits with its validation, so it is recorded once."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from app.domain.errors import Busy, Misconfigured, Refusal
from app.domain.roles import SCHEDULER, Actor
from app.imaging.ink import Reading
from app.services.batches.submitting import CHUNK, batch_row, finish, key_owner
from app.services.installation.bank import Bank
from app.services.validation.history import ValidationRecord, untelling
from app.services.validation.judging import Presentation
from app.services.validation.validate import validate
from app.storage.database import AnyRow, is_outage
from app.storage.tables import batch_items, batch_uploads, batches
from app.storage.vault import Cipher

_log = logging.getLogger(__name__)
_JOBS_AT_ONCE = 40
_ABANDONED_AFTER = timedelta(hours=6)
_MOST_CRASHES = 2
_FAILED = "The service failed on this item. Check it by hand; the log has the cause."
_CRASHED = "This item's image stopped the service each time that it was tried. Check it by hand."
_one_at_a_time = threading.Lock()  # Among marked items, so that a crash is blamed on only one.
_THIS: dict[str, Any] = {"batch_id": bindparam("batch"), "position": bindparam("item")}
_UPLOAD = select(batch_uploads.c.content).filter_by(**_THIS)
_DISCARD = delete(batch_uploads).filter_by(**_THIS)
_SETTLE = update(batch_items).filter_by(**_THIS, outcome="pending")
_COUNT = {
    outcome: update(batches)
    .filter_by(id=bindparam("batch"), status="running")
    .values({outcome: batches.c[outcome] + 1})
    .returning(batches.c.total - batches.c.accept - batches.c.review - batches.c.reject - batches.c.failed)
    for outcome in ("accept", "review", "reject", "failed")
}


class _Settled(Exception):
    """Another worker recorded this item first, or the batch was cancelled."""


def fan_out(bank: Bank, batch_id: str, first: int) -> None:
    """Queue a stretch of the batch, with the rest behind it: a large batch then shares the workers with others."""
    with bank.database.write() as connection:
        row, beyond = batch_row(connection, batch_id), first + _JOBS_AT_ONCE * CHUNK
        if row.status == "running":
            for start in range(first, min(beyond, row.total + 1), CHUNK):
                bank.jobs.enqueue(connection, "clear", batch_id=batch_id, first=start)
            if beyond <= row.total:
                bank.jobs.enqueue(connection, "fan_out", batch_id=batch_id, first=beyond)


def clear(bank: Bank, batch_id: str, first: int, again: bool = False) -> None:
    """With `again`, an earlier try may have died of one of the items, so each is marked while it is in hand."""
    pending = select(batch_items).filter_by(batch_id=batch_id, outcome="pending")
    pending = pending.where(batch_items.c.position.between(first, first + CHUNK - 1)).order_by(batch_items.c.position)
    with bank.database.read() as connection:
        actor = Actor(batch_row(connection, batch_id).submitted_by, "system")
        cipher, items = bank.vault.find(connection, key_owner(batch_id)), connection.execute(pending).all()
    for item in items if cipher else ():
        if not bank.stopping.is_set():
            bank.pool.give_way(0.25)
        if item.tries >= _MOST_CRASHES:
            with suppress(_Settled), bank.database.write() as connection:
                _settle(bank, connection, actor, item, "failed", code="item_crashed", message=_CRASHED)
                bank.jobs.enqueue(connection, "clear", batch_id=batch_id, first=first)  # The rest get their tries anew.
                return
        else:
            with _marked(bank, item) if again else nullcontext(), suppress(_Settled):
                _clear_item(bank, actor, cipher, item)


def give_up(bank: Bank, connection: Connection, job: str, batch_id: str, first: int) -> None:
    """Fail what the job had left, so that the batch ends and people see those items."""
    row = batch_row(connection, batch_id, lock=True)
    theirs = batch_items.c.position.between(first, first + CHUNK - 1 if job == "clear" else row.total)
    pending = update(batch_items).filter_by(batch_id=batch_id, outcome="pending").where(theirs)
    left = select(batch_items.c.position).filter_by(batch_id=batch_id, outcome="pending").where(theirs)
    connection.execute(delete(batch_uploads).filter_by(batch_id=batch_id).where(batch_uploads.c.position.in_(left)))
    count = connection.execute(pending, {"outcome": "failed", "code": "internal_error", "message": _FAILED}).rowcount
    connection.execute(update(batches).filter_by(id=batch_id), {"failed": row.failed + count})
    if count and row.accept + row.review + row.reject + row.failed + count == row.total:
        finish(bank, connection, SCHEDULER, batch_id, "done")


def fail_abandoned(bank: Bank) -> None:
    """A file whose upload was cut off, and never sent again, must not keep its images for ever."""
    cut_off = (
        select(batches.c.id).filter_by(status="receiving").where(batches.c.submitted_at < bank.now() - _ABANDONED_AFTER)
    )
    with bank.database.write(patient=True) as connection:
        for batch_id in connection.scalars(cut_off.with_for_update()).all():
            finish(bank, connection, SCHEDULER, batch_id, "failed")


@contextmanager
def _marked(bank: Bank, item: AnyRow) -> Iterator[None]:
    def mark(tries: int) -> None:
        with bank.database.write() as connection:
            connection.execute(_SETTLE, {"batch": item.batch_id, "item": item.position, "tries": tries})

    with _one_at_a_time:
        mark(item.tries + 1)
        try:
            yield
        except Exception:  # The process lives, so this was no crash.
            mark(item.tries)
            raise


def _settle(bank: Bank, connection: Connection, actor: Actor, item: AnyRow, outcome: str, **news: object) -> None:
    this = {"batch": item.batch_id, "item": item.position}
    left = connection.scalar(
        _COUNT[outcome], {"batch": item.batch_id}
    )  # The batch first, as cancelling takes it first.
    if left is None or not connection.execute(_SETTLE, {**this, "outcome": outcome, **news}).rowcount:
        raise _Settled
    connection.execute(_DISCARD, this)
    if left == 0:
        finish(bank, connection, actor, item.batch_id, "done")


def _clear_item(bank: Bank, actor: Actor, cipher: Cipher | None, item: AnyRow) -> None:
    def decided(connection: Connection, validation: ValidationRecord) -> None:
        locked = validation.has("lockout")
        reasons = untelling(validation.reasons, validation.decision) if locked else validation.reasons
        # A bad signature also leaves the mandate unmet, but it is the cause to return the cheque with.
        reason = next(
            (r for code in ("known_forgery", "mismatch", "duplicate") for r in reasons if r.code == code), reasons[0]
        )
        news = {
            "validation_id": validation.id,
            "re_presented": validation.re_presented,
            "score": validation.score,
            "in_lockout": locked,
            "code": reason.code,
            "message": reason.message,
        }
        _settle(bank, connection, actor, item, validation.decision, **news)

    with bank.database.read() as connection:
        sealed = connection.scalar(_UPLOAD, {"batch": item.batch_id, "item": item.position})
    if sealed is None or cipher is None:
        raise _Settled
    try:
        image = cipher.open(f"upload/{item.batch_id}/{item.position}", sealed)
        amount = None if item.amount is None else Decimal(item.amount)
        presentation = Presentation(
            item.account_id, [image], Reading(item.document), item.transaction_id, amount, item.currency, item.batch_id
        )
        validate(bank, actor, presentation, decided)
        return
    except (_Settled, Busy, Misconfigured):  # Not the item's fault: the job runs again.
        raise
    except Refusal as refusal:
        code, message = refusal.code, refusal.message
    except Exception as error:  # One item must not hold up the night's batch.
        if is_outage(error):
            raise
        _log.exception("an item could not be validated", extra={"batch_id": item.batch_id, "position": item.position})
        code, message = "internal_error", _FAILED
    with bank.database.write() as connection:
        _settle(bank, connection, actor, item, "failed", code=code, message=message)
