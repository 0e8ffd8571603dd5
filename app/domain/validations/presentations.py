"""One cheque presented more than once: the same account, transaction id and amount."""

from collections.abc import Sequence
from typing import NamedTuple

from app.domain.reasons import Reason, Why
from app.domain.terms import Decision
from app.domain.validations.verdict import Verdict

_AGAIN = "The same cheque was presented before ({}){}."


class Presented(NamedTuple):
    """An earlier presentation of the cheque."""

    id: str  # Of its validation or, if it failed, of its review.
    batch_id: str | None
    paid: bool
    stopped: bool  # Refused by a reviewer, or called forged in a contest that is pending or approved.


def by_history(original_id: str | None, earlier: Sequence[Presented], in_batch: bool) -> tuple[Decision, Reason] | None:
    """The best that these presentations, oldest first, allow a cheque whose ink `original_id` first showed; and why."""
    if cleared := next((one.id for one in earlier if in_batch and one.batch_id), None):
        message = f"This cheque has been through clearing before ({cleared}). It may be paid already."
        return "review", Why.duplicate.because(message, cleared)
    # Presenting a cheque again must not get round a rejection, a reviewer or a customer who disowns it.
    if stopped := next((one.id for one in earlier if one.stopped), None):
        return "review", Why.re_presented.because(_AGAIN.format(stopped, ", and was refused or is disowned"), stopped)
    if any(one.id == original_id for one in earlier):
        message = _AGAIN.format(original_id, "" if earlier[-1].paid else ", and is not cleared")
        return "accept" if earlier[-1].paid else "review", Why.re_presented.because(message, original_id)
    return None


def paid_in_clearing(own_id: str, presented: Sequence[Presented]) -> Presented | None:
    return next((one for one in presented if one.paid and one.batch_id and one.id != own_id), None)


def with_history(verdict: Verdict, original_id: str | None, earlier: Sequence[Presented], in_batch: bool) -> Verdict:
    if history := by_history(original_id, earlier, in_batch):
        verdict = verdict.held(history[1], history[0])
    if original_id and all(one.id != original_id for one in earlier):
        source = "a signature presented before" if original_id.startswith(("val_", "item ")) else "a signature on file"
        message = f"This is a copy of {source} ({original_id}). Nobody signs twice exactly alike."
        verdict = verdict.held(Why.replay.because(message, original_id))
    return verdict
