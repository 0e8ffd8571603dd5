"""A batch, and the outcome of each of its items."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.domain.paging import Paging
from app.domain.reasons import Reason, ReturnReason
from app.domain.terms import Disposition
from app.domain.validations.disposition import Cause, Person

Status = Literal["receiving", "running", "done", "failed", "cancelled"]
Outcome = Literal["pending", "accept", "review", "reject", "failed", "cancelled"]
INFORMATION_ONLY = "preliminary"  # Such an item is neither paid nor returned: it will come again.
_FAILURES: dict[str, ReturnReason] = {
    "account_closed": "D",
    "account_not_found": "E",
    "bad_account": "E",
    "bad_on_us": "E",
    "other_bank": "R",
    **dict.fromkeys(("no_front_image", "not_a_cheque", "several_cheques", "blank", "noisy", "too_small"), "U"),
    **dict.fromkeys(("unsupported_format", "damaged_file", "empty_file", "image_missing", "unreadable_file"), "U"),
}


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
    shadow: bool = Field(description="A rehearsal: nothing in it is to be paid or returned.")
    proposed_policy: str | None = Field(description="The change whose policy a shadow tries.")
    proposed_calibration: str | None = Field(description="The version of the calibration that a shadow tries.")
    extra_columns: list[str] = Field(description="A manifest's own headings, whose cells are each item's `extra`.")


class Submitted(Batch):
    repeated: bool = Field(description="This very file has been sent before.")


class BatchItem(BaseModel):
    position: int
    record: str = Field(description="Where it stands in the file.")
    account_id: str | None
    transaction_id: str | None
    amount: str | None
    currency: str | None
    outcome: Outcome
    resolution: Literal["accept", "reject"] | None = Field(description="A reviewer's, once there is one.")
    return_reason: ReturnReason | None
    score: float | None
    code: str | None
    message: str | None
    validation_id: str | None
    re_presented: str | None = Field(description="The earlier validation of this same cheque: it may be paid already.")
    disposition: Disposition
    disposition_cause: Cause
    disposed_by: Person
    risk: float = Field(description="The loss to expect from paying it.")
    review_id: str | None
    routing_number: str | None
    sequence_number: str | None
    serial_number: str | None
    remotely_created: bool
    outcome_in_force: Outcome | None = Field(description="In a shadow that tries a proposal: the same without it.")
    disposition_in_force: Disposition | None
    extra: dict[str, str]


class Shift(BaseModel):
    """The items that a proposal would move in one way."""

    outcome_in_force: Outcome
    outcome: Outcome
    disposition_in_force: Disposition
    disposition: Disposition
    items: int
    money: float


class ItemFilter(Paging):
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,9}$", description="The previous page's `next_cursor`.")
    outcome: Outcome | None = None
    disposition: Disposition | None = None
    order: Literal["position", "risk"] = Field("position", description="As in the file, or the highest risk first.")


def return_reason_for(failure: str) -> ReturnReason:
    """For an item that failed with this code."""
    return _FAILURES.get(failure, "S")
