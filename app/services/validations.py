"""A validation as it is stored and read. It never changes."""

import json
from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from app.domain.errors import NotFound
from app.domain.mandate import MandateOutcome
from app.domain.terms import Amount, Decision, Method, Reason
from app.domain.verdict import Verdict
from app.imaging.ink import Document
from app.services.accounts import account_row
from app.services.bank import Bank
from app.services.paging import Page, Paging, matching, page_of
from app.services.reading import Placed
from app.storage.database import AnyRow
from app.storage.tables import results, validations


class Result(Verdict, Placed):
    """One signature on the document, against the signatory whom it is most like."""

    id: str
    image: int = Field(description="Which of the images sent, from 0.")
    signatory_id: str
    profile_version: int
    learnable: bool = Field(description="False where print could not be separated from the ink.")


class Validation(BaseModel):
    id: str
    account_id: str
    decision: Decision
    score: float | None = Field(description="Higher is more genuine; the lowest of several. Null with no signature.")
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


def whole(connection: Connection, rows: Sequence[AnyRow]) -> list[Validation]:
    """Validations with their results, in one more query however many there are."""
    parts: dict[str, list[Result]] = {row.id: [] for row in rows}
    query = select(results).where(results.c.validation_id.in_(parts)).order_by(results.c.position)
    for result in connection.execute(query):
        parts[result.validation_id].append(Result.model_validate_json(result.detail))
    return [Validation(**json.loads(row.detail), results=parts[row.id]) for row in rows]


def find_validation(connection: Connection, validation_id: str) -> Validation:
    row = connection.execute(select(validations).filter_by(id=validation_id)).first()
    if row is None:
        raise NotFound("validation", validation_id)
    return whole(connection, [row])[0]


def read_validation(bank: Bank, validation_id: str) -> Validation:
    with bank.database.read() as connection:
        return find_validation(connection, validation_id)


def list_validations(bank: Bank, account_id: str, wanted: ValidationFilter) -> Page[Validation]:
    query = matching(select(validations), account_id=account_id, decision=wanted.decision)
    with bank.database.read() as connection:
        account_row(connection, account_id)
        rows, cursor = page_of(connection, query, validations.c.id, wanted.cursor, wanted.limit, newest_first=True)
        return Page(items=whole(connection, rows), next_cursor=cursor)
