"""Read an X9.100-187 (X9.37) cash letter's cheques as a stream. Positions count from 1, as in the standard."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import IO

from app.domain.errors import Invalid
from app.domain.reasons import Reason
from app.formats.control_totals import CONTROLS, ControlTotals
from app.formats.items import Item, identifier
from app.formats.on_us import Drawn, readings
from app.formats.x9_records import Record, read_records

_MOST_FINDINGS = 100
_LETTER, _BUNDLE, _CHEQUE, _RETURN, _VIEW, _IMAGE = "10", "20", "25", "31", "50", "52"
_ENDS_AN_ITEM = {_CHEQUE, _RETURN, "61", "62", _LETTER, _BUNDLE, *CONTROLS}
_FRONT, _BACK = "0", "1"
_REMOTELY_CREATED = "6"  # As its external processing code (X9.100-160).
_TEST = Reason(code="test_file", message="The file header marks this as a test file, so it is run as a shadow.")
_NOT_VALIDATED = {
    "preliminary": "This is preliminary information. It is validated when the final cash letter comes.",
    "other_bank": "It is drawn on another bank, so it is not validated here.",
}


@dataclass(frozen=True)
class PayingBank:
    """What the reader must know of the bank that the cheques are presented to."""

    currency: str
    has_account: Callable[[str], bool]
    routing_numbers: Collection[str] = ()  # Empty where the bank has not said.
    on_us_pattern: re.Pattern[str] | None = None


class CashLetter:
    """Iterate for the cheques; `findings` is complete once that ends."""

    kind = "cash_letter"

    def __init__(self, file: IO[bytes], bank: PayingBank) -> None:
        self._file, self._bank = file, bank
        self.findings: list[Reason] = []
        self.extra_columns: list[str] = []
        self.is_test = next(read_records(file)).text(5, 5).upper() == "T"

    def __iter__(self) -> Iterator[Item]:
        self.findings = [_TEST] * self.is_test
        totals, left_out, routings = ControlTotals(), Counter[str](), set[str]()
        headers: dict[str, Record] = {}
        item, side = None, None
        for record in read_records(self._file):
            kind = record.kind
            totals.add(record)
            if item and kind in _ENDS_AN_ITEM:
                if item.image is None:
                    item.fail(Invalid("no_front_image", "No image of the whole front follows this cheque's record."))
                yield item
                item = None
            if kind in (_LETTER, _BUNDLE):
                headers[kind] = record
            elif kind == _CHEQUE:
                item, side, routing = self._cheque(record), None, record.text(19, 27)
                if cause := self._not_validated(headers, routing):
                    item.fault = Reason(code=cause, message=_NOT_VALIDATED[cause])
                    left_out[cause] += 1
                if len(routings) < _MOST_FINDINGS:
                    routings.add(_printable(routing))
            elif kind == _RETURN:
                left_out["returns_skipped"] += 1
            elif kind == _VIEW:
                side = _whole_side(record)
            elif kind == _IMAGE and item and side == _FRONT and item.image is None:
                try:
                    item.image = _image(record) or None
                except Invalid as error:
                    item.fail(error)
            elif kind == _IMAGE and item and side == _BACK and item.back is None:
                with suppress(Invalid):  # The cheque is judged by its front.
                    item.back = _image(record) or None
            elif kind in CONTROLS and (finding := totals.check(record)) and len(self.findings) < _MOST_FINDINGS:
                self.findings.append(finding)
        self._sum_up(left_out, routings)

    def _cheque(self, record: Record) -> Item:
        sequence = _printable(record.text(58, 72))
        item = Item(f"record {record.number}, sequence {sequence}", "cheque", currency=self._bank.currency)
        item.routing_number, item.sequence_number = _printable(record.text(19, 27)) or None, sequence or None
        item.remotely_created = record.text(18, 18) == _REMOTELY_CREATED
        try:
            item.amount = Decimal(record.digits(48, 57, "amount")).scaleb(-2)
            drawn = self._drawn(record)
            item.account_id = identifier(drawn.account, "account")
            item.serial_number = drawn.serial or None
            item.transaction_id = drawn.serial or sequence or None  # The counter knows a cheque by its own number.
        except Invalid as error:
            item.fail(error)
        return item

    def _drawn(self, record: Record) -> Drawn:
        on_us = record.text(28, 47)
        possible = readings(record.text(19, 27), on_us, record.text(3, 17), self._bank.on_us_pattern)
        if not (possible := [drawn for drawn in possible if "*" not in drawn.account]):
            raise Invalid("bad_on_us", f"Record {record.number} has no readable account in On-Us {on_us!r}.")
        known = [drawn for drawn in possible if len(possible) > 1 and self._bank.has_account(drawn.account)]
        if len(known) > 1:
            message = f"On-Us {on_us!r} may mean account {known[0].account} or {known[1].account}."
            raise Invalid("bad_on_us", f"{message} Set COUNTERSIGN_ON_US_PATTERN to the bank's layout.")
        return (known or possible)[0]

    def _not_validated(self, headers: dict[str, Record], routing: str) -> str | None:
        if any(headers[kind].text(3, 4) == "00" for kind in (_LETTER, _BUNDLE) if kind in headers):
            return "preliminary"
        # The ninth digit only checks the others, and a sender may leave it out.
        ours = not self._bank.routing_numbers or any(
            own[:8] == routing.replace("-", "")[:8] for own in self._bank.routing_numbers
        )
        return None if ours else "other_bank"

    def _sum_up(self, left_out: Counter[str], routings: set[str]) -> None:
        for code, count in left_out.items():
            cause = _NOT_VALIDATED.get(code, "Return items (record 31) need no check.")
            self.findings.append(Reason(code=code, message=f"Items left out: {count}. {cause}"))
        if len(routings) > 1 and not self._bank.routing_numbers:
            message = (
                f"The cheques have several routing numbers, such as {' and '.join(sorted(routings)[:2])}, and all "
                "were taken for this bank's. Set COUNTERSIGN_ROUTING_NUMBERS to its own."
            )
            self.findings.append(Reason(code="several_routing_numbers", message=message))


def _whole_side(view: Record) -> str | None:
    """A view may also be absent, a stand-in for the cheque, or a snippet."""
    return view.text(32, 32) if view.text(3, 3) not in ("0", "2") and not view.text(33, 34).strip("0") else None


def _image(record: Record) -> bytes:
    end = 105 + record.length(102, 105, "image reference key length")
    end += 5 + record.length(end + 1, end + 5, "digital signature length")
    length = record.length(end + 1, end + 7, "image length")
    image = record.data[end + 7 : end + 7 + length]
    if len(image) < length:
        raise Invalid("bad_field", f"Record {record.number} (type 52) is shorter than the image that it announces.")
    return image


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)
