"""A batch's progress, and its items' outcomes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal

from app.domain.batches.batch import Batch, BatchItem, ItemFilter
from app.domain.paging import Page, Paging, every_item
from app.domain.roles import Actor, Permission
from app.formats.spreadsheet import csv_lines
from app.storage.ledger import Ledger
from app.storage.queries import batch_results, batches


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
    batch = read_batch(ledger, batch_id)  # Now, so that an unknown batch is refused at once.
    items = every_item(lambda paging: _items(ledger, actor, batch_id, ItemFilter(**dict(paging))))
    if form == "csv":
        return with_extra_columns(batch, [name for name in BatchItem.model_fields if name != "extra"], map(dict, items))
    # Many lines at a time, as each piece of a streamed answer costs a trip between threads.
    return iter(lambda: "".join(item.model_dump_json() + "\n" for item in islice(items, 500)), "")


def with_extra_columns(batch: Batch, columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    """CSV with the manifest's own columns last. One that has a heading of ours gets `manifest_` before it."""
    headings: dict[str, str] = {}
    for name in batch.extra_columns:
        heading = name
        while heading.casefold() in (*columns, "extra") or (
            heading != name and heading in (*batch.extra_columns, *headings.values())
        ):
            heading = f"manifest_{heading}"
        headings[name] = heading
    flat = (row | {heading: row["extra"].get(name) for name, heading in headings.items()} for row in rows)
    return csv_lines([*columns, *headings.values()], flat)


def _items(ledger: Ledger, actor: Actor, batch_id: str, wanted: ItemFilter) -> Page[BatchItem]:
    with ledger.read() as connection:
        return batch_results.page(connection, batch_id, wanted, sees_lockouts=actor.may(Permission.oversee))
