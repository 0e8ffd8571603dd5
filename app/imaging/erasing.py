"""Erasing a printed line without cutting the strokes that cross it or dip into it."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.ink import Bitmap
from app.imaging.lines import Line
from app.imaging.tracing import Floats, run_at

SHALLOW = 2.0  # Pixels. A stroke that shows less than this beside the line, before it vanishes, has sunk into it.
HEAVIER_STRETCH = 50  # Pixels.
DIP_REACH = 2.5  # How far a stroke may run hidden, for each pixel that it took to sink in and come out.


def erase_line(bitmap: Bitmap, line: Line) -> None:
    """In place."""
    _erase(bitmap, line.start, line.middle, line.thickness)


@njit(cache=True, nogil=True)
def _erase(bitmap: Bitmap, start: int, middle: Floats, thickness: float) -> None:
    overrun = int(thickness) + 2  # The very ends of a line are too ragged to have been traced.
    first, last = max(0, start - overrun), min(bitmap.shape[1], start + len(middle) + overrun)
    rows, runs, excess = np.empty(last - first), np.empty((last - first, 2), np.int64), np.empty(last - first)
    for i in range(last - first):
        rows[i] = middle[min(max(first + i - start, 0), len(middle) - 1)]
        runs[i, 0], runs[i, 1] = run_at(bitmap, first + i, rows[i], int(2 * thickness) + 6)
        excess[i] = runs[i, 1] - runs[i, 0] - thickness - max(1.4, 0.35 * thickness)  # Edges are ragged.
    stroked = _under_strokes(excess)
    for i in range(last - first):
        x, y, top, bottom = first + i, rows[i], runs[i, 0], runs[i, 1]
        above, below = y - (thickness - 1) / 2 - top, bottom - 1 - y - (thickness - 1) / 2
        if not stroked[i]:
            bitmap[top:bottom, x] = False
        elif below < 1 and above > thickness:  # A stroke rests on the line, and is given the nearer half of it.
            bitmap[int(y) + 1 : bottom, x] = False
        elif above < 1 and below > thickness:
            bitmap[top : int(y + 0.5), x] = False


@njit(cache=True, nogil=True)
def _under_strokes(excess: Floats) -> NDArray[np.bool_]:
    """The columns where a stroke is on the line, from how much thicker than the line each column's ink is."""
    stroked = np.zeros(len(excess), np.bool_)
    sunk_at, sinking, begun = 0, 0, 0
    for end in range(len(excess) + 1):
        if end < len(excess) and excess[end] > 0:
            continue
        # A stroke leaves the line somewhere. What does not is a bump, or a stretch that printed heavier.
        if end > begun and excess[begun:end].max() > (1 if end - begun < HEAVIER_STRETCH else 3):
            rising = end - begun if excess[begun] <= SHALLOW else 0
            dipped = sinking > 0 and rising > 0 and begun - sunk_at <= DIP_REACH * (sinking + rising)
            stroked[sunk_at if dipped else begun : end] = True
            sunk_at, sinking = end, end - begun if excess[end - 1] <= SHALLOW else 0
        begun = end + 1
    return stroked
