"""What the bank stands to lose by paying an item, and whether a person must look at it."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from app.domain.policy import Policy
from app.domain.reasons import Reason, Trait, Why
from app.domain.terms import Decision, Method
from app.domain.validations.verdict import Verdict

# With `within_budget`, the item is merely doubtful: a person looks unless riskier items have used up the budget.
Attention = Literal["never", "within_budget", "always"]
_BEYOND_SCORE = frozenset(Why.that(Trait.BEYOND_SCORE))
_LIKENESS_PROVES_NOTHING = Why.print_in_reference, "print_remains"


class Stake(BaseModel):
    exposure: float  # The amount, in the unit of the policy's exchange rates.
    risk: float
    attention: Attention

    @classmethod
    def whole(cls, exposure: float) -> Stake:
        return cls(exposure=exposure, risk=exposure, attention="always")


class Findings(NamedTuple):
    decision: Decision
    reasons: Sequence[Reason]
    verdicts: Sequence[Verdict]
    method: Method = "strokes"
    payable_if_genuine: bool = True  # By the mandate, and by what became of this cheque before.
    mandate_is_met: bool = False  # By the accepted signatures alone.
    in_batch: bool = True


def stake_of(found: Findings, exposure: float, policy: Policy) -> Stake:
    codes, prior = {reason.code for reason in found.reasons}, policy.risk.forged_share
    attention: Attention
    if codes & _BEYOND_SCORE or not found.payable_if_genuine:
        chance, attention = 1.0, "always"
    else:
        counted = [one for one in found.verdicts if one.decision == "accept" or not found.mandate_is_met]
        genuine = math.prod(1 - _chance(one, found.method, prior) for one in counted) if counted else 1 - prior
        # Each signature that the mandate did not need was one more try for a forger.
        chance = min(1, (1 - genuine) * (1 + len(found.verdicts) - len(counted)))
        mismatch = any(one.mismatches and not one.has(Why.facsimile) for one in found.verdicts)
        attention = "always" if mismatch or Why.amount_needs_review in codes else "within_budget"
    if found.decision == "reject":
        attention = "always" if found.in_batch and policy.confirm_returns else "never"
    return Stake(
        exposure=exposure, risk=exposure * chance, attention="never" if found.decision == "accept" else attention
    )


def _chance(verdict: Verdict, method: Method, prior: float) -> float:
    """That it is forged. The score of `strokes` is a log-likelihood ratio; a ball or a stamp gives no odds."""
    if method != "strokes" or verdict.has(Why.facsimile):
        return 1 if verdict.decision == "reject" else prior
    excused = any(reason.code in _LIKENESS_PROVES_NOTHING for reason in verdict.reasons)
    return prior / (prior + (1 - prior) * math.exp(min(verdict.score, 0 if excused else 100)))
