"""The whole images of held items. Each item has a key of its own, so that deleting it is final."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, exists, insert, or_, select, update

from app.domain.validations.review import Side
from app.storage.tables import authorities, kept_cheques, signatories
from app.storage.vault import Cipher, Vault

_INSERT = insert(kept_cheques)
_SETTLE = update(kept_cheques).where(kept_cheques.c.id == bindparam("row"))
_ON_HOLD = (
    exists()
    .where(
        authorities.c.account_id == kept_cheques.c.account_id,
        authorities.c.signatory_id == signatories.c.id,
        signatories.c.legal_hold,
    )
    .correlate(kept_cheques)
)
_SIDES: tuple[Side, ...] = ("front", "back")


class Sides(NamedTuple):
    """The files as they were sent."""

    front: bytes | None
    back: bytes | None = None
    page: int | None = None  # Of the front's file.


def keep(
    connection: Connection, vault: Vault, review_id: str, account_id: str | None, sides: Sides, now: datetime
) -> None:
    cipher = Cipher()
    if sealed := {side: cipher.seal(f"{side}/{review_id}", data) for side in _SIDES if (data := getattr(sides, side))}:
        vault.keep(connection, _key_owner(review_id), cipher)
        row = {"id": review_id, "account_id": account_id, "kept_at": now, "page": sides.page, "sides": list(sealed)}
        connection.execute(_INSERT, {**row, "front": sealed.get("front"), "back": sealed.get("back")})


def read(connection: Connection, vault: Vault, review_id: str) -> Sides:
    row = connection.execute(select(kept_cheques).filter_by(id=review_id)).first()
    if row is None or (cipher := vault.find(connection, _key_owner(review_id))) is None:
        return Sides(None)
    front, back = (
        data and cipher.open(f"{side}/{review_id}", data)
        for side, data in zip(_SIDES, (row.front, row.back), strict=True)
    )
    return Sides(front, back, row.page)


def set_settled(connection: Connection, review_id: str, at: datetime | None) -> None:
    connection.execute(_SETTLE, {"row": review_id, "settled_at": at})


def settled_before(connection: Connection, moment: datetime, most: int) -> Sequence[str]:
    expired = select(kept_cheques.c.id).where(kept_cheques.c.settled_at <= moment, ~_ON_HOLD)
    return connection.scalars(expired.limit(most)).all()


def possibly_signed_by(connection: Connection, signatory_id: str) -> Sequence[str]:
    """All that came on their accounts while they could sign, and whatever came once the account was closed."""
    theirs = select(kept_cheques.c.id).join(authorities, authorities.c.account_id == kept_cheques.c.account_id)
    others = authorities.alias()
    taken_over = exists().where(
        others.c.account_id == authorities.c.account_id,
        or_(others.c.ends_at.is_(None), others.c.ends_at > kept_cheques.c.kept_at),
    )
    in_time = or_(authorities.c.ends_at.is_(None), authorities.c.ends_at >= kept_cheques.c.kept_at, ~taken_over)
    return connection.scalars(theirs.where(authorities.c.signatory_id == signatory_id, in_time)).all()


def discard(connection: Connection, vault: Vault, review_ids: Sequence[str]) -> None:
    """Unless one of the account's people is under a legal hold. They then go some time after it is lifted."""
    for review_id in review_ids:
        if connection.execute(delete(kept_cheques).filter_by(id=review_id).where(~_ON_HOLD)).rowcount:
            vault.destroy(connection, _key_owner(review_id))


def destroy(connection: Connection, vault: Vault, review_ids: Sequence[str]) -> None:
    for review_id in review_ids:
        connection.execute(delete(kept_cheques).filter_by(id=review_id))
        vault.destroy(connection, _key_owner(review_id))


def _key_owner(review_id: str) -> str:
    return f"/{review_id}"  # No signatory can have this id.
