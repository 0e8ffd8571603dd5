"""Settle held items with no reviewer, where the policy says so: within a review budget, or at the deadline."""

from collections.abc import Collection, Sequence
from itertools import batched

from app.domain.errors import Conflict
from app.domain.policy import Policy
from app.domain.roles import SCHEDULER
from app.domain.terms import Disposition
from app.domain.validations.disposition import Release
from app.domain.validations.risk import Attention
from app.services.dispositions.following import follow
from app.services.dispositions.paying import check_payable
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import accounts, cheques, reviews, validations

_AT_ONCE = 20  # In one transaction, which a teller on SQLite waits for.


def release(
    ledger: Ledger, review_ids: Sequence[str], cause: Release, to: Disposition, sample: Collection[str] = ()
) -> None:
    for chunk in batched(sorted(review_ids), _AT_ONCE, strict=False):
        with ledger.write() as connection:
            for review_id in chunk:
                _release(ledger, connection, review_id, cause, to, review_id in sample)


def await_deadline(ledger: Ledger, connection: Connection, policy: Policy) -> None:
    """Of what has just been held. Upkeep would be up to an hour late."""
    if _fates(policy):
        ledger.jobs.enqueue(connection, "overdue", policy.review_hours * 3600 + 1)


def release_overdue(ledger: Ledger) -> None:
    for attention, to in _fates(ledger.policy()).items():
        after = ""
        while True:
            with ledger.read() as connection:
                late = reviews.overdue(connection, ledger.now(), attention, after, 1000)
            if not late:
                break
            release(ledger, late, "deadline", to)
            after = late[-1]


def _fates(policy: Policy) -> dict[Attention, Disposition]:
    fates: dict[Attention, Disposition] = {"within_budget": policy.overdue.doubtful, "always": policy.overdue.other}
    return {attention: to for attention, to in fates.items() if to != "held"}


def _release(
    ledger: Ledger, connection: Connection, review_id: str, cause: Release, to: Disposition, sampled: bool
) -> None:
    review = reviews.get(connection, review_id, ledger.now(), lock=True)
    if not review or review.status != "open" or review.released_by or (cause == "budget" and review.claimed_by):
        return
    validation = validations.find(connection, review.validation_id) if review.validation_id else None
    if to == "pay" and validation:
        try:
            check_payable(connection, accounts.find(connection, validation.account_id), validation)
        except Conflict:  # It has been disowned, or its account closed, so it waits for a person.
            return
    follow(ledger, connection, SCHEDULER, review, validation, released_by=cause, released_as=to, sampled=sampled)
    if cause == "budget" and not sampled:  # Nobody will look at them.
        cheques.discard(connection, ledger.vault, [review_id])
