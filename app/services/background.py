"""What a process does between requests: follow the audit log, run jobs, and keep house."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import delete, or_, select

from app.domain.errors import Conflict, Stale
from app.domain.roles import SCHEDULER
from app.services import clearing, screening
from app.services.bank import Bank
from app.services.erasure import erase_expired
from app.services.learning import forget_least_useful, learn_from_undisputed
from app.services.retries import KEPT_FOR
from app.services.revision import revise
from app.storage.tables import idempotency_keys, profiles
from app.workers.jobs import UPKEEP
from app.workers.memory import release_freed, reuse_freed

_log = logging.getLogger(__name__)
_FOLLOW_SECONDS = 1.0
TIDY_SECONDS = 5.0
_AT_ONCE = 100  # Of each chore in one job, so that a job takes seconds however much is due.


def upkeep(bank: Bank) -> None:
    clearing.fail_abandoned(bank)
    with bank.database.write() as connection:
        connection.execute(delete(idempotency_keys).where(idempotency_keys.c.created_at < bank.now() - KEPT_FOR))
    done = [chore(bank, _AT_ONCE) for chore in (erase_expired, _refresh, learn_from_undisputed, forget_least_useful)]
    if max(done) >= _AT_ONCE:
        with bank.database.write() as connection:
            bank.jobs.enqueue(connection, UPKEEP)


JOBS: dict[str, Callable[..., None]] = {
    UPKEEP: upkeep,
    "fan_out": clearing.fan_out,
    "clear": clearing.clear,
    "screen": screening.screen,
    "sweep": screening.sweep,
}


@contextmanager
def running(bank: Bank, job_threads: int, load_gallery: bool = False) -> Iterator[None]:
    def perform(name: str, arguments: dict[str, Any]) -> None:
        JOBS[name](bank, **arguments)

    threads = [
        threading.Thread(target=_follow, args=(bank, load_gallery), name="follower"),
        threading.Thread(target=_tidy, args=(bank,), name="tidier"),
    ]
    if job_threads:
        threads.append(threading.Thread(target=bank.jobs.work, args=(perform, job_threads, bank.stopping), name="jobs"))
    bank.stopping.clear()
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        bank.stopping.set()
        for thread in threads:
            thread.join()


def _follow(bank: Bank, load_gallery: bool) -> None:
    """Seal the audit log, and drop from this process's memory whatever any process has changed or erased."""
    while not bank.stopping.is_set():
        try:
            bank.gallery.follow()
            if load_gallery and bank.gallery.load_more():
                bank.pool.give_way(0.05)
                continue
        except Exception:
            _log.exception("the audit log could not be followed")
        bank.stopping.wait(_FOLLOW_SECONDS)


def _tidy(bank: Bank) -> None:
    reuse_freed()
    while not bank.stopping.wait(TIDY_SECONDS):
        release_freed()


def _refresh(bank: Bank, most: int) -> int:
    """Store profiles again under a new method version or calibration. Until then, each is derived as it is read."""
    recipe = bank.profiles.recipe
    outdated = select(profiles.c.signatory_id).where(or_(profiles.c.recipe < recipe, profiles.c.recipe > recipe))
    with bank.database.read() as connection:
        names = connection.scalars(outdated.limit(most)).all()
    for name in names:
        bank.pool.give_way(0.25)
        with suppress(Conflict, Stale):  # Whoever changed it meanwhile has stored it afresh.
            _, effect = revise(bank, SCHEDULER, bank.profiles.get(name), "new_version")
            with bank.database.write() as connection:
                effect(connection)
    return len(names)
