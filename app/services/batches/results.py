"""A batch's progress, and its items' outcomes."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from app.domain.batches import Batch, BatchItem, ItemFilter
from app.domain.paging import Page, Paging, every_item
from app.domain.roles import Actor, Permission
from app.formats.spreadsheet import csv_lines
from app.storage.ledger import Ledger
from app.storage.queries import batches


def read_batch(ledger: Ledger, batch_id: str) -> Batch:
    with ledger.read() as connection:
        return batches.find(connection, batch_id)


def list_batches(ledger: Ledger, paging: Paging) -> Page[Batch]:
    with ledger.read() as connection:
        return batches.page(connection, paging)


def list_items(ledger: Ledger, actor: Actor, batch_id: str, wanted: ItemFilter) -> Page[BatchItem]:
    read_batch(ledger, batch_id)
    return _items(ledger, actor, batch_id, wanted)


def export_items(ledger: Ledger, actor: Actor, batch_id: str, form: Literal["csv", "jsonl"]) -> Iterator[str]:
    read_batch(ledger, batch_id)  # Now, so that an unknown batch is refused at once.
    items = every_item(lambda paging: _items(ledger, actor, batch_id, ItemFilter(**dict(paging))))
    if form == "csv":
        return csv_lines(list(BatchItem.model_fields), map(dict, items))
    # Many lines at a time, as each piece of a streamed answer costs a trip between threads.
    return iter(lambda: "".join(item.model_dump_json() + "\n" for item in islice(items, 500)), "")


def _items(ledger: Ledger, actor: Actor, batch_id: str, wanted: ItemFilter) -> Page[BatchItem]:
    with ledger.read() as connection:
        return batches.items(connection, batch_id, wanted, sees_lockouts=actor.may(Permission.oversee))
