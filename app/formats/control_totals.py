"""A cash letter's control records, against what they count."""

from collections import Counter
from decimal import Decimal
from itertools import product

from app.domain.errors import Invalid
from app.domain.reasons import Reason
from app.formats.x9_records import Record

# For each control record: its scope, and where its item count and its amount are.
CONTROLS = {
    "70": ("bundle", (3, 6), (7, 18)),
    "90": ("cash letter", (9, 16), (17, 30)),
    "99": ("file", (17, 24), (25, 40)),
}
_AMOUNTS = {"25": (48, 57), "31": (32, 41)}
# Senders differ on whether each of these counts as an item.
_SOMETIMES_COUNTED = {
    **dict.fromkeys(("61", "62"), "credits"),
    **dict.fromkeys(("26", "27", "28", "32", "33", "34", "35"), "addenda"),
    **dict.fromkeys(("50", "52", "54"), "views"),
}


class ControlTotals:
    def __init__(self) -> None:
        self._since = {kind: Counter[str]() for kind in CONTROLS}

    def add(self, record: Record) -> None:
        kind = record.kind
        for seen in self._since.values():
            if kind in _AMOUNTS:
                amount = record.text(*_AMOUNTS[kind])
                seen.update(items=1, cents=int(amount) if amount.isdecimal() else 0)
            elif kind in _SOMETIMES_COUNTED:
                seen[_SOMETIMES_COUNTED[kind]] += 1

    def check(self, control: Record) -> Reason | None:
        scope, count_at, amount_at = CONTROLS[control.kind]
        seen, self._since[control.kind] = self._since[control.kind], Counter()
        try:
            items, cents = control.digits(*count_at, "item count"), control.digits(*amount_at, "total amount")
        except Invalid as error:
            return Reason(code="control_total", message=str(error))
        extras = product(*((0, seen[name]) for name in ("credits", "addenda", "views")))
        if items - seen["items"] in map(sum, extras):
            if cents == seen["cents"]:
                return None
            if cents > seen["cents"] and seen["credits"]:  # Senders put a credit's amount in different places.
                message = f"Record {control.number}: the {scope}'s total includes credits."
                return Reason(code="totals_unchecked", message=message)
        return Reason(
            code="control_total",
            message=f"Record {control.number} says the {scope} has {items} items for {Decimal(cents).scaleb(-2)}; "
            f"it has {seen['items']} for {Decimal(seen['cents']).scaleb(-2)}.",
        )
