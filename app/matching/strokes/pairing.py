"""The paper's δ between two signatures: each stroke point's nearest partner in the other, in both directions."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.matching.strokes.features import Strokes
from app.matching.strokes.skeleton import Floats

Indices = NDArray[np.int32]

_PLACE_WEIGHTS = np.array([0.04, 0.04, 0.06], np.float32)  # What a shift of one spread costs, at each scale.
_INDEX_BITS = 10
_COST_UNIT = 2.0**-16


class Partners(NamedTuple):
    """Both arrays are (scales, points)."""

    index: Indices
    cost: Floats


class Pairing(NamedTuple):
    forward: Partners  # Of the first signature's points.
    backward: Partners

    def reversed(self) -> "Pairing":
        return Pairing(self.backward, self.forward)


def pair(first: Strokes, second: Strokes) -> Pairing:
    # Small whole numbers multiply exactly in floating point, so every machine finds the same partners.
    products = first.descriptors.astype(np.float32) @ second.descriptors.astype(np.float32).transpose(0, 2, 1)
    index, cost, back_index, back_cost = _nearest(products, first.places, second.places)
    return Pairing(Partners(index, cost), Partners(back_index, back_cost))


@njit(cache=True, nogil=True, fastmath=True)
def _nearest(products: Floats, first: Floats, second: Floats) -> tuple[Indices, Floats, Indices, Floats]:
    """A cost and its index share one integer, so that a vectorised minimum finds both."""
    scales, rows, columns = products.shape
    largest = np.int32(2**31 - 1)
    forward, backward = np.empty((scales, rows), np.int32), np.full((scales, columns), largest)
    xs, ys = second[:, 0].copy(), second[:, 1].copy()
    for scale in range(scales):
        weight, back = _PLACE_WEIGHTS[scale], backward[scale]
        for i in range(rows):
            x, y, row, best = first[i, 0], first[i, 1], products[scale, i], largest
            for j in range(columns):
                cost = np.float32(1) - row[j] * np.float32(127.0**-2) + weight * ((x - xs[j]) ** 2 + (y - ys[j]) ** 2)
                units = np.int32(min(max(cost, np.float32(0)), np.float32(2)) * np.float32(1 / _COST_UNIT))
                best = min(best, np.int32(units << _INDEX_BITS | j))
                back[j] = min(back[j], np.int32(units << _INDEX_BITS | i))
            forward[scale, i] = best
    mask, unit = np.int32((1 << _INDEX_BITS) - 1), np.float32(_COST_UNIT)
    return (
        forward & mask,
        (forward >> _INDEX_BITS).astype(np.float32) * unit,
        backward & mask,
        (backward >> _INDEX_BITS).astype(np.float32) * unit,
    )
