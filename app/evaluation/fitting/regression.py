"""Fit the score's coefficients for one number of references, by logistic regression."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from app.evaluation.fitting.measurements import Rows
from app.matching.fusion import COMPLEXITIES, Fusion, Values

RIDGE = 1e-3  # On coefficients of standardised measures. It shares weight among measures that say the same.
_FULL_SET = 25  # A set with this many writers counts as much as any larger one.
_KNEE = 0.75  # The share of genuine signatures that known forgeries cost nothing.
_SMOOTH_KNEE = 0.6  # And that the smoothness of their edges costs nothing.


def scores_of(rows: Rows, fusion: Fusion, clerks: bool = False, edges: bool = False) -> Values:
    """With `clerks`, NaN where none can be known."""
    scores = fusion.parts(rows["measures"], rows["usual"], rows["complexity"]).score
    if edges:
        scores = scores - np.nan_to_num(fusion.smoothness_penalty(rows["smoother"]))
    return scores - fusion.penalty(rows["like_forgeries"]) if clerks else scores


def with_clerks(rows: Rows) -> Rows:
    return np.compress(~np.isnan(rows["like_forgeries"]), rows)


def trial_weights(rows: Rows) -> Values:
    """Each kind of trial weighs the same in all, and within it each set does, unless it is small."""
    weights = np.zeros(len(rows))
    for kind in np.unique(rows["kind"]):
        of_kind = rows["kind"] == kind
        for name in set(rows["set"][of_kind]):
            chosen = of_kind & (rows["set"] == name)
            weights[chosen] = min(len(set(rows["writer"][chosen])), _FULL_SET) / chosen.sum()
        weights[of_kind] /= weights[of_kind].sum()
    return weights


def quantile(values: Values, share: float, weights: Values | None = None) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))


def fit_fusion(rows: Rows, ridge: float = RIDGE) -> Fusion:
    """No weight may be negative, so that a greater difference never speaks for a signature."""
    rows = rows[rows["kind"] != "random"]
    weights, signs = trial_weights(rows) / 2, np.where(rows["kind"] == "genuine", 1, -1)
    centres = [weights @ rows[field] for field in ("measures", "usual", "complexity")]
    scale, complexity_scale = (rows[field].std(axis=0) + 1e-6 for field in ("measures", "complexity"))
    measures, usual = (rows["measures"] - centres[0]) / scale, (rows["usual"] - centres[1]) / scale
    reach = np.quantile(abs(rows["complexity"] - centres[2]), 0.98, axis=0)
    intricacy = np.clip(rows["complexity"] - centres[2], -reach, reach) / complexity_scale
    cuts = np.cumsum([len(scale), 1, 1, COMPLEXITIES])

    def loss(coefficients: Values) -> tuple[float, Values]:
        each, power, offset, shift, gain = np.split(coefficients, cuts)
        confidence, allowance = np.exp(intricacy @ gain), usual @ each
        scores = (power * allowance - measures @ each + offset + intricacy @ shift) * confidence
        by_score = -signs * weights * expit(-signs * scores)
        by_sum = by_score * confidence
        slopes = [
            power * (by_sum @ usual) - by_sum @ measures,
            [by_sum @ allowance, by_sum.sum()],
            by_sum @ intricacy,
            (by_score * scores) @ intricacy,
        ]
        pull = ridge * coefficients
        return weights @ np.logaddexp(0, -signs * scores) + pull @ coefficients / 2, np.concatenate(slopes) + pull

    bounds = [(0, None)] * len(scale) + [(0, 1)] + [(None, None)] * (1 + COMPLEXITIES) + [(-0.5, 0.5)] * COMPLEXITIES
    found = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    each, power, offset, shift, gain = np.split(found, cuts)
    fusion = Fusion(
        weights=_rounded(each / scale),
        neutral=_rounded(centres[0] - power * centres[1]),
        spread_power=_rounded(power)[0],
        offset=_rounded(offset)[0],
        complexity_centre=_rounded(centres[2]),
        complexity_reach=_rounded(reach),
        complexity_shift=_rounded(shift / complexity_scale),
        complexity_gain=_rounded(gain / complexity_scale),
    )
    forgery, smoothness = (
        _penalty(fusion, rows, "like_forgeries", _KNEE),
        _penalty(fusion, rows, "smoother", _SMOOTH_KNEE),
    )
    names = "forgery_knee", "forgery_weight", "smoothness_knee", "smoothness_weight"
    return fusion.model_copy(update=dict(zip(names, forgery + smoothness, strict=True)))


def _penalty(fusion: Fusion, rows: Rows, field: str, free: float) -> tuple[float, ...]:
    """The knee, below which this share of genuine signatures lie, and the weight of what is beyond it."""
    rows = np.compress(~np.isnan(rows[field]), rows)
    genuine = rows["kind"] == "genuine"
    if genuine.all() or not genuine.any():  # As when nobody has enough forgeries to know some and try others.
        return 0.0, 0.0
    weights, signs = trial_weights(rows) / 2, np.where(genuine, 1, -1)
    knee, scale = quantile(rows[field][genuine], free, weights[genuine]), rows[field].std() + 1e-6
    scores, excess = scores_of(rows, fusion), np.maximum(rows[field] - knee, 0) / scale

    def loss(coefficients: Values) -> float:
        # The bonus that likelihood would give is fitted so that it does not distort the weight, and then dropped.
        weight, bonus = coefficients
        return float(weights @ np.logaddexp(0, -signs * (scores - weight * excess + bonus)) + RIDGE * weight**2 / 20)

    return _rounded(np.array([knee, minimize(loss, [1, 0], bounds=[(0, None), (0, None)]).x[0] / scale]))


def _rounded(values: Values) -> tuple[float, ...]:
    return tuple(np.round(values, 4).tolist())
