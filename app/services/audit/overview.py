"""Decisions and confirmed errors by day, and what is waiting."""

from datetime import date, timedelta

from pydantic import BaseModel, Field

from app.storage.ledger import Ledger
from app.storage.queries import events


class Day(BaseModel):
    day: date
    accept: int = 0
    review: int = 0
    reject: int = 0
    false_accept: int = Field(0, description="Accepted signatures confirmed that day as forged.")
    false_reject: int = Field(0, description="Rejected signatures confirmed that day as genuine.")
    pay: int = Field(0, description="With `held` and `return`: that day's items, by their disposition now.")
    held: int = 0
    return_: int = Field(0, alias="return")
    sample_accept: int = Field(0, description="Items paid within budget that a reviewer accepted that day.")
    sample_reject: int = Field(0, description="And those that a reviewer rejected: what the budget misses.")


class Overview(events.Waiting):
    days: list[Day]


def read_overview(ledger: Ledger, days: int) -> Overview:
    ledger.audit_log.seal()
    dates = [ledger.now().date() - timedelta(days=back) for back in reversed(range(days))]
    with ledger.read() as connection:
        totals, waiting = (
            events.totals_by_day(connection, dates[0], dates[-1]),
            events.waiting(connection, ledger.now()),
        )
    return Overview(days=[Day(day=day, **totals.get(day, {})) for day in dates], **dict(waiting))


def read_totals(ledger: Ledger) -> tuple[dict[str, int], int]:
    """Each daily total summed since the beginning, and the number of jobs waiting."""
    with ledger.read() as connection:
        return events.totals(connection), ledger.jobs.waiting(connection)
