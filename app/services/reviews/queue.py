"""The review queue: doubtful validations, oldest deadline first, each in one person's hands at a time."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, or_, select, tuple_, update

from app.domain.accounts.mandate import check_mandate
from app.domain.errors import Conflict, Forbidden, Invalid, NotFound
from app.domain.roles import Actor
from app.domain.terms import Amount, Identifier, Note, Strict
from app.domain.validations.decision import who_signed
from app.services.accounts.viewing import account_row, check_open, mandates_of
from app.services.approvals.contests import Claim, contesting
from app.services.installation.bank import Bank
from app.services.retries import until_fresh
from app.services.validation import lockouts
from app.services.validation.history import ValidationRecord, find_validation
from app.storage.database import AnyRow
from app.storage.paging import Page, Paging, matching
from app.storage.queries.presentations import disowned, presentations_of
from app.storage.tables import reviews

CLAIM_LASTS = timedelta(minutes=15)  # So that an item does not wait out a reviewer's lunch.


class Review(BaseModel):
    validation_id: str
    account_id: str
    batch_id: str | None
    reason: str = Field(description="The code of the validation's weightiest reason.")
    status: Literal["open", "resolved"]
    deadline: datetime
    claimed_by: str | None
    claimed_until: datetime | None
    resolution: Literal["accept", "reject"] | None
    note: str | None
    resolved_by: str | None
    resolved_at: datetime | None


class ReviewFilter(Paging):
    status: Literal["open", "resolved"] = "open"
    account_id: Identifier | None = None
    batch_id: Identifier | None = None
    reason: Identifier | None = None
    overdue: bool = Field(False, description="Only those past their deadline.")
    unclaimed: bool = Field(False, description="Leave out what somebody else has in hand.")


class Resolution(Strict):
    resolution: Literal["accept", "reject"]
    note: Note = Field(description="Why.")
    learn: bool = Field(False, description="Also propose the signature as genuine or forged, for a second person.")
    result_id: Identifier | None = Field(None, description="Which signature to learn, where there are several.")
    amount: Amount | None = Field(
        None,
        description="In the mandate's currency. Needed to accept an item whose own amount is missing or in another.",
    )


class Resolved(Review):
    contest_id: str | None = Field(description="The contest proposed for learning.")


def list_reviews(bank: Bank, actor: Actor, wanted: ReviewFilter) -> Page[Review]:
    query = matching(select(reviews), **wanted.model_dump(include={"status", "account_id", "batch_id", "reason"}))
    if wanted.overdue:
        query = query.where(reviews.c.deadline < bank.now())
    if wanted.unclaimed:
        free = reviews.c.claimed_until.is_(None), reviews.c.claimed_until <= bank.now()
        query = query.where(or_(*free, reviews.c.claimed_by == actor.person))
    with bank.database.read() as connection:
        if wanted.cursor:
            if (last := connection.execute(select(reviews).filter_by(id=wanted.cursor)).first()) is None:
                raise Invalid("bad_cursor", "This cursor did not come from the review queue.", "cursor")
            query = query.where(tuple_(reviews.c.deadline, reviews.c.id) > (last.deadline, last.id))
        rows = connection.execute(query.order_by(reviews.c.deadline, reviews.c.id).limit(wanted.limit + 1)).all()
    items = [_view(bank, row) for row in rows[: wanted.limit]]
    return Page(items=items, next_cursor=items[-1].validation_id if len(rows) > wanted.limit else None)


def read_review(bank: Bank, validation_id: str) -> Review:
    with bank.database.read() as connection:
        return _view(bank, read_review_row(connection, validation_id))


def read_review_row(connection: Connection, validation_id: str, lock: bool = False) -> AnyRow:
    query = select(reviews).filter_by(id=validation_id)
    if (row := connection.execute(query.with_for_update() if lock else query).first()) is None:
        raise NotFound("review", validation_id)
    return row


def claim_review(bank: Bank, actor: Actor, validation_id: str) -> Review:
    with bank.database.write() as connection:
        claim = {"claimed_by": actor.person, "claimed_until": bank.now() + CLAIM_LASTS}
        review = _change(bank, connection, actor, validation_id, claim)
        bank.record(connection, actor, "review.claimed", review.account_id, validation_id)
    return review


def release_review(bank: Bank, actor: Actor, validation_id: str) -> Review:
    with bank.database.write() as connection:
        review = _change(bank, connection, actor, validation_id, {"claimed_by": None, "claimed_until": None})
        bank.record(connection, actor, "review.released", review.account_id, validation_id)
    return review


def resolve_review(bank: Bank, actor: Actor, validation_id: str, request: Resolution) -> Resolved:
    news = {"status": "resolved", "claimed_by": None, "claimed_until": None, "resolved_by": actor.person}
    news |= request.model_dump(include={"resolution", "note"})

    def attempt() -> Resolved:
        with bank.database.write() as connection:
            read_review_row(connection, validation_id)
            validation, contest_id = find_validation(connection, validation_id), None
            account = account_row(connection, validation.account_id, lock=True)
            review = _change(bank, connection, actor, validation_id, {**news, "resolved_at": bank.now()})
            if validation.has("amount_needs_review") and actor.is_same_person(validation.validated_by):
                raise Forbidden("own_validation", "You validated this, and its amount needs another person's eyes.")
            if request.resolution == "accept":
                _check_payable(connection, account, validation, request.amount)
                lockouts.forgive(bank, connection, actor, validation)
            if request.learn:
                accepted = request.resolution == "accept"
                claim = Claim(
                    actual="genuine" if accepted else "forged", result_id=request.result_id, note=request.note
                )
                contest_id = contesting(bank, connection, actor, validation, claim).id
            outcome = {"resolution": request.resolution, "transaction_id": validation.transaction_id}
            outcome["amount"] = None if request.amount is None else f"{request.amount:f}"
            bank.record(connection, actor, "review.resolved", review.account_id, validation_id, **outcome)
        return Resolved(**dict(review), contest_id=contest_id)

    return until_fresh(attempt)


def _check_payable(
    connection: Connection, account: AnyRow, validation: ValidationRecord, amount: Decimal | None
) -> None:
    """A reviewer judges the signatures. What else forbids paying is not theirs to overrule."""
    check_open(account)
    money = validation.amount, validation.currency
    presented = presentations_of(connection, account.id, validation.transaction_id, *money)
    originals = [reason.subject_id for reason in validation.reasons if reason.code == "replay" and reason.subject_id]
    for contest_id in disowned(
        connection, [validation.id, *(one.validation_id for one in presented), *originals]
    ).values():
        message = f"Contest {contest_id} says that this is forged. If it is wrong, decline or reverse it first."
        raise Conflict("contested_as_forged", message)
    mandates = mandates_of(account)[: validation.mandate.version]
    if amount is not None and (validation.amount is None or validation.currency != mandates[-1].currency):
        money = amount, mandates[-1].currency
    sure, maybe = who_signed([(result.signatory_id, result) for result in validation.results])
    mandate = check_mandate(mandates, validation.created_at.date(), sure | maybe, (), *money)
    if mandate.decision != "accept":
        advice = " Give the `amount` in that currency." if mandate.needs_amount else ""
        raise Conflict("mandate_not_met", mandate.message + advice)


def _change(bank: Bank, connection: Connection, actor: Actor, validation_id: str, news: dict[str, Any]) -> Review:
    review = _view(bank, read_review_row(connection, validation_id, lock=True))
    if review.status == "resolved":
        raise Conflict("already_resolved", f"{review.resolved_by} has already resolved this as {review.resolution}.")
    if review.claimed_by and not actor.is_same_person(review.claimed_by):
        raise Conflict("claimed", f"{review.claimed_by} has this in hand until {review.claimed_until:%H:%M} UTC.")
    connection.execute(update(reviews).filter_by(id=validation_id), news)
    return review.model_copy(update=news)


def _view(bank: Bank, row: AnyRow) -> Review:
    lapsed = (
        {"claimed_by": None, "claimed_until": None} if row.claimed_until and row.claimed_until <= bank.now() else {}
    )
    return Review(**{**row._asdict(), **lapsed}, validation_id=row.id)
