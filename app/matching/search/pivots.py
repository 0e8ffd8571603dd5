"""Lower bounds on Manhattan D from a few numbers kept for each pattern.

Each number moves by at most D when the pattern does, so their largest difference is never more than D.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.matching.frame import Density, ink_points
from app.matching.pattern import Pattern

Bounds = NDArray[np.int16]
# Each pivot is one pixel. Far ones measure the outline; near ones, where the ink leaves gaps.
_FAR = 4000
_PIVOTS = np.array(
    [(x, y) for x in (-_FAR, _FAR) for y in (-_FAR, _FAR)]
    + [(x, y) for x in (-300, -180, -60, 60, 180, 300) for y in (-130, 130)]
    + [(x, 0) for x in (-520, -330, -200, -70, 70, 200, 330, 520)],
    np.float32,
)
SIZE = len(_PIVOTS) + 4


def bounds(pattern: Pattern) -> Bounds:
    """δ from each pivot to the pattern, then the four sides of its rectangle."""
    xs, ys = ink_points(np.ascontiguousarray(pattern.words.T))
    xs, ys = xs + np.float32(64 * pattern.left), ys + np.float32(pattern.top)
    return np.concatenate([_nearest(xs, ys, _PIVOTS), [xs.min(), xs.max(), ys.min(), ys.max()]]).astype(np.int16)


@njit(cache=True, nogil=True)
def lower_bounds(one: Bounds, many: Bounds) -> Bounds:
    floors = np.empty(len(many), np.int16)
    for row in range(len(many)):
        floor = np.int16(0)
        for place in range(SIZE):
            floor = max(floor, np.int16(abs(many[row, place] - one[place])))
        floors[row] = floor
    return floors


@njit(cache=True, nogil=True)
def _nearest(xs: Density, ys: Density, pivots: Density) -> NDArray[np.int32]:
    nearest = np.empty(len(pivots), np.int32)
    for index in range(len(pivots)):
        x, y, least = pivots[index, 0], pivots[index, 1], np.int32(1 << 30)
        for point in range(len(xs)):
            least = min(least, np.int32(abs(xs[point] - x) + abs(ys[point] - y)))
        nearest[index] = least
    return nearest
