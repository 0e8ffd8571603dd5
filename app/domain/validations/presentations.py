"""One cheque presented more than once: the same account, transaction id and amount."""

from collections.abc import Sequence
from typing import NamedTuple

from app.domain.reasons import Why
from app.domain.validations.verdict import Verdict

_AGAIN = "The same cheque was presented before ({}){}."


class Presented(NamedTuple):
    """An earlier presentation of the cheque."""

    validation_id: str
    in_batch: bool
    paid: bool  # Accepted, by the service or by a reviewer.
    stopped: bool  # Refused by a reviewer, or called forged in a contest that is pending or approved.


def with_history(verdict: Verdict, original_id: str | None, earlier: Sequence[Presented], in_batch: bool) -> Verdict:
    """The verdict on ink that `original_id` first showed, on a cheque with these presentations, oldest first."""
    same_ink = any(one.validation_id == original_id for one in earlier)
    if cleared := next((one.validation_id for one in earlier if in_batch and one.in_batch), None):
        message = f"This cheque has been through clearing before ({cleared}). It may be paid already."
        verdict = verdict.held(Why.duplicate.because(message, cleared))
    # Presenting a cheque again must not get round a rejection, a reviewer or a customer who disowns it.
    elif stopped := next((one.validation_id for one in earlier if one.stopped), None):
        message = _AGAIN.format(stopped, ", and was refused or is disowned")
        verdict = verdict.held(Why.re_presented.because(message, stopped), "review")
    elif same_ink:
        message = _AGAIN.format(original_id, "" if earlier[-1].paid else ", and is not cleared")
        verdict = verdict.held(Why.re_presented.because(message, original_id), None if earlier[-1].paid else "review")
    if original_id and not same_ink:
        source = "a signature presented before" if original_id.startswith("val_") else "a signature on file"
        message = f"This is a copy of {source} ({original_id}). Nobody signs twice exactly alike."
        verdict = verdict.held(Why.replay.because(message, original_id))
    return verdict
