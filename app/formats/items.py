"""One cheque or signature of a batch, whichever kind of file it came in."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Protocol

from pydantic import TypeAdapter, ValidationError

from app.domain.errors import Invalid
from app.domain.reasons import Reason
from app.domain.terms import Identifier
from app.imaging.ink import Document

_IDENTIFIER: TypeAdapter[str] = TypeAdapter(Identifier)


@dataclass
class Item:
    record: str  # Where it stands in the file, for messages.
    document: Document
    account_id: str | None = None
    transaction_id: str | None = None
    amount: Decimal | None = None
    currency: str | None = None
    image: bytes | None = None
    back: bytes | None = None  # Only shown, to a reviewer.
    routing_number: str | None = None
    sequence_number: str | None = None
    serial_number: str | None = None
    remotely_created: bool = False
    extra: dict[str, str] = field(default_factory=dict)  # The bank's own cells, by heading.
    fault: Reason | None = None  # This item fails, and the others go on.

    @property
    def size(self) -> int:
        return len(self.image or b"") + len(self.back or b"")

    def fail(self, error: Invalid) -> None:
        self.fault = self.fault or Reason(code=error.code, message=str(error))


class Source(Protocol):
    """A batch's file, which can be read through any number of times."""

    kind: str
    is_test: bool
    extra_columns: list[str]
    findings: list[Reason]  # About the file as a whole, once it has been read through.

    def __iter__(self) -> Iterator[Item]: ...


def identifier(text: str, name: str) -> str:
    try:
        return _IDENTIFIER.validate_python(text)
    except ValidationError:
        message = f"{text[:80]!r} is not an id: use 1 to 64 letters, digits and . _ : @ -"
        raise Invalid(f"bad_{name}", message, name) from None
