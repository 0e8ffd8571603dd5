"""Work that is due for many signatories. Each gets a job of their own, so one that fails holds up nobody else."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, delete

from app.domain.errors import Conflict
from app.services.batches import clearing
from app.services.installation.bank import Bank
from app.services.profiles import learning, refreshing, screening
from app.services.retention import erasure
from app.services.retries import KEPT_FOR
from app.storage.tables import idempotency_keys, signatories

_AT_ONCE = 100


class Chore(NamedTuple):
    due: Callable[[Bank, Connection], Select[Any] | None]  # Signatories' ids; None where the policy has it off.
    do: Callable[[Bank, str], None]


_HOURLY = {
    "retention": Chore(erasure.past_retention, erasure.erase_expired),
    "profiles": Chore(refreshing.with_old_profiles, refreshing.refresh_profile),
    "images": Chore(refreshing.with_old_images, refreshing.refresh_images),
    "learning": Chore(learning.with_undisputed, learning.learn_from_undisputed),
    "forgetting": Chore(learning.with_too_many, learning.forget_least_useful),
}
_CHORES = _HOURLY | {
    "exclusive_balls": Chore(screening.everyone, screening.keep_exclusive),
    "ex_customer_impostors": Chore(screening.everyone, screening.seat_impostors),
}


def upkeep(bank: Bank) -> None:
    with bank.database.write() as connection:
        bank.jobs.enqueue(connection, "clear_away")
        for rule in _HOURLY:
            bank.jobs.enqueue(connection, "sweep", rule=rule, after="")


def clear_away(bank: Bank) -> None:
    clearing.fail_abandoned(bank)
    with bank.database.write(patient=True) as connection:
        connection.execute(delete(idempotency_keys).where(idempotency_keys.c.created_at < bank.now() - KEPT_FOR))


def sweep(bank: Bank, rule: str, after: str) -> None:
    """Queue the chore for the next few to whom it is due, and the rest of the sweep behind them."""
    with bank.database.read(patient=True) as connection:
        if (due := _CHORES[rule].due(bank, connection)) is None:
            return
        names = connection.scalars(due.where(signatories.c.id > after).order_by(signatories.c.id).limit(_AT_ONCE)).all()
    if names:
        with bank.database.write() as connection:
            for name in names:
                bank.jobs.enqueue(connection, "chore", rule=rule, signatory_id=name)
            if len(names) == _AT_ONCE:
                bank.jobs.enqueue(connection, "sweep", rule=rule, after=names[-1])


def chore(bank: Bank, rule: str, signatory_id: str) -> None:
    bank.pool.give_way(0.25)
    with suppress(Conflict):  # Erased, held, or back on an account since the sweep.
        _CHORES[rule].do(bank, signatory_id)
