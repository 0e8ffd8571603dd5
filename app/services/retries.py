"""Doing a thing once: under an idempotency key, and when others change its footing meanwhile."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

from sqlalchemy import Connection, bindparam, insert, select
from sqlalchemy.exc import IntegrityError

from app.domain.errors import Busy, Conflict, Invalid, Stale
from app.domain.roles import Actor
from app.services.installation.bank import Bank
from app.storage.tables import idempotency_keys

T = TypeVar("T")
OnCommit = Callable[[Connection, T], None]  # Joins a use case's transaction, and is given what it made.
KEPT_FOR = timedelta(days=30)
_ATTEMPTS = 12
_FIND = select(idempotency_keys).where(idempotency_keys.c.key == bindparam("key"))
_KEEP = insert(idempotency_keys)


def nothing_more(connection: Connection, made: object) -> None:
    pass


def until_fresh(attempt: Callable[[], T]) -> T:
    """Image work stays outside transactions, so what it was based on is checked at the write."""
    for _ in range(_ATTEMPTS):
        with suppress(Stale):
            return attempt()
    raise Busy("contended", "Others keep changing this profile, and nothing was stored. Send the request again.")


def once(
    bank: Bank,
    actor: Actor,
    key: str,
    payload: bytes,
    work: Callable[[OnCommit[str]], T],
    read: Callable[[Bank, str], T],
) -> T:
    """Do the work, unless this person has already had it done under this key. The work reports its id on commit."""
    scope, digest = bank.cipher.mac(f"{actor.person}\n{key}".encode()), bank.cipher.mac(payload)

    def earlier() -> T | None:
        with bank.database.read() as connection:
            row = connection.execute(_FIND, {"key": scope}).first()
        if row and row.payload != digest:
            raise Invalid("idempotency_key_reused", "This key was used for a different request.", "Idempotency-Key")
        return read(bank, row.resource_id) if row else None

    def keep(connection: Connection, made: str) -> None:
        connection.execute(_KEEP, {"key": scope, "payload": digest, "resource_id": made, "created_at": bank.now()})

    if (answer := earlier()) is not None:
        return answer
    if bank.in_flight.setdefault(scope, keep) is not keep:
        raise Conflict("request_in_flight", "A request with this Idempotency-Key is still running. Retry shortly.")
    try:
        return work(keep)
    except (IntegrityError, Conflict):  # Its twin may have won on another server.
        if (answer := earlier()) is not None:
            return answer
        raise
    finally:
        del bank.in_flight[scope]
