"""Accounts as people and bank systems see them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.domain.accounts import account as domain
from app.domain.accounts.arrangements import Facsimile, Limit
from app.domain.accounts.lockout import Lockout, LockoutRule, locked_until
from app.domain.accounts.mandate import Mandate
from app.domain.paging import Page, Paging
from app.domain.reasons import Reason
from app.domain.terms import Identifier, Method
from app.services.accounts.signatories import (
    Signatory,
    SignatoryProfile,
    profiles_of,
    stale_before,
    warnings_of,
    with_flags,
)
from app.storage.ledger import Ledger
from app.storage.profiles.store import ProfileStore
from app.storage.queries import accounts, signatories

_MORE_CHANCES = Reason(
    code="false_accepts_add_up",
    message="A forgery gets one chance against each signatory, and `hausdorff` cannot allow for that; `strokes` does.",
)


class AccountSummary(BaseModel):
    account_id: str
    method: Method
    status: Literal["open", "closed"]
    opened_at: datetime
    opened_by: str
    closed_at: datetime | None
    locked_until: datetime | None = Field(description="Until then, nothing is accepted automatically.")


class Account(AccountSummary):
    signatories: list[Signatory] = Field(description="Those of the mandate in force.")
    mandates: list[Mandate] = Field(description="Every version, in the order approved.")
    mandate_version: int = Field(description="The one in force, counted from 1.")
    facsimiles: list[Facsimile]
    remotely_created: Limit | None = Field(description="Such cheques are paid up to this. Any other is held.")
    coming_versions: list[int] = Field(description="Those that will be in force later, soonest first.")
    warnings: list[Reason]


class AccountProfile(BaseModel):
    account_id: str
    signatories: list[SignatoryProfile]


class AccountFilter(Paging):
    prefix: Identifier | None = Field(None, description="Only ids that begin with this.")


def read_account(ledger: Ledger, profiles: ProfileStore, rule: LockoutRule, account_id: str) -> Account:
    now = ledger.now()
    with ledger.read() as connection:
        account = accounts.find(connection, account_id)
        stored = signatories.among(connection, ids := account.signatories_on(now.date()))
        cutoff = stale_before(ledger, connection)
    people = [with_flags(stored[signatory_id], cutoff) for signatory_id in ids]
    warnings = [warning for person in people for warning in warnings_of(profiles, person, account.method)]
    return Account(
        **dict(_summary(account, now, rule, *(person.lockout for person in stored.values()))),
        signatories=people,
        mandates=account.mandates,
        facsimiles=list(account.arrangements.facsimiles),
        remotely_created=account.arrangements.remotely_created,
        mandate_version=account.version_on(now.date()),
        coming_versions=account.versions_after(now.date()),
        warnings=[*warnings, _MORE_CHANCES] if account.method == "hausdorff" and len(people) > 1 else warnings,
    )


def profile_of(ledger: Ledger, profiles: ProfileStore, account: Account) -> AccountProfile:
    people = profiles_of(ledger, profiles, account.signatories, account.method)
    return AccountProfile(account_id=account.account_id, signatories=people)


def list_accounts(ledger: Ledger, rule: LockoutRule, wanted: AccountFilter) -> Page[AccountSummary]:
    with ledger.read() as connection:
        return accounts.page(connection, wanted, wanted.prefix).map(lambda one: _summary(one, ledger.now(), rule))


def _summary(account: domain.Account, now: datetime, rule: LockoutRule, *theirs: Lockout) -> AccountSummary:
    locked = locked_until([account.lockout, *theirs], now, rule)
    status: Literal["open", "closed"] = "closed" if account.closed_at else "open"
    return AccountSummary(**vars(account), account_id=account.id, status=status, locked_until=locked)
