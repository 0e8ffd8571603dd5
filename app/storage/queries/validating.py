"""All that a validation needs to know about an account, in one query."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select, union_all

from app.domain.accounts.lockout import Lockout
from app.domain.accounts.mandate import Mandate, in_force
from app.domain.errors import NotFound
from app.domain.policy import Policy
from app.domain.terms import Method
from app.services.accounts.viewing import check_open, mandates_of
from app.services.approvals.policies import LATEST, policy_at
from app.services.installation.bank import Bank
from app.storage.database import AnyRow
from app.storage.tables import accounts, authorities, look_alikes, signatories

_MOST_LOOK_ALIKES = 8
_OWN = select(authorities.c.signatory_id).where(authorities.c.account_id == bindparam("id"))
_ALIKE = select(look_alikes.c.other_id).where(look_alikes.c.signatory_id.in_(_OWN))
_READ = (
    select(
        *accounts.c["id", "method", "mandates", "lockout", "closed_at"],
        signatories.c.id.label("signatory_id"),
        *signatories.c["profile_version", "presented", "recent_reviews"],
        signatories.c.lockout.label("own_lockout"),
        signatories.c.id.in_(_ALIKE).label("look_alike"),
        LATEST.scalar_subquery().label("policy_version"),
    )
    .join_from(accounts, signatories, signatories.c.id.in_(union_all(_OWN, _ALIKE)))
    .where(accounts.c.id == bindparam("id"))
    .order_by(signatories.c.id)
)
_LOCK = _READ.with_for_update(key_share=True, of=[accounts, signatories])


@dataclass(frozen=True)
class Standing:
    method: Method
    mandates: list[Mandate]
    lockout: Lockout
    people: dict[str, AnyRow]  # Those of the mandate in force.
    look_alikes: dict[str, AnyRow]  # Those who sign like one of them. They are locked too.
    policy_version: int
    policy: Policy

    def lockout_of(self, signatory_id: str) -> Lockout:
        return Lockout.model_validate(self.people[signatory_id].own_lockout)

    def shown_by(self, signatory_id: str) -> dict[str, int]:
        """How many signatures each person has presented, among whom a copy of this one's is looked for."""
        return {
            name: row.presented for name, row in {signatory_id: self.people[signatory_id], **self.look_alikes}.items()
        }

    @property
    def footing(self) -> tuple[object, ...]:
        """A verdict holds for as long as this is unchanged."""
        versions = [(name, row.profile_version) for name, row in self.people.items()]
        return len(self.mandates), self.policy_version, versions


def read_standing(bank: Bank, connection: Connection, account_id: str, lock: bool = False) -> Standing:
    rows = connection.execute(_LOCK if lock else _READ, {"id": account_id}).all()
    if not rows:
        raise NotFound("account", account_id)
    account = rows[0]
    check_open(account)
    mandates = mandates_of(account)
    names = mandates[in_force(mandates, bank.now().date()) - 1].signatories
    return Standing(
        account.method,
        mandates,
        Lockout.model_validate(account.lockout),
        {row.signatory_id: row for row in rows if row.signatory_id in names},
        dict([(row.signatory_id, row) for row in rows if row.look_alike][:_MOST_LOOK_ALIKES]),
        account.policy_version,
        policy_at(bank, connection, account.policy_version),
    )
