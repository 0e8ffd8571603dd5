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
    index = np.full((rows + 2, columns + 2), -1, np.int64)
    for pixel in range(len(ys)):
        index[ys[pixel] + 1, xs[pixel] + 1] = pixel
    for entry in range(count):
        queue = [pixel for pixel in range(len(ys)) if entries[ys[pixel], xs[pixel]] == entry + 1]
        for pixel in queue:
            distance[entry, pixel] = 0
        while queue:  # Breadth first. A pixel is seldom reached twice, since the two steps differ so little.
            ring, queue = queue, queue[:0]
            for pixel in ring:
                for side in range(9):
                    other = index[ys[pixel] + side // 3, xs[pixel] + side % 3]
                    far = distance[entry, pixel] + (STRAIGHT_STEP if side % 2 else DIAGONAL_STEP)
                    if other >= 0 and far < distance[entry, other]:
                        distance[entry, other] = far
                        queue.append(int(other))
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
