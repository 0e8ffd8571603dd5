"""Rows of print whose letters have run into each other, or into a signature, and so cannot be counted.

The tips of their strokes still show: in type, the feet end on one line and the heads on another, to the pixel.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.captions import Caption
from app.imaging.ink import Bitmap
from app.imaging.tracing import Floats

LOWEST, TALLEST = 7, 60  # Pixels, of small letters or of capitals.
EXACT = 1.0  # Pixels from the line.
NEAR = 0.3  # In letter heights. A tip this near the line, but not on it, is a sign of a hand.
FEWEST_TIPS = 5  # Of each kind.
# Tips on their line, less those near it, less one for each letter height of the row's length.
# One printed word has 9 to 15. A neat hand reaches this once in thousands of signatures.
EVIDENCE = 6.5
FEWEST_STEMS = 1.1  # That cross the middle of a row, for each letter height of its length.
ASCENDERS = (1.2, 1.6)  # In heights of the small letters.
MAX_TIPS = 12_000  # More is noise or a page of text, which the quality gate refuses.
SKIP = 32  # Pixels of paper that are passed over at once.
FOOT, HEAD = 1, -1
X, Y, KIND, BASE = range(4)  # The columns of an array of tips. The base is the width of the ink just behind a tip.

Row = tuple[float, int, int, float, int, int]  # Evidence, left, right, foot, height and the number of feet.


def find_baselines(ink: Bitmap, tallest: float, skew: float) -> list[Caption]:
    """Rows of print that slope by `skew`, with letters up to `tallest` pixels high."""
    tips = _tips(ink)
    if not 2 * FEWEST_TIPS <= len(tips) < MAX_TIPS:
        return []
    tips = tips[np.argsort(tips[:, X], kind="stable")]
    tips[:, Y] -= skew * tips[:, X]
    captions: list[Caption] = []
    for _, left, right, foot, height, feet in sorted(_rows(tips, int(min(tallest, TALLEST))), reverse=True):
        row = Caption(left, right, foot, skew, height, feet // 2)
        if not any(row.overlaps(other) for other in captions) and _has_stems(ink, row):
            captions.append(Caption(left, right, foot, skew, _with_ascenders(ink, tips, row), row.letters))
    return captions


def _ink_at(ink: Bitmap, row: Caption, columns: NDArray[np.intp], height: float) -> Bitmap:
    """Along the row, at a height above its foot."""
    return np.asarray(ink[(row.foot + row.slope * columns - height).astype(int).clip(0, len(ink) - 1), columns])


def _has_stems(ink: Bitmap, row: Caption) -> bool:
    middle = _ink_at(ink, row, np.arange(row.left, min(row.right, ink.shape[1])), 0.4 * row.height)
    return bool(np.count_nonzero(middle[1:] > middle[:-1]) >= FEWEST_STEMS * len(middle) / row.height)


def _with_ascenders(ink: Bitmap, tips: Floats, row: Caption) -> float:
    heads = tips[(tips[:, KIND] == HEAD) & (tips[:, X] > row.left - 2 * row.height) & (tips[:, X] < row.right)]
    heights, columns = row.foot - heads[:, Y], heads[:, X].astype(np.intp)
    on_stem = np.any([_ink_at(ink, row, (columns - lean).clip(0), row.height + 1) for lean in (0, 2, 4)], axis=0)
    heights = heights[on_stem & (heights > ASCENDERS[0] * row.height) & (heights < ASCENDERS[1] * row.height)]
    alike = np.count_nonzero(np.abs(heights[:, None] - heights) <= EXACT, axis=1)
    return float(heights[alike > 1].max(initial=row.height))


@njit(cache=True, nogil=True)
def _tips(ink: Bitmap) -> Floats:
    """Each run of ink that has only paper below it, or above it."""
    rows, columns = ink.shape
    tips, count = np.empty((MAX_TIPS + 1, 4)), 0
    for y in range(1, rows - 1):  # Ink that the edge of the picture cuts off ends on a line too.
        row, end = ink[y], 0
        while end < columns and count < MAX_TIPS:
            while end + SKIP <= columns and not _any(row, end, end + SKIP):
                end += SKIP
            while end < columns and not row[end]:
                end += 1
            start = end
            while end < columns and row[end]:
                end += 1
            if end > start:
                for kind in (FOOT, HEAD):
                    if not _any(ink[y + kind], start - 1, end + 1):
                        tips[count, X], tips[count, Y], tips[count, KIND] = (start + end) / 2, y + (kind == FOOT), kind
                        tips[count, BASE] = _run_length(ink[y - kind], (start + end) // 2)
                        count += 1
            end += 1
    return tips[:count]


@njit(cache=True, nogil=True)
def _any(row: Bitmap, start: int, end: int) -> bool:
    found = False
    for x in range(np.uint64(max(start, 0)), np.uint64(min(end, len(row)))):  # Unsigned, so that it vectorises.
        found |= row[x]
    return found


@njit(cache=True, nogil=True)
def _run_length(row: Bitmap, x: int) -> int:
    start = end = x
    while start > max(0, x - 2 * TALLEST) and row[start - 1]:
        start -= 1
    while end < min(len(row), x + 2 * TALLEST) and row[end]:
        end += 1
    return end - start


@njit(cache=True, nogil=True)
def _rows(tips: Floats, tallest: int) -> list[Row]:
    """Try each line that enough feet stand on, with each height of letter that enough heads reach."""
    found = [(0.0, 0, 0, 0.0, 0, 0)][:0]
    y = tips[:, Y]
    near, top = np.empty(len(tips), np.int64), int(y.min()) - TALLEST - 2
    counts = np.zeros((2, int(y.max()) - top + 4), np.int64)
    for tip in range(len(tips)):
        row, side = int(y[tip] - top + 0.5), int(tips[tip, KIND] == HEAD)
        counts[side, row - 1] += 1
        counts[side, row] += 1
    for row in range(counts.shape[1]):
        if counts[0, row] < FEWEST_TIPS:
            continue
        foot, count = top + row + 0.5, 0
        for tip in range(len(tips)):
            if -(1 + NEAR) * tallest <= y[tip] - foot <= NEAR * tallest:
                near[count], count = tip, count + 1
        for height in range(LOWEST, tallest + 1):
            if counts[1, row - height] >= FEWEST_TIPS:
                _add_stretches(tips, near[:count], foot, height, found)
    return found


@njit(cache=True, nogil=True)
def _add_stretches(tips: Floats, near: NDArray[np.int64], foot: float, height: int, found: list[Row]) -> None:
    """Add up the evidence from left to right, and keep each stretch up to where it peaks."""
    total, left, last, feet, heads = 0.0, 0, -1e9, 0, 0
    best = nothing = (0.0, 0, 0, foot, height, 0)
    for tip in near:
        x, is_head = tips[tip, X], tips[tip, KIND] == HEAD
        off = abs(tips[tip, Y] - foot + height * is_head)
        if off > max(2.5, NEAR * height) or tips[tip, BASE] > height:  # The second is a bump on a level stroke.
            continue
        total, last = total - (x - last) / height, x
        if total <= 0 or total < best[0] - EVIDENCE / 2:
            if best[0] >= EVIDENCE:
                found.append(best)
            total, left, feet, heads, best = 0.0, int(x), 0, 0, nothing
        if off > EXACT:
            total -= 1
            continue
        total, feet, heads = total + 1, feet + (not is_head), heads + is_head
        if total > best[0] and min(feet, heads) >= FEWEST_TIPS:
            best = (total, left, int(x) + 1, foot, height, feet)
    if best[0] >= EVIDENCE:
        found.append(best)
