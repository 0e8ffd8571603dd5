"""API keys: shown once, stored as a hash, revocable, and able to expire."""

import hashlib
import secrets
from datetime import UTC, datetime

from pydantic import AwareDatetime, BaseModel, Field
from sqlalchemy import bindparam, insert, select, update

from app.domain.errors import Invalid, NotFound, Unauthenticated
from app.domain.roles import Actor, Role
from app.domain.terms import Line, Strict
from app.services.installation.bank import Bank
from app.storage.paging import Page, Paging, page_of
from app.storage.tables import api_keys, new_id

_FIND = select(api_keys).where(api_keys.c.digest == bindparam("digest"))


class NewKey(Strict):
    person: Line = Field(description="The person or system. Give one person the same name on all their keys.")
    role: Role
    expires_at: AwareDatetime | None = None


class Key(BaseModel):
    id: str
    person: str
    role: Role
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None = None


class IssuedKey(Key):
    key: str = Field(description="Shown only this once.")


def create_key(bank: Bank, actor: Actor, request: NewKey) -> IssuedKey:
    expiry = request.expires_at
    if expiry and not bank.now() < expiry < datetime(9000, 1, 1, tzinfo=UTC):
        raise Invalid("bad_expiry", "The expiry must lie in the future, and before the year 9000.", "expires_at")
    issued = IssuedKey(
        id=new_id("key"),
        person=request.person,
        role=request.role,
        created_at=bank.now(),
        expires_at=expiry and expiry.astimezone(UTC),
        key=f"cs_{secrets.token_urlsafe(32)}",
    )
    with bank.database.write() as connection:
        connection.execute(insert(api_keys), {**issued.model_dump(exclude={"key"}), "digest": _digest(issued.key)})
        bank.record(connection, actor, "key.created", subject_id=issued.id, person=issued.person, role=issued.role)
    return issued


def authenticate(bank: Bank, key: str) -> Actor:
    """Never cached, so that a revocation holds on every server's next request."""
    with bank.database.read() as connection:
        row = connection.execute(_FIND, {"digest": _digest(key)}).first()
    if row is None:
        raise Unauthenticated("unknown_key", "This key is not known.")
    if row.revoked_at:
        raise Unauthenticated("key_revoked", "This key was revoked. Ask an administrator for another.")
    if row.expires_at and row.expires_at <= bank.now():
        raise Unauthenticated("key_expired", "This key has expired. Ask an administrator for another.")
    return Actor(row.person, row.role, row.id)


def list_keys(bank: Bank, paging: Paging) -> Page[Key]:
    with bank.database.read() as connection:
        rows, cursor = page_of(connection, select(api_keys), api_keys.c.id, paging.cursor, paging.limit)
    return Page(items=[Key(**row._asdict()) for row in rows], next_cursor=cursor)


def revoke_key(bank: Bank, actor: Actor, key_id: str) -> Key:
    with bank.database.write() as connection:
        if connection.execute(
            update(api_keys).filter_by(id=key_id, revoked_at=None), {"revoked_at": bank.now()}
        ).rowcount:
            bank.record(connection, actor, "key.revoked", subject_id=key_id)
        row = connection.execute(select(api_keys).filter_by(id=key_id)).first()
    if row is None:
        raise NotFound("key", key_id)
    return Key(**row._asdict())


def _digest(key: str) -> bytes:
    """A key has 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(key.encode()).digest()
