"""Record what became of one item. It commits with the validation or the review that it names, so it is written once."""

from collections.abc import Sequence
from datetime import timedelta

from app.domain.batches.batch import Outcome, return_reason_for
from app.domain.reasons import Reason, Why
from app.domain.roles import Actor
from app.domain.validations.disposition import Handling, dispose
from app.domain.validations.risk import Stake
from app.domain.validations.validation import Validation
from app.services.batches.ending import all_judged
from app.storage.database import Connection
from app.storage.ids import new_id
from app.storage.ledger import Ledger
from app.storage.queries import batch_items, cheques, reviews
from app.storage.queries.batch_items import PendingItem
from app.storage.queries.batches import StoredBatch
from app.storage.queries.cheques import Sides


class Settled(Exception):
    """Another worker recorded this item first, or the batch was cancelled."""


def record_decided(
    ledger: Ledger, connection: Connection, batch: StoredBatch, item: PendingItem, made: Sequence[Validation]
) -> None:
    """A shadow that tries a proposal has made a second validation, without it."""
    own, *in_force = made
    assert own.stake
    news: dict[str, object] = {"score": own.score, "re_presented": own.re_presented, "in_lockout": own.has(Why.lockout)}
    news |= dict(own.stake) | dict(own.disposed) | own.leading_reason.model_dump(exclude={"subject_id"})
    if not batch.shadow:
        news |= {"validation_id": own.id, "review_id": own.id if own.disposed.disposition == "held" else None}
    for other in in_force:
        assert other.stake
        news |= _in_force(other.decision, other.stake, other.disposed.disposition)
    _settle(ledger, connection, batch, item, own.decision, **news)


def record_failed(
    ledger: Ledger, connection: Connection, batch: StoredBatch, item: PendingItem, fault: Reason, sides: Sides
) -> None:
    policy, now = ledger.policies.current(connection).policy, ledger.now()
    stake = Stake.whole(policy.risk.exposure(item.amount, item.currency))
    disposed = dispose(None, return_reason_for(fault.code), Handling())
    news = {"code": fault.code, "message": fault.message, **dict(stake), **dict(disposed)}
    if batch.proposed_policy or batch.proposed_calibration:
        news |= _in_force("failed", stake, disposed.disposition)
    if not batch.shadow:
        news["review_id"] = review_id = new_id("itm")
        which = item.model_dump(include={"batch_id", "position", "transaction_id"})
        times = {"created_at": now, "deadline": now + timedelta(hours=policy.review_hours)}
        about = {"id": review_id, "account_id": item.account_id, "currency": item.currency, **which, **times}
        reviews.add(connection, stake, disposed, item.amount, reason=fault.code, message=fault.message, **about)
        cheques.keep(connection, ledger.vault, review_id, item.account_id, sides, now)
        told = {"code": fault.code, "disposition": disposed.disposition, "tally": disposed.disposition}
        ledger.record(connection, sender_of(batch), "item.failed", item.account_id, review_id, **which, **told)
    _settle(ledger, connection, batch, item, "failed", **news)


def sender_of(batch: StoredBatch) -> Actor:
    return Actor(batch.submitted_by, "system")


def _in_force(outcome: Outcome, stake: Stake, disposition: str) -> dict[str, object]:
    values = {"outcome": outcome, "attention": stake.attention, "risk": stake.risk, "disposition": disposition}
    return {f"{name}_in_force": value for name, value in values.items()}


def _settle(
    ledger: Ledger, connection: Connection, batch: StoredBatch, item: PendingItem, outcome: Outcome, **news: object
) -> None:
    if (left := batch_items.settle(connection, item, outcome, **news)) is None:
        raise Settled
    if left == 0:
        all_judged(ledger, connection, sender_of(batch), batch.id)
