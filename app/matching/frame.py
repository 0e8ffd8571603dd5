"""Ink in its own frame: centred, levelled and stretched to a standard spread, whatever the scanner did to it."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.ink import Bitmap
from app.matching.pattern import Words, packed_rows, trailing_zeros

Density = NDArray[np.float32]


def framed(pixels: Bitmap, width: int, height: int, reach: float) -> Density:
    """(height, width): the share of the ink in each cell, out to `reach` standard deviations."""
    return _framed(packed_rows(pixels), width, height, reach)


@njit(cache=True, nogil=True)
def _framed(rows: Words, width: int, height: int, reach: float) -> Density:
    xs, ys = ink_points(rows)
    xs -= xs.mean()
    ys -= ys.mean()
    spread_x = max(np.sqrt((xs * xs).mean()), 1.0)
    # Taking out the baseline's slope undoes a small tilt too, as signatures are longer than they are high.
    ys -= xs * np.float32((xs * ys).mean() / spread_x**2)
    spread_y = max(np.sqrt((ys * ys).mean()), 1.0)
    cells = np.zeros((height + 1, width + 1), np.float32)
    scale_x, scale_y = (width - 1) / (2 * reach * spread_x), (height - 1) / (2 * reach * spread_y)
    for point in range(len(xs)):
        u, v = xs[point] * scale_x + (width - 1) / 2, ys[point] * scale_y + (height - 1) / 2
        if 0 <= u < width - 1 and 0 <= v < height - 1:
            column, row = int(u), int(v)
            right, down = u - column, v - row
            cells[row, column] += (1 - right) * (1 - down)
            cells[row, column + 1] += right * (1 - down)
            cells[row + 1, column] += (1 - right) * down
            cells[row + 1, column + 1] += right * down
    return cells[:height, :width] / np.float32(len(xs))


@njit(cache=True, nogil=True)
def ink_points(rows: Words) -> tuple[Density, Density]:
    count = 0
    for word in rows.ravel():
        while word:
            count += 1
            word &= word - np.uint64(1)
    xs, ys = np.empty(count, np.float32), np.empty(count, np.float32)
    for y in range(rows.shape[0]):
        for column in range(rows.shape[1]):
            word = rows[y, column]
            while word:
                count -= 1
                xs[count], ys[count] = 64 * column + np.int64(trailing_zeros(word)), y
                word &= word - np.uint64(1)
    return xs, ys
