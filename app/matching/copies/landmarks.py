"""A signature in 768 bytes, enough to tell in microseconds how well one smooth warp lays it over another.

Each landmark finds its partner by itself, so a copy is still found when it is bent, or has lost or gained a part.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import intrinsic
from numpy.typing import NDArray

from app.matching.strokes.features import Strokes
from app.matching.strokes.skeleton import Floats

Codes = NDArray[np.uint64]
Values = NDArray[np.float64]

COUNT = 64
_STEPS = 1024  # Of a stored place, in one spread.
_LANDMARK = np.dtype([("code", "<u8"), ("place", "<i2", 2)])
_PLACE_WEIGHT = 1.5  # What a shift of one spread costs, in differing bits. Low, as erasing an end moves the centre.
_MOST_FITTED = 16  # Of those whose landmarks move most in step.
_TOLERANCES = (0.25, 0.15, 0.1, 0.1, 0.07, 0.05)  # In spreads. The fit narrows to the partners that agree with it.
_STIFFNESS = 0.1
_TERMS = 8
_INDEX_BITS = 10  # Enough for MOST_POINTS.


class RoughFit(NamedTuple):
    """The landmarks' places, their partners' places, and from 0 to 1 how well each pair agrees with the warp."""

    places: Floats
    partners: Floats
    agreement: Values

    @property
    def share(self) -> float:
        return float(self.agreement.sum()) / len(self.agreement)


def landmarks_of(strokes: Strokes) -> bytes:
    fine = strokes.layers[0]
    chosen = np.unique(np.linspace(0, len(fine.places) - 1, COUNT).round().astype(int))
    landmarks = np.empty(len(chosen), _LANDMARK)
    landmarks["code"], landmarks["place"] = _codes(strokes)[chosen], np.rint(fine.places[chosen] * _STEPS)
    return landmarks.tobytes()


def rough_fits(questioned: Strokes, others: Sequence[bytes]) -> dict[int, RoughFit]:
    """The likeliest of the others, by their place in the list, the best fit first."""
    every = np.frombuffer(b"".join(others), _LANDMARK)
    ends = np.cumsum([0, *map(len, others)]) // _LANDMARK.itemsize
    places = every["place"] / np.float32(_STEPS)
    partners = _partners(places, every["code"].copy(), questioned.layers[0].places, _codes(questioned))
    moves = partners - places
    support = _support(ends, places, moves)
    in_step = np.add.reduceat(support**2, ends[:-1]) / np.diff(ends)
    fits = {}
    for index in np.argsort(-in_step, kind="stable")[:_MOST_FITTED].tolist():
        own = slice(ends[index], ends[index + 1])
        fits[index] = RoughFit(places[own], partners[own], _agreement(places[own], moves[own], support[own]))
    return dict(sorted(fits.items(), key=lambda pair: -pair[1].share))


def _codes(strokes: Strokes) -> Codes:
    """The signs of the fine view's 64 descriptor values."""
    return np.packbits(strokes.layers[0].descriptors > 0, axis=1).view(np.uint64).ravel()


def _count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


_bit_count: Any = intrinsic(_count_bits)  # One instruction, which Numba has no name for.


@njit(cache=True, nogil=True, fastmath=True)
def _partners(places: Floats, codes: Codes, own_places: Floats, own_codes: Codes) -> Floats:
    partners, xs, ys = np.empty_like(places), own_places[:, 0].copy(), own_places[:, 1].copy()
    for i in range(len(places)):
        x, y, code, best = places[i, 0], places[i, 1], codes[i], np.int32(2**31 - 1)
        for j in range(len(xs)):  # A cost and its point's number share one integer, as in `strokes.pairing`.
            shift = np.int32(np.float32(8 * _PLACE_WEIGHT) * ((x - xs[j]) ** 2 + (y - ys[j]) ** 2))
            best = min(best, np.int32((np.int32(_bit_count(code ^ own_codes[j])) * 8 + shift) << _INDEX_BITS | j))
        partners[i, 0], partners[i, 1] = xs[best % (1 << _INDEX_BITS)], ys[best % (1 << _INDEX_BITS)]
    return partners


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _support(ends: NDArray[np.int64], places: Floats, moves: Floats) -> Values:
    """For each landmark, the share of its signature's others that move as it does. Farther ones may differ more."""
    support = np.empty(len(places))
    for index in range(len(ends) - 1):
        own = slice(ends[index], ends[index + 1])
        xs, ys, dxs, dys = places[own, 0].copy(), places[own, 1].copy(), moves[own, 0].copy(), moves[own, 1].copy()
        for i in range(len(xs)):
            total = np.float32(0)
            for k in range(len(xs)):
                room = np.float32(0.01) + np.float32(0.04) * ((xs[i] - xs[k]) ** 2 + (ys[i] - ys[k]) ** 2)
                total += room / (room + (dxs[i] - dxs[k]) ** 2 + (dys[i] - dys[k]) ** 2)
            support[ends[index] + i] = total / len(xs)
    return support


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _agreement(places: Floats, moves: Floats, support: Values) -> Values:
    """Fit a polynomial to the moves by reweighted least squares, beginning with the best supported."""
    xs, ys, count, weights = places[:, 0], places[:, 1], len(places), (support / support.max()) ** 8
    terms, targets = np.empty((_TERMS, count)), moves.astype(np.float64)
    width, height = 1.7 * np.sqrt((xs * xs).mean()) + 0.1, 1.7 * np.sqrt((ys * ys).mean()) + 0.1
    for i in range(count):
        x, y = xs[i] / width, ys[i] / height
        for row, term in enumerate((1.0, x, y, x * x, x * y, y * y, x**3, x**4)):
            terms[row, i] = term
    closeness = np.empty(count)
    for tolerance in _TOLERANCES:
        weighted = terms * weights
        normal, bending = weighted @ terms.T, _STIFFNESS * tolerance**2 * weights.sum()
        for row in range(_TERMS):
            normal[row, row] += 1e-4 + (bending if row > 2 else 0)
        misses = targets - terms.T @ np.linalg.solve(normal, weighted @ targets)
        for i in range(count):
            closeness[i] = 1 / (1 + (misses[i, 0] ** 2 + misses[i, 1] ** 2) / tolerance**2)
            weights[i] = closeness[i] ** 2
    return closeness
