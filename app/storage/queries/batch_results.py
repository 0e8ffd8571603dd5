"""What became of a batch's items."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, case, func, select, tuple_, update

from app.domain.batches.batch import BatchItem, ItemFilter, Shift
from app.domain.batches.night import AtStake, Night
from app.domain.errors import Invalid
from app.domain.paging import Page
from app.domain.terms import Disposition
from app.storage.rows import AnyRow, matching, typed
from app.storage.tables import batch_items, reviews

_ITEMS = select(batch_items)
_ONE = update(batch_items).filter_by(batch_id=bindparam("batch"), position=bindparam("item"))


class Line(NamedTuple):
    disposition: Disposition
    currency: str | None
    amount: str | None
    awaited: bool  # Whether it is held for somebody who can decide it.


class Sampled(NamedTuple):
    drawn: int
    reviewed: int
    returned: int


def page(connection: Connection, batch_id: str, wanted: ItemFilter, sees_lockouts: bool) -> Page[BatchItem]:
    query = matching(_ITEMS, batch_id=batch_id, outcome=wanted.outcome, disposition=wanted.disposition)
    query = query.add_columns(reviews.c.resolution).outerjoin(reviews, reviews.c.id == batch_items.c.review_id)
    by_risk, order = wanted.order == "risk", batch_items.c["risk", "position"]
    if wanted.cursor and by_risk:
        last = connection.execute(select(*order).filter_by(batch_id=batch_id, position=int(wanted.cursor))).first()
        if last is None:
            raise Invalid("bad_cursor", "This cursor did not come from this batch.", "cursor")
        query = query.where(tuple_(*order) < tuple(last))
    elif wanted.cursor:
        query = query.where(batch_items.c.position > int(wanted.cursor))
    query = query.order_by(*(column.desc() for column in order)) if by_risk else query.order_by(batch_items.c.position)
    rows = connection.execute(query.limit(wanted.limit + 1)).all()
    items = [
        typed(BatchItem, row, score=row.score if sees_lockouts or not row.in_lockout else None)
        for row in rows[: wanted.limit]
    ]
    return Page(items=items, next_cursor=str(items[-1].position) if len(rows) > wanted.limit else None)


def final(connection: Connection, batch_id: str, columns: Sequence[str]) -> list[tuple[Line, dict[str, Any]]]:
    """Every item in one statement, so that a contest decided meanwhile cannot part the file from its totals."""
    wanted = {*columns, "disposition", "currency", "amount", "outcome", "validation_id", "review_id"}
    query = select(*batch_items.c[tuple(wanted)]).filter_by(batch_id=batch_id).order_by(batch_items.c.position)
    return [(_line(row), {name: getattr(row, name) for name in columns}) for row in connection.execute(query)]


def lines(connection: Connection, batch_id: str) -> Iterator[Line]:
    wanted = batch_items.c["disposition", "currency", "amount", "outcome", "validation_id", "review_id"]
    return map(_line, connection.execute(select(*wanted).filter_by(batch_id=batch_id)))


def sampled(connection: Connection, batch_id: str) -> Sampled:
    counts = func.count(), func.count(reviews.c.resolution), func.count(case((reviews.c.resolution == "reject", 1)))
    return Sampled(*connection.execute(select(*counts).where(reviews.c.batch_id == batch_id, reviews.c.sampled)).one())


def night(connection: Connection, batch_id: str, in_force: bool = False) -> Night:
    """Of the items that have an outcome. With `in_force`, as they would be without a shadow's proposal."""
    outcome, attention, risk = (
        batch_items.c[name + "_in_force" * in_force] for name in ("outcome", "attention", "risk")
    )
    query = select(batch_items.c.position, outcome == "accept", attention, batch_items.c.exposure, risk)
    query = query.where(batch_items.c.batch_id == batch_id, outcome.not_in(("pending", "cancelled")))
    return Night.of(AtStake(*row) for row in connection.execute(query))


def reviews_by_position(connection: Connection, batch_id: str, since: datetime | None) -> dict[int, str]:
    query = select(*reviews.c["position", "id"]).filter_by(batch_id=batch_id)
    return {
        row.position: row.id
        for row in connection.execute(query.where(reviews.c.created_at > since) if since else query)
    }


def change(connection: Connection, batch_id: str, positions: Sequence[int], **columns: object) -> None:
    if positions:
        connection.execute(_ONE, [{"batch": batch_id, "item": position, **columns} for position in positions])


def shifts(connection: Connection, batch_id: str) -> list[Shift]:
    kinds = batch_items.c["outcome_in_force", "outcome", "disposition_in_force", "disposition"]
    differs = (batch_items.c.outcome != batch_items.c.outcome_in_force) | (
        batch_items.c.disposition != batch_items.c.disposition_in_force
    )
    query = (
        select(*kinds, func.count().label("items"), func.sum(batch_items.c.exposure).label("money"))
        .filter_by(batch_id=batch_id)
        .where(differs)
    )
    return [typed(Shift, row) for row in connection.execute(query.group_by(*kinds).order_by(*kinds))]


def _line(row: AnyRow) -> Line:
    decidable = row.outcome != "failed" or row.review_id is not None
    return Line(row.disposition, row.currency, row.amount, row.disposition == "held" and decidable)
