"""Read the sealed audit log: whole for auditors, and as a feed of outcomes for bank systems."""

import json
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import func, select

from app.domain.terms import Identifier, Line, Strict
from app.formats.spreadsheet import csv_lines
from app.services.installation.bank import Bank
from app.services.validation.history import TELLING
from app.storage.paging import Limit, Position, matching
from app.storage.profiles.gallery import ERASED, PROFILE_CHANGED
from app.storage.tables import audit_events, proposals, reviews, tallies

FEED = (
    *("validation.decided", "review.resolved", "account.opened", "account.closed", "lockout.started", "lockout.lifted"),
    *(f"{family}.{outcome}" for family in ("contest", "change") for outcome in ("proposed", "approved", "declined")),
    *("contest.reversed", PROFILE_CHANGED, "signatory.flagged", ERASED, "batch.finished"),
)


class Event(BaseModel):
    sequence: int
    at: datetime
    action: str = Field(examples=["validation.decided"])
    actor: str
    account_id: str | None
    subject_id: str | None
    detail: dict[str, Any]


class Events(BaseModel):
    items: list[Event]
    next_cursor: int = Field(description="Store it, and send it as `cursor` next time, even after an empty page.")


class FeedFilter(Strict):
    cursor: Position = Field(0, description="Events after this one.")
    limit: Limit = 100


class AuditFilter(FeedFilter):
    account_id: Identifier | None = None
    subject_id: Identifier | None = None
    action: Identifier | None = None
    actor: Line | None = None


class Day(BaseModel):
    day: date
    accept: int = 0
    review: int = 0
    reject: int = 0
    false_accept: int = Field(0, description="Accepted signatures confirmed that day as forged.")
    false_reject: int = Field(0, description="Rejected signatures confirmed that day as genuine.")


class Overview(BaseModel):
    days: list[Day]
    open_reviews: int
    overdue_reviews: int
    pending_proposals: int


def read_events(bank: Bank, wanted: FeedFilter, sees_lockouts: bool = True) -> Events:
    """A plain `FeedFilter` gives only the feed's actions."""
    bank.audit_log.seal()
    query = matching(select(audit_events), **wanted.model_dump(exclude={"cursor", "limit"}))
    if not isinstance(wanted, AuditFilter):
        query = query.where(audit_events.c.action.in_(FEED))
    with bank.database.read() as connection:
        head = bank.audit_log.head(connection).sequence
        query = query.where(audit_events.c.sequence > wanted.cursor, audit_events.c.sequence <= head)
        rows = connection.execute(query.order_by(audit_events.c.sequence).limit(wanted.limit)).all()
    items = [Event(**{**row._asdict(), "detail": json.loads(row.detail)}) for row in rows]
    for event in items:
        if event.detail.get("kind") == "policy" and not isinstance(wanted, AuditFilter):
            del event.detail["content"]  # The feed's readers may not know the amounts that draw attention.
        if "lockout" in event.detail.get("reasons", ()) and not sees_lockouts:
            event.detail["reasons"] = [code for code in event.detail["reasons"] if code not in TELLING]
    return Events(
        items=items, next_cursor=items[-1].sequence if len(items) == wanted.limit else max(head, wanted.cursor)
    )


def every_event(bank: Bank, wanted: AuditFilter) -> Iterator[Event]:
    wanted = wanted.model_copy(update={"limit": 500})
    while True:
        page = read_events(bank, wanted)
        yield from page.items
        if len(page.items) < wanted.limit:
            return
        wanted = wanted.model_copy(update={"cursor": page.next_cursor})


def audit_csv(bank: Bank, wanted: AuditFilter) -> Iterator[str]:
    rows = (
        {**event.model_dump(mode="json"), "detail": json.dumps(event.detail)} for event in every_event(bank, wanted)
    )
    return csv_lines(list(Event.model_fields), rows)


def checkpoint(bank: Bank) -> str:
    bank.audit_log.seal()
    with bank.database.read() as connection:
        return str(bank.audit_log.head(connection))


def read_overview(bank: Bank, days: int) -> Overview:
    bank.audit_log.seal()
    today = bank.now().date()
    totals: dict[date, dict[str, int]] = {today - timedelta(days=back): {} for back in reversed(range(days))}
    waiting = select(func.count()).select_from(reviews).filter_by(status="open")
    with bank.database.read() as connection:
        for row in connection.execute(select(tallies).where(tallies.c.day.between(min(totals), today))):
            totals[row.day][row.name] = row.total
        counts = select(
            waiting.scalar_subquery().label("open_reviews"),
            waiting.where(reviews.c.deadline < bank.now()).scalar_subquery().label("overdue_reviews"),
            select(func.count()).select_from(proposals).filter_by(status="pending").label("pending_proposals"),
        )
        queues = connection.execute(counts).one()._asdict()
    return Overview(days=[Day(day=day, **counts) for day, counts in totals.items()], **queues)


def read_totals(bank: Bank) -> tuple[dict[str, int], int]:
    """Each tally since the beginning, and the number of jobs waiting."""
    with bank.database.read() as connection:
        rows = connection.execute(select(tallies.c.name, func.sum(tallies.c.total)).group_by(tallies.c.name))
        return {name: int(total) for name, total in rows}, bank.jobs.waiting(connection)
