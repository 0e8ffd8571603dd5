"""Evidence of forgery adds up until nothing is accepted automatically, so that nobody can tune against the score."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import BaseModel

_NEGLIGIBLE = 0.02
_MOST_STRIKES = 500


@dataclass(frozen=True)
class LockoutRule:
    failures: int  # 0 turns it off.
    window: timedelta
    duration: timedelta


class Strike(BaseModel):
    at: datetime
    validation_id: str | None
    weight: float


class Lockout(BaseModel):
    strikes: list[Strike] = []  # Oldest first.
    until: datetime | None = None

    def holds(self, now: datetime, rule: LockoutRule) -> bool:
        return rule.failures > 0 and self.until is not None and now < self.until

    def after(self, weight: float, validation_id: str, now: datetime, rule: LockoutRule) -> Lockout:
        """A positive weight is a strike. A negative one pays off the oldest strikes, but never ends a lockout."""
        if rule.failures == 0 or (weight < _NEGLIGIBLE and self.holds(now, rule)):
            return self
        strikes, credit = [], max(-weight, 0)
        for strike in (strike for strike in self.strikes if strike.at > now - rule.window):
            paid = min(credit, strike.weight)
            credit -= paid
            if strike.weight - paid >= _NEGLIGIBLE:
                strikes.append(strike.model_copy(update={"weight": strike.weight - paid}))
        if weight < _NEGLIGIBLE:
            return Lockout(strikes=strikes, until=self.until)
        strikes = [*strikes, Strike(at=now, validation_id=validation_id, weight=weight)]
        until = now + rule.duration if _locks(strikes, rule) else self.until
        return Lockout(strikes=strikes[-max(_MOST_STRIKES, rule.failures) :], until=until)

    def forgiving(self, validation_id: str, rule: LockoutRule) -> Lockout:
        """A person has found this validation genuine. The lockout ends if it rested on that."""
        kept = [strike for strike in self.strikes if strike.validation_id != validation_id]
        if len(kept) == len(self.strikes):
            return self
        return Lockout(strikes=kept, until=self.until if _locks(kept, rule) else None)


def locked_until(lockouts: Iterable[Lockout], now: datetime, rule: LockoutRule) -> datetime | None:
    return max((lockout.until for lockout in lockouts if lockout.until and lockout.holds(now, rule)), default=None)


def _locks(strikes: Iterable[Strike], rule: LockoutRule) -> bool:
    return round(sum(strike.weight for strike in strikes), 6) >= rule.failures
