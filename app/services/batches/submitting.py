"""Take in a batch's file."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO

from app.domain.batches.batch import Batch, Submitted
from app.domain.errors import Invalid, TooLarge
from app.domain.roles import Actor
from app.formats.archive import MOST_ENTRIES
from app.formats.cash_letter import CashLetter, PayingBank
from app.formats.items import Source
from app.formats.x9_records import is_cash_letter
from app.formats.zip_batch import ZipBatch
from app.imaging.ink import Document
from app.services.batches.ending import all_judged, key_owner
from app.services.batches.retrying import lock_reviews, withdraw
from app.services.batches.shadows import Proposed, as_columns, with_repeats
from app.storage.ids import new_id
from app.storage.ledger import Ledger
from app.storage.queries import batch_items, batches
from app.storage.queries.batch_items import Failure, Received
from app.storage.vault import Cipher

MOST_BYTES = 2 << 30
_ITEMS_AT_ONCE, _BYTES_AT_ONCE = 100, 8 << 20  # In one transaction.
_STOPPED = ("cancelled", "failed")
_RETRYABLE = ("internal_error", "other_bank", "bad_on_us", "account_not_found")


def submit_batch(
    ledger: Ledger,
    paying: PayingBank,
    give_way: Callable[[float], None],
    actor: Actor,
    file: IO[bytes],
    document: Document = "signature",
    shadow: bool = False,
    proposed: Proposed = Proposed(),  # noqa: B008 (immutable)
) -> Submitted:
    """The same file again gives the same batch, and goes on with whatever was cut off or cancelled.

    A shadow that has ended is run afresh, since accounts and profiles may have changed.
    """
    if any(proposed) and not shadow:
        raise Invalid("shadow_needed", "Only a shadow can try a proposed policy or calibration.", "shadow")
    if file.seek(0, 2) > MOST_BYTES:
        raise TooLarge("file_too_large", f"A batch may have {MOST_BYTES:,} bytes. Split it.", "file")
    columns: dict[str, object] = {**as_columns(ledger, actor, proposed)}
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]
    source, sha256 = _open(paying, file, document), digest.hex()
    if source.kind == "zip" and document != "signature":  # Read another way, it is another batch.
        digest = hashlib.sha256(digest + document.encode()).digest()
    earlier = live = _of_file(ledger, digest)
    if shadow or source.is_test:
        digest = hashlib.sha256(digest + f"shadow {columns}".encode()).digest()
        columns |= {"shadow": True, "live_id": live.id if live else None}
        if (earlier := _of_file(ledger, digest)) and earlier.status == "done":
            ledger.apply(lambda connection: batches.set_digest(connection, earlier.id, earlier.id.encode()))
    while (batch := _of_file(ledger, digest)) is None:
        _register(ledger, actor, source, sha256, digest=digest, **columns)
    retried = _retryable(ledger, paying, batch, source)
    if batch.status in _STOPPED or retried:
        _reopen(ledger, actor, batch.id, retried)
    if batch.status not in ("running", "done") or retried:
        _receive(ledger, give_way, actor, batch, source)
    return Submitted(**dict(_of_file(ledger, digest) or batch), repeated=bool(earlier or live))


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


def _register(ledger: Ledger, actor: Actor, source: Source, sha256: str, **columns: object) -> None:
    """The file is read through once first, so that a broken one is refused with nothing stored."""
    if (total := sum(1 for _ in islice(source, MOST_ENTRIES + 1))) > MOST_ENTRIES:
        raise TooLarge("too_many_items", f"A batch may have {MOST_ENTRIES:,} items. Split it.", "file")
    batch_id = new_id("bat")
    columns |= {"kind": source.kind, "extra_columns": source.extra_columns, "total": total}
    with ledger.write() as connection:
        if batches.add(
            connection, source.findings, id=batch_id, submitted_by=actor.person, submitted_at=ledger.now(), **columns
        ):
            ledger.vault.keep(connection, key_owner(batch_id), Cipher())
            told = {"total": total, "sha256": sha256, "shadow": columns.get("shadow")}
            ledger.record(connection, actor, "batch.submitted", None, batch_id, **told)


def _retryable(ledger: Ledger, paying: PayingBank, batch: Batch, source: Source) -> list[Failure]:
    """Items that failed for the service's fault, a setting's or a missing account, and may succeed now."""
    with ledger.read() as connection:
        failed = batch_items.undecided_failures(connection, batch.id) if batch.status == "done" else {}
    failed = {position: one for position, one in failed.items() if one.code in _RETRYABLE}
    return [
        one
        for position, item in enumerate(source if failed else (), 1)
        if (one := failed.get(position)) and not item.fault
        if one.code != "account_not_found" or paying.has_account(item.account_id or "")
    ]


def _reopen(ledger: Ledger, actor: Actor, batch_id: str, retried: list[Failure]) -> None:
    with ledger.write(patient=True) as connection:
        lock_reviews(ledger, connection, retried)
        if batches.find(connection, batch_id, lock=True).status in (("done",) if retried else _STOPPED):
            for failure in retried:
                if withdraw(ledger, connection, actor, failure, needs_front=False):
                    batch_items.drop_failed(connection, batch_id, failure.position)
            sent = {"submitted_by": actor.person, "submitted_at": ledger.now()}
            batches.set_status(connection, batch_id, "receiving", **sent, finished_at=None)
            ledger.vault.keep(connection, key_owner(batch_id), Cipher())
            ledger.record(connection, actor, "batch.resumed", subject_id=batch_id)


def _receive(ledger: Ledger, give_way: Callable[[float], None], actor: Actor, batch: Batch, source: Source) -> None:
    items, risk = enumerate(source, 1), ledger.policy().risk
    for chunk in _chunks(with_repeats(items) if batch.shadow else ((at, Received(item)) for at, item in items)):
        give_way(0.05)
        with ledger.write() as connection:
            receiving = batches.find(connection, batch.id, lock=True).status == "receiving"
            if not (cipher := ledger.vault.find(connection, key_owner(batch.id)) if receiving else None):
                return
            batch_items.add(connection, batch.id, cipher, risk, chunk)
    with ledger.write() as connection:
        if (batch := batches.find(connection, batch.id, lock=True)).status == "receiving":
            batches.set_status(connection, batch.id, "running")
            if batch.processed == batch.total:
                all_judged(ledger, connection, actor, batch.id)
            else:
                ledger.jobs.enqueue(connection, "fan_out", batch_id=batch.id, first=1)


def _chunks(items: Iterator[tuple[int, Received]]) -> Iterator[dict[int, Received]]:
    chunk, size = {}, 0
    for position, received in items:
        chunk[position], size = received, size + received.item.size
        if len(chunk) == _ITEMS_AT_ONCE or size > _BYTES_AT_ONCE:
            yield chunk
            chunk, size = {}, 0
    if chunk:
        yield chunk
