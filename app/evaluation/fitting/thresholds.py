"""Set the two thresholds for one number of references, so that they hold for writers who were not fitted on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import expit

from app.domain.profiles.scale import shift
from app.evaluation.fitting.measurements import Measurements, Rows
from app.evaluation.fitting.regression import fit_fusion, quantile, scores_of, trial_weights
from app.matching.fusion import Values
from app.matching.ladder import Tier

_FOLDS = 5
_WORST_SET = 3  # No set may let through more than this many times the stated rate.
_STRANGERS = 0.1  # Nor may other people's signatures pass at more than this share of it.
_NEW_SCRIPT = 1.5  # A script that the vocabulary never saw may pass this many times as many.
_CLEAR = 0.001  # Past the score at the quantile itself, even after rounding.
_TAIL = 0.05  # The share of forgeries whose scores give the slope for other rates.


class Rates(NamedTuple):
    false_accept: float
    false_reject: float


def fit_tier(measured: Measurements, rates: Rates, ridge: float, scaled: bool = False) -> Tier:
    """Each threshold is the most cautious of those for the fitted scores, for new writers and for a new script.

    No forgery is counted on to be given away by its edges. With `scaled`, signatories may have their own scale.
    """
    rows, (false_accept_rate, false_reject_rate) = measured.familiar, rates
    fusion, weights = fit_fusion(measured.both, ridge), trial_weights(rows)
    fitted = np.array([scores_of(rows, fusion, clerks, edges=clerks) for clerks in (False, True)])
    crossed, new_writers = np.empty_like(fitted), np.empty(len(rows))
    for held in _folds(rows):
        others = fit_fusion(measured.where(~held).both, ridge)
        new_writers[held] = scores_of(rows[held], others)
        crossed[:, held] = [
            scores_of(measured.unfamiliar[held], others, clerks, edges=clerks) for clerks in (False, True)
        ]

    def level(scores: Values, chosen: NDArray[np.bool_], share: float) -> float:
        chosen = chosen & ~np.isnan(scores)
        return quantile(scores[chosen], share, weights[chosen]) if chosen.any() else 0

    genuine, skilled, random = (rows["kind"] == kind for kind in ("genuine", "skilled", "random"))
    limits = [(skilled, false_accept_rate), (random, _STRANGERS * false_accept_rate)]
    limits += [(skilled & (rows["set"] == name), _WORST_SET * false_accept_rate) for name in set(rows["set"])]
    # Nothing that is likelier forged than genuine is accepted, or the reverse, however easy the data was.
    allowed = (fitted[0], 1), (new_writers, 1), (crossed[0], _NEW_SCRIPT)
    accept = max(0, *(level(scores, chosen, 1 - times * rate) for scores, times in allowed for chosen, rate in limits))
    reject = min(0, *(level(scores, genuine, false_reject_rate) for scores in (*fitted, *crossed)))
    start = level(crossed[0], skilled, 1 - _TAIL)
    highest = skilled & (crossed[0] >= start)
    # A true log-likelihood ratio thins its forgeries at least e-fold for each unit, so less than 1 is never assumed.
    tail = max(1, np.average(crossed[0, highest] - start, weights=weights[highest]))
    accept, reject, tail = np.round([accept + _CLEAR, reject - _CLEAR, tail], 3).tolist()
    usual = _usual_score(rows, crossed[0], weights, accept) if scaled else None
    return Tier(
        references=int(rows["references"][0]), accept=accept, reject=reject, tail=tail, usual_score=usual, fusion=fusion
    )


def _usual_score(rows: Rows, scores: Values, weights: Values, accept: float) -> float:
    """The highest at which the writers' own scales let no more forgeries through than pass without them."""
    genuine, skilled = (rows["kind"] == kind for kind in ("genuine", "skilled"))
    numbers: dict[object, int] = {}
    profiles = np.array([numbers.setdefault(one, len(numbers)) for one in rows[["set", "writer", "draw"]].tolist()])
    levels = np.asarray(ndimage.median(scores[genuine], profiles[genuine], np.arange(len(numbers))))[profiles[skilled]]

    def passing(shifts: Values | float) -> float:
        return float(weights[skilled] @ expit(4 * (scores[skilled] + shifts - accept)))  # Softly: very few pass.

    safe = [usual for usual in np.arange(-3, 15, 0.1).tolist() if passing(shift(levels - usual)) <= passing(0)]
    return float(round(max(safe, default=-3), 1))


def _folds(rows: Rows) -> Iterator[NDArray[np.bool_]]:
    """Every fifth writer. Those who have forgeries are dealt first, so that each fold gets its share."""
    names = rows[["set", "writer"]]
    forged = set(names[rows["kind"] == "skilled"].tolist())
    writers = sorted(forged) + sorted(set(names.tolist()) - forged)
    fold_of = {writer: number % _FOLDS for number, writer in enumerate(writers)}
    folds = np.array([fold_of[writer] for writer in names.tolist()])
    return (folds == fold for fold in range(_FOLDS))
