"""What a validation's contests say about paying it."""

from collections.abc import Sequence

from app.domain.accounts.account import Account
from app.domain.accounts.mandate import check_mandate
from app.domain.proposals import Contest
from app.domain.reasons import Why
from app.domain.validations.disposition import Contested, Word
from app.domain.validations.validation import Validation

# A genuine signature does not answer these.
_OTHER_DOUBTS = Why.duplicate, Why.replay, Why.re_presented, Why.amount_needs_review, Why.facsimile_over_limit


def contested(validation: Validation, account: Account, contests: Sequence[Contest]) -> Contested:
    approved = {
        Word(one.decided_by, one.decided_at): one
        for one in contests
        if one.status == "approved" and one.decided_by and one.decided_at
    }
    forged = next((word for word, one in approved.items() if one.actual == "forged"), None)
    disowned = (Word(c.proposed_by, c.proposed_at) for c in contests if (c.status, c.actual) == ("pending", "forged"))
    latest = max(approved, key=lambda word: word.at, default=None)
    genuine = [one for one in contests if (one.status, one.actual) == ("approved", "genuine")]
    still_open = latest and not (account.closed_at and account.closed_at < latest.at)
    vindicated = latest if still_open and genuine and _is_payable(validation, account, genuine) else None
    return Contested(forged, vindicated, next(disowned, None))


def _is_payable(validation: Validation, account: Account, genuine: Sequence[Contest]) -> bool:
    if any(map(validation.has, _OTHER_DOUBTS)):
        return False
    if validation.has(Why.remotely_created):
        return True
    signers: dict[str | None, str | None] = {r.id: r.signatory_id for r in validation.results if r.decision == "accept"}
    signers |= {one.result_id: one.signatory_id for one in genuine}
    if any(result.id not in signers for result in validation.results):
        return False
    mandate = account.mandate(version := validation.mandate.version)
    # With no result, two people have seen a signature that the service did not find.
    signed = set(filter(None, signers.values())) if validation.results else mandate.signatories
    outcome = check_mandate(mandate, version, validation.created_at.date(), signed, (), *validation.money)
    return outcome.decision == "accept"
