"""API keys, and idempotency keys."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from app.domain.paging import Page, Paging
from app.domain.roles import Role
from app.storage.rows import insert_new, page_of, row_of, typed
from app.storage.tables import api_keys, idempotency_keys

_BY_DIGEST = select(api_keys).where(api_keys.c.digest == bindparam("digest"))
_ANSWERED = select(*idempotency_keys.c["payload", "resource_id"]).where(idempotency_keys.c.key == bindparam("key"))


class Key(BaseModel):
    id: str
    person: str
    role: Role
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None = None


def add(connection: Connection, key: Key, digest: bytes) -> None:
    connection.execute(insert(api_keys), {**dict(key), "digest": digest})


def find(connection: Connection, key_id: str) -> Key:
    return typed(Key, row_of(connection, api_keys, "key", key_id))


def with_digest(connection: Connection, digest: bytes) -> Key | None:
    row = connection.execute(_BY_DIGEST, {"digest": digest}).first()
    return typed(Key, row) if row else None


def page(connection: Connection, paging: Paging) -> Page[Key]:
    return page_of(connection, select(api_keys), api_keys.c.id, paging.cursor, paging.limit).map(
        lambda row: typed(Key, row)
    )


def revoke(connection: Connection, key_id: str, now: datetime) -> bool:
    return connection.execute(update(api_keys).filter_by(id=key_id, revoked_at=None), {"revoked_at": now}).rowcount > 0


def answered(connection: Connection, key: bytes) -> tuple[bytes, str] | None:
    """The payload's digest that an idempotency key came with, and the id of what was made."""
    row = connection.execute(_ANSWERED, {"key": key}).first()
    return (row.payload, row.resource_id) if row else None


def keep_answer(connection: Connection, key: bytes, payload: bytes, made: str, now: datetime) -> bool:
    """False if another request with this key got there first."""
    row = {"key": key, "payload": payload, "resource_id": made, "created_at": now}
    return insert_new(connection, idempotency_keys, row) is not None


def forget_answers(connection: Connection, before: datetime) -> None:
    connection.execute(delete(idempotency_keys).where(idempotency_keys.c.created_at < before))
