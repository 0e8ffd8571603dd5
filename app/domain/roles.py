"""Who may do what."""

import unicodedata
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from app.domain.errors import Forbidden

Role = Literal["system", "teller", "supervisor", "auditor", "admin"]


class Permission(Enum):
    read = "read accounts, validations and proposals"
    open = "open accounts"
    validate = "validate signatures"
    propose = "propose contests and changes"
    see_images = "see signature images"
    run_batches = "run batches"
    read_batches = "read batches"
    read_events = "read the event feed"
    oversee = "read the review queue, the policy and the overview"
    supervise = "review, approve, identify, close accounts, lift lockouts and choose the method"
    audit = "read the audit log and the keys"
    administer = "manage keys, policy and erasure"


_COUNTER = {Permission.read, Permission.open, Permission.validate, Permission.propose}
_SYSTEM = _COUNTER | {Permission.run_batches, Permission.read_batches, Permission.read_events}
_READING = {Permission.read, Permission.see_images, Permission.read_batches, Permission.read_events, Permission.oversee}
GRANTS: dict[Role, set[Permission]] = {
    "system": _SYSTEM,
    "teller": _COUNTER | {Permission.see_images},
    "supervisor": _SYSTEM | _READING | {Permission.supervise},
    "auditor": _READING | {Permission.audit},
    "admin": set(Permission),
}


@dataclass(frozen=True)
class Actor:
    """A person or a system, whichever of their keys they used."""

    person: str
    role: Role
    key_id: str | None = None

    def may(self, permission: Permission) -> bool:
        return permission in GRANTS[self.role]

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise Forbidden("forbidden", f"The role {self.role} may not {permission.value}.")

    def is_same_person(self, person: str) -> bool:
        return _folded(self.person) == _folded(person)


SCHEDULER = Actor("countersign", "admin")


def _folded(name: str) -> str:
    """Case, spacing and Unicode form do not make a second person."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())
