"""A validation as a caller sees it. The stored one is in `domain/validations/validation.py`."""

from datetime import datetime

from pydantic import Field

from app.domain.accounts.mandate import MandateOutcome
from app.domain.reasons import Reason
from app.domain.roles import Actor
from app.domain.terms import Amount, Decision, Method, Placed, strictest
from app.domain.validations import validation as stored
from app.domain.validations.disposition import Disposed
from app.domain.validations.verdict import Cue, ReferenceDistance, Thresholds
from app.imaging.ink import Document
from app.matching.calibration import Channel


class Result(Placed):
    """One signature on the document, against the signatory whom it is most like."""

    id: str
    image: int = Field(description="Which of the images sent, from 0.")
    signatory_id: str
    profile_version: int
    decision: Decision
    score: float | None = Field(description="Null during a lockout, as is the distance, except to a reviewer.")
    channel: Channel = Field(
        description="`paper`, a `coarse` image against paper, or a pad's `drawing`, `timing` or `pressure`."
    )
    manhattan_distance: int | None
    thresholds: Thresholds
    nearest_sample_id: str
    references: list[ReferenceDistance]
    cues: list[Cue]
    reasons: list[Reason]
    learnable: bool = Field(description="False where the image left any doubt about the ink.")


class Validation(Disposed):
    id: str
    account_id: str
    decision: Decision
    score: float | None = Field(
        description="Higher is more genuine; the lowest of several. Null with no signature, and during a lockout."
    )
    risk: float | None = Field(description="The loss to expect from paying it. Null if release 0.1.0 decided it.")
    manhattan_distance: int | None = Field(description="That signature's D to its nearest reference.")
    reasons: list[Reason] = Field(description="The weightiest first.")
    results: list[Result]
    mandate: MandateOutcome
    re_presented: str | None = Field(description="The earlier validation of this same cheque.")
    document: Document
    transaction_id: str | None
    amount: Amount | None
    currency: str | None
    batch_id: str | None
    file_digests: list[str] = Field(description="SHA-256 of each file sent.")
    method: Method
    method_version: str
    policy_version: int
    validated_by: str
    created_at: datetime


def shown_to(actor: Actor, record: stored.Validation) -> Validation:
    fields = vars(record) | vars(record.disposed) | {"risk": record.stake.risk if record.stake else None}
    shown = Validation.model_validate(fields, from_attributes=True)
    if record.is_withheld_from(actor):
        judged: list[Validation | Result] = [shown, *shown.results]
        for part in judged:
            part.score, part.manhattan_distance, part.reasons = None, None, record.discreet(part.reasons)
        for result in shown.results:
            result.decision, result.cues, result.references = strictest(result.decision, "review"), [], []
        if (mandate := record.mandate).decision != "reject":
            shown.mandate = MandateOutcome(
                version=mandate.version, decision="review", rule=None, message=stored.WITHHELD
            )
    return shown
