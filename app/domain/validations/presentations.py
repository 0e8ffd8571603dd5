"""One cheque presented more than once: the same account, transaction id and amount."""

from collections.abc import Sequence
from typing import NamedTuple

from app.domain.terms import Decision, Reason


class Presented(NamedTuple):
    """An earlier presentation of the cheque."""

    validation_id: str
    in_batch: bool
    paid: bool  # Accepted, by the service or by a reviewer.
    refused: bool  # By a reviewer.
    disowned: bool  # A contest that is pending or approved says that it is forged.


def seen_before(original_id: str | None, earlier: Sequence[Presented], in_batch: bool) -> list[tuple[Decision, Reason]]:
    """What history has against a signature whose ink was first shown by `original_id`. `earlier` is oldest first."""
    same_ink = any(one.validation_id == original_id for one in earlier)
    holds: list[tuple[Decision, Reason]] = []
    if cleared := next((one.validation_id for one in earlier if in_batch and one.in_batch), None):
        message = f"This cheque has been through clearing before ({cleared}). It may be paid already."
        holds.append(("review", Reason(code="duplicate", message=message, subject_id=cleared)))
    # Presenting a cheque again must not get round a rejection, a reviewer or a customer who disowns it.
    elif stopped := next((one.validation_id for one in earlier if one.disowned or one.refused), None):
        holds.append(("review", _again(stopped, ", and was refused or is disowned")))
    elif same_ink and original_id:
        paid = earlier[-1].paid
        holds.append(
            ("accept", _again(original_id, "")) if paid else ("review", _again(original_id, ", and is not cleared"))
        )
    if original_id and not same_ink:
        source = "a signature presented before" if original_id.startswith("val_") else "a reference signature"
        message = f"This is a copy of {source} ({original_id}). Nobody signs twice exactly alike."
        holds.append(("review", Reason(code="replay", message=message, subject_id=original_id)))
    return holds


def _again(validation_id: str, state: str) -> Reason:
    message = f"The same cheque was presented before ({validation_id}){state}."
    return Reason(code="re_presented", message=message, subject_id=validation_id)
