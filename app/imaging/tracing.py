"""Following thin, nearly level runs of ink across a bitmap, through gaps and under strokes."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.ink import Bitmap

Floats = NDArray[np.float64]

MAX_SLOPE = 0.14  # Eight degrees.
SEED_SPACING = 13  # Columns. A prime, so that it cannot keep falling between the dashes of a line.
TOLERANCE = 1.3  # Pixels that a line's middle may jump from one column to the next.
MAX_BOW = 0.006  # Of its length. Paper curls and lenses bend.
GAPS = (9, 45)  # Pixels of paper that are bridged at a line's start, and once it is long.
STUBBIEST = 15  # Length over thickness. Shorter stretches of handwriting are often straight.
MAX_LINES = 400  # Graph paper has more. Whatever is left of it fails the quality gate.


@njit(cache=True, nogil=True)
def run_at(bitmap: Bitmap, x: int, y: float, reach: int) -> tuple[int, int]:
    """The first row, and the one after the last, of the ink at or beside y; followed `reach` rows each way."""
    rows, near = bitmap.shape[0], int(y + 0.5)
    toward = 1 if y > near else -1
    for row in (near, near + toward, near - toward):
        if 0 <= row < rows and bitmap[row, x]:
            top, bottom = row, row + 1
            while top > max(0, row - reach) and bitmap[top - 1, x]:
                top -= 1
            while bottom < min(rows, row + reach + 1) and bitmap[bottom, x]:
                bottom += 1
            return top, bottom
    return 0, 0


@njit(cache=True, nogil=True)
def trace(bitmap: Bitmap, shortest: int, thickest: int) -> list[tuple[Floats, Floats]]:
    """Follow every thin run of ink. Each result has a middle and a thickness for each column, as `_follow` gives."""
    rows, columns = bitmap.shape
    traced = np.zeros((rows, columns // SEED_SPACING + 1), np.bool_)
    middles, thicknesses = np.zeros(columns), np.zeros(columns)
    found = [(middles, thicknesses)][:0]
    budget = 100_000 + bitmap.size // 2  # Steps. Keeps the time linear on any picture.
    for y in range(rows):
        for x in range(0, columns, SEED_SPACING):
            if not bitmap[y, x] or (y > 0 and bitmap[y - 1, x]):
                continue
            top, bottom = run_at(bitmap, x, float(y), thickest)
            if bottom - top > thickest or traced[(top + bottom) // 2, x // SEED_SPACING]:
                continue
            first, last, alone = _follow(bitmap, x, (top + bottom - 1) / 2, bottom - top, middles, thicknesses)
            if last - first >= max(shortest, STUBBIEST * (bottom - top)) and alone > 0.2 * (last - first):
                for column in range(-(-first // SEED_SPACING) * SEED_SPACING, last + 1, SEED_SPACING):
                    if thicknesses[column] > 0:
                        traced[int(middles[column] + 0.5), column // SEED_SPACING] = True
                kept = np.zeros(columns)
                for column in range(first, last + 1):
                    kept[column] = thicknesses[column]
                found.append((middles.copy(), kept))
            budget -= last - first + 1
            if budget < 0 or len(found) == MAX_LINES:
                return found
    return found


@njit(cache=True, nogil=True)
def _follow(
    bitmap: Bitmap, seed: int, row: float, thickness: int, middles: Floats, thicknesses: Floats
) -> tuple[int, int, int]:
    """Extend a least-squares line both ways from a seed, through gaps and under strokes.

    A column's thickness is written as 0 where the line is missing, and as -1 where other ink covers it.
    Returns the first and last columns where it is alone, and the number of such columns.
    """
    count, sum_x, sum_y, sum_xx, sum_xy, sum_thickness = 1, 0.0, row, 0.0, 0.0, float(thickness)
    middles[seed], thicknesses[seed] = row, thickness
    first = last = seed
    slope, level, usual = 0.0, row, float(thickness)
    for step in (1, -1):
        x, drift, missing, hidden = seed + step, 0.0, 0, 0
        while 0 <= x < bitmap.shape[1] and abs(slope) <= MAX_SLOPE:
            offset = x - seed
            expected = level + slope * offset + drift
            top, bottom = run_at(bitmap, x, expected, int(usual) + 3)
            middle = (top + bottom - 1) / 2
            if 0 < bottom - top <= usual + max(1.4, 0.35 * usual) and abs(middle - expected) <= TOLERANCE:
                middles[x], thicknesses[x] = middle, bottom - top
                first, last, missing, hidden = min(first, x), max(last, x), 0, 0
                count, sum_thickness = count + 1, sum_thickness + bottom - top
                sum_x, sum_y = sum_x + offset, sum_y + middle
                sum_xx, sum_xy = sum_xx + offset * offset, sum_xy + offset * middle
                # The constant holds the slope level until a dozen columns have had their say.
                slope = (sum_xy - sum_x * sum_y / count) / (sum_xx - sum_x * sum_x / count + 150)
                level, usual = (sum_y - slope * sum_x) / count, sum_thickness / count
                limit = MAX_BOW * (last - first)
                drift = min(limit, max(-limit, drift + 0.05 * (middle - expected)))
            else:
                thicknesses[x] = -1 if bottom > top else 0
                missing, hidden = missing + (bottom == top), hidden + 1
                if missing > min(GAPS[1], GAPS[0] + count // 3) or hidden > GAPS[0] + 5 * count:
                    break
            x += step
    return first, last, count
