"""By how much a page lies askew: the angle at which its rules and rows of type line up best."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.page.upright import Pixels

MOST_POINTS = 4000
LEAST_TURN = 0.8  # Degrees. The matcher does not notice less, and turning blurs the ink.
STANDS_OUT = 1.5  # Times the usual angle's sharpness. Handwriting alone has no such angle.
LONG_PAGE, LONG_PAGE_LIMIT = 1.8, 12  # Width over height, and degrees: a cheque turned further makes a squarer scan.


def skew(darkness: Pixels) -> float:
    """Degrees anticlockwise, within 45 of level or of upright. 0 where the page shows none."""
    places = np.flatnonzero(darkness > darkness.max() // 3)
    if len(places) < MOST_POINTS / 20:
        return 0
    rng = np.random.default_rng(0)
    places = rng.choice(places, MOST_POINTS) if len(places) > MOST_POINTS else places
    # Each point moves within its pixel, or the pixel grid itself would be what lines up.
    y, x = np.divmod(places, darkness.shape[1]) + rng.random((2, len(places)))
    limit = LONG_PAGE_LIMIT if max(darkness.shape) > LONG_PAGE * min(darkness.shape) else 45
    angles = np.arange(-limit, limit + 1.0)
    sharpness = _sharpness(x / 2, y / 2, angles)
    if sharpness.max() < STANDS_OUT * np.median(sharpness):
        return 0
    angles = angles[sharpness.argmax()] + np.linspace(-0.75, 0.75, 11)
    best = float(angles[_sharpness(x, y, angles).argmax()])
    return best if abs(best) >= LEAST_TURN else 0


@njit(cache=True, nogil=True)
def _sharpness(x: NDArray[np.float64], y: NDArray[np.float64], angles: NDArray[np.float64]) -> NDArray[np.float64]:
    """How abruptly the count of points changes from row to row, and from column to column, at each angle."""
    reach, sharpness = int(x.max() + y.max()) + 2, np.zeros(len(angles))
    for index, angle in enumerate(angles):
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        counts = np.zeros((2, 2 * reach), np.int32)
        for point in range(len(x)):
            counts[0, int(y[point] * cos + x[point] * sin + reach)] += 1
            counts[1, int(x[point] * cos - y[point] * sin + reach)] += 1
        sharpness[index] = ((counts[:, 2:] - counts[:, :-2]) ** 2).sum()
    return sharpness
