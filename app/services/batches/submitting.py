"""Take in a batch, follow it, cancel it, and read its results."""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import IO, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, delete, insert, select, update

from app.domain.errors import Conflict, Invalid, NotFound, TooLarge
from app.domain.roles import Actor, Permission
from app.domain.terms import Reason
from app.formats.archive import MOST_ENTRIES
from app.formats.cash_letter import CashLetter, PayingBank
from app.formats.items import Item
from app.formats.spreadsheet import csv_lines
from app.formats.x9_records import is_cash_letter
from app.formats.zip_batch import ZipBatch
from app.imaging.ink import Document
from app.services.installation.bank import Bank
from app.storage.database import AnyRow
from app.storage.paging import Page, Paging, matching, page_of
from app.storage.tables import accounts, batch_items, batch_uploads, batches, new_id, reviews
from app.storage.vault import Cipher

MOST_BYTES = 2 << 30
CHUNK = 25  # Items in a job: enough to hide the queue's cost, few enough to lose little to a crash.
Status = Literal["receiving", "running", "done", "failed", "cancelled"]
Outcome = Literal["pending", "accept", "review", "reject", "failed", "cancelled"]
_CHUNK_BYTES = 8 << 20


class Batch(BaseModel):
    id: str
    kind: Literal["cash_letter", "zip"]
    status: Status = Field(description="`failed` means that the file never arrived whole; send it again.")
    total: int
    processed: int
    accept: int
    review: int
    reject: int
    failed: int
    findings: list[Reason] = Field(description="About the file as a whole, such as control totals that disagree.")
    submitted_by: str
    submitted_at: datetime
    finished_at: datetime | None


class BatchItem(BaseModel):
    position: int
    record: str = Field(description="Where it stands in the file.")
    account_id: str | None
    transaction_id: str | None
    amount: str | None
    currency: str | None
    outcome: Outcome
    resolution: Literal["accept", "reject"] | None = Field(description="A reviewer's, once there is one.")
    return_reason: Literal["K", "L", "Z"] | None = Field(description="K signature missing, L irregular, Z forgery.")
    score: float | None
    code: str | None
    message: str | None
    validation_id: str | None
    re_presented: str | None = Field(description="The earlier validation of this same cheque: it may be paid already.")


class ItemFilter(Paging):
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,9}$", description="The previous page's `next_cursor`.")
    outcome: Outcome | None = None


def submit_batch(bank: Bank, actor: Actor, file: IO[bytes], document: Document = "signature") -> Batch:
    """The same file again gives the same batch, and goes on with whatever was cut off or cancelled."""
    if file.seek(0, 2) > MOST_BYTES:
        raise TooLarge("file_too_large", f"A batch may have {MOST_BYTES:,} bytes. Split it.", "file")
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]
    source = _open(bank, file, document)
    if isinstance(source, ZipBatch) and document != "signature":  # Read another way, it is another batch.
        digest = hashlib.sha256(digest + document.encode()).digest()
    with bank.database.read() as connection:
        row = connection.execute(select(batches).filter_by(digest=digest)).first()
    row = row or _register(bank, actor, source, digest)
    if row.status in ("cancelled", "failed"):
        _reopen(bank, actor, row.id)
    if row.status not in ("running", "done"):
        _receive(bank, actor, row.id, source)
    return read_batch(bank, row.id)


def read_batch(bank: Bank, batch_id: str) -> Batch:
    with bank.database.read() as connection:
        return _view(batch_row(connection, batch_id))


def list_batches(bank: Bank, paging: Paging) -> Page[Batch]:
    with bank.database.read() as connection:
        rows, cursor = page_of(
            connection, select(batches), batches.c.id, paging.cursor, paging.limit, newest_first=True
        )
    return Page(items=[_view(row) for row in rows], next_cursor=cursor)


def list_items(bank: Bank, actor: Actor, batch_id: str, wanted: ItemFilter) -> Page[BatchItem]:
    query = matching(select(batch_items), batch_id=batch_id, outcome=wanted.outcome)
    query = query.add_columns(reviews.c.resolution).outerjoin(reviews, reviews.c.id == batch_items.c.validation_id)
    with bank.database.read() as connection:
        batch_row(connection, batch_id)
        after = int(wanted.cursor) if wanted.cursor else None
        rows, cursor = page_of(connection, query, batch_items.c.position, after, wanted.limit)
    items = [BatchItem(**row._asdict(), return_reason=_return_reason(row)) for row in rows]
    for item, row in zip(items, rows, strict=True):
        if row.in_lockout and not actor.may(Permission.oversee):
            item.score = None
    return Page(items=items, next_cursor=cursor)


def export_items(bank: Bank, actor: Actor, batch_id: str, form: Literal["csv", "jsonl"]) -> Iterator[str]:
    page = list_items(bank, actor, batch_id, ItemFilter(limit=500))  # Now, so that an unknown batch is refused at once.

    def pages() -> Iterator[list[BatchItem]]:
        current = page
        yield current.items
        while current.next_cursor:
            current = list_items(bank, actor, batch_id, ItemFilter(limit=500, cursor=current.next_cursor))
            yield current.items

    if form == "jsonl":
        return ("".join(item.model_dump_json() + "\n" for item in items) for items in pages())
    return csv_lines(list(BatchItem.model_fields), (dict(item) for items in pages() for item in items))


def cancel_batch(bank: Bank, actor: Actor, batch_id: str) -> Batch:
    """What is validated by now stays so."""
    with bank.database.write(patient=True) as connection:
        row = batch_row(connection, batch_id, lock=True)
        if row.status in ("done", "failed"):
            raise Conflict("batch_finished", f"The batch is already {row.status}.")
        if row.status != "cancelled":
            finish(bank, connection, actor, batch_id, "cancelled")
    return read_batch(bank, batch_id)


def finish(bank: Bank, connection: Connection, actor: Actor, batch_id: str, status: Status) -> None:
    if status != "done":
        connection.execute(
            update(batch_items).filter_by(batch_id=batch_id, outcome="pending"), {"outcome": "cancelled"}
        )
        connection.execute(delete(batch_uploads).filter_by(batch_id=batch_id))
    connection.execute(update(batches).filter_by(id=batch_id), {"status": status, "finished_at": bank.now()})
    bank.vault.destroy(connection, key_owner(batch_id))
    bank.record(connection, actor, "batch.finished", subject_id=batch_id, status=status)


def batch_row(connection: Connection, batch_id: str, lock: bool = False) -> AnyRow:
    query = select(batches).filter_by(id=batch_id)
    row = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
    if row is None:
        raise NotFound("batch", batch_id)
    return row


def key_owner(batch_id: str) -> str:
    return f"/{batch_id}"  # No signatory can have this id.


def _open(bank: Bank, file: IO[bytes], document: Document) -> CashLetter | ZipBatch:
    file.seek(0)
    start = file.read(6)
    if is_cash_letter(start):
        return CashLetter(file, _paying_bank(bank))
    if start.startswith(b"PK"):
        return ZipBatch(file, document)
    message = "This is neither a ZIP nor an X9.100-187 cash letter with 4-byte record lengths."
    raise Invalid("unknown_batch_format", message, "file")


def _paying_bank(bank: Bank) -> PayingBank:
    def has_account(account_id: str) -> bool:
        with bank.database.read() as connection:
            return connection.scalar(select(accounts.c.id).filter_by(id=account_id)) is not None

    settings = bank.settings
    return PayingBank(settings.cash_letter_currency, has_account, settings.routing_numbers, settings.on_us_pattern)


def _register(bank: Bank, actor: Actor, source: CashLetter | ZipBatch, digest: bytes) -> AnyRow:
    """The file is read through once first, so that a broken one is refused with nothing stored."""
    total = sum(1 for _ in islice(source, MOST_ENTRIES + 1))
    if total > MOST_ENTRIES:
        raise TooLarge("too_many_items", f"A batch may have {MOST_ENTRIES:,} items. Split it.", "file")
    row = {
        "id": new_id("bat"),
        "digest": digest,
        "kind": "zip" if isinstance(source, ZipBatch) else "cash_letter",
        "status": "receiving",
        "submitted_by": actor.person,
        "submitted_at": bank.now(),
        "findings": [finding.model_dump() for finding in source.findings],
        "total": total,
    }
    with bank.database.write() as connection:
        if made := connection.scalar(
            bank.database.upsert(batches).on_conflict_do_nothing().returning(batches.c.id), row
        ):
            bank.vault.keep(connection, key_owner(made), Cipher())
            bank.record(connection, actor, "batch.submitted", subject_id=made, total=total, sha256=digest.hex())
        return connection.execute(select(batches).filter_by(digest=digest)).one()


def _reopen(bank: Bank, actor: Actor, batch_id: str) -> None:
    with bank.database.write() as connection:
        if batch_row(connection, batch_id, lock=True).status in ("cancelled", "failed"):
            connection.execute(delete(batch_items).filter_by(batch_id=batch_id, outcome="cancelled"))
            news = {"status": "receiving", "submitted_by": actor.person, "submitted_at": bank.now()}
            connection.execute(update(batches).filter_by(id=batch_id), {**news, "finished_at": None})
            bank.vault.keep(connection, key_owner(batch_id), Cipher())
            bank.record(connection, actor, "batch.resumed", subject_id=batch_id)


def _receive(bank: Bank, actor: Actor, batch_id: str, source: CashLetter | ZipBatch) -> None:
    for chunk in _chunks(enumerate(source, 1)):
        bank.pool.give_way(0.05)
        with bank.database.write() as connection:
            if batch_row(connection, batch_id, lock=True).status != "receiving":
                return
            _store(bank, connection, batch_id, chunk)
    with bank.database.write() as connection:
        row = batch_row(connection, batch_id, lock=True)
        if row.status == "receiving":
            connection.execute(update(batches).filter_by(id=batch_id), {"status": "running"})
            if _view(row).processed == row.total:
                finish(bank, connection, actor, batch_id, "done")
            else:
                bank.jobs.enqueue(connection, "fan_out", batch_id=batch_id, first=1)


def _chunks(items: Iterator[tuple[int, Item]]) -> Iterator[dict[int, Item]]:
    chunk, size = {}, 0
    for position, item in items:
        chunk[position], size = item, size + len(item.image or b"")
        if len(chunk) == 4 * CHUNK or size > _CHUNK_BYTES:
            yield chunk
            chunk, size = {}, 0
    if chunk:
        yield chunk


def _store(bank: Bank, connection: Connection, batch_id: str, chunk: dict[int, Item]) -> None:
    there = select(batch_items.c.position).filter_by(batch_id=batch_id).where(batch_items.c.position.in_(chunk))
    for position in connection.scalars(there).all():  # From an earlier sending of this file.
        del chunk[position]
    if not chunk:
        return
    cipher = bank.vault.find(connection, key_owner(batch_id))
    rows, uploads = [], []
    for position, item in chunk.items():
        key = {"batch_id": batch_id, "position": position}
        rows.append(
            key
            | {name: getattr(item, name) for name in ("record", "account_id", "transaction_id", "currency", "document")}
            | {"amount": None if item.amount is None else f"{item.amount:f}"}
            | {"outcome": "failed" if item.fault else "pending"}
            | {"code": item.fault and item.fault.code, "message": item.fault and item.fault.message}
        )
        if cipher and item.image is not None and not item.fault:
            uploads.append({**key, "content": cipher.seal(f"upload/{batch_id}/{position}", item.image)})
    connection.execute(insert(batch_items), rows)
    if uploads:
        connection.execute(insert(batch_uploads), uploads)
    connection.execute(
        update(batches).filter_by(id=batch_id).values(failed=batches.c.failed + len(rows) - len(uploads))
    )


def _view(row: AnyRow) -> Batch:
    return Batch(**row._asdict(), processed=row.accept + row.review + row.reject + row.failed)


def _return_reason(row: AnyRow) -> Literal["K", "L", "Z"] | None:
    """Z accuses somebody of forgery, so it is suggested only where people have confirmed one."""
    if "reject" not in (row.outcome, row.resolution):
        return None
    return (
        "K" if row.code in ("signature_missing", "too_few_signatures") else "Z" if row.code == "known_forgery" else "L"
    )
