"""What is stored as JSON, each with its format's version. One with no version is of the first.

When a model gains a required field, or changes one, add a step here that brings the last format up to it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

from app.domain.accounts.arrangements import Arrangements
from app.domain.accounts.lockout import Lockout
from app.domain.accounts.mandate import Mandate
from app.domain.errors import Misconfigured
from app.domain.policy import Policy
from app.domain.reasons import Reason
from app.domain.validations.validation import Result, Validation

Json = dict[str, Any]


@dataclass(frozen=True)
class Format[M: BaseModel]:
    model: type[M]
    upgrades: tuple[Callable[[Json], Json], ...] = ()

    def as_json(self, record: M) -> Json:
        return {"format": len(self.upgrades) + 1, **record.model_dump(mode="json")}

    def as_text(self, record: M, exclude: set[str] | None = None) -> str:
        return f'{{"format":{len(self.upgrades) + 1},{record.model_dump_json(exclude=exclude)[1:]}'

    def read(self, stored: Json | str, **kept_apart: Any) -> M:
        fields: Json = from_json(stored) if isinstance(stored, str) else dict(stored)
        if (version := fields.pop("format", 1)) > len(self.upgrades) + 1:
            raise Misconfigured(f"A {self.model.__name__} was stored by a newer Countersign; upgrade this one.")
        for upgrade in self.upgrades[version - 1 :]:
            fields = upgrade(fields)
        return self.model.model_validate(fields | kept_apart)


def _with_needs_amount(validation: Json) -> Json:
    mandate = validation["mandate"]
    return validation | {"mandate": mandate | {"needs_amount": "depends on the amount" in mandate["message"]}}


VALIDATION = Format(Validation, (_with_needs_amount,))
RESULT = Format(Result)
MANDATE = Format(Mandate)
LOCKOUT = Format(Lockout)
ARRANGEMENTS = Format(Arrangements)
POLICY = Format(Policy)
FINDING = Format(Reason)
IN_PROPOSALS: dict[str, Format[Any]] = {"mandate": MANDATE, "policy": POLICY}
