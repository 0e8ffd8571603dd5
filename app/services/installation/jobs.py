"""Every job, by the name that it is queued under. Stored jobs outlive an upgrade, so names and arguments stay."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from app.domain.errors import Conflict, Misconfigured
from app.domain.roles import SCHEDULER
from app.services.access.idempotency import KEPT_FOR
from app.services.batches import budgeting, clearing, ending
from app.services.dispositions import following, releasing
from app.services.installation.bank import Bank
from app.services.profiles import learning, refreshing, scaling, screening
from app.services.retention import erasure
from app.storage.jobs.queue import MOST_TRIES, UPKEEP, Job
from app.storage.queries import due, keys

_log = logging.getLogger(__name__)
_SWEPT_AT_ONCE = 100
_RESTART_SECONDS = 30
_GIVE_WAY_SECONDS = 0.25


class Chore(NamedTuple):
    """Work that is due to many signatories. Each gets a job of their own, so one that fails holds up nobody else."""

    due: Callable[[], due.Due | None]  # None where the policy has it off.
    do: Callable[[str], None]
    hourly: bool = True


class Jobs:
    def __init__(self, bank: Bank) -> None:
        self._bank, self._ledger = bank, (ledger := bank.ledger)
        both = ledger, bank.examiner
        self._chores = {
            "retention": Chore(partial(erasure.past_retention, ledger), partial(erasure.erase_expired, ledger)),
            "profiles": Chore(
                partial(due.old_profiles, bank.profiles.recipe), partial(refreshing.refresh_profile, *both)
            ),
            "images": Chore(lambda: due.OLD_IMAGES, partial(refreshing.refresh_images, ledger)),
            "learning": Chore(
                partial(learning.with_undisputed, ledger), partial(learning.learn_from_undisputed, *both)
            ),
            "scaling": Chore(partial(scaling.with_unsettled_scale, ledger), partial(scaling.settle_scale, *both)),
            "forgetting": Chore(partial(learning.with_too_many, ledger), partial(learning.forget_least_useful, *both)),
            "exclusive_balls": Chore(lambda: due.EVERYONE, partial(screening.keep_exclusive, *both), False),
            "ex_customer_impostors": Chore(lambda: due.EVERYONE, partial(screening.choose_impostors, *both), False),
        }
        self.by_name: dict[str, Callable[..., object]] = {
            UPKEEP: self._upkeep,
            "clear_away": self._clear_away,
            "sweep": self._sweep,
            "chore": self._after_tellers(self._chore),
            "fan_out": partial(clearing.fan_out, ledger),
            "clear": partial(
                clearing.clear, ledger, self._after_tellers(bank.validate), self._after_tellers(bank.rehearse)
            ),
            "budget": partial(budgeting.spend_budget, ledger),
            "overdue": partial(releasing.release_overdue, ledger),
            "old_contests": partial(following.weigh_old_contests, ledger),
            "delete_cheques": partial(erasure.delete_settled_cheques, ledger),
            "screen": self._after_tellers(partial(screening.screen, *both)),
            "purge": partial(erasure.purge, ledger),
        }

    def perform(self, job: Job) -> None:
        """Raises if the job should be tried again. One that has had all its tries is given up, and counted."""
        about = {"job": job.name, "tries": job.tries}
        if job.tries <= MOST_TRIES:
            try:
                self.by_name[job.name](**job.arguments, **({"again": job.tries > 1} if job.name == "clear" else {}))
                return
            except Exception as error:
                _log.exception("a job failed", extra=about)
                if isinstance(error, Misconfigured):  # It waits, as a new job, for a process that has the right key.
                    with self._ledger.write() as connection:
                        self._ledger.jobs.enqueue(connection, job.name, _RESTART_SECONDS, **job.arguments)
                    return
                if job.tries < MOST_TRIES:
                    raise
        with self._ledger.write() as connection:
            if job.name in ("fan_out", "clear"):
                clearing.give_up(self._ledger, connection, job.name, **job.arguments)
            elif job.name == "budget":
                budgeting.end_budget(self._ledger, connection, **job.arguments)
            self._ledger.record(
                connection, SCHEDULER, "job.abandoned", job=job.name, arguments=job.arguments, tally="job_abandoned"
            )
        _log.error("a job was given up", extra=about)

    def _after_tellers(self, work: Callable[..., Any]) -> Callable[..., Any]:
        def waiting(*args: Any, **kwargs: Any) -> Any:
            if not self._bank.stopping.is_set():
                self._bank.pool.give_way(_GIVE_WAY_SECONDS)
            return work(*args, **kwargs)

        return waiting

    def _upkeep(self) -> None:
        with self._ledger.write() as connection:
            for name in ("clear_away", "old_contests", "overdue", "delete_cheques"):
                self._ledger.jobs.enqueue(connection, name)
            for rule in (rule for rule, chore in self._chores.items() if chore.hourly):
                self._ledger.jobs.enqueue(connection, "sweep", rule=rule, after="")

    def _clear_away(self) -> None:
        ending.fail_abandoned(self._ledger)
        with self._ledger.write(patient=True) as connection:
            keys.forget_answers(connection, self._ledger.now() - KEPT_FOR)

    def _sweep(self, rule: str, after: str) -> None:
        """Queue the chore for the next few to whom it is due, and the rest of the sweep behind them."""
        people = self._chores[rule].due()
        with self._ledger.read(patient=True) as connection:
            if not (signatory_ids := people and people.after(connection, after, _SWEPT_AT_ONCE)):
                return
        with self._ledger.write() as connection:
            for signatory_id in signatory_ids:
                self._ledger.jobs.enqueue(connection, "chore", rule=rule, signatory_id=signatory_id)
            if len(signatory_ids) == _SWEPT_AT_ONCE:
                self._ledger.jobs.enqueue(connection, "sweep", rule=rule, after=signatory_ids[-1])

    def _chore(self, rule: str, signatory_id: str) -> None:
        with suppress(Conflict):  # Erased, held, or back on an account since the sweep.
            self._chores[rule].do(signatory_id)
