"""Derive an item's disposition again, in the transaction that changed what it depends on."""

from app.domain.batches.batch import return_reason_for
from app.domain.roles import SCHEDULER, Actor
from app.domain.validations.disposition import Disposed, dispose
from app.domain.validations.presentations import paid_in_clearing
from app.domain.validations.review import Review
from app.domain.validations.validation import Validation
from app.domain.validations.vindication import contested
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import accounts, cheques, dispositions, proposals, reviews, validations
from app.storage.queries.reviews import StoredReview


def lock_item(ledger: Ledger, connection: Connection, validation_id: str) -> StoredReview | None:
    """Before its account or anything else. Its review is its lock, if it has one."""
    if (review := reviews.get(connection, validation_id, ledger.now(), lock=True)) is None:
        dispositions.lock(connection, validation_id)
    return review


def follow_contests(ledger: Ledger, connection: Connection, actor: Actor, validation_id: str) -> None:
    if review := lock_item(ledger, connection, validation_id):
        follow(ledger, connection, actor, review)
        return
    validation = validations.find(connection, validation_id)
    if (disposed := _of_validation(connection, validation, None)) != validation.disposed:
        position = (
            dispositions.position_of(connection, batch_id, validation_id) if (batch_id := validation.batch_id) else None
        )
        dispositions.store(connection, disposed, validation_id, batch_id, position)
        _announce(ledger, connection, actor, validation, position, validation.disposed, disposed)


def follow(
    ledger: Ledger,
    connection: Connection,
    actor: Actor,
    review: StoredReview,
    validation: Validation | None = None,
    **news: object,
) -> StoredReview:
    """Store what is new about a locked review, with the disposition and the status that follow from it."""
    after = review.model_copy(update=news)
    if review.validation_id:
        validation = validation or validations.find(connection, review.validation_id)
        disposed = _of_validation(connection, validation, after)
    else:
        disposed = dispose(None, return_reason_for(review.reason), after.handling)
    status = after.status_with(disposed)
    if (status == "open") != (review.status == "open"):
        cheques.set_settled(connection, review.id, None if status == "open" else ledger.now())
    dispositions.store(connection, disposed, review.validation_id, review.batch_id, review.position)
    _announce(ledger, connection, actor, review, review.position, review, disposed)
    return reviews.change(connection, review, **news, **dict(disposed), status=status)


def weigh_old_contests(ledger: Ledger) -> None:
    with ledger.read(patient=True) as connection:
        validation_ids = dispositions.unweighed(connection)
    for validation_id in validation_ids:
        with ledger.write() as connection:
            follow_contests(ledger, connection, SCHEDULER, validation_id)


def _of_validation(connection: Connection, validation: Validation, review: StoredReview | None) -> Disposed:
    facts = validation.decision, validation.return_reason, review.handling if review else None
    if not (contests := proposals.contests_of(connection, validation.id)):
        return dispose(*facts)
    said = contested(validation, accounts.find(connection, validation.account_id), contests)
    presented = validations.presentations(
        connection, validation.account_id, validation.transaction_id, *validation.money
    )
    paid_since = validation.disposed.disposition != "pay" and paid_in_clearing(validation.id, presented)
    return dispose(*facts, said._replace(vindicated=None) if paid_since else said)


def _announce(
    ledger: Ledger,
    connection: Connection,
    actor: Actor,
    item: Validation | Review,
    position: int | None,
    before: Disposed,
    after: Disposed,
) -> None:
    # Not in the feed: a cheque of an earlier release was paid or returned long ago.
    from_upgrade = before.disposition_cause == "contest" and not before.disposed_by
    if (before.disposition, before.return_reason) != (after.disposition, after.return_reason):
        ledger.record(
            connection,
            actor,
            "disposition.derived" if from_upgrade else "disposition.changed",
            item.account_id,
            item.id,
            **after.model_dump(exclude={"disposed_by"}),
            was=before.disposition,
            transaction_id=item.transaction_id,
            batch_id=item.batch_id,
            position=position,
            tally=f"{after.disposition} -{before.disposition}",
            tally_day=f"{item.created_at:%Y-%m-%d}",  # Its own day, whose dispositions then add up to its items.
        )
