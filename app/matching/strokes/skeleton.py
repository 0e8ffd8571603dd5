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
_INK_SHARE = 0.6
_NEARBY = np.ones((5, 5), np.uint8)
_PAPER_LEVEL = 40
_BLUR = 1.1
_PEN_WIDTH = 3.0
_LARGEST_CHANGE = 3.0  # On each side of a stroke.
_PEN_TIPS = [cv2.getStructuringElement(shape, (3, 3)) for shape in (cv2.MORPH_CROSS, cv2.MORPH_RECT)]  # In turn: round.


def standard_size(pixels: Bitmap) -> Grey:
    """The ink's coverage, 0 to 255, scaled evenly to the standard spread."""
    ink = np.require(pixels, np.bool_, ["C", "W"]).view(np.uint8)
    if not ink.any():
        raise ValueError("the bitmap holds no ink")
    scale = min(SPREAD / _spread(ink), LONGEST_SIDE / max(ink.shape))
    size = math.ceil(ink.shape[1] * scale), math.ceil(ink.shape[0] * scale)
    grey = ink * np.uint8(255)
    while scale < 0.6 and min(grey.shape) > 1:  # Halving is far quicker than averaging over any other area.
        grey, scale = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA).astype(np.uint8), 2 * scale
    grey = cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR).astype(np.uint8, copy=False)
    return np.pad(grey, MARGIN)


@njit(cache=True, nogil=True)
def _spread(ink: Grey) -> float:
    rows, columns = np.zeros(ink.shape[0], np.int32), np.zeros(ink.shape[1], np.int32)
    for y in range(ink.shape[0]):
        row, total = ink[y], 0
        for x in range(len(row)):
            columns[x] += row[x]
            total += row[x]
        rows[y] = total
    product = 1.0
    for counts in (rows, columns):
        places, shares = np.arange(len(counts)), counts / counts.sum()
        product *= ((places - (places * shares).sum()) ** 2 * shares).sum() + 1
    return float(product**0.25)


def standard_pen(grey: Grey, line: Grey) -> Grey:
    """Thicken or thin all strokes alike until their mean width is standard, whichever pen or scanner it was."""
    change = (_PEN_WIDTH - cv2.sumElems(grey)[0] / 255 / cv2.countNonZero(line)) / 2
    move, remaining = cv2.dilate if change > 0 else cv2.erode, min(abs(change), _LARGEST_CHANGE)
    for step in range(math.ceil(remaining)):
        share = min(remaining - step, 1)
        grey = cv2.addWeighted(move(grey, _PEN_TIPS[step % 2]), share, grey, 1 - share, 0).astype(np.uint8, copy=False)
    whole: Grey = np.maximum(grey, line * np.uint8(160))  # No stroke is thinned away.
    return whole


def blurred(grey: Grey) -> Grey:
    """Enough to level the steps that a coarse scan leaves on an edge."""
    return cv2.GaussianBlur(grey, (7, 7), _BLUR).astype(np.uint8, copy=False)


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
    """The cut is relative to the darkest ink nearby: a hairline survives it, and a fat pen's loops stay open."""
    soft = blurred(grey)
    cut = cv2.convertScaleAbs(cv2.dilate(soft, _NEARBY), alpha=_INK_SHARE)
    line = thin(((soft >= cut) & (soft > min(_PAPER_LEVEL, int(soft.max()) // 2))).view(np.uint8))
    if not line.any():
        raise ValueError("the bitmap holds too little ink")
    return line


@njit(cache=True, nogil=True)
def line_points(line: Grey) -> Floats:
    """(pixels, 2): x and y, from left to right."""
    places = np.flatnonzero(line)
    points = np.stack((places % line.shape[1], places // line.shape[1]), axis=1).astype(np.float32)
    return points[np.argsort(points[:, 0], kind="mergesort")]


@njit(cache=True, nogil=True)
def spaced(points: Floats, gap: float) -> Floats:
    """As many of the points, which run from left to right, as lie at least `gap` apart."""
    kept, count, first = np.empty_like(points), 0, 0
    for index in range(len(points)):
        x, y = points[index, 0], points[index, 1]
        while first < count and kept[first, 0] <= x - gap:
            first += 1
        for other in range(first, count):
            if (kept[other, 0] - x) ** 2 + (kept[other, 1] - y) ** 2 < gap * gap:
                break
        else:
            kept[count, 0], kept[count, 1] = x, y
            count += 1
    return kept[:count]
