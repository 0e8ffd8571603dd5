"""Cheques that the customer has agreed need no handwritten signature: stamped ones, and remotely created ones."""

from collections.abc import Sequence
from decimal import Decimal

from app.domain.accounts.arrangements import Facsimile, Limit
from app.domain.reasons import Reason, Why
from app.domain.terms import Decision
from app.domain.validations.verdict import Verdict
from app.imaging.ink import Finding

_REMOTE = "This cheque is marked as remotely created, so it has no signature. "


def as_facsimile(
    verdict: Verdict, stamp: Facsimile, findings: Sequence[Finding], amount: Decimal | None, currency: str | None
) -> Verdict:
    """Two people have vouched for this very ink, so its score does not decide."""
    if stamp.limit.covers(amount, currency):
        reason = Why.facsimile.because(f"This is the facsimile that is authorised up to {stamp.limit}.", stamp.id)
    else:
        message = f"This is a facsimile that is authorised only for a stated amount of up to {stamp.limit}."
        reason = Why.facsimile_over_limit.because(message, stamp.id)
    news = {"decision": Why[reason.code].at_best, "reasons": [reason]}
    return verdict.model_copy(update=news).with_findings(findings)


def remotely_created(
    limit: Limit | None, amount: Decimal | None, currency: str | None, numbered: bool
) -> tuple[Decision, Reason]:
    if not numbered:
        return "review", Why.remotely_created.because(f"{_REMOTE}With no number, a duplicate of it could not be told.")
    if limit and limit.covers(amount, currency):
        return "accept", Why.remotely_created.because(f"{_REMOTE}The account pays such cheques up to {limit}.")
    rule = f"pays such cheques only up to {limit}" if limit else "has no rule to pay such cheques"
    return "review", Why.remotely_created.because(f"{_REMOTE}The account {rule}.")
