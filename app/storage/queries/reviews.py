"""The review queue."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, or_, select, tuple_, update

from app.domain.errors import Invalid, NotFound
from app.domain.paging import Page
from app.domain.reasons import ReturnReason
from app.domain.terms import Disposition
from app.domain.validations.disposition import Disposed, Handling, Release, Word
from app.domain.validations.review import Review, ReviewFilter
from app.domain.validations.risk import Attention, Stake
from app.storage.rows import AnyRow, locking, matching, typed
from app.storage.tables import kept_cheques, reviews

_INSERT = insert(reviews)
_ALL = select(reviews, select(kept_cheques.c.sides).where(kept_cheques.c.id == reviews.c.id).label("sides"))
_ONE = _ALL.where(reviews.c.id == bindparam("id"))
_LOCKED = locking(_ONE)
_UPDATE = update(reviews).where(reviews.c.id == bindparam("row"))


class StoredReview(Review):
    attention: Attention
    chosen_reason: ReturnReason | None
    released_by: Release | None
    released_as: Disposition | None

    @property
    def handling(self) -> Handling:
        resolved = Word(self.resolved_by, self.resolved_at) if self.resolved_by and self.resolved_at else None
        return Handling(self.resolution, resolved, self.chosen_reason, self.released_by, self.released_as)


def add(connection: Connection, stake: Stake, disposed: Disposed, amount: Decimal | None, **columns: Any) -> None:
    money = {} if amount is None else {"amount": f"{amount:f}", "size": float(amount)}
    at_stake = {"risk": stake.risk, "attention": stake.attention}
    connection.execute(_INSERT, {**columns, **money, **at_stake, **dict(disposed), "status": "open"})


def get(connection: Connection, review_id: str, now: datetime, lock: bool = False) -> StoredReview | None:
    row = connection.execute(_LOCKED if lock else _ONE, {"id": review_id}).first()
    return None if row is None else _review(row, now)


def find(connection: Connection, review_id: str, now: datetime, lock: bool = False) -> StoredReview:
    if (review := get(connection, review_id, now, lock)) is None:
        raise NotFound("review", review_id)
    return review


def change(connection: Connection, review: StoredReview, **columns: Any) -> StoredReview:
    connection.execute(_UPDATE, {"row": review.id, **columns})
    return review.model_copy(update=columns)


def remove(connection: Connection, review_id: str) -> None:
    connection.execute(delete(reviews).filter_by(id=review_id))


def page(connection: Connection, wanted: ReviewFilter, person: str, now: datetime) -> Page[Review]:
    filters = wanted.model_dump(include={"status", "account_id", "batch_id", "reason", "sampled"})
    query = matching(_ALL, **filters)
    if wanted.min_amount is not None:
        query = query.where(reviews.c.size >= float(wanted.min_amount))
    if wanted.max_amount is not None:
        query = query.where(reviews.c.size <= float(wanted.max_amount))
    if wanted.overdue:
        query = query.where(reviews.c.deadline < now)
    if wanted.unclaimed:
        query = query.where(
            or_(reviews.c.claimed_until.is_(None), reviews.c.claimed_until <= now, reviews.c.claimed_by == person)
        )
    order, falling = (reviews.c[wanted.order], reviews.c.id), wanted.order == "risk"
    if wanted.cursor:
        if (last := connection.execute(select(*order).filter_by(id=wanted.cursor)).first()) is None:
            raise Invalid("bad_cursor", "This cursor did not come from the review queue.", "cursor")
        query = query.where(tuple_(*order) < tuple(last) if falling else tuple_(*order) > tuple(last))
    query = query.order_by(*(column.desc() if falling else column for column in order))
    rows = connection.execute(query.limit(wanted.limit + 1)).all()
    items: list[Review] = [_review(row, now) for row in rows[: wanted.limit]]
    return Page(items=items, next_cursor=items[-1].id if len(rows) > wanted.limit else None)


def overdue(connection: Connection, now: datetime, attention: Attention, after: str, most: int) -> Sequence[str]:
    late = (
        select(reviews.c.id)
        .filter_by(status="open", attention=attention, released_by=None)
        .where(reviews.c.deadline <= now)
    )
    late = late.where(reviews.c.id > after)
    return connection.scalars(late.order_by(reviews.c.id).limit(most)).all()


def _review(row: AnyRow, now: datetime) -> StoredReview:
    failed = row.message is not None
    return typed(StoredReview, row, validation_id=None if failed else row.id, sides=row.sides or []).at(now)
