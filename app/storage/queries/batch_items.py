"""A batch's items while it is cleared, and each one's images while it waits."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag
from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from app.domain.batches.batch import INFORMATION_ONLY, Outcome
from app.domain.policy import Risk
from app.formats.items import Item
from app.imaging.ink import Document
from app.storage.queries.cheques import Sides
from app.storage.rows import typed
from app.storage.tables import batch_items, batch_uploads, batches
from app.storage.vault import Cipher

_THIS: dict[str, Any] = {"batch_id": bindparam("batch"), "position": bindparam("item")}
_UPLOAD = select(*batch_uploads.c["content", "back"]).filter_by(**_THIS)
_DISCARD = delete(batch_uploads).filter_by(**_THIS)
_PENDING = update(batch_items).filter_by(**_THIS, outcome="pending")
_COUNT = {
    outcome: update(batches)
    .filter_by(id=bindparam("batch"), status="running")
    .values({outcome: batches.c[outcome] + 1})
    .returning(batches.c.total - batches.c.accept - batches.c.review - batches.c.reject - batches.c.failed)
    for outcome in ("accept", "review", "reject", "failed")
}
_AS_READ = "record account_id transaction_id currency document routing_number sequence_number serial_number"


class PendingItem(BaseModel):
    batch_id: str
    position: int
    account_id: str | None
    transaction_id: str | None
    amount: Decimal | None
    currency: str | None
    document: Document
    remotely_created: bool
    code: str | None  # With the message, its fault if the file gave it one.
    message: str | None
    same_cheque_as: int | None
    same_image_as: int | None
    tries: int

    @property
    def key(self) -> dict[str, Any]:
        return {"batch": self.batch_id, "item": self.position}


class Received(NamedTuple):
    item: Item
    same_cheque_as: int | None = None
    same_image_as: int | None = None


class Failure(NamedTuple):
    position: int
    code: str
    misread: bool
    review_id: str | None


def add(connection: Connection, batch_id: str, cipher: Cipher, risk: Risk, received: Mapping[int, Received]) -> None:
    """By position. Those that an earlier sending of the file stored are passed over."""
    there = select(batch_items.c.position).filter_by(batch_id=batch_id).where(batch_items.c.position.in_(received))
    rows, uploads = [], []
    for position in sorted(received.keys() - set(connection.scalars(there))):
        item, same_cheque_as, same_image_as = received[position]
        waits = not (item.fault and item.fault.code == INFORMATION_ONLY)
        exposure = risk.exposure(item.amount, item.currency) * waits
        rows.append(
            {"batch_id": batch_id, "position": position, "outcome": "pending" if waits else "failed"}
            | {name: getattr(item, name) for name in (*_AS_READ.split(), "remotely_created", "extra")}
            | {"amount": None if item.amount is None else f"{item.amount:f}"}
            | {"exposure": exposure, "risk": exposure, "attention": "always" if waits else "never"}
            | {"code": item.fault and item.fault.code, "message": item.fault and item.fault.message}
            | {"misread": bool(item.fault), "same_cheque_as": same_cheque_as, "same_image_as": same_image_as}
        )
        if waits:
            uploads.append(_upload(cipher, batch_id, position, Sides(item.image, item.back)))
    for table, new in ((batch_items, rows), (batch_uploads, uploads)):
        if new:
            connection.execute(insert(table), new)
    _count_failed(connection, batch_id, len(rows) - len(uploads))


def pending(connection: Connection, batch_id: str, first: int, last: int) -> list[PendingItem]:
    query = select(batch_items).filter_by(batch_id=batch_id, outcome="pending")
    query = query.where(batch_items.c.position.between(first, last)).order_by(batch_items.c.position)
    return [typed(PendingItem, row) for row in connection.execute(query)]


def images(connection: Connection, cipher: Cipher, item: PendingItem) -> Sides | None:
    """None once it is settled. With no front at all, they were damaged in storage."""
    if (row := connection.execute(_UPLOAD, item.key).first()) is None:
        return None
    place = f"{item.batch_id}/{item.position}"
    try:
        return Sides(cipher.open(f"upload/{place}", row.content), row.back and cipher.open(f"back/{place}", row.back))
    except InvalidTag:
        return Sides(None)


def set_tries(connection: Connection, item: PendingItem, tries: int) -> None:
    connection.execute(_PENDING, {**item.key, "tries": tries})


def settle(connection: Connection, item: PendingItem, outcome: Outcome, **columns: object) -> int | None:
    """How many items are left. None if this one is settled already or the batch has stopped: roll back then."""
    left: int | None = connection.scalar(_COUNT[outcome], {"batch": item.batch_id})
    if left is None or not connection.execute(_PENDING, {**item.key, "outcome": outcome, **columns}).rowcount:
        return None
    connection.execute(_DISCARD, item.key)
    return left


def undecided_failures(connection: Connection, batch_id: str) -> dict[int, Failure]:
    failed = select(*batch_items.c["position", "code", "misread", "review_id"])
    failed = failed.filter_by(batch_id=batch_id, outcome="failed", disposition="held").order_by(batch_items.c.position)
    return {row.position: Failure(*row) for row in connection.execute(failed)}


def drop_failed(connection: Connection, batch_id: str, position: int) -> None:
    failed = delete(batch_items).filter_by(batch_id=batch_id, position=position, outcome="failed")
    _count_failed(connection, batch_id, -connection.execute(failed).rowcount)


def revive(connection: Connection, cipher: Cipher, batch_id: str, position: int, sides: Sides) -> None:
    """Let an item that failed wait again."""
    failed = update(batch_items).filter_by(batch_id=batch_id, position=position, outcome="failed")
    if connection.execute(
        failed, {"outcome": "pending", "tries": 0, **dict.fromkeys(("code", "message", "review_id"))}
    ).rowcount:
        connection.execute(insert(batch_uploads), _upload(cipher, batch_id, position, sides))
        _count_failed(connection, batch_id, -1)


def validation_at(connection: Connection, batch_id: str, position: int) -> str | None:
    return connection.execute(
        select(batch_items.c.validation_id).filter_by(batch_id=batch_id, position=position)
    ).scalar()


def _upload(cipher: Cipher, batch_id: str, position: int, sides: Sides) -> dict[str, object]:
    return {
        "batch_id": batch_id,
        "position": position,
        "content": cipher.seal(f"upload/{batch_id}/{position}", sides.front or b""),
        "back": cipher.seal(f"back/{batch_id}/{position}", sides.back) if sides.back else None,
    }


def _count_failed(connection: Connection, batch_id: str, count: int) -> None:
    if count:
        connection.execute(update(batches).filter_by(id=batch_id).values(failed=batches.c.failed + count))
