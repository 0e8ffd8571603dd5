"""Whose signatures an account needs, by date and amount."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from itertools import combinations, pairwise
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from app.domain.errors import Invalid
from app.domain.terms import Amount, Currency, Decision, Identifier, Strict

EVERYONE = "signatories"
MOST_SIGNATORIES = 20
Rule = Annotated[dict[Identifier, Annotated[int, Field(ge=1)] | Literal["all"]], Field(min_length=1, max_length=6)]


class Band(Strict):
    up_to: Amount | None = Field(None, description="Inclusive. Only the last band may leave it out.")
    rules: list[Rule] = Field(
        min_length=1,
        max_length=10,
        description=f"Any one rule is enough. A rule says how many of each group sign; `{EVERYONE}` is everybody.",
        examples=[[{"directors": 2}, {"directors": 1, "managers": 1}]],
    )


class Mandate(Strict):
    signatories: list[Identifier] = Field([], max_length=MOST_SIGNATORIES)
    groups: dict[Identifier, Annotated[list[Identifier], Field(min_length=1)]] = Field({}, max_length=10)
    bands: list[Band] = Field(min_length=1, max_length=10, description="By rising amount.")
    currency: Currency | None = Field(None, description="Of the bands' amounts.")
    valid_from: date | None = Field(None, description="From this day (UTC) it replaces every earlier mandate.")
    valid_until: date | None = Field(None, description="The last day. After it, nobody may sign.")

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        limits = [band.up_to for band in self.bands if band.up_to is not None]
        if any(band.up_to is None for band in self.bands[:-1]) or any(a >= b for a, b in pairwise(limits)):
            raise ValueError("list the bands by rising `up_to`; only the last may leave it out")
        if limits and self.currency is None:
            raise ValueError("bands with `up_to` need a `currency`")
        if self.valid_from and self.valid_until and self.valid_until < self.valid_from:
            raise ValueError("`valid_until` is before `valid_from`")
        if EVERYONE in self.groups:
            raise ValueError(f"the group `{EVERYONE}` is built in")
        return self

    @classmethod
    def any_one(cls, *signatories: str) -> Mandate:
        return cls(signatories=list(signatories), bands=[Band(rules=[{EVERYONE: 1}])])

    def check_not_ended(self, day: date) -> None:
        if self.valid_until and self.valid_until < day:
            message = (
                f"It ended on {self.valid_until}, so nobody could sign. Correct `valid_until`, or close the account."
            )
            raise Invalid("bad_mandate", message, "mandate")

    def fault(self) -> str | None:
        """Why it cannot be put on an account."""
        if not self.signatories or len(set(self.signatories)) < len(self.signatories):
            return "List each signatory once, and at least one."
        for name, members in self.groups.items():
            if strangers := set(members) - set(self.signatories):
                return f"The group {name} has {min(strangers)}, who is not among the signatories."
        for rule in (rule for band in self.bands for rule in band.rules):
            if unknown := rule.keys() - self.groups.keys() - {EVERYONE}:
                return f"A rule names the group {min(unknown)}, which is not defined."
            if self.shortfall(rule, self.signatories):
                return f"There are too few people to meet the rule {in_words(rule)}."
        return None

    def chances(self, amount: Decimal | None, currency: str | None) -> int:
        """How many people one forged signature could pass for and so meet the mandate.

        The worst forger is among the signatories, with the other needed signatures genuine. Those people are taken.
        """
        placed = amount is not None and currency == self.currency
        bands = [band for band in self.bands if not placed or band.up_to is None or (amount or 0) <= band.up_to]
        rules = [rule for band in bands[: 1 if placed else None] for rule in band.rules]
        return max(1, len(self.signatories) + 1 - min((self.shortfall(rule, ()) for rule in rules), default=1))

    def shortfall(self, rule: Rule, signed: Collection[str]) -> int:
        """How many more people must sign. By Hall's theorem, as a person in two groups fills only one place."""
        members = {name: set(self.signatories if name == EVERYONE else self.groups[name]) for name in rule}
        places = {name: len(members[name]) if count == "all" else count for name, count in rule.items()}
        return max(
            sum(places[name] for name in names) - sum(any(p in members[name] for name in names) for p in set(signed))
            for size in range(len(rule) + 1)
            for names in combinations(rule, size)
        )


class MandateOutcome(BaseModel):
    version: int = Field(description="The mandate's place among the account's mandates, from 1.")
    decision: Decision
    missing: int = Field(0, description="How many more people must sign.")
    needs_amount: bool = Field(False, description="It depends on an amount that is missing or in another currency.")
    over_limit: bool = Field(False, description="The amount is above every band.")
    rule: str | None = Field(description="The rule that was met.")
    message: str


def check_mandate(
    mandate: Mandate,
    version: int,
    day: date,
    accepted: Collection[str],
    doubtful: Collection[str],
    amount: Decimal | None,
    currency: str | None,
) -> MandateOutcome:
    def outcome(decision: Decision, message: str, rule: str | None = None) -> MandateOutcome:
        return MandateOutcome(version=version, decision=decision, rule=rule, message=message)

    def met(band: Band, signed: Collection[str]) -> Rule | None:
        return next((rule for rule in band.rules if not mandate.shortfall(rule, signed)), None)

    if not (mandate.valid_from or day) <= day <= (mandate.valid_until or day):
        return outcome("reject", f"No mandate is in force on {day}.")
    # An amount that cannot be placed might lie in any band, or above them all.
    bands, covered = mandate.bands, mandate.bands[-1].up_to is None
    if amount is not None and currency == mandate.currency:
        bands, covered = [band for band in bands if band.up_to is None or amount <= band.up_to][:1], True
        if not bands:
            message = f"The mandate covers amounts up to {mandate.bands[-1].up_to:f} {currency} only."
            return outcome("reject", message).model_copy(update={"over_limit": True})
    rules = [met(band, accepted) for band in bands]
    if covered and all(rules) and rules[-1]:
        return outcome("accept", f"The mandate is met: {in_words(rules[-1])}.", in_words(rules[-1]))
    possible = {*accepted, *doubtful}
    if covered and all(met(band, possible) for band in bands):
        return outcome("review", "The mandate is met only if a doubtful signature is genuine.")
    if any(met(band, possible) for band in bands):
        message = f"Whether the mandate is met depends on the amount in {mandate.currency}."
        return outcome("review", message).model_copy(update={"needs_amount": True})
    nearest = min(bands[0].rules, key=lambda rule: mandate.shortfall(rule, possible))
    missing = mandate.shortfall(nearest, possible)
    message = f"The mandate needs {' or '.join(map(in_words, bands[0].rules))}; {missing} more must sign."
    return outcome("reject", message).model_copy(update={"missing": missing})


def in_words(rule: Rule) -> str:
    return " and ".join(f"{count} of the {name}" for name, count in rule.items())
