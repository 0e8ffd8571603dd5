"""What one signature weighs towards a lockout, in failures: a rejected signature is one."""

from typing import Literal

from app.domain.reasons import Trait, Why
from app.domain.validations.verdict import Verdict

Novelty = Literal["new", "retouched", "exact"]  # Whether the ink is a copy, and of which kind.
_COPY = 0.5  # Editing one image again and again is the easiest way to tune.
_MOST_CREDIT = 0.5  # Less than a failure, or a busy account's own signatures would hide a forger's.
_DOUBT = 0.125  # The least for a doubtful one at the counter, or a good forger could try until one passed by luck.
_FULL_CARD = 3  # References. With fewer, most of a customer's own signatures are doubtful.
# How far below 0 a score may lie before it counts. Some hands are always a little unlike their card; more so with one
# reference, and as clearing images.
_ALLOWANCE, _ALLOWANCE_FOR_ONE_REFERENCE, _ALLOWANCE_IN_A_BATCH = 0.5, 1.5, 2.25


def weight_of(verdict: Verdict, novelty: Novelty, in_batch: bool) -> float:
    """A score is a log-likelihood ratio, so scores add. Here the reject threshold is scaled to one failure."""
    if verdict.subjects(Why.facsimile, Why.facsimile_over_limit):
        return 0  # Nothing is tuned by stamping.
    if verdict.has(Why.duplicate) and novelty == "exact" and not verdict.has(Why.replay):
        return 0  # It was weighed the first time.
    if verdict.decision == "reject" or verdict.mismatches:  # Else a stamp across each try would make it free.
        return 1
    references = sum(reference.stroke_distance is not None for reference in verdict.references)
    allowance = _ALLOWANCE_IN_A_BATCH if in_batch else _ALLOWANCE_FOR_ONE_REFERENCE if references == 1 else _ALLOWANCE
    neutral = max(-allowance, verdict.thresholds.reject / 2)
    weight = (neutral - verdict.score) / max(neutral - verdict.thresholds.reject, 1e-6)
    held_again = verdict.has(Why.re_presented) and verdict.decision == "review" and not in_batch
    copied = verdict.has(Why.replay) or (verdict.has(Why.duplicate) and novelty == "retouched")
    if held_again or (copied and not (in_batch and novelty == "exact")):  # A file sent twice tries nothing new.
        return max(weight, _COPY)
    if verdict.has(Why.doubtful) and references >= _FULL_CARD and not in_batch:
        return max(weight, _DOUBT)
    # What was seen before earns nothing, as anyone who holds it could send it between forgeries.
    return max(weight, 0 if verdict.subjects(*Why.that(Trait.SEEN_BEFORE)) else -_MOST_CREDIT)


def follows_the_person(verdict: Verdict) -> bool:
    """A near miss could be practice for their other accounts. A stranger's scrawl says nothing about those."""
    return verdict.decision != "reject" and not verdict.mismatches
