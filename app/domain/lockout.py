"""Repeated failures stop automatic acceptance, so that nobody can tune a forgery against the score."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel

Attempt = Literal["match", "doubtful", "mismatch"]


@dataclass(frozen=True)
class LockoutRule:
    failures: int  # 0 turns it off.
    window: timedelta
    duration: timedelta


class Lockout(BaseModel):
    mismatches: list[datetime] = []
    doubts: list[datetime] = []
    until: datetime | None = None

    def holds(self, now: datetime, rule: LockoutRule) -> bool:
        return rule.failures > 0 and self.until is not None and now < self.until

    def after(self, attempt: Attempt, now: datetime, rule: LockoutRule) -> "Lockout":
        """A doubtful score counts, since that is where a forger tunes. But a busy account earns some by chance,
        so each match forgives one. Nothing forgives a mismatch."""
        if rule.failures == 0:
            return self
        mismatches, doubts = ([at for at in past if at > now - rule.window] for past in (self.mismatches, self.doubts))
        if attempt == "match":
            return Lockout(mismatches=mismatches, doubts=doubts[1:], until=self.until)
        (mismatches if attempt == "mismatch" else doubts).append(now)
        locks = len(mismatches) + len(doubts) >= rule.failures
        return Lockout(
            mismatches=mismatches[-rule.failures :],
            doubts=doubts[-rule.failures :],
            until=now + rule.duration if locks else self.until,
        )


def locked_until(lockouts: Iterable[Lockout], now: datetime, rule: LockoutRule) -> datetime | None:
    return max((lockout.until for lockout in lockouts if lockout.until and lockout.holds(now, rule)), default=None)
