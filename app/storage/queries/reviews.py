"""The review queue. A review has its validation's id."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, insert, or_, select, tuple_, update

from app.domain.errors import Invalid
from app.domain.paging import Page
from app.domain.validations.review import Review, ReviewFilter
from app.domain.validations.validation import Validation
from app.storage.rows import AnyRow, matching, row_of, typed
from app.storage.tables import reviews

_INSERT = insert(reviews)


def add(connection: Connection, validation: Validation, deadline: datetime) -> None:
    row = {"id": validation.id, "account_id": validation.account_id, "batch_id": validation.batch_id}
    connection.execute(_INSERT, {**row, "reason": validation.reasons[0].code, "status": "open", "deadline": deadline})


def find(connection: Connection, validation_id: str, now: datetime, lock: bool = False) -> Review:
    return _review(row_of(connection, reviews, "review", validation_id, lock), now)


def change(connection: Connection, review: Review, **columns: Any) -> Review:
    connection.execute(update(reviews).filter_by(id=review.validation_id), columns)
    return review.model_copy(update=columns)


def page(connection: Connection, wanted: ReviewFilter, person: str, now: datetime) -> Page[Review]:
    """Oldest deadline first."""
    query = matching(select(reviews), **wanted.model_dump(include={"status", "account_id", "batch_id", "reason"}))
    if wanted.overdue:
        query = query.where(reviews.c.deadline < now)
    if wanted.unclaimed:
        query = query.where(
            or_(reviews.c.claimed_until.is_(None), reviews.c.claimed_until <= now, reviews.c.claimed_by == person)
        )
    if wanted.cursor:
        if (last := connection.execute(select(reviews).filter_by(id=wanted.cursor)).first()) is None:
            raise Invalid("bad_cursor", "This cursor did not come from the review queue.", "cursor")
        query = query.where(tuple_(reviews.c.deadline, reviews.c.id) > (last.deadline, last.id))
    rows = connection.execute(query.order_by(reviews.c.deadline, reviews.c.id).limit(wanted.limit + 1)).all()
    items = [_review(row, now) for row in rows[: wanted.limit]]
    return Page(items=items, next_cursor=items[-1].validation_id if len(rows) > wanted.limit else None)


def _review(row: AnyRow, now: datetime) -> Review:
    return typed(Review, row, validation_id=row.id).at(now)
