"""What one signature weighs towards a lockout, in failures: a rejected signature is one."""

from app.domain.reasons import Why
from app.domain.validations.verdict import Verdict

_COPY = 0.5  # Editing one image again and again is the easiest way to tune.
_MOST_CREDIT = 0.5  # Less than a failure, or a busy account's own signatures would hide a forger's.
# How far below 0 a score may lie before it counts. Some hands are always a little unlike their card; more so with one
# reference, and as clearing images. And nobody can tune against a night's batch.
_ALLOWANCE, _ALLOWANCE_FOR_ONE_REFERENCE, _ALLOWANCE_IN_A_BATCH = 0.5, 1.5, 2.25


def weight_of(verdict: Verdict, in_batch: bool) -> float:
    """A score is a log-likelihood ratio, so scores add. Here the reject threshold is scaled to one failure."""
    if verdict.has(Why.duplicate):
        return 0  # It was weighed the first time.
    if verdict.decision == "reject":
        return 1
    single = sum(reference.stroke_distance is not None for reference in verdict.references) == 1
    allowance = _ALLOWANCE_IN_A_BATCH if in_batch else _ALLOWANCE_FOR_ONE_REFERENCE if single else _ALLOWANCE
    neutral = max(-allowance, verdict.thresholds.reject / 2)
    weight = (neutral - verdict.score) / max(neutral - verdict.thresholds.reject, 1e-6)
    if verdict.has(Why.replay) or (verdict.has(Why.re_presented) and verdict.decision == "review" and not in_batch):
        return max(weight, _COPY)
    # A cheque presented again earns nothing, as anyone who holds it could send it between forgeries.
    return max(weight, 0 if verdict.has(Why.re_presented) else -_MOST_CREDIT)


def follows_the_person(verdict: Verdict) -> bool:
    """A near miss could be practice for their other accounts. A stranger's scrawl says nothing about those."""
    return verdict.decision != "reject"
