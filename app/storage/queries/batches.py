"""Batches."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, select, update

from app.domain.batches.batch import Batch, Status
from app.domain.paging import Page, Paging
from app.domain.reasons import Reason
from app.storage.records import FINDING
from app.storage.rows import AnyRow, insert_new, page_of, row_of, typed
from app.storage.tables import batch_items, batch_uploads, batches

_BRIEF = select(*(column for column in batches.c if column is not batches.c.calibration))


class StoredBatch(Batch):
    live_id: str | None
    last_done_at: datetime | None


def add(connection: Connection, findings: Sequence[Reason], **columns: Any) -> bool:
    """False if this file is already there."""
    row = {**columns, "status": "receiving", "findings": list(map(FINDING.as_json, findings))}
    return insert_new(connection, batches, row) is not None


def find(connection: Connection, batch_id: str, lock: bool = False) -> StoredBatch:
    return _batch(row_of(connection, batches, "batch", batch_id, lock))


def of_file(connection: Connection, digest: bytes) -> StoredBatch | None:
    row = connection.execute(_BRIEF.filter_by(digest=digest)).first()
    return _batch(row) if row else None


def set_digest(connection: Connection, batch_id: str, digest: bytes) -> None:
    connection.execute(update(batches).filter_by(id=batch_id), {"digest": digest})


def proposed_calibration(connection: Connection, batch_id: str) -> str | None:
    return connection.execute(select(batches.c.calibration).filter_by(id=batch_id)).scalar()


def page(connection: Connection, paging: Paging) -> Page[Batch]:
    return page_of(connection, _BRIEF, batches.c.id, paging.cursor, paging.limit, newest_first=True).map(_batch)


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


def _batch(row: AnyRow) -> StoredBatch:
    processed = row.accept + row.review + row.reject + row.failed
    return typed(StoredBatch, row, processed=processed, findings=list(map(FINDING.read, row.findings)))
