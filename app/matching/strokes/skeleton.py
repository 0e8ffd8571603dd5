"""The path of the pen: ink at a standard size, thinned to one pixel so that the pen's width no longer counts."""

import math

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.ink import Bitmap

Grey = NDArray[np.uint8]
Floats = NDArray[np.float32]

SPREAD = 60.0  # Geometric mean of the ink's two standard deviations, in pixels: about a signature's at 300 dpi.
LONGEST_SIDE = 900  # A ruled line has almost no height, and would otherwise be enlarged without limit.
MARGIN = 8  # Blank pixels all round, so that no filter reads outside the image.
_INK_LEVEL = 90


def standard_size(pixels: Bitmap) -> Grey:
    """The ink's coverage, 0 to 255, scaled evenly to the standard spread."""
    ink = np.ascontiguousarray(pixels).view(np.uint8)
    moments = cv2.moments(ink, binaryImage=True)
    if not moments["m00"]:
        raise ValueError("the bitmap holds no ink")
    spread = ((moments["mu20"] / moments["m00"] + 1) * (moments["mu02"] / moments["m00"] + 1)) ** 0.25
    scale = min(SPREAD / spread, LONGEST_SIDE / max(ink.shape))
    size = math.ceil(ink.shape[1] * scale), math.ceil(ink.shape[0] * scale)
    grey = cv2.resize(ink * np.uint8(255), size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    return np.pad(grey, MARGIN)


def _removable() -> NDArray[np.bool_]:
    """Guo and Hall's (1989) two thinning passes, as tables over the eight neighbours, clockwise from north."""
    table = np.zeros((2, 256), np.bool_)
    for code in range(256):
        n, ne, e, se, s, sw, w, nw = (bool(code >> bit & 1) for bit in range(8))
        runs = (not n and (ne or e)) + (not e and (se or s)) + (not s and (sw or w)) + (not w and (nw or n))
        filled = min((nw or n) + (ne or e) + (se or s) + (sw or w), (n or ne) + (e or se) + (s or sw) + (w or nw))
        if runs == 1 and 2 <= filled <= 3:
            table[:, code] = not ((s or sw or not nw) and w), not ((n or ne or not se) and e)
    return table


_REMOVABLE = _removable()


@njit(cache=True, nogil=True)
def thin(ink: Grey) -> Grey:
    """Peel 0/1 ink with a blank border down to its centre line, in place."""
    flat, width = ink.reshape(-1), ink.shape[1]
    steps = (-width, 1 - width, 1, width + 1, width, width - 1, -1, -width - 1)
    alive = np.flatnonzero(flat)
    doomed = np.empty_like(alive)
    count, idle, side = len(alive), 0, 0
    while idle < 2:
        kept = removed = 0
        for place in alive[:count]:
            code = 0
            for bit in range(8):
                code |= flat[place + steps[bit]] << bit
            if _REMOVABLE[side, code]:
                doomed[removed] = place
                removed += 1
            else:
                alive[kept] = place
                kept += 1
        for place in doomed[:removed]:
            flat[place] = 0
        count, idle, side = kept, 0 if removed else idle + 1, 1 - side
    return ink


def centre_line(grey: Grey) -> Grey:
    # A hairline covers less than half of each reduced pixel, and must not vanish.
    return thin((grey >= min(_INK_LEVEL, max(int(grey.max()) // 2, 1))).view(np.uint8))


@njit(cache=True, nogil=True)
def spaced_points(line: Grey, gap: int) -> Floats:
    """(points, 2): x and y of pixels on the centre line, no two of them closer than `gap`."""
    free = line.copy()
    height, width = free.shape
    ys, xs = np.nonzero(line)
    points, count = np.empty((len(xs), 2), np.float32), 0
    for index in np.argsort(xs, kind="mergesort"):
        x, y = xs[index], ys[index]
        if free[y, x]:
            points[count, 0], points[count, 1] = x, y
            count += 1
            for v in range(max(0, y - gap), min(height, y + gap)):
                for u in range(x, min(width, x + gap)):
                    if (v - y) ** 2 + (u - x) ** 2 < gap * gap:
                        free[v, u] = 0
    return points[:count]
