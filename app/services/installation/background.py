"""What a process does between requests: follow the audit log, run jobs, and keep house."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from app.services.installation.bank import Bank
from app.services.installation.jobs import Jobs
from app.workers.memory import release_freed, reuse_freed

_log = logging.getLogger(__name__)
_FOLLOW_SECONDS = 1.0
TIDY_SECONDS = 5.0


@contextmanager
def running(bank: Bank, job_threads: int, load_gallery: bool = False) -> Iterator[None]:
    threads = [
        threading.Thread(target=_follow, args=(bank, load_gallery), name="follower"),
        threading.Thread(target=_tidy, args=(bank,), name="tidier"),
    ]
    if job_threads:
        work = partial(bank.ledger.jobs.work, Jobs(bank).perform, job_threads, bank.stopping)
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
            bank.examiner.gallery.follow()
            if load_gallery and bank.examiner.gallery.load_more():
                bank.pool.give_way(0.05)
                continue
        except Exception:
            _log.exception("the audit log could not be followed")
        bank.stopping.wait(_FOLLOW_SECONDS)


def _tidy(bank: Bank) -> None:
    reuse_freed()
    while not bank.stopping.wait(TIDY_SECONDS):
        release_freed()
