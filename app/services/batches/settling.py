"""A batch's totals, and its final file of what to pay and what to return."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from app.domain.errors import Conflict
from app.domain.reasons import ReturnReason
from app.domain.roles import Actor
from app.domain.terms import Disposition
from app.domain.validations.disposition import Cause, Person
from app.services.batches.results import with_extra_columns
from app.storage.ledger import Ledger
from app.storage.queries import batch_results, batches
from app.storage.queries.batch_results import Line


class Total(BaseModel):
    disposition: Disposition
    currency: str | None
    items: int
    amount: str = Field(description="The exact sum.")
    without_amount: int = Field(description="Items whose amount is missing or could not be read.")


class Sample(BaseModel):
    """Of the items paid within budget."""

    drawn: int
    reviewed: int
    returned: int


class Totals(BaseModel):
    batch_id: str
    items: int
    awaited: int = Field(description="Held items that the final file waits for.")
    totals: list[Total] = Field(description="They add up to the batch.")
    sample: Sample


class FinalItem(BaseModel):
    position: int
    record: str
    routing_number: str | None
    account_id: str | None
    serial_number: str | None
    sequence_number: str | None
    transaction_id: str | None
    amount: str | None
    currency: str | None
    disposition: Literal["pay", "return"]
    return_reason: ReturnReason | None
    disposition_cause: Cause
    disposed_by: Person
    extra: dict[str, str]


class FinalFile(BaseModel):
    batch_id: str
    totals: list[Total] = Field(description="They add up to the batch. `held` is what came for information only.")
    items: list[FinalItem]


def read_totals(ledger: Ledger, batch_id: str) -> Totals:
    with ledger.read() as connection:
        batch, lines = batches.find(connection, batch_id), list(batch_results.lines(connection, batch_id))
        sample = Sample(**batch_results.sampled(connection, batch_id)._asdict())
    awaited = sum(line.awaited for line in lines) + batch.total - len(lines)
    return Totals(batch_id=batch_id, items=batch.total, awaited=awaited, totals=_summed(lines), sample=sample)


def final_file(ledger: Ledger, actor: Actor, batch_id: str, form: Literal["csv", "json"]) -> Iterator[str]:
    with ledger.read(patient=True) as connection:
        if (batch := batches.find(connection, batch_id)).shadow:
            raise Conflict("shadow_batch", "Nothing in a shadow is to be paid or returned. Send the file live.")
        if batch.status != "done":
            raise Conflict("batch_not_done", f"The batch is {batch.status}, so not every item has an outcome.")
        found = batch_results.final(connection, batch_id, list(FinalItem.model_fields))
    if awaited := sum(line.awaited for line, _ in found) + batch.total - len(found):
        contested = sum(line.awaited and row["disposition_cause"] == "contest" for line, row in found)
        where = f" Of those, {contested} wait for a contest to be approved or declined." if contested else ""
        raise Conflict("still_held", f"Items still held: {awaited}.{where} The file is final once all are decided.")
    totals, rows = _summed(line for line, _ in found), [row for line, row in found if line.disposition != "held"]
    with ledger.write() as connection:
        ledger.record(
            connection, actor, "batch.final_file", None, batch_id, totals=[one.model_dump() for one in totals]
        )
    if form == "csv":
        return with_extra_columns(batch, [name for name in FinalItem.model_fields if name != "extra"], rows)
    return iter([FinalFile.model_validate({"batch_id": batch_id, "totals": totals, "items": rows}).model_dump_json()])


def _summed(lines: Iterable[Line]) -> list[Total]:
    amounts: dict[tuple[Disposition, str], list[str | None]] = defaultdict(list)
    for line in lines:
        amounts[line.disposition, line.currency or ""].append(line.amount)
    return [
        Total(
            disposition=disposition,
            currency=currency or None,
            items=len(own),
            amount=f"{sum(map(Decimal, filter(None, own)), Decimal()):f}",
            without_amount=own.count(None),
        )
        for (disposition, currency), own in sorted(amounts.items())
    ]
