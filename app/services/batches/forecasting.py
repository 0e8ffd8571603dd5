"""What each review budget would do with a batch, and what a proposal would change."""

from typing import Annotated

from pydantic import BaseModel, Field

from app.domain.batches.batch import Shift
from app.domain.batches.night import Night, Outlook
from app.domain.errors import Conflict
from app.domain.policy import Policy, share_of
from app.domain.terms import Strict
from app.services.batches.shadows import proposed_policy
from app.storage.ledger import Ledger
from app.storage.queries import batch_results, batches

USUAL_SHARES = 0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 1


class Budgets(Strict):
    budget: list[Annotated[int, Field(ge=0, le=10**9)]] = Field([], max_length=50, description="In items.")
    share: list[Annotated[float, Field(ge=0, le=1)]] = Field([], max_length=50, description="Of the batch's items.")


class Forecast(BaseModel):
    batch_id: str
    items: int = Field(description="Those that have an outcome so far.")
    money: float = Field(description="Like all sums here, in the unit of the policy's exchange rates.")
    money_at_risk: float = Field(description="The loss to expect if every item were paid.")
    budgets: list[Outlook]


class WhatWouldChange(BaseModel):
    batch_id: str
    in_force: Outlook
    proposed: Outlook
    changes: list[Shift]


def forecast(ledger: Ledger, batch_id: str, wanted: Budgets) -> Forecast:
    with ledger.read() as connection:
        batch, night = batches.find(connection, batch_id), batch_results.night(connection, batch_id)
    shares = wanted.share if wanted.share or wanted.budget else USUAL_SHARES
    budgets = sorted({*wanted.budget, *(share_of(batch.total, share) for share in shares)})
    return Forecast(
        batch_id=batch_id,
        items=len(night.risk),
        money=round(float(night.exposure.sum()), 4),
        money_at_risk=float(night.risk.sum()),
        budgets=list(map(night.outlook, budgets)),
    )


def what_would_change(ledger: Ledger, batch_id: str) -> WhatWouldChange:
    with ledger.read() as connection:
        batch, policy = batches.find(connection, batch_id), ledger.policies.current(connection).policy
        if not (batch.proposed_policy or batch.proposed_calibration):
            raise Conflict("nothing_proposed", "Only a shadow that names a policy or a calibration has changes.")
        return WhatWouldChange(
            batch_id=batch_id,
            in_force=_under(policy, batch_results.night(connection, batch_id, in_force=True), batch.total),
            proposed=_under(
                proposed_policy(connection, batch) or policy, batch_results.night(connection, batch_id), batch.total
            ),
            changes=batch_results.shifts(connection, batch_id),
        )


def _under(policy: Policy, night: Night, total: int) -> Outlook:
    return night.outlook(policy.review_budget.of(total) if policy.review_budget else total)
