"""From the verdict on each signature to the decision on the document."""

from collections.abc import Sequence
from datetime import datetime

from app.domain.lockout import Attempt
from app.domain.mandate import MandateOutcome
from app.domain.terms import Decision, Reason, strictest
from app.domain.verdict import Verdict

_MISSING = Reason(code="signature_missing", message="No signature was found on the cheque.")
_UNMATCHED = Reason(code="unmatched_signature", message="The mandate is met, but another signature is in doubt.")
_LARGE = Reason(
    code="amount_needs_review", message="The bank's policy has a person look at this, or a missing, amount."
)


def decide(
    verdicts: Sequence[Verdict], mandate: MandateOutcome, needs_person: bool, locked_until: datetime | None
) -> tuple[Decision, list[Reason]]:
    """The decision, and its reasons with the weightiest first."""
    if not verdicts:
        return "reject", [_MISSING]
    holds: list[tuple[Decision, Reason]] = []
    # With one signature that explains the outcome by itself, the mandate has nothing to add.
    if len(verdicts) > 1 or mandate.decision != verdicts[0].decision:
        unmet = "too_few_signatures" if mandate.missing else "mandate_not_met"
        code = "mandate_met" if mandate.decision == "accept" else unmet
        holds.append((mandate.decision, Reason(code=code, message=mandate.message)))
    # Otherwise each extra image would be a free try for a forger.
    if mandate.decision == "accept" and any(verdict.decision != "accept" for verdict in verdicts):
        holds.append(("review", _UNMATCHED))
    if needs_person:
        holds.append(("review", _LARGE))
    if locked_until:
        message = f"After repeated failures, nothing is accepted automatically until {locked_until:%Y-%m-%d %H:%M} UTC."
        holds.append(("review", Reason(code="lockout", message=message)))
    forged: Decision = "reject" if any(verdict.has("known_forgery") for verdict in verdicts) else "accept"
    decision = strictest(mandate.decision, forged, *(at_best for at_best, _ in holds))
    for number, verdict in enumerate(verdicts, 1):
        prefix = f"Signature {number}: " if len(verdicts) > 1 else ""
        holds += [(verdict.decision, r.model_copy(update={"message": prefix + r.message})) for r in verdict.reasons]
    return decision, [reason for _, reason in sorted(holds, key=lambda hold: hold[0] != decision)]


def attempts(verdicts: Sequence[Verdict]) -> list[Attempt]:
    """What a document tells the lockout. A missing co-signature or a large amount is no failure."""
    failures: list[Attempt] = [
        "mismatch" if verdict.decision == "reject" else "doubtful"
        for verdict in verdicts
        if verdict.decision == "reject" or verdict.has("doubtful") or verdict.has("replay")
    ]
    # A cheque presented again must not forgive: anyone holding it could send it between forgeries.
    fresh = bool(verdicts) and not any(verdict.has("re_presented") for verdict in verdicts)
    return ["match"] if fresh and not failures else failures
