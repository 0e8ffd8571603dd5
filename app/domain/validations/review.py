"""An item that waits for a person. Storage, the use cases and the API all share this one model."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from app.domain.paging import Paging
from app.domain.terms import Amount, Identifier
from app.domain.validations.disposition import Disposed

Status = Literal["open", "resolved", "closed"]
Side = Literal["front", "back"]


class Review(Disposed):
    id: str = Field(description="Its validation's, unless it is a batch item that failed.")
    validation_id: str | None = Field(description="Null for a batch item that failed.")
    account_id: str | None = Field(description="Null for a batch item that failed with no readable account.")
    batch_id: str | None
    position: int | None = Field(description="In its batch.")
    transaction_id: str | None
    amount: Amount | None
    currency: str | None
    risk: float = Field(description="The loss to expect from paying it.")
    reason: str = Field(description="The code of its weightiest reason.")
    message: str | None = Field(description="Why it failed. A validation has its own reasons.")
    sampled: bool = Field(description="Paid within budget, and drawn for review so that misses can be measured.")
    sides: list[Side] = Field(description="The images of the whole document that are kept.")
    status: Status = Field(description="`closed` is settled with no reviewer, who may still resolve it.")
    created_at: datetime
    deadline: datetime
    claimed_by: str | None
    claimed_until: datetime | None
    resolution: Literal["accept", "reject"] | None
    note: str | None
    resolved_by: str | None
    resolved_at: datetime | None

    def at(self, now: datetime) -> Self:
        """Without a claim that has lapsed."""
        lapsed = self.claimed_until and self.claimed_until <= now
        return self.model_copy(update={"claimed_by": None, "claimed_until": None}) if lapsed else self

    def status_with(self, disposed: Disposed) -> Status:
        if self.resolution:
            return "resolved"
        in_sample = self.sampled and disposed.disposition_cause == "budget"
        return "open" if disposed.disposition == "held" or in_sample else "closed"


class ReviewFilter(Paging):
    status: Status = "open"
    order: Literal["risk", "deadline"] = Field("risk", description="The highest risk first, or the oldest deadline.")
    account_id: Identifier | None = None
    batch_id: Identifier | None = None
    reason: Identifier | None = None
    min_amount: Amount | None = None
    max_amount: Amount | None = None
    sampled: bool | None = None
    overdue: bool = Field(False, description="Only those past their deadline.")
    unclaimed: bool = Field(False, description="Leave out what somebody else has in hand.")
