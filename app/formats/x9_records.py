"""The records of an X9.100-187 (X9.37) file. Positions count from 1, as in the standard."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Literal

from app.domain.errors import Invalid

_ENCODINGS = {b"01": "latin-1", b"\xf0\xf1": "cp037"}  # By how the file header's type is spelt.
_LONGEST_RECORD = 10_200_000  # Record 52, with its 7-digit image length, key and signature.


def is_cash_letter(start: bytes) -> bool:
    return b"\0\0" in (start[:2], start[2:4]) and start[4:6] in _ENCODINGS


@dataclass(frozen=True)
class Record:
    number: int
    data: bytes
    encoding: str

    @property
    def kind(self) -> str:
        return self.text(1, 2)

    def text(self, first: int, last: int) -> str:
        return self.data[first - 1 : last].decode(self.encoding).strip()

    def digits(self, first: int, last: int, field: str) -> int:
        text = self.text(first, last)
        if len(self.data) < last or not (text.isascii() and text.isdigit()):
            raise Invalid("bad_field", f"Record {self.number} (type {self.kind}) has {text!r} for its {field}.")
        return int(text)

    def length(self, first: int, last: int, field: str) -> int:
        """The standard leaves a field that is not used blank."""
        return self.digits(first, last, field) if self.text(first, last) else 0


def read_records(file: IO[bytes]) -> Iterator[Record]:
    file.seek(0)
    start, number, ended = file.read(6), 0, False
    # The file header is short, so its length shows the byte order.
    order: Literal["big", "little"] = "big" if start[:2] == b"\0\0" else "little"
    file.seek(0)
    while prefix := file.read(4):
        if ended and not prefix.strip(b"\0\r\n\x1a @"):  # Padding, or a line end added in transit.
            continue
        number, length = number + 1, int.from_bytes(prefix, order)
        data = file.read(length) if len(prefix) == 4 and 2 <= length <= _LONGEST_RECORD else None
        if data is None or len(data) < length:
            message = f"Record {number} says it has {length:,} bytes, which cannot be: the file is damaged or cut."
            raise Invalid("damaged_file", message, "file")
        record = Record(number, data, _ENCODINGS[start[4:]])
        ended = record.kind == "99"
        yield record
    if not ended:
        raise Invalid("truncated_file", "The cash letter has no file control record (99): it was cut short.", "file")
