"""The audit log: each event is signed where it happens, then numbered and chained once it is committed.

Writers share no lock, and whoever follows the numbers misses nothing.
"""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from app.storage.database import Database
from app.storage.rows import SEALING_LOCK, AnyRow, take_turn, upsert
from app.storage.tables import audit_events, audit_head, daily_totals
from app.storage.vault import Cipher

_AT_ONCE = 2000
_INSERT = insert(audit_events).inline()
_UNSEALED = select(audit_events).where(audit_events.c.sequence.is_(None)).order_by(audit_events.c.id)
_SEALED = select(audit_events).where(audit_events.c.sequence.is_not(None))


class Checkpoint(NamedTuple):
    """The end of the chain at some time. Kept outside the database, it shows a tail that was cut later."""

    sequence: int
    chain: bytes

    def __str__(self) -> str:
        return f"{self.sequence}:{self.chain.hex()}"

    @classmethod
    def parse(cls, text: str) -> Checkpoint:
        sequence, chain = text.strip().split(":")
        return cls(int(sequence), bytes.fromhex(chain))


class AuditLog:
    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database, self._cipher = database, cipher

    def append(
        self,
        connection: Connection,
        at: datetime,
        actor: str,
        action: str,
        account_id: str | None,
        subject_id: str | None,
        detail: dict[str, Any],
    ) -> None:
        event = {"at": at, "actor": actor, "action": action, "account_id": account_id, "subject_id": subject_id}
        event["detail"] = json.dumps(detail)
        connection.execute(_INSERT, {**event, "mac": self._mac(event)})

    def seal(self) -> None:
        """Number and chain every event that is committed by now."""
        more = True
        while more:
            with self._database.read() as connection:
                if connection.execute(_UNSEALED.limit(1)).first() is None:
                    return
            with self._database.write() as connection:
                take_turn(connection, SEALING_LOCK)
                events = connection.execute(_UNSEALED.limit(_AT_ONCE)).all()
                if events:
                    self._chain(connection, list(events))
                more = len(events) == _AT_ONCE

    def begin(self, connection: Connection) -> None:
        """For a new installation only."""
        self._move_head(connection, Checkpoint(0, b""))

    def head(self, connection: Connection) -> Checkpoint:
        last = connection.execute(_SEALED.order_by(audit_events.c.sequence.desc()).limit(1)).first()
        return Checkpoint(last.sequence, last.chain or b"") if last else Checkpoint(0, b"")

    def faults(self, checkpoint: Checkpoint | None = None) -> Iterator[str]:
        """Every sign of tampering, oldest first."""
        self.seal()
        last = Checkpoint(0, b"")
        page = _SEALED.order_by(audit_events.c.sequence).limit(_AT_ONCE)
        with self._database.read() as connection:
            end = self._signed_head(connection)
            while events := connection.execute(page.where(audit_events.c.sequence > last.sequence)).all():
                for event in events:
                    if event.sequence != last.sequence + 1:
                        yield f"Entries {last.sequence + 1} to {event.sequence - 1} were removed."
                    elif event.chain != self._link(last, event.mac).chain:
                        yield f"Entry {event.sequence} does not follow from the one before it."
                    if event.mac != self._mac(event._asdict()):
                        yield f"Entry {event.sequence} was edited."
                    last = Checkpoint(event.sequence, event.chain or b"")
                    if checkpoint and checkpoint.sequence == last.sequence and checkpoint != last:
                        yield f"The log up to entry {last.sequence} is not the one that the checkpoint was taken of."
        if end is None:
            yield "The record of where the log ends was removed or edited."
        elif (reached := max(end, checkpoint or end).sequence) > last.sequence:
            yield f"The log ends at entry {last.sequence}, but it had reached {reached}: it was cut."

    def _chain(self, connection: Connection, events: list[AnyRow]) -> None:
        last, signed, seals = self.head(connection), self._signed_head(connection), []
        # Without a sound head, a number is skipped: the gap then stays as evidence, and the service goes on.
        head = signed if signed and signed.sequence >= last.sequence else Checkpoint(last.sequence + 1, b"")
        totals: Counter[tuple[date, str]] = Counter()
        for event in events:
            head = self._link(head, event.mac)
            seals.append({"event": event.id, **head._asdict()})
            # Counted here, by the one sealer, so that validations need not share a counter.
            detail = json.loads(event.detail)
            for name in detail.get("tally", "").split():
                day = date.fromisoformat(detail["tally_day"]) if "tally_day" in detail else event.at.date()
                totals[day, name.removeprefix("-")] += -1 if name.startswith("-") else 1
        connection.execute(update(audit_events).where(audit_events.c.id == bindparam("event")), seals)
        self._move_head(connection, head)
        for (day, name), total in totals.items():
            row = upsert(connection, daily_totals).values(day=day, name=name, total=total)
            connection.execute(
                row.on_conflict_do_update(index_elements=["day", "name"], set_={"total": daily_totals.c.total + total})
            )

    def _signed_head(self, connection: Connection) -> Checkpoint | None:
        row = connection.execute(select(audit_head)).first()
        head = Checkpoint(row.sequence, row.chain) if row else None
        return head if row and row.mac == self._cipher.mac(f"head {head}".encode()) else None

    def _move_head(self, connection: Connection, head: Checkpoint) -> None:
        connection.execute(delete(audit_head))
        connection.execute(insert(audit_head), {**head._asdict(), "mac": self._cipher.mac(f"head {head}".encode())})

    def _link(self, previous: Checkpoint, mac: bytes) -> Checkpoint:
        sequence = previous.sequence + 1
        return Checkpoint(sequence, self._cipher.mac(b"chain %d " % sequence + previous.chain + mac))

    def _mac(self, event: dict[str, Any]) -> bytes:
        fields = [event[name] for name in ("actor", "action", "account_id", "subject_id", "detail")]
        return self._cipher.mac(json.dumps([event["at"].isoformat(), *fields]).encode())
