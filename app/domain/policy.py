"""What the bank has decided about risk, review, learning and retention. Two people approve each version."""

import math
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from app.domain.errors import Invalid
from app.domain.terms import Amount, Currency, Disposition, Strict


class RiskBand(Strict):
    above: Amount
    false_accept_rate: float = Field(ge=1e-6, le=0.5, description="It can only tighten the calibrated rate.")


class AmountRules(Strict):
    stricter: list[RiskBand] = Field([], max_length=10)
    review_above: Amount | None = Field(None, description="Above this, a person always looks.")


class Risk(Strict):
    forged_share: float = Field(0.005, ge=1e-9, le=0.9, description="Of all items, before any is looked at.")
    unknown_amount: float = Field(1000, gt=0, le=1e15, description="What an item with no amount counts as.")
    exchange_rates: dict[Currency, Annotated[float, Field(gt=0, le=1e9)]] = Field(
        {}, max_length=200, description="What one unit of each currency counts as. 1 for any that is not here."
    )

    def exposure(self, amount: Decimal | None, currency: str | None) -> float:
        return self.unknown_amount if amount is None else float(amount) * self.exchange_rates.get(currency or "", 1)


class ReviewBudget(Strict):
    items: int | None = Field(None, ge=0, le=10**9, description="Of each batch, that people look at.")
    share: float | None = Field(None, ge=0, le=1, description="The same, as a share of its items: 0.02 is 2%.")
    sample_share: float = Field(0.01, ge=0, le=1, description="Of those paid within budget, reviewed all the same.")

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.items is None) == (self.share is None):
            raise ValueError("give either `items` or `share`")
        return self

    def of(self, total: int) -> int:
        return share_of(total, self.share or 0) if self.items is None else self.items


def share_of(total: int, share: float) -> int:
    """Rounded up, but not for the last digit of a float."""
    return math.ceil(round(total * share, 6))


class Overdue(Strict):
    doubtful: Disposition = Field("held", description="An item whose only doubt is how well its signatures match.")
    other: Literal["held", "return"] = Field("held", description="Any other. It is never paid without a person.")


class Learning(Strict):
    enabled: bool = False
    own_scale: bool = Field(True, description="Undisputed scores set each signatory's scale, whether `enabled` or not.")
    dispute_days: int = Field(60, ge=0, le=3650, description="How long a signature must stay uncontested.")
    days_between: int = Field(7, ge=0, le=3650, description="Between two learned signatures, so no burst takes over.")
    working_set: int = Field(12, ge=4, le=24, description="References kept; the least useful are retired.")
    keep_witnessed: int = Field(4, ge=2, le=12, description="Witnessed or imported references never retired.")


class Policy(Strict):
    amounts: dict[Currency, AmountRules] = Field({}, max_length=50, description="By currency.")
    review_hours: int = Field(24, ge=1, le=24 * 30, description="From a validation to its review's deadline.")
    risk: Risk = Risk()
    review_budget: ReviewBudget | None = Field(None, description="Without one, every doubtful item is held.")
    confirm_returns: bool = Field(True, description="In a batch, a reject is held until a person confirms it.")
    overdue: Overdue = Field(Overdue(), description="What becomes of a held item at its deadline.")
    cheque_image_days: int = Field(30, ge=0, le=3650, description="From settling an item to deleting its whole images.")
    learning: Learning = Learning()
    stale_after_days: int = Field(1825, ge=1, le=36500, description="A profile with no newer reference is flagged.")
    retention_days: int = Field(1825, ge=0, le=36500, description="From a person's last mandate to their erasure.")
    exclusive_balls: bool = Field(False, description="Shrink balls until no two customers' overlap.")
    ex_customer_impostors: bool = Field(False, description="Keep former customers' signatures out of others' balls.")

    def false_accept_rate(self, amount: Decimal | None, currency: str | None, calibrated: float) -> float:
        rules, amount = self._rules(amount, currency)
        stricter = (band.false_accept_rate for rule in rules for band in rule.stricter if amount > band.above)
        return min([calibrated, *stricter])

    def needs_person(self, amount: Decimal | None, currency: str | None) -> bool:
        rules, amount = self._rules(amount, currency)
        return any(rule.review_above is not None and amount > rule.review_above for rule in rules)

    def check_stricter_than(self, calibrated: float) -> None:
        """Refuse a `stricter` band that would do nothing."""
        for currency, rules in self.amounts.items():
            for band in rules.stricter:
                below = (o.false_accept_rate for o in rules.stricter if o is not band and o.above <= band.above)
                if band.false_accept_rate >= (rate := min([calibrated, *below])):
                    message = f"Above {band.above:f} {currency} the rate is {rate:g} already. A stricter one is lower."
                    raise Invalid("not_stricter", message, "policy")

    def _rules(self, amount: Decimal | None, currency: str | None) -> tuple[list[AmountRules], Decimal]:
        """An amount that is missing, or in a currency with no rules, counts as the largest there is."""
        if currency is None or currency not in self.amounts:
            return list(self.amounts.values()), Decimal("Infinity")
        return [self.amounts[currency]], Decimal("Infinity") if amount is None else amount
