"""Read an X9.100-187 (X9.37) cash letter as a stream. Positions count from 1, as in the standard."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import IO

from app.domain.errors import Invalid
from app.domain.terms import Reason
from app.formats.items import Item, identifier
from app.formats.on_us import account_and_serial

_ENCODINGS = {b"01": "latin-1", b"\xf0\xf1": "cp037"}  # By how the file header's type is spelt.
_LONGEST_RECORD = 10_200_000  # Record 52, with its 7-digit image length, key and signature.
_MOST_FINDINGS = 100
_CHEQUE, _RETURN, _CREDITS = "25", "31", ("61", "62")
_ENDS_AN_ITEM = {_CHEQUE, _RETURN, *_CREDITS, "10", "20", "70", "90", "99"}
# For each control record: its scope, where its item count and amount are, and its flag for counting credits too.
_CONTROLS = {
    "70": ("bundle", (3, 6), (7, 18), 56),
    "90": ("cash letter", (9, 16), (17, 30), 66),
    "99": ("file", (17, 24), (25, 40), 65),
}


def is_cash_letter(start: bytes) -> bool:
    return start[:2] == b"\0\0" and start[4:6] in _ENCODINGS


@dataclass(frozen=True)
class _Record:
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


class CashLetter:
    """Iterate for the cheques; `findings` is complete once that ends."""

    def __init__(self, file: IO[bytes], on_us: re.Pattern[str], currency: str) -> None:
        self._file, self._on_us, self._currency = file, on_us, currency
        self.findings: list[Reason] = []

    def __iter__(self) -> Iterator[Item]:
        self.findings = []
        totals = {kind: [0, 0] for kind in _CONTROLS}  # Items and cents since each kind of control record.
        item, front, returns, last = None, False, 0, None
        for last in self._records():
            record, kind = last, last.kind
            if item and kind in _ENDS_AN_ITEM:
                yield _finished(item)
                item = None
            if kind in (_CHEQUE, _RETURN):
                item, front, returns = (
                    self._cheque(record) if kind == _CHEQUE else None,
                    False,
                    returns + (kind == _RETURN),
                )
                amount = record.text(48, 57) if kind == _CHEQUE else record.text(32, 41)
                for total in totals.values():
                    total[:] = total[0] + 1, total[1] + (int(amount) if amount.isdecimal() else 0)
            elif kind == "50":
                front = record.text(32, 32) == "0"
            elif kind == "52" and item and front and item.image is None:
                try:
                    item.image = _image(record)
                except Invalid as error:
                    item.fail(error)
            elif kind in _CONTROLS:
                self._check_control(record, *totals[kind])
                totals[kind] = [0, 0]
        if last is None or last.kind != "99":
            raise Invalid(
                "truncated_file", "The cash letter has no file control record (99): it was cut short.", "file"
            )
        if returns:
            self._report("returns_skipped", f"{returns} return items (record 31) were left out; they need no check.")

    def _records(self) -> Iterator[_Record]:
        self._file.seek(0)
        encoding, number, ended = _ENCODINGS[self._file.read(6)[4:]], 0, False
        self._file.seek(0)
        while prefix := self._file.read(4):
            if ended and not prefix.strip(b"\0\r\n\x1a @"):  # Padding, or a line end added in transit.
                continue
            number, length = number + 1, int.from_bytes(prefix)
            data = self._file.read(length) if len(prefix) == 4 and 2 <= length <= _LONGEST_RECORD else None
            if data is None or len(data) < length:
                message = f"Record {number} says it has {length:,} bytes, which cannot be: the file is damaged or cut."
                raise Invalid("damaged_file", message, "file")
            record = _Record(number, data, encoding)
            ended = record.kind == "99"
            yield record

    def _cheque(self, record: _Record) -> Item:
        sequence, on_us = _printable(record.text(58, 72)), record.text(28, 47)
        item = Item(f"record {record.number}, sequence {sequence}", "cheque", currency=self._currency)
        try:
            item.amount = Decimal(record.digits(48, 57, "amount")).scaleb(-2)
            if (parts := account_and_serial(on_us, self._on_us)) is None or "*" in parts[0]:
                raise Invalid("bad_on_us", f"Record {record.number} has no readable account in On-Us {on_us!r}.")
            item.account_id = identifier(parts[0], "account")
            # The cheque's own number is what the counter knows it by. Business cheques carry it in auxiliary On-Us.
            serial = re.sub(r"[ /-]", "", record.text(3, 17)) or parts[1]
            item.transaction_id = _printable(serial.lstrip("0")) or sequence or None
        except Invalid as error:
            item.fail(error)
        return item

    def _check_control(self, record: _Record, items: int, cents: int) -> None:
        scope, count_at, amount_at, flag = _CONTROLS[record.kind]
        if record.text(flag, flag) == "1":
            self._report("totals_unchecked", f"Record {record.number}: the {scope}'s totals include credits.")
            return
        try:
            stated = record.digits(*count_at, "item count"), record.digits(*amount_at, "total amount")
        except Invalid as error:
            self._report("control_total", str(error))
            return
        if stated != (items, cents):
            self._report(
                "control_total",
                f"Record {record.number} says the {scope} has {stated[0]} items for {Decimal(stated[1]).scaleb(-2)}; "
                f"it has {items} for {Decimal(cents).scaleb(-2)}.",
            )

    def _report(self, code: str, message: str) -> None:
        if len(self.findings) < _MOST_FINDINGS:
            self.findings.append(Reason(code=code, message=message))


def _image(record: _Record) -> bytes:
    end = 105 + record.digits(102, 105, "image reference key length")
    end += 5 + record.digits(end + 1, end + 5, "digital signature length")
    length = record.digits(end + 1, end + 7, "image length")
    image = record.data[end + 7 : end + 7 + length]
    if len(image) < length:
        raise Invalid("bad_field", f"Record {record.number} (type 52) is shorter than the image that it announces.")
    return image


def _finished(item: Item) -> Item:
    if item.image is None:
        item.fail(Invalid("no_front_image", "No front image follows this cheque's record."))
    return item


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
