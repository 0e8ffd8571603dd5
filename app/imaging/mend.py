"""Giving back the parts of strokes that went with the print they crossed."""

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.bitmaps import Pieces, as_bytes, grown
from app.imaging.ink import Bitmap

MAX_ENTRIES = 40  # Into one row of print. More strokes than this cannot be told from the print anyway.
UNREACHED = 10**6
STRAIGHT_STEP, DIAGONAL_STEP = 2, 3


def keep_crossing_strokes(band: Bitmap) -> Bitmap:
    """Of the ink in a band of print, keep the shortest ways between the places where strokes enter it.

    A letter that touches a stroke is a detour or a dead end, and so is dropped.
    """
    rim = band.copy()
    rim[1:-1, 1:-1] = False
    entries = Pieces.of(rim)
    if len(entries) > MAX_ENTRIES:
        return band
    pen = int(np.median(entries.area)) if len(entries) else 0
    ways = _ways(band, entries.labels, len(entries), min(band.shape[0] // 2, 2 * pen))
    return band & grown(ways, max(1, min(pen, band.shape[0] // 4) // 2))


@njit(cache=True, nogil=True)
def _ways(band: Bitmap, entries: NDArray[np.int32], count: int, stub: int) -> Bitmap:
    """Pixels on a shortest way from each entry to its nearest other, or within `stub` of an entry."""
    rows, columns = band.shape
    ys, xs = np.nonzero(band)
    distance = np.full((count, len(ys)), UNREACHED, np.int32)
    grid = np.empty((rows + 2, columns + 2), np.int32)
    for entry in range(count):
        grid[:] = UNREACHED
        for pixel in range(len(ys)):
            if entries[ys[pixel], xs[pixel]] == entry + 1:
                grid[ys[pixel] + 1, xs[pixel] + 1] = 0
        for sweep in range(6):  # Down and up in turn. A stroke turns round in one band twice at most.
            back = 1 if sweep % 2 else -1
            for step in range(len(ys)):
                pixel = len(ys) - 1 - step if sweep % 2 else step
                y, x = ys[pixel] + 1, xs[pixel] + 1
                beside = min(grid[y + back, x], grid[y, x + back]) + STRAIGHT_STEP
                aslant = min(grid[y + back, x - 1], grid[y + back, x + 1]) + DIAGONAL_STEP
                grid[y, x] = distance[entry, pixel] = min(grid[y, x], beside, aslant)
    ways = np.zeros((rows, columns), np.bool_)
    for entry in range(count):
        nearest, length = entry, UNREACHED
        for pixel in range(len(ys)):
            other = entries[ys[pixel], xs[pixel]] - 1
            if other >= 0 and other != entry and distance[entry, pixel] < length:
                nearest, length = other, distance[entry, pixel]
        for pixel in range(len(ys)):
            on_way = nearest != entry and distance[entry, pixel] + distance[nearest, pixel] <= length + DIAGONAL_STEP
            if on_way or distance[entry, pixel] <= STRAIGHT_STEP * stub:
                ways[ys[pixel], xs[pixel]] = True
    return ways


def bridge(kept: Bitmap, removed: Bitmap, gap: int) -> Bitmap:
    """Close breaks of up to `gap` pixels in the kept strokes, using only ink that was there."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (gap | 1, gap | 1))
    # Closing alone leaves a waist where two thin stroke ends face each other, or misses them.
    closed = cv2.morphologyEx(as_bytes(grown(kept, 1)), cv2.MORPH_CLOSE, disc).view(np.bool_)
    return kept | (closed & removed)
