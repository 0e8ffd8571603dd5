"""All that a validation needs to know of an account and its people, in one query."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, union_all

from app.domain.accounts.account import Account
from app.domain.accounts.lockout import Lockout
from app.domain.errors import NotFound
from app.storage.queries.accounts import account_of
from app.storage.queries.policies import LATEST
from app.storage.records import LOCKOUT
from app.storage.tables import accounts, authorities, look_alikes, signatories

_MOST_LOOK_ALIKES = 32  # Times the signatories. A plain signature is like very many, and each lengthens the search.
_OWN = select(authorities.c.signatory_id).where(authorities.c.account_id == bindparam("id"))
_ALIKE = select(look_alikes.c.other_id).where(look_alikes.c.signatory_id.in_(_OWN))
_READ = (
    select(
        accounts,
        signatories.c.id.label("signatory_id"),
        *signatories.c["profile_version", "presented", "recent_reviews", "history"],
        signatories.c.lockout.label("own_lockout"),
        signatories.c.id.in_(_ALIKE).label("look_alike"),
        LATEST.scalar_subquery().label("policy_version"),
    )
    .join_from(accounts, signatories, signatories.c.id.in_(union_all(_OWN, _ALIKE)))
    .where(accounts.c.id == bindparam("id"))
    .order_by(signatories.c.id)
)
_LOCK = _READ.with_for_update(key_share=True, of=[accounts, signatories])


class SignatoryState(NamedTuple):
    profile_version: int
    presented: int  # How many signatures so far.
    recent_reviews: int  # One bit for each recent verdict: whether it was doubtful.
    lockout: Lockout
    history: list[float]  # How far above the usual their first undisputed scores were.


@dataclass(frozen=True)
class Snapshot:
    account: Account
    signatories: dict[str, SignatoryState]  # Those of the mandate in force.
    look_alikes: dict[str, int]  # Those who sign like one of them, and how many signatures each has presented.
    policy_version: int

    def gives_the_same_verdicts(self, other: Snapshot) -> bool:
        ours, theirs = (
            (len(one.account.mandates), one.policy_version, {k: v.profile_version for k, v in one.signatories.items()})
            for one in (self, other)
        )
        return ours == theirs and self.account.arrangements == other.account.arrangements

    def has_no_new_signatures(self, other: Snapshot, signatory_id: str) -> bool:
        """Whether no signature has been stored between the two that this signatory's could be a copy of."""
        ours, theirs = ((one.signatories[signatory_id].presented, one.look_alikes) for one in (self, other))
        return ours == theirs


def take(connection: Connection, account_id: str, day: date, lock: bool = False) -> Snapshot:
    if not (rows := connection.execute(_LOCK if lock else _READ, {"id": account_id}).all()):
        raise NotFound("account", account_id)
    account = account_of(rows[0])
    in_force = account.signatories_on(day)
    states = {
        row.signatory_id: SignatoryState(
            row.profile_version, row.presented, row.recent_reviews, LOCKOUT.read(row.own_lockout), row.history
        )
        for row in rows
        if row.signatory_id in in_force
    }
    alike = [(row.signatory_id, row.presented) for row in rows if row.look_alike]
    return Snapshot(account, states, dict(alike[: _MOST_LOOK_ALIKES * len(states)]), rows[0].policy_version)
