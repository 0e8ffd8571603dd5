"""An account: who may sign on it and when, and whether it is open."""

from dataclasses import dataclass, field
from datetime import date, datetime

from app.domain.accounts.arrangements import Arrangements
from app.domain.accounts.lockout import Lockout
from app.domain.accounts.mandate import Mandate
from app.domain.errors import Conflict
from app.domain.terms import Method


@dataclass(frozen=True)
class Account:
    id: str
    method: Method
    mandates: list[Mandate]  # Every version, in the order approved. Versions count from 1.
    opened_at: datetime
    opened_by: str
    closed_at: datetime | None = None
    lockout: Lockout = field(default_factory=Lockout)
    arrangements: Arrangements = field(default_factory=Arrangements)

    def check_open(self) -> None:
        if self.closed_at:
            raise Conflict("account_closed", f"The account {self.id} was closed on {self.closed_at:%Y-%m-%d}.")

    def mandate(self, version: int) -> Mandate:
        return self.mandates[version - 1]

    def version_on(self, day: date) -> int:
        """The mandate that governs this day: the last one approved that has begun."""
        begun = (version for version, mandate in enumerate(self.mandates, 1) if (mandate.valid_from or day) <= day)
        return max(begun, default=1)

    def signatories_on(self, day: date) -> list[str]:
        return self.mandate(self.version_on(day)).signatories

    def versions_after(self, day: date) -> list[int]:
        """Those that will govern a later day, soonest first. A later approval cancels any that begin no sooner."""
        starts = {mandate.valid_from for mandate in self.mandates if mandate.valid_from and mandate.valid_from > day}
        return sorted(set(map(self.version_on, starts)) - {self.version_on(day)})

    def mandates_from(self, day: date) -> list[Mandate]:
        return [self.mandate(version) for version in (self.version_on(day), *self.versions_after(day))]
