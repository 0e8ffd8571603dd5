"""What a business customer has agreed may be paid with no handwritten signature."""

from datetime import datetime
from decimal import Decimal

from pydantic import Field

from app.domain.terms import Amount, Currency, Identifier, Strict

MOST_FACSIMILES = 5  # On one account. Every signature is compared with each.


class Limit(Strict):
    up_to: Amount = Field(description="Inclusive, for one cheque.")
    currency: Currency

    def covers(self, amount: Decimal | None, currency: str | None) -> bool:
        return amount is not None and currency == self.currency and amount <= self.up_to

    def __str__(self) -> str:
        return f"{self.up_to:f} {self.currency}"


class Facsimile(Strict):
    """A stamp or a printed signature that stands for one signatory's."""

    id: str = Field(description="Also the id of its image.")
    signatory_id: Identifier
    limit: Limit
    proposed_by: str
    approved_by: str
    approved_at: datetime


class Arrangements(Strict):
    facsimiles: tuple[Facsimile, ...] = ()
    remotely_created: Limit | None = Field(None, description="Such cheques are paid up to this. Any other is held.")
