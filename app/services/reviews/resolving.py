"""A reviewer's decision on an item."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from app.domain.accounts.account import Account
from app.domain.accounts.lockout import LockoutRule
from app.domain.accounts.mandate import check_mandate
from app.domain.errors import Conflict, Forbidden
from app.domain.reasons import Why
from app.domain.roles import Actor
from app.domain.terms import Amount, Identifier, Label, Note, Strict
from app.domain.validations.decision import who_signed
from app.domain.validations.review import Review
from app.domain.validations.validation import Validation
from app.services.approvals.contests import Claim, contesting
from app.services.retries import until_fresh
from app.services.reviews.queue import UNCLAIMED, in_hand
from app.services.validation.lockouts import forgive
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import accounts, proposals, reviews, validations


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


@until_fresh
def resolve_review(
    ledger: Ledger, rule: LockoutRule, actor: Actor, validation_id: str, request: Resolution
) -> Resolved:
    with ledger.write() as connection:
        review, contest_id = in_hand(ledger, connection, actor, validation_id), None
        validation = validations.find(connection, validation_id)
        account = accounts.find(connection, validation.account_id, lock=True)
        about_amount = validation.has(Why.amount_needs_review) or (
            validation.mandate.needs_amount and request.amount is not None
        )
        if about_amount and actor.is_same_person(validation.validated_by):
            raise Forbidden("own_validation", "You validated this, and its amount needs another person's eyes.")
        if request.resolution == "accept":
            _check_payable(connection, account, validation, request.amount)
            forgive(ledger, connection, rule, actor, account, validation)
        if request.learn:
            actual: Label = "genuine" if request.resolution == "accept" else "forged"
            claim = Claim(actual=actual, result_id=request.result_id, note=request.note)
            contest_id = contesting(ledger, connection, actor, validation, claim).id
        news = request.model_dump(include={"resolution", "note"}) | UNCLAIMED
        review = reviews.change(
            connection, review, **news, status="resolved", resolved_by=actor.person, resolved_at=ledger.now()
        )
        told = request.model_dump(mode="json", include={"resolution", "amount"}) | {
            "transaction_id": validation.transaction_id
        }
        ledger.record(connection, actor, "review.resolved", account.id, validation_id, **told)
    return Resolved(**dict(review), contest_id=contest_id)


def _check_payable(connection: Connection, account: Account, validation: Validation, amount: Decimal | None) -> None:
    """A reviewer judges the signatures. What else forbids paying is not theirs to overrule."""
    account.check_open()
    money = validation.amount, validation.currency
    presented = validations.presentations(connection, account.id, validation.transaction_id, *money)
    related = [validation.id, *(one.validation_id for one in presented), *validation.subjects(Why.replay)]
    for contest_id in proposals.disowned(connection, related).values():
        message = f"Contest {contest_id} says that this is forged. If it is wrong, decline or reverse it first."
        raise Conflict("contested_as_forged", message)
    mandate = account.mandate(version := validation.mandate.version)
    if amount is not None and (validation.amount is None or validation.currency != mandate.currency):
        # With no currency, the amount that was stated may be in the mandate's.
        money = amount if validation.currency else max(amount, validation.amount or amount), mandate.currency
    sure, maybe = who_signed(validation.results)
    if validation.has(Why.signature_unclear):  # The reviewer has seen signatures that the service could not read.
        maybe = set(mandate.signatories)
    outcome = check_mandate(mandate, version, validation.created_at.date(), sure | maybe, (), *money)
    if outcome.decision != "accept":
        advice = " Give the `amount` in that currency." if outcome.needs_amount else ""
        raise Conflict("mandate_not_met", outcome.message + advice)
