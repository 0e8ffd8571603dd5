"""Evidence of forgery adds up until nothing is accepted automatically, so that nobody can tune against the score."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import BaseModel

from app.domain.validations.verdict import Verdict

# Weights are in failures: a rejected signature is one.
_COPY = 0.5  # Editing one image again and again is the easiest way to tune.
_MOST_CREDIT = 0.5  # Less than a failure, or a busy account's own signatures would hide a forger's.
_NEGLIGIBLE = 0.02
_MOST_STRIKES = 500
# How far below 0 a score may lie before it counts. Some hands are always a little unlike their card; more so with one
# reference, and as clearing images. And nobody can tune against a night's batch.
_ALLOWANCE, _ALLOWANCE_FOR_ONE_REFERENCE, _ALLOWANCE_IN_A_BATCH = 0.5, 1.5, 2.25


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

    def after(self, weight: float, validation_id: str, now: datetime, rule: LockoutRule) -> "Lockout":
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

    def forgiving(self, validation_id: str, rule: LockoutRule) -> "Lockout":
        """A person has found this validation genuine. The lockout ends if it rested on that."""
        kept = [strike for strike in self.strikes if strike.validation_id != validation_id]
        if len(kept) == len(self.strikes):
            return self
        return Lockout(strikes=kept, until=self.until if _locks(kept, rule) else None)


def weight_of(verdict: Verdict, references: int, in_batch: bool) -> float:
    """A score is a log-likelihood ratio, so scores add. Here the reject threshold is scaled to one failure."""
    if verdict.has("duplicate"):
        return 0  # It was weighed the first time.
    if verdict.decision == "reject":
        return 1
    allowance = _ALLOWANCE_IN_A_BATCH if in_batch else _ALLOWANCE_FOR_ONE_REFERENCE if references == 1 else _ALLOWANCE
    neutral = max(-allowance, verdict.thresholds.reject / 2)
    weight = (neutral - verdict.score) / max(neutral - verdict.thresholds.reject, 1e-6)
    if verdict.has("replay") or (verdict.has("re_presented") and verdict.decision == "review" and not in_batch):
        return max(weight, _COPY)
    # A cheque presented again earns nothing, as anyone who holds it could send it between forgeries.
    return max(weight, 0 if verdict.has("re_presented") else -_MOST_CREDIT)


def follows_the_person(verdict: Verdict) -> bool:
    """A near miss could be practice for their other accounts. A stranger's scrawl says nothing about those."""
    return verdict.decision != "reject"


def locked_until(lockouts: Iterable[Lockout], now: datetime, rule: LockoutRule) -> datetime | None:
    return max((lockout.until for lockout in lockouts if lockout.until and lockout.holds(now, rule)), default=None)


def _locks(strikes: Iterable[Strike], rule: LockoutRule) -> bool:
    return round(sum(strike.weight for strike in strikes), 6) >= rule.failures
