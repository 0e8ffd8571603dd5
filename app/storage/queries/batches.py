"""Batches, their items, and each item's image while it waits."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from app.domain.batches import Batch, BatchItem, ItemFilter, Outcome, Status
from app.domain.paging import Page, Paging
from app.domain.reasons import Reason, Why
from app.formats.items import Item
from app.imaging.ink import Document
from app.storage.records import FINDING
from app.storage.rows import AnyRow, insert_new, matching, page_of, row_of, typed
from app.storage.tables import batch_items, batch_uploads, batches, reviews
from app.storage.vault import Cipher

_THIS: dict[str, Any] = {"batch_id": bindparam("batch"), "position": bindparam("item")}
_UPLOAD = select(batch_uploads.c.content).filter_by(**_THIS)
_DISCARD = delete(batch_uploads).filter_by(**_THIS)
_PENDING = update(batch_items).filter_by(**_THIS, outcome="pending")
_COUNT = {
    outcome: update(batches)
    .filter_by(id=bindparam("batch"), status="running")
    .values({outcome: batches.c[outcome] + 1})
    .returning(batches.c.total - batches.c.accept - batches.c.review - batches.c.reject - batches.c.failed)
    for outcome in ("accept", "review", "reject", "failed")
}
_RETURN_REASONS = {why.value: why.return_reason for why in Why}


class PendingItem(BaseModel):
    batch_id: str
    position: int
    account_id: str
    transaction_id: str | None
    amount: Decimal | None
    currency: str | None
    document: Document
    tries: int

    @property
    def key(self) -> dict[str, Any]:
        return {"batch": self.batch_id, "item": self.position}

    def image(self, cipher: Cipher, sealed: bytes) -> bytes:
        return cipher.open(f"upload/{self.batch_id}/{self.position}", sealed)


def add(connection: Connection, findings: Sequence[Reason], **columns: Any) -> bool:
    """False if this file is already there."""
    row = {**columns, "status": "receiving", "findings": list(map(FINDING.as_json, findings))}
    return insert_new(connection, batches, row) is not None


def find(connection: Connection, batch_id: str, lock: bool = False) -> Batch:
    return _batch(row_of(connection, batches, "batch", batch_id, lock))


def of_file(connection: Connection, digest: bytes) -> Batch | None:
    row = connection.execute(select(batches).filter_by(digest=digest)).first()
    return _batch(row) if row else None


def page(connection: Connection, paging: Paging) -> Page[Batch]:
    return page_of(connection, select(batches), batches.c.id, paging.cursor, paging.limit, newest_first=True).map(
        _batch
    )


def still_receiving(connection: Connection, since_before: datetime) -> Sequence[str]:
    cut_off = select(batches.c.id).filter_by(status="receiving").where(batches.c.submitted_at < since_before)
    return connection.scalars(cut_off.with_for_update()).all()


def set_status(connection: Connection, batch_id: str, status: Status, **columns: Any) -> None:
    """One that is stopped drops its waiting items, and one that is received again makes room for them."""
    if status in ("cancelled", "failed"):
        connection.execute(
            update(batch_items).filter_by(batch_id=batch_id, outcome="pending"), {"outcome": "cancelled"}
        )
        connection.execute(delete(batch_uploads).filter_by(batch_id=batch_id))
    elif status == "receiving":
        connection.execute(delete(batch_items).filter_by(batch_id=batch_id, outcome="cancelled"))
    connection.execute(update(batches).filter_by(id=batch_id), {**columns, "status": status})


def add_items(connection: Connection, batch_id: str, cipher: Cipher, items: Mapping[int, Item]) -> None:
    """By position. Those that an earlier sending of the file stored are passed over."""
    there = select(batch_items.c.position).filter_by(batch_id=batch_id).where(batch_items.c.position.in_(items))
    rows, uploads = [], []
    for position in sorted(items.keys() - set(connection.scalars(there))):
        item, key = items[position], {"batch_id": batch_id, "position": position}
        rows.append(
            key
            | {name: getattr(item, name) for name in ("record", "account_id", "transaction_id", "currency", "document")}
            | {"amount": None if item.amount is None else f"{item.amount:f}"}
            | {"outcome": "failed" if item.fault else "pending"}
            | {"code": item.fault and item.fault.code, "message": item.fault and item.fault.message}
        )
        if item.image is not None and not item.fault:
            uploads.append({**key, "content": cipher.seal(f"upload/{batch_id}/{position}", item.image)})
    for table, new in ((batch_items, rows), (batch_uploads, uploads)):
        if new:
            connection.execute(insert(table), new)
    _count_failed(connection, batch_id, len(rows) - len(uploads))


def items(connection: Connection, batch_id: str, wanted: ItemFilter, sees_lockouts: bool) -> Page[BatchItem]:
    def item(row: AnyRow) -> BatchItem:
        returned = _RETURN_REASONS.get(row.code, "L") if "reject" in (row.outcome, row.resolution) else None
        return typed(
            BatchItem, row, return_reason=returned, score=row.score if sees_lockouts or not row.in_lockout else None
        )

    query = matching(select(batch_items), batch_id=batch_id, outcome=wanted.outcome)
    query = query.add_columns(reviews.c.resolution).outerjoin(reviews, reviews.c.id == batch_items.c.validation_id)
    return page_of(connection, query, batch_items.c.position, wanted.cursor and int(wanted.cursor), wanted.limit).map(
        item
    )


def pending_items(connection: Connection, batch_id: str, first: int, last: int) -> list[PendingItem]:
    query = select(batch_items).filter_by(batch_id=batch_id, outcome="pending")
    query = query.where(batch_items.c.position.between(first, last)).order_by(batch_items.c.position)
    return [typed(PendingItem, row) for row in connection.execute(query)]


def sealed_image(connection: Connection, item: PendingItem) -> bytes | None:
    return connection.execute(_UPLOAD, item.key).scalar()


def set_tries(connection: Connection, item: PendingItem, tries: int) -> None:
    connection.execute(_PENDING, {**item.key, "tries": tries})


def settle(connection: Connection, item: PendingItem, outcome: Outcome, **columns: object) -> int | None:
    """How many items are left. None if this one is settled already or the batch has stopped: roll back then."""
    left: int | None = connection.scalar(_COUNT[outcome], {"batch": item.batch_id})
    if left is None or not connection.execute(_PENDING, {**item.key, "outcome": outcome, **columns}).rowcount:
        return None
    connection.execute(_DISCARD, item.key)
    return left


def fail_pending(connection: Connection, batch_id: str, first: int, last: int, fault: Reason) -> int:
    theirs = (
        batch_items.c.batch_id == batch_id,
        batch_items.c.outcome == "pending",
        batch_items.c.position.between(first, last),
    )
    waiting = batch_uploads.c.position.in_(select(batch_items.c.position).where(*theirs))
    connection.execute(delete(batch_uploads).filter_by(batch_id=batch_id).where(waiting))
    news = {"outcome": "failed", "code": fault.code, "message": fault.message}
    _count_failed(connection, batch_id, count := connection.execute(update(batch_items).where(*theirs), news).rowcount)
    return count


def failed_with(connection: Connection, batch_id: str, codes: Sequence[str]) -> set[int]:
    failed = select(batch_items.c.position).filter_by(batch_id=batch_id, outcome="failed")
    return set(connection.scalars(failed.where(batch_items.c.code.in_(codes))))


def drop_failed(connection: Connection, batch_id: str, positions: Sequence[int]) -> None:
    failed = delete(batch_items).filter_by(**_THIS, outcome="failed")
    gone = sum(connection.execute(failed, {"batch": batch_id, "item": position}).rowcount for position in positions)
    _count_failed(connection, batch_id, -gone)


def _count_failed(connection: Connection, batch_id: str, count: int) -> None:
    connection.execute(update(batches).filter_by(id=batch_id).values(failed=batches.c.failed + count))


def _batch(row: AnyRow) -> Batch:
    processed = row.accept + row.review + row.reject + row.failed
    return typed(Batch, row, processed=processed, findings=list(map(FINDING.read, row.findings)))
