"""What a process does between requests: follow the audit log, run jobs, and keep house."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from app.domain.roles import SCHEDULER
from app.services.batches import clearing
from app.services.installation import chores
from app.services.installation.bank import Bank
from app.services.profiles import screening
from app.services.retention import erasure
from app.storage.jobs.queue import MOST_TRIES, UPKEEP, Job
from app.workers.memory import release_freed, reuse_freed

_log = logging.getLogger(__name__)
_FOLLOW_SECONDS = 1.0
TIDY_SECONDS = 5.0
JOBS: dict[str, Callable[..., None]] = {
    UPKEEP: chores.upkeep,
    "clear_away": chores.clear_away,
    "sweep": chores.sweep,
    "chore": chores.chore,
    "fan_out": clearing.fan_out,
    "clear": clearing.clear,
    "screen": screening.screen,
    "purge": erasure.purge,
}


def perform(bank: Bank, job: Job) -> None:
    """Raises if the job should be tried again. One that has had all its tries is given up, and counted."""
    about = {"job": job.name, "tries": job.tries}
    if job.tries <= MOST_TRIES:
        try:
            JOBS[job.name](bank, **job.arguments, **({"again": job.tries > 1} if job.name == "clear" else {}))
            return
        except Exception:
            _log.exception("a job failed", extra=about)
            if job.tries < MOST_TRIES:
                raise
    with bank.database.write() as connection:
        if job.name in ("fan_out", "clear"):
            clearing.give_up(bank, connection, job.name, **job.arguments)
        bank.record(
            connection, SCHEDULER, "job.abandoned", job=job.name, arguments=job.arguments, tally="job_abandoned"
        )
    _log.error("a job was given up", extra=about)


@contextmanager
def running(bank: Bank, job_threads: int, load_gallery: bool = False) -> Iterator[None]:
    threads = [
        threading.Thread(target=_follow, args=(bank, load_gallery), name="follower"),
        threading.Thread(target=_tidy, args=(bank,), name="tidier"),
    ]
    if job_threads:
        work = partial(bank.jobs.work, partial(perform, bank), job_threads, bank.stopping)
        threads.append(threading.Thread(target=work, name="jobs"))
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
