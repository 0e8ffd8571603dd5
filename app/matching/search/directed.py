"""Savchenko's directed enumeration: find a reference under a threshold without checking them all.

It knows nothing of what the images show. An image is a row of bytes, each one less than the paper's intensity.
"""

from typing import Literal, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

MOST_REFERENCES = 5000  # The matrix of all pairs takes 100 MB here, and would take 4 TB at a million.
Images = NDArray[np.uint8]  # (images, pixels)
Floats = NDArray[np.float32]
Indexes = NDArray[np.intp]
Measure = Literal["l1", "kl"]
Guide = Literal["burg", "best", "all", "random"]


class Plan(NamedTuple):
    """The defaults are the paper's.

    `guide` says how the next sample is chosen: at Burg's extrapolated distance from the best so far (formulas 4 and
    5); at the best distance itself; by agreement with all the checks so far; or at random.
    """

    first: int = 128  # N
    neighbours: int = 80  # M
    order: int = 10  # P
    guide: Guide = "burg"
    budget: float = 1.0  # The share of the references to check before giving up.


class Search(NamedTuple):
    matched: bool  # False is the paper's no-match outcome: the budget is spent, and none is under.
    checked: Indexes  # Nearest first.
    distances: Floats


class Enumeration:
    def __init__(self, references: Images, measure: Measure) -> None:
        if not 0 < len(references) <= MOST_REFERENCES:
            raise ValueError(f"directed enumeration takes 1 to {MOST_REFERENCES} references")
        self._references, self._measure = references, measure
        # Row j holds ρ(X_i / X_j) for every i: formula 2 is not symmetric, and the query takes the place of X_i.
        self.matrix = discriminations(references, references, measure)

    def search(self, image: Images, threshold: float, rng: np.random.Generator, plan: Plan) -> Search:
        count = len(self._references)
        distances = np.full(count, np.inf, np.float32)
        disagreement = np.zeros(count, np.float32)
        sample = rng.permutation(count)[: plan.first]
        while True:
            distances[sample] = discriminations(image[None], self._references[sample], self._measure)[:, 0]
            best, unchecked = int(distances.argmin()), np.flatnonzero(np.isinf(distances))
            if distances[best] < threshold or len(unchecked) <= (1 - plan.budget) * count:
                checked = np.argsort(distances, kind="stable")[: count - len(unchecked)]
                return Search(bool(distances[best] < threshold), checked, distances[checked])
            if plan.guide == "all":
                disagreement += self._disagreement(sample, distances[sample])
                deviation = disagreement[unchecked]
            elif plan.guide == "random":
                deviation = rng.random(len(unchecked), np.float32)
            else:
                radius = self._extrapolated(np.union1d(sample, [best]), distances, plan)
                deviation = np.abs(self.matrix[best, unchecked] - radius)
            ranked = unchecked[np.argsort(deviation, kind="stable")]
            near, rest = ranked[: plan.neighbours], ranked[plan.neighbours :]
            sample = np.append(near, rng.choice(rest)) if len(rest) else near

    def _extrapolated(self, sample: Indexes, distances: Floats, plan: Plan) -> float:
        """Formula 4. Where it gives no usable distance, the best so far serves."""
        falling = sample[np.argsort(-distances[sample], kind="stable")]
        steps = self.matrix[falling[:-1], falling[1:]].astype(np.float64)
        radius = burg_forecast(steps, plan.order) if plan.guide == "burg" else np.nan
        return radius if radius > 0 else float(distances[falling[-1]])

    def _disagreement(self, sample: Indexes, distances: Floats) -> Floats:
        """The query's original lies at the query's own distances from the sample, apart from a common offset that
        dim light or noise adds. Logarithms keep far references, whose distances vary most, from drowning the rest."""
        misfit = np.log(self.matrix[sample] + 1e-3) - np.log(distances + 1e-3)[:, None]
        spread: Floats = misfit.var(axis=0) + 0.1 * misfit.mean(axis=0) ** 2
        return spread * len(sample)


def discriminations(images: Images, references: Images, measure: Measure) -> Floats:
    """(references, images): formula 1 or formula 2."""
    if measure == "l1":
        return _mean_absolute(images, references)
    x, r = images.astype(np.float32) + 1, references.astype(np.float32) + 1
    rho: Floats = (1 / r / x.shape[1]) @ x.T
    rho += np.log(r).mean(axis=1)[:, None] - 1
    rho -= np.log(x).mean(axis=1)
    return np.maximum(rho, 0, out=rho)


def burg_forecast(series: NDArray[np.float64], order: int) -> float:
    """The next value, by Burg's autoregression and Levinson's recursion. NaN where the series is too short or flat."""
    if len(series) <= order:
        return np.nan
    forward, backward, coefficients = series[1:], series[:-1], np.ones(1)
    for _ in range(order):
        if (energy := forward @ forward + backward @ backward) < 1e-18:
            return np.nan
        reflection = -2 * (forward @ backward) / energy
        coefficients = np.append(coefficients, 0)
        coefficients = coefficients + reflection * coefficients[::-1]
        forward, backward = (forward + reflection * backward)[1:], (backward + reflection * forward)[:-1]
    return float(-coefficients[1:] @ series[: -order - 1 : -1])


@njit(cache=True, nogil=True)
def _mean_absolute(images: Images, references: Images) -> Floats:
    means = np.empty((len(references), len(images)), np.float32)
    for j in range(len(references)):
        for i in range(len(images)):
            a, b, total = references[j], images[i], np.int32(0)
            for pixel in range(len(a)):
                total = np.int32(total + np.int32(np.uint8(max(a[pixel], b[pixel]) - min(a[pixel], b[pixel]))))
            means[j, i] = total / len(a)
    return means
