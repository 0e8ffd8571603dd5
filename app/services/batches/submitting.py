"""Take in a batch's file."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO

from app.domain.batches import Batch
from app.domain.errors import Invalid, TooLarge
from app.domain.roles import Actor
from app.formats.archive import MOST_ENTRIES
from app.formats.cash_letter import CashLetter, PayingBank
from app.formats.items import Item, Source
from app.formats.x9_records import is_cash_letter
from app.formats.zip_batch import ZipBatch
from app.imaging.ink import Document
from app.services.batches.ending import finish, key_owner
from app.storage.ids import new_id
from app.storage.ledger import Ledger
from app.storage.queries import batches
from app.storage.vault import Cipher

MOST_BYTES = 2 << 30
_ITEMS_AT_ONCE, _BYTES_AT_ONCE = 100, 8 << 20  # In one transaction.
_STOPPED = ("cancelled", "failed")
_RETRYABLE = ("internal_error", "other_bank", "bad_on_us")


def submit_batch(
    ledger: Ledger,
    paying: PayingBank,
    give_way: Callable[[float], None],
    actor: Actor,
    file: IO[bytes],
    document: Document = "signature",
) -> Batch:
    """The same file again gives the same batch, and goes on with whatever was cut off or cancelled."""
    if file.seek(0, 2) > MOST_BYTES:
        raise TooLarge("file_too_large", f"A batch may have {MOST_BYTES:,} bytes. Split it.", "file")
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]
    source = _open(paying, file, document)
    if source.kind == "zip" and document != "signature":  # Read another way, it is another batch.
        digest = hashlib.sha256(digest + document.encode()).digest()
    while (batch := _of_file(ledger, digest)) is None:
        _register(ledger, actor, source, digest)
    retried = _retryable(ledger, batch, source)
    if batch.status in _STOPPED or retried:
        _reopen(ledger, actor, batch.id, retried)
    if batch.status not in ("running", "done") or retried:
        _receive(ledger, give_way, actor, batch.id, source)
    return _of_file(ledger, digest) or batch


def _open(paying: PayingBank, file: IO[bytes], document: Document) -> Source:
    file.seek(0)
    if is_cash_letter(start := file.read(6)):
        return CashLetter(file, paying)
    if start.startswith(b"PK"):
        return ZipBatch(file, document)
    message = "This is neither a ZIP nor an X9.100-187 cash letter with 4-byte record lengths."
    raise Invalid("unknown_batch_format", message, "file")


def _of_file(ledger: Ledger, digest: bytes) -> Batch | None:
    with ledger.read() as connection:
        return batches.of_file(connection, digest)


def _register(ledger: Ledger, actor: Actor, source: Source, digest: bytes) -> None:
    """The file is read through once first, so that a broken one is refused with nothing stored."""
    if (total := sum(1 for _ in islice(source, MOST_ENTRIES + 1))) > MOST_ENTRIES:
        raise TooLarge("too_many_items", f"A batch may have {MOST_ENTRIES:,} items. Split it.", "file")
    batch_id = new_id("bat")
    sent = {"submitted_by": actor.person, "submitted_at": ledger.now()}
    with ledger.write() as connection:
        if batches.add(connection, source.findings, id=batch_id, digest=digest, kind=source.kind, total=total, **sent):
            ledger.vault.keep(connection, key_owner(batch_id), Cipher())
            ledger.record(connection, actor, "batch.submitted", subject_id=batch_id, total=total, sha256=digest.hex())


def _retryable(ledger: Ledger, batch: Batch, source: Source) -> list[int]:
    """The positions of items that failed for the service's fault or a setting's, and can be read now."""
    with ledger.read() as connection:
        failed = batches.failed_with(connection, batch.id, _RETRYABLE) if batch.status == "done" else set()
    return [at for at, item in enumerate(source if failed else (), 1) if at in failed and not item.fault]


def _reopen(ledger: Ledger, actor: Actor, batch_id: str, retried: list[int]) -> None:
    with ledger.write(patient=True) as connection:
        if batches.find(connection, batch_id, lock=True).status in (("done",) if retried else _STOPPED):
            batches.drop_failed(connection, batch_id, retried)
            sent = {"submitted_by": actor.person, "submitted_at": ledger.now()}
            batches.set_status(connection, batch_id, "receiving", **sent, finished_at=None)
            ledger.vault.keep(connection, key_owner(batch_id), Cipher())
            ledger.record(connection, actor, "batch.resumed", subject_id=batch_id)


def _receive(ledger: Ledger, give_way: Callable[[float], None], actor: Actor, batch_id: str, source: Source) -> None:
    for chunk in _chunks(enumerate(source, 1)):
        give_way(0.05)
        with ledger.write() as connection:
            receiving = batches.find(connection, batch_id, lock=True).status == "receiving"
            if not (cipher := ledger.vault.find(connection, key_owner(batch_id)) if receiving else None):
                return
            batches.add_items(connection, batch_id, cipher, chunk)
    with ledger.write() as connection:
        if (batch := batches.find(connection, batch_id, lock=True)).status == "receiving":
            batches.set_status(connection, batch_id, "running")
            if batch.processed == batch.total:
                finish(ledger, connection, actor, batch_id, "done")
            else:
                ledger.jobs.enqueue(connection, "fan_out", batch_id=batch_id, first=1)


def _chunks(items: Iterator[tuple[int, Item]]) -> Iterator[dict[int, Item]]:
    chunk, size = {}, 0
    for position, item in items:
        chunk[position], size = item, size + len(item.image or b"")
        if len(chunk) == _ITEMS_AT_ONCE or size > _BYTES_AT_ONCE:
            yield chunk
            chunk, size = {}, 0
    if chunk:
        yield chunk
