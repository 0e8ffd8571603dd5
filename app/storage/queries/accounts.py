"""Accounts, and until when each signatory has authority over each."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, bindparam, or_, select, update

from app.domain.accounts.account import Account
from app.domain.accounts.arrangements import Arrangements
from app.domain.accounts.lockout import Lockout
from app.domain.paging import Page, Paging
from app.domain.terms import Method
from app.storage.records import ARRANGEMENTS, LOCKOUT, MANDATE
from app.storage.rows import AnyRow, insert_new, page_of, row_of, upsert
from app.storage.tables import accounts, authorities

_UPDATE = update(accounts).where(accounts.c.id == bindparam("row"))


def account_of(row: AnyRow) -> Account:
    mandates, lockout = [MANDATE.read(mandate) for mandate in row.mandates], LOCKOUT.read(row.lockout)
    arrangements = ARRANGEMENTS.read(row.arrangements)
    return Account(row.id, row.method, mandates, row.opened_at, row.opened_by, row.closed_at, lockout, arrangements)


def find(connection: Connection, account_id: str, lock: bool = False) -> Account:
    return account_of(row_of(connection, accounts, "account", account_id, lock))


def exists(connection: Connection, account_id: str) -> bool:
    return connection.scalar(select(accounts.c.id).filter_by(id=account_id)) is not None


def page(connection: Connection, paging: Paging, prefix: str | None = None, only_open: bool = False) -> Page[Account]:
    query = select(accounts).filter_by(closed_at=None) if only_open else select(accounts)
    if prefix:
        query = query.where(accounts.c.id >= prefix, accounts.c.id < prefix + "~")
    return page_of(connection, query, accounts.c.id, paging.cursor, paging.limit).map(account_of)


def add(connection: Connection, account: Account) -> bool:
    """False if the id is taken."""
    row = vars(account) | {"mandates": list(map(MANDATE.as_json, account.mandates)), "lockout": {}}
    row["arrangements"] = ARRANGEMENTS.as_json(account.arrangements)
    return insert_new(connection, accounts, row) is not None


def set_mandates(connection: Connection, account: Account) -> None:
    connection.execute(_UPDATE, {"row": account.id, "mandates": list(map(MANDATE.as_json, account.mandates))})


def set_arrangements(connection: Connection, account_id: str, arrangements: Arrangements) -> None:
    connection.execute(_UPDATE, {"row": account_id, "arrangements": ARRANGEMENTS.as_json(arrangements)})


def set_lockout(connection: Connection, account_id: str, lockout: Lockout) -> None:
    connection.execute(_UPDATE, {"row": account_id, "lockout": LOCKOUT.as_json(lockout)})


def close(connection: Connection, account_id: str, now: datetime) -> None:
    connection.execute(_UPDATE, {"row": account_id, "closed_at": now})
    end_authorities(connection, account_id, now)


def lasts_past(moment: datetime) -> ColumnElement[bool]:
    return or_(authorities.c.ends_at.is_(None), authorities.c.ends_at > moment)


def authorise(connection: Connection, account_id: str, signatory_ids: Sequence[str], until: datetime | None) -> None:
    link = upsert(connection, authorities).on_conflict_do_update(
        index_elements=authorities.primary_key, set_={"ends_at": until}
    )
    connection.execute(
        link, [{"account_id": account_id, "signatory_id": one, "ends_at": until} for one in signatory_ids]
    )


def end_authorities(connection: Connection, account_id: str, moment: datetime, besides: Collection[str] = ()) -> None:
    others = update(authorities).filter_by(account_id=account_id).where(authorities.c.signatory_id.not_in(besides))
    connection.execute(others.where(lasts_past(moment)), {"ends_at": moment})


def of_signatories(connection: Connection, signatory_ids: Sequence[str], now: datetime) -> dict[str, list[str]]:
    """Where each may sign, now or under a coming mandate."""
    found: dict[str, list[str]] = {signatory_id: [] for signatory_id in signatory_ids}
    query = select(authorities).where(authorities.c.signatory_id.in_(signatory_ids), lasts_past(now))
    for row in connection.execute(query.order_by(authorities.c.account_id)):
        found[row.signatory_id].append(row.account_id)
    return found


def methods_of(connection: Connection, signatory_id: str, now: datetime) -> Sequence[Method]:
    theirs = select(accounts.c.method).join(authorities).filter_by(signatory_id=signatory_id).where(lasts_past(now))
    return connection.scalars(theirs.distinct()).all()


def signatories_ever(connection: Connection, account_id: str) -> Sequence[str]:
    return connection.scalars(select(authorities.c.signatory_id).filter_by(account_id=account_id)).all()


def ex_customers(connection: Connection, among: Sequence[str], now: datetime) -> set[str]:
    ever = select(authorities.c.signatory_id).where(authorities.c.signatory_id.in_(among))
    return set(connection.scalars(ever.except_(ever.where(lasts_past(now)))))
