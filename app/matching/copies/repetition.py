"""How exactly one pen path repeats another, once a smooth warp has undone what a scanner or an editor can do."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.matching.copies.landmarks import RoughFit, Values
from app.matching.copies.pen_path import PenPath
from app.matching.strokes.skeleton import SPREAD, Floats, Grey

# The warp is affine, plus bumps about two letters apart: too wide to reshape a letter, as a hand does every time.
_BUMP_GAP = 50.0, 65.0
_MOST_BUMPS = 12, 5
_STIFFNESS = 0.15
_LEAST_STRETCH, _MOST_STRETCH = 0.6, 1.7  # Past these, it has squeezed one signature onto a stroke of another.
# Each round: how far a partner is sought and the miss that halves its weight, in pixels; and one sample in how many.
_ROUNDS = ((8, 4.0, 3), (6, 3.0, 3), (4, 2.0, 3), (3, 1.5, 2), (2, 1.0, 2), (2, 1.0, 1))
_EXACT, _ASTRAY, _NO_PARTNER = 0.6, 1.5, 9.0  # Misses, in pixels.
_DIFFERING_WEIGHT, _BLUR_WEIGHT = 0.45, 0.35  # By logistic regression, on half of the public writers.
_PARALLEL = 0.75  # The squared cosine between two strokes that run the same way.
_NEIGHBOURHOOD, _SHARP_TURN = 7.0, 0.15
_INKED = 100
_RIGHT, _DOWN = np.eye(2, 4, dtype=np.float32)


def repetition(original: PenPath, questioned: PenPath, rough: RoughFit) -> float:
    """Typically 2 between two signatures of one hand, and 4 to 5 between a copy and its original."""
    places, partners = rough.places * SPREAD + original.centre, rough.partners * SPREAD + questioned.centre
    samples = original.samples
    corners = samples[:, :2].min(axis=0), samples[:, :2].max(axis=0)
    terms = _terms(samples, *corners)
    warp = _first_warp(_terms(places, *corners), (partners - places).astype(np.float64), rough.agreement).copy("C")
    warp = _refined(samples, terms, warp, questioned.points, questioned.numbers)
    moved, right, down = (
        at[:, :2] + _terms(at, *corners) @ warp for at in (samples, samples + _RIGHT, samples + _DOWN)
    )
    gentle = _is_gentle(right - moved, down - moved)
    misses = np.where(gentle, misses_of(samples, moved, questioned.points, questioned.numbers), _NO_PARTNER)
    found = misses < _NO_PARTNER
    if not found.any():
        return 0.0
    repeated = (turning_at(samples) * found / (1 + (misses / _EXACT) ** 2)).sum()
    # Where thickening has filled a loop, the centre line has moved but the ink is still there.
    lost = int(np.count_nonzero((misses > _ASTRAY) & ~(gentle & _is_inked(moved, questioned.ink))))
    # An editor erases or adds. A hand does both, as every stroke that it moves is lost here and added there.
    differing = min(lost, _unexplained(questioned.samples, moved))
    blur = float(np.median(misses[found]))
    return math.log(repeated + 1) - _DIFFERING_WEIGHT * math.log(differing + 3) - _BLUR_WEIGHT * math.log(blur + 0.05)


@njit(cache=True, nogil=True, fastmath=True)
def _terms(points: Floats, low: Floats, high: Floats) -> Values:
    """(points, terms): 1, x, y, and each bump's height there."""
    columns, rows = [min(max(int((high[a] - low[a]) / _BUMP_GAP[a] + 1.5), 2), _MOST_BUMPS[a]) for a in range(2)]
    xs, ys = np.linspace(low[0], high[0], columns), np.linspace(low[1], high[1], rows)
    terms, down = np.empty((len(points), 3 + columns * rows)), np.empty(rows)
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        terms[i, 0], terms[i, 1], terms[i, 2] = 1, (x - xs[columns // 2]) / SPREAD, (y - ys[rows // 2]) / SPREAD
        for row in range(rows):
            down[row] = np.exp(-0.5 * ((y - ys[row]) / _BUMP_GAP[1]) ** 2)
        for column in range(columns):
            across = np.exp(-0.5 * ((x - xs[column]) / _BUMP_GAP[0]) ** 2)
            for row in range(rows):
                terms[i, 3 + column * rows + row] = across * down[row]
    return terms


@njit(cache=True, nogil=True, fastmath=True)
def _first_warp(terms: Values, moves: Values, agreement: Values) -> Values:
    """(terms, 2), from the landmarks alone, and so stiffer."""
    resistance = np.full(terms.shape[1], 4 * _STIFFNESS)
    resistance[:3] = 1e-3
    weights = agreement
    for tolerance in (6.0, 4.0, 4.0):
        weighted = terms.T * weights
        warp = np.linalg.solve(weighted @ terms + np.diag(resistance), weighted @ moves).astype(np.float64)
        weights = 1 / (1 + ((moves - terms @ warp) ** 2).sum(axis=1) / tolerance**2) ** 2
    return warp


@njit(cache=True, nogil=True, fastmath=True)
def _refined(samples: Floats, terms: Values, warp: Values, points: Floats, numbers: NDArray[np.int32]) -> Values:
    """The warp that draws each sample to the nearest stroke that runs its way.

    Only the distance across that stroke counts, as a point may slide along it.
    """
    count, size = terms.shape
    resistance = np.full((2, size), _STIFFNESS)
    resistance[:, :3] = 0
    for reach, tolerance, step in _ROUNDS:
        moved, used = samples[:, :2] + terms @ warp, len(range(0, count, step))
        rows, targets = np.empty((used, 2 * size)), np.empty(used)
        for i in range(0, count, step):
            partner, weight = _partner(moved[i, 0], moved[i, 1], samples[i], points, numbers, reach), 0.0
            x, y, across_x, across_y = points[partner, 0], points[partner, 1], points[partner, 2], points[partner, 3]
            if partner >= 0:
                miss = (x - moved[i, 0]) ** 2 + (y - moved[i, 1]) ** 2
                weight = abs(across_x * samples[i, 2] + across_y * samples[i, 3]) / (1 + miss / tolerance**2)
            row = rows[i // step]
            for term in range(size):
                row[term], row[size + term] = weight * across_x * terms[i, term], weight * across_y * terms[i, term]
            targets[i // step] = weight * (across_x * (x - samples[i, 0]) + across_y * (y - samples[i, 1]))
        # The small pull towards the last warp settles what no stroke does.
        normal = rows.T @ rows + np.diag(resistance.ravel() / step + 1e-3)
        warp = np.linalg.solve(normal, rows.T @ targets + 1e-3 * warp.T.ravel()).reshape(2, size).T.copy()
    return warp


def _is_gentle(right: Values, down: Values) -> NDArray[np.bool_]:
    """Whether the warp's singular values are within bounds at each sample, from where it takes two unit steps."""
    turned = np.hypot(right[:, 0] + down[:, 1], right[:, 1] - down[:, 0]) / 2
    skewed = np.hypot(right[:, 0] - down[:, 1], right[:, 1] + down[:, 0]) / 2
    gentle: NDArray[np.bool_] = (turned - skewed > _LEAST_STRETCH) & (turned + skewed < _MOST_STRETCH)
    return gentle


@njit(cache=True, nogil=True, fastmath=True)
def _partner(x: float, y: float, sample: Floats, points: Floats, numbers: NDArray[np.int32], reach: int) -> int:
    best, least = -1, 1e9
    for row in range(max(int(y + 0.5) - reach, 0), min(int(y + 0.5) + reach + 1, numbers.shape[0])):
        for column in range(max(int(x + 0.5) - reach, 0), min(int(x + 0.5) + reach + 1, numbers.shape[1])):
            k = int(numbers[row, column])
            if k >= 0:
                cosine = points[k, 2] * sample[2] + points[k, 3] * sample[3]
                cost = (points[k, 0] - x) ** 2 + (points[k, 1] - y) ** 2 + reach**2 * (1 - cosine**2)
                if cost < least:
                    best, least = k, cost
    return best


@njit(cache=True, nogil=True, fastmath=True)
def misses_of(samples: Floats, moved: Values, points: Floats, numbers: NDArray[np.int32]) -> Values:
    """How far each moved sample lies beside a stroke that runs its way."""
    misses = np.full(len(samples), _NO_PARTNER)
    for i in range(len(samples)):
        k = _partner(moved[i, 0], moved[i, 1], samples[i], points, numbers, 2)
        dx, dy = points[k, 0] - moved[i, 0], points[k, 1] - moved[i, 1]
        cosine = points[k, 2] * samples[i, 2] + points[k, 3] * samples[i, 3]
        if k >= 0 and dx * dx + dy * dy < 4 and cosine**2 > _PARALLEL:
            misses[i] = abs(dx * points[k, 2] + dy * points[k, 3])
    return misses


def _is_inked(places: Values, ink: Grey) -> NDArray[np.bool_]:
    columns, rows = np.rint(places.clip(0, np.subtract(ink.shape[::-1], 1))).astype(int).T
    inked: NDArray[np.bool_] = ink[rows, columns] > _INKED
    return inked


@njit(cache=True, nogil=True, fastmath=True)
def _unexplained(own: Floats, moved: Values) -> int:
    """How many of the questioned signature's samples have none of the original's within three pixels."""
    xs, ys, count = moved[:, 0].astype(np.float32), moved[:, 1].astype(np.float32), 0
    for x, y in own[:, :2]:
        near = 0
        for i in range(len(xs)):
            near += (xs[i] - x) ** 2 + (ys[i] - y) ** 2 < np.float32(9)
        count += near == 0
    return count


@njit(cache=True, nogil=True, fastmath=True)
def turning_at(samples: Floats) -> Values:
    """From 0 on a straight stroke, which any hand repeats, to 1 at a sharp turn or a crossing."""
    turning, first = np.empty(len(samples)), 0
    for i in range(len(samples)):
        while samples[first, 0] < samples[i, 0] - 2 * _NEIGHBOURHOOD:
            first += 1
        total, count = 0.0, 0
        for k in range(first, len(samples)):
            if samples[k, 0] > samples[i, 0] + 2 * _NEIGHBOURHOOD:
                break
            if (samples[k, 0] - samples[i, 0]) ** 2 + (samples[k, 1] - samples[i, 1]) ** 2 < _NEIGHBOURHOOD**2:
                total += 1 - (samples[k, 2] * samples[i, 2] + samples[k, 3] * samples[i, 3]) ** 2
                count += 1
        turning[i] = min(total / count / _SHARP_TURN, 1)
    return turning
