"""This process's index of all customers. It follows the sealed audit log, which has no gaps."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from cryptography.exceptions import InvalidTag
from sqlalchemy import bindparam, select

from app.domain.errors import Busy
from app.matching.search.index import Index
from app.storage.audit_log import AuditLog
from app.storage.database import Database
from app.storage.profiles.store import ProfileStore, profile_codes
from app.storage.rows import AnyRow
from app.storage.tables import audit_events, data_keys, profiles
from app.storage.vault import Vault

PROFILE_CHANGED, ERASED = "profile.changed", "signatory.erased"
_PAGE = 1000
_CODES = select(profiles.c.version, profiles.c.recipe, profiles.c.codes, data_keys).join(
    data_keys, data_keys.c.owner == profiles.c.signatory_id
)
_CHANGES = select(audit_events.c.subject_id, audit_events.c.detail).where(
    audit_events.c.sequence > bindparam("after"),
    audit_events.c.sequence <= bindparam("through"),
    audit_events.c.action.in_([PROFILE_CHANGED, ERASED]),
)


class Gallery:
    def __init__(self, database: Database, vault: Vault, audit_log: AuditLog, store: ProfileStore) -> None:
        self._database, self._vault, self._audit_log, self._store = database, vault, audit_log, store
        self._index = Index()
        self._lock = threading.RLock()
        self._loaded_through: str | None = ""  # The last signatory loaded; None once all are.
        self.derived: dict[str, Any] = {}  # What searches built from the index, dropped when it changes.
        with database.read() as connection:
            self._sequence = audit_log.head(connection).sequence

    def load_more(self) -> bool:
        """Load one more page of customers, and say whether any may be left."""
        with self._lock:
            if self._loaded_through is None:
                return False
            page = _CODES.where(profiles.c.signatory_id > self._loaded_through).order_by(profiles.c.signatory_id)
            with self._database.read() as connection:
                rows = connection.execute(page.limit(_PAGE)).all()
            self._put(rows)
            self._loaded_through = rows[-1].owner if len(rows) == _PAGE else None
            return self._loaded_through is not None

    def follow(self) -> None:
        """Take in every enrolment, Fix and erasure committed so far, on any server."""
        self._audit_log.seal()
        with self._lock:
            with self._database.read() as connection:
                head = self._audit_log.head(connection).sequence
                events = connection.execute(_CHANGES, {"after": self._sequence, "through": head}).all()
            changed = {event.subject_id: json.loads(event.detail).get("version") for event in events}
            for signatory_id, version in changed.items():
                self._store.forget(signatory_id, unless_version=version)
                self._index.remove(signatory_id)
            names = list(changed)
            for start in range(0, len(names), _PAGE):
                with self._database.read() as connection:
                    rows = connection.execute(_CODES.where(data_keys.c.owner.in_(names[start : start + _PAGE]))).all()
                self._put(rows)
            if changed:
                self.derived = {}
            self._sequence = head

    @contextmanager
    def current(self, wait: bool = False) -> Iterator[Index]:
        """The whole index, up to date. Others wait meanwhile, so take from it only what the search needs."""
        while self.load_more():
            if not wait:
                raise Busy(
                    "gallery_loading", "The customers are still being loaded after a restart. Try again shortly."
                )
        self.follow()
        with self._lock:
            yield self._index

    def _put(self, rows: Sequence[AnyRow]) -> None:
        layout = self._store.recipe.partition("/")[0]
        for version, recipe, sealed, owner, wrapped in rows:
            if recipe.partition("/")[0] == layout:
                with suppress(InvalidTag):  # Then it is derived again, below.
                    self._index.put(owner, self._vault.unwrap(owner, wrapped).open(f"codes/{owner}/{version}", sealed))
                    continue
            for enrolled in self._store.each([owner]):
                self._index.put(owner, profile_codes(enrolled.profile))
