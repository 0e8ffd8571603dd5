"""A shadow batch: every item is judged as in a live one, and nothing is left but the batch's own results."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from app.domain.errors import Invalid
from app.domain.policy import Policy
from app.domain.roles import Actor, Permission
from app.domain.validations.presentations import Presented
from app.domain.validations.validation import Validation
from app.formats.items import Item
from app.matching.calibration import BadCalibration, Calibration, parse_calibration
from app.services.validation.judging import Presentation
from app.services.validation.rehearsing import Rules, Supposed
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import batch_items, batches, proposals
from app.storage.queries.batch_items import PendingItem, Received
from app.storage.queries.batches import StoredBatch

Rehearse = Callable[[Actor, Presentation, Supposed, Sequence[Rules]], list[Validation]]


class Proposed(NamedTuple):
    """What a shadow is to try instead of what is in force."""

    policy: str | None = None  # The id of its change.
    calibration: bytes | None = None  # Its file.


def as_columns(ledger: Ledger, actor: Actor, proposed: Proposed) -> dict[str, str]:
    columns = {}
    if any(proposed):
        actor.require(Permission.oversee)
    if proposed.policy:
        with ledger.read() as connection:
            if proposals.find(connection, "change", proposed.policy).kind != "policy":
                raise Invalid("not_a_policy", f"The change {proposed.policy} does not propose a policy.", "policy")
        columns["proposed_policy"] = proposed.policy
    if proposed.calibration:
        try:
            calibration = parse_calibration(proposed.calibration, "The file")
        except BadCalibration as error:
            raise Invalid("bad_calibration", str(error), "calibration") from None
        columns |= {"proposed_calibration": calibration.version, "calibration": calibration.model_dump_json()}
    return columns


def proposed_policy(connection: Connection, batch: StoredBatch) -> Policy | None:
    return (
        proposals.find(connection, "change", batch.proposed_policy).as_change().policy
        if batch.proposed_policy
        else None
    )


def rules_to_try(connection: Connection, batch: StoredBatch) -> list[Rules]:
    """The shadow's own, and then those in force if they are others."""
    text = batches.proposed_calibration(connection, batch.id)
    own = Rules(proposed_policy(connection, batch), Calibration.model_validate_json(text) if text else None)
    return [own, Rules()] if any(own) else [own]


def with_repeats(items: Iterable[tuple[int, Item]]) -> Iterator[tuple[int, Received]]:
    """Each with the first item of the file that is the same cheque, and the first that has the same image."""
    cheques: dict[object, int] = {}
    images: dict[bytes, int] = {}
    for position, item in items:
        firsts = [position, position]
        if not item.fault and item.transaction_id and item.amount is not None:
            firsts[0] = cheques.setdefault((item.account_id, item.transaction_id, item.amount, item.currency), position)
        if not item.fault and item.image:
            firsts[1] = images.setdefault(hashlib.sha256(item.image).digest(), position)
        yield position, Received(item, *(first if first < position else None for first in firsts))


def supposed_past(connection: Connection, batch: StoredBatch, item: PendingItem) -> Supposed:
    """As if the file's earlier items had been stored, and as if it had not gone live since."""
    return Supposed(
        [Presented(f"item {item.same_cheque_as}", batch.id, False, False)] if item.same_cheque_as else [],
        f"item {item.same_image_as}" if item.same_image_as else None,
        batch.live_id,
        batch_items.validation_at(connection, batch.live_id, item.position) if batch.live_id else None,
    )
