"""From the verdict on each signature to the decision on the document."""

from collections.abc import Sequence
from datetime import datetime

from app.domain.accounts.mandate import MandateOutcome
from app.domain.terms import Decision, Reason, strictest
from app.domain.validations.verdict import Verdict

_MISSING = Reason(code="signature_missing", message="No signature was found on the cheque.")
_UNMATCHED = Reason(code="unmatched_signature", message="The mandate is met, but another signature is in doubt.")
_LARGE = Reason(
    code="amount_needs_review", message="The bank's policy has a person look at this, or a missing, amount."
)


def who_signed(verdicts: Sequence[tuple[str, Verdict]]) -> tuple[set[str], set[str]]:
    """Those who signed beyond doubt, and those who may have, from each signature's signatory and verdict."""
    sure = {name for name, verdict in verdicts if verdict.decision == "accept"}
    maybe: set[str] = set()
    doubtful = [(name, verdict) for name, verdict in verdicts if verdict.decision == "review"]
    # A signature that passes for two people may be either's, and is still only one signature.
    for name, verdict in sorted(doubtful, key=lambda pair: pair[1].has("passes_for_two")):
        others = [r.subject_id for r in verdict.reasons if r.code == "passes_for_two" and r.subject_id]
        maybe.add(next((one for one in (name, *others) if one not in sure | maybe), name))
    return sure, maybe


def decide(
    verdicts: Sequence[Verdict],
    mandate: MandateOutcome,
    met_if_genuine: bool,
    needs_person: bool,
    locked_until: datetime | None,
) -> tuple[Decision, list[Reason]]:
    """The decision, and its reasons with the weightiest first."""
    if not verdicts:
        return "reject", [_MISSING]
    holds: list[tuple[Decision, Reason]] = []
    if locked_until:
        message = f"After repeated failures, nothing is accepted automatically until {locked_until:%Y-%m-%d %H:%M} UTC."
        holds.append(("review", Reason(code="lockout", message=message)))
    # The mandate has nothing to add only where one signature is all that it needs.
    if len(verdicts) > 1 or not met_if_genuine:
        unmet = "too_few_signatures" if mandate.missing else "mandate_not_met"
        code = "mandate_met" if mandate.decision == "accept" else unmet
        holds.append((mandate.decision, Reason(code=code, message=mandate.message)))
    # Otherwise each extra image would be a free try for a forger.
    if mandate.decision == "accept" and any(verdict.decision != "accept" for verdict in verdicts):
        holds.append(("review", _UNMATCHED))
    if needs_person:
        holds.append(("review", _LARGE))
    forged: Decision = "reject" if any(verdict.has("known_forgery") for verdict in verdicts) else "accept"
    decision = strictest(mandate.decision, forged, *(at_best for at_best, _ in holds))
    for number, verdict in enumerate(verdicts, 1):
        prefix = f"Signature {number}: " if len(verdicts) > 1 else ""
        own = [(verdict.decision, r.model_copy(update={"message": prefix + r.message})) for r in verdict.reasons]
        holds = own + holds if len(verdicts) == 1 and verdict.decision == "reject" else holds + own
    return decision, [reason for _, reason in sorted(holds, key=lambda hold: hold[0] != decision)]
