"""Error rates, with intervals that allow for trials of one writer being alike."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel
from scipy.special import betaincinv

from app.domain.terms import Decision
from app.evaluation.trials import Kind, Trial
from app.matching.fusion import Values

_TAIL = 0.025  # Intervals are 95%.
_RESAMPLES = 200


class Estimate(BaseModel):
    value: float
    low: float
    high: float


class Rate(Estimate):
    count: int
    trials: int


class Figures(BaseModel):
    """Shares from 0 to 1. Null where there was no trial of that kind."""

    writers: int
    skilled_eer: Estimate | None
    random_eer: Estimate | None
    genuine_accepted: Rate | None
    genuine_rejected: Rate | None
    skilled_accepted: Rate | None
    skilled_rejected: Rate | None
    random_accepted: Rate | None


class Summary(BaseModel):
    references: int
    forgeries: int
    sets: dict[str, Figures]
    pooled: Figures
    mean_of_sets: dict[str, float]


def summarise(trials: Sequence[Trial], references: int, forgeries: int) -> Summary:
    sets = {name: figures([t for t in trials if t.set == name]) for name in sorted({trial.set for trial in trials})}
    means = {}
    for field in Figures.model_fields:
        if values := [one.value for row in sets.values() if isinstance(one := getattr(row, field), Estimate)]:
            means[field] = fmean(values)
    return Summary(references=references, forgeries=forgeries, sets=sets, pooled=figures(trials), mean_of_sets=means)


def figures(trials: Sequence[Trial]) -> Figures:
    return Figures(
        writers=len({(trial.set, trial.writer) for trial in trials}),
        skilled_eer=_equal_error(trials, "skilled"),
        random_eer=_equal_error(trials, "random"),
        genuine_accepted=_rate(trials, "genuine", "accept"),
        genuine_rejected=_rate(trials, "genuine", "reject"),
        skilled_accepted=_rate(trials, "skilled", "accept"),
        skilled_rejected=_rate(trials, "skilled", "reject"),
        random_accepted=_rate(trials, "random", "accept"),
    )


def scores(trials: Iterable[Trial], kind: Kind) -> Values:
    return np.array([trial.score for trial in trials if trial.kind == kind])


def trade_off(genuine: ArrayLike, forged: ArrayLike) -> tuple[Values, Values]:
    """The false-accept and false-reject rates with each score in turn as the threshold, lowest first."""
    good, bad = np.sort(genuine), np.sort(forged)
    levels = np.append(np.union1d(good, bad), np.inf)
    return 1 - np.searchsorted(bad, levels) / len(bad), np.searchsorted(good, levels) / len(good)


def equal_error_rate(genuine: ArrayLike, forged: ArrayLike) -> float:
    accepted, rejected = trade_off(genuine, forged)
    crossing = np.argmin(abs(accepted - rejected))
    return float(accepted[crossing] + rejected[crossing]) / 2


def _equal_error(trials: Sequence[Trial], kind: Kind) -> Estimate | None:
    """One threshold for all writers. The interval comes from drawing writers with replacement."""
    by_writer: dict[tuple[str, str], list[Trial]] = {}
    for trial in trials:
        by_writer.setdefault((trial.set, trial.writer), []).append(trial)
    sides = [(scores(own, "genuine"), scores(own, kind)) for own in by_writer.values()]

    def among(writers: Iterable[int]) -> float | None:
        good, bad = map(np.concatenate, zip(*(sides[writer] for writer in writers), strict=True))
        return equal_error_rate(good, bad) if len(good) and len(bad) else None

    if (value := among(range(len(sides)))) is None:
        return None
    draws = np.random.default_rng(0).integers(len(sides), size=(_RESAMPLES, len(sides)))
    low, high = np.quantile([value, *(rate for rate in map(among, draws) if rate is not None)], [_TAIL, 1 - _TAIL])
    return Estimate(value=value, low=low, high=high)


def _rate(trials: Sequence[Trial], kind: Kind, decision: Decision) -> Rate | None:
    """Clopper and Pearson's interval, on as many independent trials as would vary as much as these writers do."""
    sizes = Counter((t.set, t.writer) for t in trials if t.kind == kind)
    hits = Counter((t.set, t.writer) for t in trials if t.kind == kind and t.decision == decision)
    if not sizes:
        return None
    count, total = hits.total(), sizes.total()
    share = count / total
    variance = sum((hits[writer] - share * size) ** 2 for writer, size in sizes.items()) / total**2
    effective = min(total, share * (1 - share) / variance) if variance else total
    seen = share * effective
    low = betaincinv(seen, effective - seen + 1, _TAIL) if count else 0
    high = betaincinv(seen + 1, effective - seen, 1 - _TAIL) if count < total else 1
    return Rate(value=share, low=low, high=high, count=count, trials=total)
