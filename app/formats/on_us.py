"""The On-Us field of a cheque's MICR line, which each bank lays out as it chooses. `/` is the On-Us symbol."""

import re
from typing import NamedTuple

_USUAL = re.compile(r"(?:(?P<left>[^/]*)/(?=[^/]+/))?(?P<account>[^/]+)(?:/(?P<right>[^/]*))?")
_SERIAL_THEN_ACCOUNT = re.compile(r"(?P<serial>[\d*]{3,6}) +(?P<account>[\d-]{5,})")
_SHORTEST_SERIAL = 3  # One or two digits in a serial's place are a transaction code, which all the cheques share.


class Drawn(NamedTuple):
    """The account that a cheque is drawn on, and its number without leading zeros, or "" if it has none."""

    account: str
    serial: str


def readings(routing: str, on_us: str, auxiliary: str, pattern: re.Pattern[str] | None) -> list[Drawn]:
    """What the line can mean, the likeliest first. Business cheques carry their number in auxiliary On-Us."""
    serial = _number(auxiliary)
    if pattern:
        match = pattern.fullmatch(f"{routing}:{on_us}" if "routing" in pattern.groupindex else on_us)
        parts = match.groupdict("") if match else {}
        account = _ungrouped(parts.get("routing", "") + parts.get("account", ""))
        return [Drawn(account, serial or _number(parts.get("serial", "")))] if match else []
    if (match := _USUAL.fullmatch(on_us)) is None:
        return []
    for side in ("right", "left"):
        serial = serial or _number(match[side] or "", _SHORTEST_SERIAL)
    whole = Drawn(_ungrouped(match["account"]), serial)
    # With no serial elsewhere, a space may end one, or may only group the account's digits.
    if not serial and (split := _SERIAL_THEN_ACCOUNT.fullmatch(match["account"].strip())):
        return [Drawn(_ungrouped(split["account"]), _number(split["serial"])), whole]
    return [whole]


def _number(field: str, shortest: int = 1) -> str:
    """A reader writes `*` for a digit that it cannot make out."""
    digits = _ungrouped(field)
    return digits.lstrip("0") if len(digits) >= shortest and digits.isascii() and digits.isdigit() else ""


def _ungrouped(field: str) -> str:
    return re.sub(r"[ /-]", "", field)
