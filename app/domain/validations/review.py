"""A validation that waits for a person. Storage, the use cases and the API all share this one model."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.domain.paging import Paging
from app.domain.terms import Identifier


class Review(BaseModel):
    validation_id: str
    account_id: str
    batch_id: str | None
    reason: str = Field(description="The code of the validation's weightiest reason.")
    status: Literal["open", "resolved"]
    deadline: datetime
    claimed_by: str | None
    claimed_until: datetime | None
    resolution: Literal["accept", "reject"] | None
    note: str | None
    resolved_by: str | None
    resolved_at: datetime | None

    def at(self, now: datetime) -> Review:
        """Without a claim that has lapsed."""
        lapsed = self.claimed_until and self.claimed_until <= now
        return self.model_copy(update={"claimed_by": None, "claimed_until": None}) if lapsed else self


class ReviewFilter(Paging):
    status: Literal["open", "resolved"] = "open"
    account_id: Identifier | None = None
    batch_id: Identifier | None = None
    reason: Identifier | None = None
    overdue: bool = Field(False, description="Only those past their deadline.")
    unclaimed: bool = Field(False, description="Leave out what somebody else has in hand.")
