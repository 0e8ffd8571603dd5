"""Doing a request's work once, however often it is sent under one key."""

from collections.abc import Callable
from datetime import timedelta

from app.domain.errors import Conflict, Invalid
from app.domain.roles import Actor
from app.services.retries import OnCommit
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import keys

KEPT_FOR = timedelta(days=30)


class Idempotency:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.in_flight: dict[bytes, object] = {}

    def once[T](
        self, actor: Actor, key: str, payload: bytes, work: Callable[[OnCommit[str]], T], read: Callable[[str], T]
    ) -> T:
        """Do the work, unless this person has had it done under this key. The work reports its id on commit."""
        ledger = self._ledger
        scope, digest = ledger.cipher.mac(f"{actor.person}\n{key}".encode()), ledger.cipher.mac(payload)
        running = Conflict("request_in_flight", "A request with this Idempotency-Key is still running. Retry shortly.")

        def earlier() -> T | None:
            with ledger.read() as connection:
                answered = keys.answered(connection, scope)
            if answered and answered[0] != digest:
                raise Invalid("idempotency_key_reused", "This key was used for a different request.", "Idempotency-Key")
            return answered and read(answered[1])

        def keep(connection: Connection, made: str) -> None:
            if not keys.keep_answer(connection, scope, digest, made, ledger.now()):
                raise running

        if (answer := earlier()) is not None:
            return answer
        if self.in_flight.setdefault(scope, keep) is not keep:
            raise running
        try:
            return work(keep)
        except Conflict:  # The same request may have got there first on another server.
            if (answer := earlier()) is not None:
                return answer
            raise
        finally:
            del self.in_flight[scope]
