"""A reviewer's decision on an item."""

from typing import Literal

from pydantic import Field

from app.domain.accounts.lockout import LockoutRule
from app.domain.accounts.mandate import MOST_SIGNATORIES
from app.domain.errors import Forbidden, Invalid
from app.domain.reasons import ReturnReason, Why
from app.domain.roles import Actor
from app.domain.terms import Amount, Identifier, Label, Note, Strict
from app.domain.validations.review import Review
from app.domain.validations.validation import Validation
from app.services.approvals.contests import Claim, contesting
from app.services.dispositions.following import follow
from app.services.dispositions.paying import check_failure_payable, check_payable
from app.services.retries import until_fresh
from app.services.reviews.queue import UNCLAIMED, in_hand
from app.services.validation.lockouts import forgive
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import accounts, batch_results, batches, reviews, validations
from app.storage.queries.reviews import StoredReview


class Resolution(Strict):
    resolution: Literal["accept", "reject"]
    note: Note = Field(description="Why.")
    learn: bool = Field(False, description="Also propose the signature as genuine or forged, for a second person.")
    result_id: Identifier | None = Field(None, description="Which signature to learn, where there are several.")
    amount: Amount | None = Field(
        None,
        description="In the mandate's currency. Needed to accept an item whose own amount is missing or in another.",
    )
    account_id: Identifier | None = Field(None, description="Needed to accept an item whose account is unreadable.")
    signed_by: list[Identifier] = Field(
        [],
        max_length=MOST_SIGNATORIES,
        description="Whose signatures you can see on the whole cheque, if the service missed one.",
    )
    return_reason: ReturnReason | None = None


class Resolved(Review):
    contest_id: str | None = Field(description="The contest proposed for learning.")


@until_fresh
def resolve_review(ledger: Ledger, rule: LockoutRule, actor: Actor, review_id: str, request: Resolution) -> Resolved:
    with ledger.write() as connection:
        review, validation, contest_id = in_hand(ledger, connection, actor, review_id), None, None
        if review.validation_id:
            _judge(ledger, connection, rule, actor, validation := validations.find(connection, review_id), request)
        else:
            review = _completed(connection, review, request)
            _judge_failure(ledger, connection, actor, review, request)
        news = {"resolution": request.resolution, "note": request.note, "chosen_reason": request.return_reason}
        resolved = {"resolved_by": actor.person, "resolved_at": ledger.now()}
        review = follow(ledger, connection, actor, review, validation, **news, **UNCLAIMED, **resolved)
        if validation and request.learn:
            actual: Label = "genuine" if request.resolution == "accept" else "forged"
            claim = Claim(actual=actual, result_id=request.result_id, note=request.note)
            contest_id = contesting(ledger, connection, actor, validation, claim).id
        ledger.record(
            connection,
            actor,
            "review.resolved",
            review.account_id,
            review_id,
            **request.model_dump(mode="json", include={"resolution", "amount"}),
            **review.model_dump(include={"transaction_id", "disposition", "return_reason"}),
            signed_by=request.signed_by or None,
            tally=f"sample_{request.resolution}" if review.sampled else None,
        )
    return Resolved(**dict(review), contest_id=contest_id)


def _judge(
    ledger: Ledger, connection: Connection, rule: LockoutRule, actor: Actor, validation: Validation, request: Resolution
) -> None:
    """A reviewer judges the signatures. What else forbids paying is not theirs to overrule."""
    account = accounts.find(connection, validation.account_id, lock=True)
    if validation.has(Why.amount_needs_review) or (validation.mandate.needs_amount and request.amount is not None):
        _check_other_person(actor, validation.validated_by)
    if request.resolution == "accept":
        check_payable(connection, account, validation, request.amount, request.signed_by)
        forgive(ledger, connection, rule, actor, account, validation)


def _completed(connection: Connection, review: StoredReview, request: Resolution) -> StoredReview:
    """With what the reviewer can read of a failed item and the service could not, for the final file."""
    read = {}
    if request.account_id and not review.account_id:
        read["account_id"] = request.account_id
    if request.amount is not None and review.amount is None:
        read["amount"] = f"{request.amount:f}"
    if not read:
        return review
    batch_results.change(connection, review.batch_id or "", [review.position or 0], **read)
    reviews.change(connection, review, **read, **({"size": float(read["amount"])} if "amount" in read else {}))
    return reviews.find(connection, review.id, review.created_at)


def _judge_failure(ledger: Ledger, connection: Connection, actor: Actor, review: Review, request: Resolution) -> None:
    if request.learn:
        raise Invalid("nothing_to_learn", "This item failed, so there is no signature to learn.", "learn")
    if request.resolution == "accept":
        if ledger.policies.current(connection).policy.needs_person(review.amount, review.currency):
            _check_other_person(actor, batches.find(connection, review.batch_id or "").submitted_by)
        check_failure_payable(connection, review)


def _check_other_person(actor: Actor, sender: str) -> None:
    if actor.is_same_person(sender):
        raise Forbidden("own_validation", "You validated this, and its amount needs another person's eyes.")
