"""The paper's δ between two signatures: each stroke point's nearest partner in the other, in both directions."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.matching.strokes.features import UNIT, Layer, Strokes
from app.matching.strokes.skeleton import Floats
from app.matching.strokes.surroundings import VIEWS, View

Indices = NDArray[np.int32]

_INDEX_BITS = 12  # Enough for several times MOST_POINTS.
_COST_UNIT = 2.0**-16


class Partners(NamedTuple):
    """For each point, its partner, and the cost: 1 − the cosine of their descriptors, plus a little for the shift."""

    number: Indices
    cost: Floats


class Match(NamedTuple):
    forward: Partners  # Of the first signature's points.
    backward: Partners


Pairing = tuple[Match, ...]  # One for each view.


def pair(first: Strokes, second: Strokes) -> Pairing:
    return tuple(map(_match, first.layers, second.layers, VIEWS, strict=True))


def reverse(pairing: Pairing) -> Pairing:
    return tuple(Match(backward, forward) for forward, backward in pairing)


def _match(first: Layer, second: Layer, view: View) -> Match:
    # Small whole numbers multiply exactly in floating point, so every linear algebra library gives the same products.
    products = first.descriptors.astype(np.float32) @ second.descriptors.astype(np.float32).T
    return nearest(products, UNIT**-2, first.places, second.places, view.place_weight)


def nearest(products: Floats, to_cosine: float, first: Floats, second: Floats, place_weight: float) -> Match:
    number, cost, back_number, back_cost = _nearest(products, to_cosine, first, second, place_weight)
    return Match(Partners(number, cost), Partners(back_number, back_cost))


@njit(cache=True, nogil=True, fastmath=True)
def _nearest(
    products: Floats, to_cosine: float, first: Floats, second: Floats, place_weight: float
) -> tuple[Indices, Floats, Indices, Floats]:
    """A cost and its point's number share one integer, so that a vectorised minimum finds both."""
    largest, scale, weight = np.int32(2**31 - 1), np.float32(to_cosine), np.float32(place_weight)
    forward, backward = np.empty(len(first), np.int32), np.full(len(second), largest)
    xs, ys = second[:, 0].copy(), second[:, 1].copy()
    for i in range(len(first)):
        x, y, row, best = first[i, 0], first[i, 1], products[i], largest
        for j in range(len(second)):
            cost = np.float32(1) - row[j] * scale + weight * ((x - xs[j]) ** 2 + (y - ys[j]) ** 2)
            units = np.int32(min(max(cost, np.float32(0)), np.float32(2)) * np.float32(1 / _COST_UNIT))
            best = min(best, np.int32(units << _INDEX_BITS | j))
            backward[j] = min(backward[j], np.int32(units << _INDEX_BITS | i))
        forward[i] = best
    mask, bits, unit = np.int32((1 << _INDEX_BITS) - 1), np.int32(_INDEX_BITS), np.float32(_COST_UNIT)
    forward_cost, backward_cost = (forward >> bits).astype(np.float32), (backward >> bits).astype(np.float32)
    return forward & mask, forward_cost * unit, backward & mask, backward_cost * unit
