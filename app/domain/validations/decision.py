"""From the verdict on each signature to the decision on the document."""

from collections.abc import Sequence
from datetime import datetime

from app.domain.accounts.mandate import MandateOutcome
from app.domain.reasons import Reason, Why
from app.domain.terms import Decision, strictest
from app.domain.validations.validation import Result
from app.domain.validations.verdict import Verdict

Hold = tuple[Decision, Reason]  # A reason, and the best decision that it allows.
_MISSING = Why.signature_missing.because("No signature was found on the document.")
_UNCLEAR = Why.signature_unclear.because("A signature may have been missed or misread. A person should look.")
_UNMATCHED = Why.unmatched_signature.because("The mandate is met, but another signature is in doubt.")
_LARGE = Why.amount_needs_review.because("The bank's policy has a person look at this, or a missing, amount.")
_LOCKED = "After repeated failures, nothing is accepted automatically until {:%Y-%m-%d %H:%M} UTC."


def who_signed(results: Sequence[Result]) -> tuple[set[str], set[str]]:
    """The signatories who signed beyond doubt, and those who may have."""
    sure = {result.signatory_id for result in results if result.decision == "accept"}
    maybe: set[str] = set()
    # A signature that passes for two people may be either's, and is still only one signature.
    for result in sorted((r for r in results if r.decision == "review"), key=lambda r: r.has(Why.passes_for_two)):
        possible = result.signatory_id, *result.subjects(Why.passes_for_two)
        maybe.add(next((one for one in possible if one not in sure | maybe), result.signatory_id))
    return sure, maybe


def decide_unsigned(
    first: Hold | None, history: Hold | None, needs_person: bool, locked_until: datetime | None, unclear: bool
) -> tuple[Decision, list[Reason]]:
    """For a document with no signature. `first` is the account's rule for it, if it is meant to have none."""
    holds = [first or (("review", _UNCLEAR) if unclear else ("reject", _MISSING)), *filter(None, [history])]
    if first:
        holds += [("review", reason) for reason in (*_locked(locked_until), *[_LARGE] * needs_person)]
    decision = strictest(*(at_best for at_best, _ in holds))
    return decision, _weightiest_first(holds, decision)


def decide(
    verdicts: Sequence[Verdict],
    mandate: MandateOutcome,
    met_if_genuine: bool,
    needs_person: bool,
    locked_until: datetime | None,
    unclear: bool = False,
) -> tuple[Decision, list[Reason]]:
    """The decision, and its reasons with the weightiest first. `unclear` says that a signature may have been missed."""
    found = _locked(locked_until)
    # The mandate has nothing to add only where one signature is all that it needs.
    if len(verdicts) > 1 or not met_if_genuine:
        unmet = Why.too_few_signatures if mandate.missing else Why.mandate_not_met
        found.append((Why.mandate_met if mandate.decision == "accept" else unmet).because(mandate.message))
    # Otherwise each extra image would be a free try for a forger.
    if mandate.decision == "accept" and any(verdict.decision != "accept" for verdict in verdicts):
        found.append(_UNMATCHED)
    if needs_person:
        found.append(_LARGE)
    holds = [(mandate.decision if r.code == Why.mandate_not_met else Why[r.code].at_best, r) for r in found]
    forged: Decision = "reject" if any(verdict.has(Why.known_forgery) for verdict in verdicts) else "accept"
    decision = strictest(mandate.decision, forged, *(at_best for at_best, _ in holds))
    if unclear and decision == "reject" != forged:
        decision, holds = "review", [("review", _UNCLEAR), *holds]
    for number, verdict in enumerate(verdicts, 1):
        prefix = f"Signature {number}: " if len(verdicts) > 1 else ""
        own = [(verdict.decision, r.model_copy(update={"message": prefix + r.message})) for r in verdict.reasons]
        holds = own + holds if len(verdicts) == 1 and verdict.decision == "reject" else holds + own
    return decision, _weightiest_first(holds, decision)


def _locked(until: datetime | None) -> list[Reason]:
    return [Why.lockout.because(_LOCKED.format(until))] if until else []


def _weightiest_first(holds: Sequence[Hold], decision: Decision) -> list[Reason]:
    return [reason for _, reason in sorted(holds, key=lambda hold: hold[0] != decision)]
