"""Long, nearly level, nearly straight lines, with the measures that tell a ruler's from a hand's."""

from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class Line:
    """Runs along the rows of its bitmap. An upright line is one of the transposed bitmap."""

    start: int
    middle: Floats  # The row of its middle in each column from `start` on.
    slope: float
    thickness: float
    bend: float  # Root mean square distance from a straight line, in pixels.
    wobble: float  # The same from a smooth arc.
    seen: float  # The share of its length where it is alone: neither broken nor under other ink.
    broken: float  # The share where it is missing.
    hanging: int  # Strokes that leave it downwards only, less those that leave it upwards only.

    @property
    def length(self) -> int:
        return len(self.middle)

    @property
    def end(self) -> int:
        return self.start + len(self.middle)

    @property
    def row(self) -> float:
        return float(self.middle[len(self.middle) // 2])

    @property
    def ends(self) -> tuple[tuple[float, float], ...]:
        return (self.start, float(self.middle[0])), (self.end, float(self.middle[-1]))

    def row_at(self, column: float) -> float:
        return self.row + self.slope * (column - (self.start + self.end) / 2)


def trace_lines(bitmap: Bitmap, shortest: int, thickest: int) -> list[Line]:
    lines = (_measure(bitmap, *trace) for trace in _trace(bitmap, shortest, thickest))
    return [line for line in lines if line.length >= shortest]


def _measure(bitmap: Bitmap, middles: Floats, thicknesses: Floats) -> Line:
    alone = thicknesses > 0
    start, end = _true_extent(thicknesses)
    columns = start + np.flatnonzero(alone[start:end])
    seen = len(columns) / (end - start)
    # A stroke that grazes the line thickens it and shifts its middle, so those columns have no say.
    usual = np.bincount(thicknesses[columns].astype(np.intp)).argmax()
    columns = columns[np.abs(thicknesses[columns] - usual) <= 1 + usual // 8]
    rows, widths = middles[columns], thicknesses[columns]

    along = np.arange(start, end) - columns.mean()
    x = along[columns - start]
    spread = max(x @ x, 1)
    slope = x @ rows / spread
    off_line = rows - rows.mean() - slope * x
    arc = along**2 - spread / len(x) - along * (x @ x**2) / spread  # Orthogonal to the straight fit.
    sampled = arc[columns - start]
    bow = sampled @ off_line / max(sampled @ sampled, 1)
    middle = rows.mean() + slope * along + bow * arc
    return Line(
        start=start,
        middle=middle,
        slope=float(slope),
        thickness=float(widths.mean()),
        bend=float(off_line.std()),
        wobble=float((off_line - bow * sampled).std()),
        seen=seen,
        broken=np.count_nonzero(thicknesses[start:end] == 0) / (end - start),
        hanging=_hanging(bitmap, start, middle, int(usual)),
    )


def _true_extent(thicknesses: Floats) -> tuple[int, int]:
    """Past its end a trace may hop onto strokes and the feet of letters. Those stretches are short, and not alone."""
    changes = np.flatnonzero(np.diff(thicknesses != 0, prepend=False, append=False))
    starts, ends = changes[::2], changes[1::2]
    counted = np.concatenate([[0], np.cumsum(thicknesses > 0)])
    alone = counted[ends] - counted[starts]
    most = alone.max()
    dash = (alone == ends - starts) & (alone >= min(10, most / 2))
    part = dash | (alone >= min(15 * thicknesses.max(), most / 3))
    return int(starts[part][0]), int(ends[part][-1])


def erase_line(bitmap: Bitmap, line: Line) -> None:
    """Erase the line in place, except where a stroke crosses or runs along it."""
    _erase(bitmap, line.start, line.middle, line.thickness)


@njit(cache=True, nogil=True)
def _erase(bitmap: Bitmap, start: int, middle: Floats, thickness: float) -> None:
    slack = max(1.4, 0.35 * thickness)  # Ragged edges.
    overrun = int(thickness) + 2  # The very ends of a line are too ragged to have been traced.
    for x in range(max(0, start - overrun), min(bitmap.shape[1], start + len(middle) + overrun)):
        y = middle[min(max(x - start, 0), len(middle) - 1)]
        top, bottom = _run_at(bitmap, x, y, int(2 * thickness) + 4)
        above, below = y - (thickness - 1) / 2 - top, bottom - 1 - y - (thickness - 1) / 2
        if bottom - top <= thickness + slack:
            bitmap[top:bottom, x] = False
        elif below < 1 and above > thickness:  # A stroke rests on the line, and is given the nearer half of it.
            bitmap[int(y) + 1 : bottom, x] = False
        elif above < 1 and below > thickness:
            bitmap[top : int(y + 0.5), x] = False


@njit(cache=True, nogil=True)
def _hanging(bitmap: Bitmap, start: int, middle: Floats, thickness: int) -> int:
    balance, up, down, reach = 0, False, False, 2 * thickness + 2
    for column, y in enumerate(middle):
        top, bottom = _run_at(bitmap, start + column, y, reach)
        if bottom - top > thickness + 2:
            up, down = up or y - top >= reach - 1, down or bottom - y >= reach
        else:
            balance, up, down = balance + int(down) - int(up), False, False
    return balance


@njit(cache=True, nogil=True)
def _run_at(bitmap: Bitmap, x: int, y: float, reach: int) -> tuple[int, int]:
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
def _trace(bitmap: Bitmap, shortest: int, thickest: int) -> list[tuple[Floats, Floats]]:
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
            top, bottom = _run_at(bitmap, x, float(y), thickest)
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
            top, bottom = _run_at(bitmap, x, expected, int(usual) + 3)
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
