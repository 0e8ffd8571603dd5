"""The sealed audit log, and the totals that its sealer keeps."""

import json
from collections.abc import Collection
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from app.storage.rows import matching, typed
from app.storage.tables import audit_events, daily_totals, proposals, reviews


class Event(BaseModel):
    sequence: int
    at: datetime
    action: str = Field(examples=["validation.decided"])
    actor: str
    account_id: str | None
    subject_id: str | None
    detail: dict[str, Any]


class Waiting(BaseModel):
    open_reviews: int
    overdue_reviews: int
    pending_proposals: int


def between(
    connection: Connection, after: int, through: int, limit: int, actions: Collection[str] | None, **filters: object
) -> list[Event]:
    query = matching(select(audit_events), **filters).where(audit_events.c.sequence.between(after + 1, through))
    if actions:
        query = query.where(audit_events.c.action.in_(actions))
    rows = connection.execute(query.order_by(audit_events.c.sequence).limit(limit))
    return [typed(Event, row, detail=json.loads(row.detail)) for row in rows]


def totals_by_day(connection: Connection, first: date, last: date) -> dict[date, dict[str, int]]:
    totals: dict[date, dict[str, int]] = {}
    for day, name, total in connection.execute(select(daily_totals).where(daily_totals.c.day.between(first, last))):
        totals.setdefault(day, {})[name] = total
    return totals


def totals(connection: Connection) -> dict[str, int]:
    sums = select(daily_totals.c.name, func.sum(daily_totals.c.total)).group_by(daily_totals.c.name)
    return {name: int(total) for name, total in connection.execute(sums)}


def waiting(connection: Connection, now: datetime) -> Waiting:
    still_open = select(func.count()).select_from(reviews).filter_by(status="open")
    counts = select(
        still_open.label("open_reviews"),
        still_open.where(reviews.c.deadline < now).label("overdue_reviews"),
        select(func.count()).select_from(proposals).filter_by(status="pending").label("pending_proposals"),
    )
    return typed(Waiting, connection.execute(counts).one())
