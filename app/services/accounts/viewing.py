"""Read accounts, close them, and lift their lockouts."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select, update

from app.domain.accounts.lockout import Lockout, locked_until
from app.domain.accounts.mandate import Mandate, in_force, to_come
from app.domain.errors import Conflict, NotFound
from app.domain.roles import Actor
from app.domain.terms import Identifier, Method, Reason
from app.services.accounts.authority import end_authorities
from app.services.accounts.signatories import Signatory, SignatoryProfile, profiles_of, signatory_views, warnings_of
from app.services.installation.bank import Bank
from app.storage.database import AnyRow
from app.storage.paging import Page, Paging, page_of
from app.storage.tables import accounts, signatories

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
    coming_versions: list[int] = Field(description="Those that will be in force later, soonest first.")
    warnings: list[Reason]


class AccountProfile(BaseModel):
    account_id: str
    signatories: list[SignatoryProfile]


class AccountFilter(Paging):
    prefix: Identifier | None = Field(None, description="Only ids that begin with this.")


def account_row(connection: Connection, account_id: str, lock: bool = False) -> AnyRow:
    query = select(accounts).filter_by(id=account_id)
    row = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
    if row is None:
        raise NotFound("account", account_id)
    return row


def check_open(row: AnyRow) -> None:
    if row.closed_at:
        raise Conflict("account_closed", f"The account {row.id} was closed on {row.closed_at:%Y-%m-%d}.")


def mandates_of(row: AnyRow) -> list[Mandate]:
    return [Mandate.model_validate(mandate) for mandate in row.mandates]


def read_account(bank: Bank, account_id: str) -> Account:
    with bank.database.read() as connection:
        row = account_row(connection, account_id)
        mandates = mandates_of(row)
        version = in_force(mandates, bank.now().date())
        names = mandates[version - 1].signatories
        rows = connection.execute(select(signatories).where(signatories.c.id.in_(names))).all()
        people = signatory_views(bank, connection, sorted(rows, key=lambda person: names.index(person.id)))
    warnings = [warning for person in people for warning in warnings_of(bank, person, row.method)]
    if row.method == "hausdorff" and len(people) > 1:
        warnings.append(_MORE_CHANCES)
    summary = dict(_summary(bank, row, *rows))
    versions = {"mandate_version": version, "coming_versions": to_come(mandates, bank.now().date())}
    return Account(**summary, **versions, signatories=people, mandates=mandates, warnings=warnings)


def read_profile(bank: Bank, account_id: str) -> AccountProfile:
    account = read_account(bank, account_id)
    return AccountProfile(account_id=account_id, signatories=profiles_of(bank, account.signatories, account.method))


def list_accounts(bank: Bank, wanted: AccountFilter) -> Page[AccountSummary]:
    query = select(accounts)
    if wanted.prefix:
        query = query.where(accounts.c.id >= wanted.prefix, accounts.c.id < wanted.prefix + "~")
    with bank.database.read() as connection:
        rows, cursor = page_of(connection, query, accounts.c.id, wanted.cursor, wanted.limit)
    return Page(items=[_summary(bank, row) for row in rows], next_cursor=cursor)


def close_account(bank: Bank, actor: Actor, account_id: str) -> Account:
    """The retention period starts for whoever this leaves with no account."""
    with bank.database.write() as connection:
        row = account_row(connection, account_id, lock=True)
        if not row.closed_at:
            connection.execute(update(accounts).filter_by(id=account_id), {"closed_at": bank.now()})
            end_authorities(connection, account_id, bank.now())
            for name in {name for mandate in mandates_of(row) for name in mandate.signatories}:
                bank.jobs.enqueue(connection, "screen", signatory_id=name)
            bank.record(connection, actor, "account.closed", account_id)
    return read_account(bank, account_id)


def lift_lockout(bank: Bank, actor: Actor, account_id: str) -> Account:
    with bank.database.write() as connection:
        mandates = mandates_of(account_row(connection, account_id, lock=True))
        connection.execute(update(accounts).filter_by(id=account_id), {"lockout": {}})
        for name in sorted(mandates[in_force(mandates, bank.now().date()) - 1].signatories):
            connection.execute(update(signatories).filter_by(id=name), {"lockout": {}})
        bank.record(connection, actor, "lockout.lifted", account_id)
    return read_account(bank, account_id)


def _summary(bank: Bank, row: AnyRow, *people: AnyRow) -> AccountSummary:
    lockouts = [Lockout.model_validate(holder.lockout) for holder in (row, *people)]
    return AccountSummary(
        **row._asdict(),
        account_id=row.id,
        status="closed" if row.closed_at else "open",
        locked_until=locked_until(lockouts, bank.now(), bank.lockout_rule),
    )
