"""Signatories, and which of them sign alike."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, delete, select, update

from app.domain.accounts.lockout import Lockout
from app.domain.paging import Page, Paging
from app.storage.records import LOCKOUT
from app.storage.rows import AnyRow, insert_new, locking, page_of, row_of, typed, upsert
from app.storage.tables import images, look_alikes, profiles, samples, signatories

Flag = Literal["stale", "often_in_review", "resembles_another"]
_UPDATE = update(signatories).where(signatories.c.id == bindparam("row"))


class StoredSignatory(BaseModel):
    id: str
    name: str | None
    enrolled_at: datetime
    erased_at: datetime | None
    legal_hold: bool
    profile_version: int
    newest_reference_at: datetime
    often_in_review: bool
    resembles: str | None
    lockout: Lockout
    history: list[float]
    scaled_through: int | None
    scaled_on: date | None


def _signatory(row: AnyRow) -> StoredSignatory:
    return typed(StoredSignatory, row, lockout=LOCKOUT.read(row.lockout))


def find(connection: Connection, signatory_id: str, lock: bool = False) -> StoredSignatory:
    return _signatory(row_of(connection, signatories, "signatory", signatory_id, lock))


def among(connection: Connection, signatory_ids: Collection[str], lock: bool = False) -> dict[str, StoredSignatory]:
    query = select(signatories).where(signatories.c.id.in_(signatory_ids)).order_by(signatories.c.id)
    return {row.id: _signatory(row) for row in connection.execute(locking(query) if lock else query)}


def page(
    connection: Connection, paging: Paging, flag: Flag | None = None, stale_before: datetime | None = None
) -> Page[StoredSignatory]:
    query = select(signatories)
    if flag:
        flagged = {
            "stale": signatories.c.newest_reference_at < bindparam("before", stale_before),
            "often_in_review": signatories.c.often_in_review,
            "resembles_another": signatories.c.resembles > "",
        }
        query = query.where(flagged[flag], signatories.c.erased_at.is_(None))
    return page_of(connection, query, signatories.c.id, paging.cursor, paging.limit).map(_signatory)


def add(connection: Connection, **columns: Any) -> bool:
    """False if the id is taken."""
    return insert_new(connection, signatories, columns) is not None


def change(connection: Connection, signatory_id: str, **columns: Any) -> None:
    connection.execute(_UPDATE, {"row": signatory_id, **columns})


def change_if(connection: Connection, signatory_id: str, still: dict[str, Any], **columns: Any) -> bool:
    """False, with nothing changed, unless these columns still have these values."""
    return connection.execute(update(signatories).filter_by(id=signatory_id, **still), columns).rowcount > 0


def restart_scale(connection: Connection, signatory_id: str) -> None:
    """From their next signature on."""
    fresh = update(signatories).filter_by(id=signatory_id)
    connection.execute(fresh.values(history=[], scaled_through=signatories.c.presented, scaled_on=None))


def set_lockout(connection: Connection, signatory_id: str, lockout: Lockout) -> None:
    change(connection, signatory_id, lockout=LOCKOUT.as_json(lockout))


def link(connection: Connection, signatory_id: str, others: Sequence[str]) -> None:
    pairs = [pair for other in others for pair in ((signatory_id, other), (other, signatory_id))]
    links = [{"signatory_id": one, "other_id": other} for one, other in pairs]
    connection.execute(upsert(connection, look_alikes).on_conflict_do_nothing(), links)


def look_alikes_of(connection: Connection, signatory_id: str) -> Sequence[str]:
    return connection.scalars(select(look_alikes.c.other_id).filter_by(signatory_id=signatory_id)).all()


def erase(connection: Connection, signatory: StoredSignatory, now: datetime) -> None:
    theirs = select(look_alikes.c.other_id).filter_by(signatory_id=signatory.id)
    connection.execute(
        delete(look_alikes).filter_by(other_id=signatory.id).where(look_alikes.c.signatory_id.in_(theirs))
    )
    for table in (profiles, samples, images, look_alikes):
        connection.execute(delete(table).filter_by(signatory_id=signatory.id))
    connection.execute(update(signatories).filter_by(resembles=signatory.id), {"resembles": None})
    change(
        connection,
        signatory.id,
        name=None,
        resembles=None,
        erased_at=now,
        profile_version=signatory.profile_version + 1,
    )
