"""What the bank does about an item now. A decision never changes; this follows reviews, contests and the policy."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from app.domain.reasons import ReturnReason
from app.domain.terms import Decision, Disposition

Release = Literal["budget", "deadline"]
Cause = Annotated[
    Literal["decision", "reviewer", "contest", "budget", "deadline"], Field(description="What set the disposition.")
]
Person = Annotated[str | None, Field(description="Who set it: the reviewer, or who approved or proposed the contest.")]


class Disposed(BaseModel):
    disposition: Disposition
    disposition_cause: Cause = "decision"
    disposed_by: Person = None
    return_reason: ReturnReason | None = None


class Word(NamedTuple):
    """A person's."""

    by: str
    at: datetime


class Handling(NamedTuple):
    """What has become of an item that was held for a person."""

    resolution: Literal["accept", "reject"] | None = None
    resolved: Word | None = None
    return_reason: ReturnReason | None = None  # If the reviewer chose one.
    released_by: Release | None = None
    released_as: Disposition | None = None


class Contested(NamedTuple):
    forged: Word | None = None
    vindicated: Word | None = None  # Its signatures are confirmed as genuine, and nothing else stands in the way.
    disowned: Word | None = None  # Called forged, and waiting for a second person.


UNCONTESTED = Contested()


def dispose(
    decision: Decision | None, reason: ReturnReason, handling: Handling | None, contested: Contested = UNCONTESTED
) -> Disposed:
    """`decision` is None for an item that failed, and `handling` for one that no person had to look at."""
    if contested.forged:
        return _set("return", "contest", contested.forged, "Z")
    disposed, last_word = _uncontested(decision, reason, handling), handling and handling.resolved
    # Two people outrank a reviewer, unless the reviewer decided knowing what they had said.
    if (vindicated := contested.vindicated) and disposed.disposition != "pay":
        disposed = disposed if last_word and last_word.at > vindicated.at else _set("pay", "contest", vindicated)
    if contested.disowned and disposed.disposition == "pay":
        return _set("held", "contest", contested.disowned)
    return disposed


def _uncontested(decision: Decision | None, reason: ReturnReason, handling: Handling | None) -> Disposed:
    match handling:
        case Handling(resolution="accept"):
            return _set("pay", "reviewer", handling.resolved)
        case Handling(resolution="reject"):
            return _set("return", "reviewer", handling.resolved, handling.return_reason or reason)
        case Handling(released_by=str(cause), released_as=str(disposition)):
            return _set(disposition, cause, None, reason if disposition == "return" else None)
        case None if decision == "accept":
            return _set("pay", "decision")
        case None if decision == "reject":
            return _set("return", "decision", None, reason)
    return _set("held", "decision", None, reason if decision == "reject" else None)


def _set(
    disposition: Disposition, cause: Cause, word: Word | None = None, reason: ReturnReason | None = None
) -> Disposed:
    by = word.by if word else None
    return Disposed(disposition=disposition, disposition_cause=cause, disposed_by=by, return_reason=reason)
