"""A validation as it is stored, which never changes, and as each caller may see it."""

import json
from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from app.domain.accounts.mandate import MandateOutcome
from app.domain.errors import NotFound
from app.domain.roles import Actor, Permission
from app.domain.terms import Amount, Decision, Method, Reason, strictest
from app.domain.validations.verdict import Cue, ReferenceDistance, Thresholds, Verdict
from app.imaging.ink import Document
from app.services.accounts.viewing import account_row
from app.services.images.reading import Placed
from app.services.installation.bank import Bank
from app.storage.database import AnyRow
from app.storage.paging import Page, Paging, matching, page_of
from app.storage.tables import results, validations

# Each would tell a forger whether a try was good enough.
TELLING = frozenset({"match", "doubtful", "mandate_met", "mandate_not_met", "unmatched_signature", "passes_for_two"})
_WITHHELD = "During a lockout, only a reviewer sees how closely it matched."


class ResultRecord(Verdict, Placed):
    id: str
    image: int
    signatory_id: str
    profile_version: int
    learnable: bool


class ValidationRecord(BaseModel):
    id: str
    account_id: str
    decision: Decision
    score: float | None
    manhattan_distance: int | None
    reasons: list[Reason]
    results: list[ResultRecord]
    mandate: MandateOutcome
    re_presented: str | None
    document: Document
    transaction_id: str | None
    amount: Amount | None
    currency: str | None
    batch_id: str | None
    file_digests: list[str]
    method: Method
    method_version: str
    policy_version: int
    validated_by: str
    created_at: datetime

    def has(self, code: str) -> bool:
        return any(reason.code == code for reason in self.reasons)

    def is_withheld_from(self, actor: Actor) -> bool:
        return self.has("lockout") and not actor.may(Permission.oversee)


class Result(Placed):
    """One signature on the document, against the signatory whom it is most like."""

    id: str
    image: int = Field(description="Which of the images sent, from 0.")
    signatory_id: str
    profile_version: int
    decision: Decision
    score: float | None = Field(description="Null during a lockout, as is the distance, except to a reviewer.")
    manhattan_distance: int | None
    thresholds: Thresholds
    nearest_sample_id: str
    references: list[ReferenceDistance]
    cues: list[Cue]
    reasons: list[Reason]
    learnable: bool = Field(description="False where print could not be separated from the ink.")


class Validation(BaseModel):
    id: str
    account_id: str
    decision: Decision
    score: float | None = Field(
        description="Higher is more genuine; the lowest of several. Null with no signature, and during a lockout."
    )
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
    file_digests: list[str] = Field(description="SHA-256 of each file sent. Only the cleaned ink is kept.")
    method: Method
    method_version: str
    policy_version: int
    validated_by: str
    created_at: datetime


class ValidationFilter(Paging):
    decision: Decision | None = None


def shown_to(actor: Actor, record: ValidationRecord) -> Validation:
    shown = Validation.model_validate(record, from_attributes=True)
    if record.is_withheld_from(actor):
        judged: list[Validation | Result] = [shown, *shown.results]
        for part in judged:
            part.score, part.manhattan_distance, part.reasons = None, None, untelling(part.reasons, record.decision)
        for result in shown.results:
            result.decision, result.cues, result.references = strictest(result.decision, "review"), [], []
        if record.mandate.decision != "reject":
            shown.mandate = MandateOutcome(
                version=record.mandate.version, decision="review", rule=None, message=_WITHHELD
            )
    return shown


def untelling(reasons: Sequence[Reason], decision: Decision) -> list[Reason]:
    """A rejection keeps its cause, but not the distance that `hausdorff` quotes."""
    return [
        reason.model_copy(update={"message": f"It does not match. {_WITHHELD}"})
        if reason.code == "mismatch"
        else reason
        for reason in reasons
        if reason.code not in TELLING or (reason.code, decision) == ("mandate_not_met", "reject")
    ]


def whole(connection: Connection, rows: Sequence[AnyRow]) -> list[ValidationRecord]:
    """Validations with their results, in one more query however many there are."""
    parts: dict[str, list[ResultRecord]] = {row.id: [] for row in rows}
    query = select(results).where(results.c.validation_id.in_(parts)).order_by(results.c.position)
    for result in connection.execute(query):
        parts[result.validation_id].append(ResultRecord.model_validate_json(result.detail))
    return [ValidationRecord(**json.loads(row.detail), results=parts[row.id]) for row in rows]


def find_validation(connection: Connection, validation_id: str) -> ValidationRecord:
    row = connection.execute(select(validations).filter_by(id=validation_id)).first()
    if row is None:
        raise NotFound("validation", validation_id)
    return whole(connection, [row])[0]


def read_validation(bank: Bank, validation_id: str) -> ValidationRecord:
    with bank.database.read() as connection:
        return find_validation(connection, validation_id)


def list_validations(bank: Bank, actor: Actor, account_id: str, wanted: ValidationFilter) -> Page[Validation]:
    query = matching(select(validations), account_id=account_id, decision=wanted.decision)
    with bank.database.read() as connection:
        account_row(connection, account_id)
        rows, cursor = page_of(connection, query, validations.c.id, wanted.cursor, wanted.limit, newest_first=True)
        return Page(items=[shown_to(actor, record) for record in whole(connection, rows)], next_cursor=cursor)
