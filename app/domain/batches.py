"""A batch, and the outcome of each of its items."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.domain.paging import Paging
from app.domain.reasons import Reason, ReturnReason

Status = Literal["receiving", "running", "done", "failed", "cancelled"]
Outcome = Literal["pending", "accept", "review", "reject", "failed", "cancelled"]


class Batch(BaseModel):
    id: str
    kind: Literal["cash_letter", "zip"]
    status: Status = Field(description="`failed` means that the file never arrived whole; send it again.")
    total: int
    processed: int
    accept: int
    review: int
    reject: int
    failed: int
    findings: list[Reason] = Field(description="About the file as a whole, such as control totals that disagree.")
    submitted_by: str
    submitted_at: datetime
    finished_at: datetime | None


class BatchItem(BaseModel):
    position: int
    record: str = Field(description="Where it stands in the file.")
    account_id: str | None
    transaction_id: str | None
    amount: str | None
    currency: str | None
    outcome: Outcome
    resolution: Literal["accept", "reject"] | None = Field(description="A reviewer's, once there is one.")
    return_reason: ReturnReason | None = Field(description="K signature missing, L irregular, Z forgery.")
    score: float | None
    code: str | None
    message: str | None
    validation_id: str | None
    re_presented: str | None = Field(description="The earlier validation of this same cheque: it may be paid already.")


class ItemFilter(Paging):
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,9}$", description="The previous page's `next_cursor`.")
    outcome: Outcome | None = None
