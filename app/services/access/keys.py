"""API keys: shown once, stored as a hash, revocable, and able to expire."""

import hashlib
import secrets
from datetime import UTC, datetime

from pydantic import AwareDatetime, Field

from app.domain.errors import Invalid, Unauthenticated
from app.domain.paging import Page, Paging
from app.domain.roles import Actor, Role
from app.domain.terms import Line, Strict
from app.storage.ids import new_id
from app.storage.ledger import Ledger
from app.storage.queries import keys
from app.storage.queries.keys import Key


class NewKey(Strict):
    person: Line = Field(description="The person or system. Give one person the same name on all their keys.")
    role: Role
    expires_at: AwareDatetime | None = None


class IssuedKey(Key):
    key: str = Field(description="Shown only this once.")


def create_key(ledger: Ledger, actor: Actor, request: NewKey) -> IssuedKey:
    expiry, now, secret = request.expires_at, ledger.now(), f"cs_{secrets.token_urlsafe(32)}"
    if expiry and not now < expiry < datetime(9000, 1, 1, tzinfo=UTC):
        raise Invalid("bad_expiry", "The expiry must lie in the future, and before the year 9000.", "expires_at")
    expiry = expiry and expiry.astimezone(UTC)
    key = Key(id=new_id("key"), person=request.person, role=request.role, created_at=now, expires_at=expiry)
    with ledger.write() as connection:
        keys.add(connection, key, _digest(secret))
        ledger.record(connection, actor, "key.created", subject_id=key.id, person=key.person, role=key.role)
    return IssuedKey(**dict(key), key=secret)


def authenticate(ledger: Ledger, secret: str) -> Actor:
    """Never cached, so that a revocation holds on every server's next request."""
    with ledger.read() as connection:
        key = keys.with_digest(connection, _digest(secret))
    if key is None:
        raise Unauthenticated("unknown_key", "This key is not known.")
    if key.revoked_at:
        raise Unauthenticated("key_revoked", "This key was revoked. Ask an administrator for another.")
    if key.expires_at and key.expires_at <= ledger.now():
        raise Unauthenticated("key_expired", "This key has expired. Ask an administrator for another.")
    return Actor(key.person, key.role, key.id)


def list_keys(ledger: Ledger, paging: Paging) -> Page[Key]:
    with ledger.read() as connection:
        return keys.page(connection, paging)


def revoke_key(ledger: Ledger, actor: Actor, key_id: str) -> Key:
    with ledger.write() as connection:
        if keys.revoke(connection, key_id, ledger.now()):
            ledger.record(connection, actor, "key.revoked", subject_id=key_id)
        return keys.find(connection, key_id)


def _digest(secret: str) -> bytes:
    """A key has 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).digest()
