"""What forbids paying a held item, whatever its signatures look like."""

from collections.abc import Collection, Sequence
from decimal import Decimal

from app.domain.accounts.account import Account
from app.domain.accounts.mandate import check_mandate
from app.domain.errors import Conflict, Invalid
from app.domain.reasons import Why
from app.domain.validations.decision import who_signed
from app.domain.validations.presentations import Presented, paid_in_clearing
from app.domain.validations.review import Review
from app.domain.validations.validation import Validation
from app.storage.database import Connection
from app.storage.queries import accounts, proposals, validations


def check_payable(
    connection: Connection,
    account: Account,
    validation: Validation,
    amount: Decimal | None = None,
    seen: Collection[str] = (),
) -> None:
    """`amount` is the reviewer's, in the mandate's currency, and `seen` those whose signatures they can see."""
    account.check_open()
    presented = validations.presentations(connection, account.id, validation.transaction_id, *validation.money)
    _check_not_disowned(connection, [validation.id, *(one.id for one in presented), *validation.subjects(Why.replay)])
    # A reviewer who was told of the repeat may pay it: the first may have bounced.
    if not validation.subjects(Why.duplicate, Why.re_presented):
        _check_not_paid(validation.id, presented)
    for sample_id in validation.subjects(Why.known_forgery):
        message = f"This is the known forgery {sample_id}. If it is genuine, that takes a contest and a second person."
        raise Conflict("known_forgery", message)
    if not validation.has(Why.remotely_created):
        _check_mandate(account, validation, amount, seen)


def check_failure_payable(connection: Connection, review: Review) -> None:
    """Nothing of an item that failed was checked, so its reviewer has been told of nothing."""
    if not review.account_id:
        raise Invalid("account_needed", "Its account could not be read. Give it, to pay the item.", "account_id")
    if review.amount is None:
        raise Invalid(
            "amount_needed", "Its amount is missing, or could not be read. Give it, to pay the item.", "amount"
        )
    if accounts.exists(connection, review.account_id):
        accounts.find(connection, review.account_id, lock=True).check_open()
    presented = validations.presentations(
        connection, review.account_id, review.transaction_id, review.amount, review.currency
    )
    _check_not_disowned(connection, [one.id for one in presented])
    _check_not_paid(review.id, presented)


def _check_not_disowned(connection: Connection, validation_ids: Sequence[str]) -> None:
    for contest_id in proposals.disowned(connection, validation_ids).values():
        message = f"Contest {contest_id} says that this is forged. If it is wrong, decline or reverse it first."
        raise Conflict("contested_as_forged", message)


def _check_not_paid(own_id: str, presented: Sequence[Presented]) -> None:
    if paid := paid_in_clearing(own_id, presented):
        raise Conflict("already_paid", f"This cheque has been paid in batch {paid.batch_id} ({paid.id}).")


def _check_mandate(account: Account, validation: Validation, amount: Decimal | None, seen: Collection[str]) -> None:
    mandate, money = account.mandate(version := validation.mandate.version), validation.money
    if strangers := set(seen) - set(mandate.signatories):
        raise Invalid("not_a_signatory", f"{min(strangers)} could not sign on this account.", "signed_by")
    if amount is not None and (validation.amount is None or validation.currency != mandate.currency):
        # With no currency, the amount that was stated may be in the mandate's.
        money = amount if validation.currency else max(amount, validation.amount or amount), mandate.currency
    sure, maybe = who_signed(validation.results)
    signed = {
        *sure,
        *maybe,
        *seen,
        *(result.signatory_id for result in validation.results if result.decision == "reject"),
    }
    if validation.has(Why.signature_unclear) or not validation.results:  # The reviewer sees what the service could not.
        signed = set(mandate.signatories)
    outcome = check_mandate(mandate, version, validation.created_at.date(), signed, (), *money)
    if outcome.decision != "accept":
        advice = " Give the `amount` in that currency." * outcome.needs_amount
        advice += " If you can see their signatures, name them in `signed_by`." * bool(outcome.missing)
        raise Conflict("mandate_not_met", outcome.message + advice)
