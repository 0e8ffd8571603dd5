"""Rings and boxes that are still in the ink. Two signatures in the same frame would look alike."""

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.bitmaps import as_bytes, grown, pen_width
from app.imaging.ink import Bitmap

SIZE = 200  # Pixels along the longer side, at which the outline is examined.
SMALLEST_RING = 12  # Its radius in pen widths. A round letter has up to 9, and a stamp over 20.
STAMP = (16, 45)  # Its least sides in pen widths. The squares in a Chinese character are smaller.
ARM = 8  # Steps along the outline, either side of a corner.
TILT, FIRST_TILT = np.exp(0.012j), np.exp(-13 * 0.012j)  # So short an arm gives its direction only to 8 degrees.
SPOKES = 72


def has_frame(ink: Bitmap) -> bool:
    """Whether tightly cropped ink holds a true circle or rectangle, or is enclosed by a box or a true oval."""
    step = max(1, max(ink.shape) // SIZE)
    small = np.ascontiguousarray(grown(ink, step // 2)[::step, ::step])
    outlines = _outlines(small)
    if not outlines or min(small.shape) < 12:
        return False
    points, largest, pen = np.concatenate(outlines), max(outlines, key=cv2.contourArea), pen_width(ink) / step
    # Scraps outside a frame must not hide it.
    enclosing = [points, largest] if len(outlines) > 1 and cv2.contourArea(largest) > small.size / 2 else [points]
    return (
        _has_ring(small, points, max(SIZE / 10, SMALLEST_RING * pen))
        or _has_rectangle(small, points, STAMP[0] * max(pen, 1), STAMP[1] * max(pen, 1))
        or any(_is_enclosed(small, cv2.convexHull(outline).reshape(-1, 2).astype(np.int32)) for outline in enclosing)
    )


def surrounds(ink: Bitmap, lettering: Bitmap) -> bool:
    """Whether ink closes round print that was taken away: then it is the rim of a stamp, whatever its shape."""
    inside = cv2.fillPoly(np.zeros(ink.shape, np.uint8), _outlines(grown(ink, 1)), (1,)).view(np.bool_)
    return bool(np.count_nonzero(inside & lettering) > 0.9 * np.count_nonzero(lettering))


def _outlines(ink: Bitmap) -> list[NDArray[np.int32]]:
    outlines, _ = cv2.findContours(as_bytes(ink), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return [np.asarray(outline, np.int32).reshape(-1, 2) for outline in outlines]


def _is_enclosed(ink: Bitmap, hull: NDArray[np.int32]) -> bool:
    rim = cv2.polylines(np.zeros(ink.shape, np.uint8), [hull], True, (1,)).view(np.bool_)
    inked = np.count_nonzero(rim & grown(ink, 2)) / np.count_nonzero(rim)
    if inked < 0.55:  # Three sides of a box are more than this.
        return False
    # A frame leaves paper between itself and the writing. Letters that happen to fill a rectangle do not.
    inside = cv2.fillConvexPoly(np.zeros(ink.shape, np.uint8), hull, (1,)).view(np.bool_)
    margin = inside & grown(rim, 6) & ~grown(rim, 4)
    if np.count_nonzero(ink & margin) >= 0.12 * np.count_nonzero(margin):
        return False
    area = cv2.contourArea(hull)
    if area > 0.9 * np.prod(cv2.minAreaRect(hull)[1]):
        return bool(inked > 0.7 or area > 0.95 * np.prod(cv2.minAreaRect(hull)[1]))
    if inked < 0.95:
        return False
    oval = cv2.fitEllipse(np.argwhere(rim)[:, ::-1].astype(np.float32))
    drawn = cv2.ellipse(np.zeros(ink.shape, np.uint8), oval, (1,), 2).view(np.bool_)
    return bool(np.count_nonzero(rim & drawn) > 0.97 * np.count_nonzero(rim))


@njit(cache=True, nogil=True)
def _has_ring(ink: Bitmap, outline: NDArray[np.int32], smallest: float) -> bool:
    """Try the circle through each three points of the outline: a stamp's ring is inked all the way round."""
    for spacing in (12, 25, 50):
        for first in range(0, len(outline) - 2 * spacing, 4):
            x, y = outline[first + spacing, 0], outline[first + spacing, 1]
            ax, ay = outline[first, 0] - x, outline[first, 1] - y
            bx, by = outline[first + 2 * spacing, 0] - x, outline[first + 2 * spacing, 1] - y
            turn = 2 * (ax * by - ay * bx)
            if turn == 0:
                continue
            a, b = ax * ax + ay * ay, bx * bx + by * by
            across, down = (by * a - ay * b) / turn, (ax * b - bx * a) / turn
            radius = np.hypot(across, down)
            if (
                radius >= smallest
                and _inked(ink, x + across, y + down, radius - 0.7, 0.96)
                and not _inked(ink, x + across, y + down, radius + 3, 0.4)
            ):
                return True
    return False


@njit(cache=True, nogil=True)
def _inked(ink: Bitmap, x: float, y: float, radius: float, share: float) -> bool:
    missed = 0
    for spoke in range(SPOKES):
        angle = 2 * np.pi * (spoke * 29 % SPOKES) / SPOKES  # Out of order, so that an arc fails early.
        missed += not _at(ink, complex(x + radius * np.cos(angle), y + radius * np.sin(angle)))
        if missed > (1 - share) * SPOKES:
            return False
    return True


@njit(cache=True, nogil=True)
def _has_rectangle(ink: Bitmap, outline: NDArray[np.int32], short: float, long: float) -> bool:
    """At any tilt. From each square corner of the outline, follow both sides to their ends, and close the figure."""
    points = outline[:, 0] + 1j * outline[:, 1]
    for index in range(ARM, len(points) - ARM):
        corner = points[index]
        one, other = points[index - ARM] - corner, points[index + ARM] - corner
        turn = other * one.conjugate()
        if abs(turn.real) > 0.26 * abs(turn.imag) or min(abs(one), abs(other)) < ARM - 1:
            continue
        along = one / abs(one) * FIRST_TILT
        for _ in range(25):
            along *= TILT
            across = along * (1j if turn.imag > 0 else -1j)
            start = corner + 0.5 * (along + across)
            if not _at(ink, start + (short - 1) * along) and not _at(ink, start + (short - 1) * across):
                continue
            length, breadth = _run(ink, start, along), _run(ink, start, across)
            if min(length, breadth) >= short and max(length, breadth) >= long:
                for slack in range(16):  # A side is followed a little past its corner, through the other's width.
                    a, b = length - 1 - slack % 4, breadth - 1 - slack // 4
                    if _run(ink, start + a * along, across) >= b and _run(ink, start + b * across, along) >= a:
                        return True
    return False


@njit(cache=True, nogil=True)
def _run(ink: Bitmap, start: complex, step: complex) -> int:
    """How far ink goes on in a straight line, to within half a pixel either side."""
    length, aside = 0, 0.5j * step
    while _at(ink, start + length * step + aside) or _at(ink, start + length * step - aside):
        length += 1
    return length


@njit(cache=True, nogil=True)
def _at(ink: Bitmap, point: complex) -> bool:
    row, column = int(point.imag + 1.5) - 1, int(point.real + 1.5) - 1
    return 0 <= row < ink.shape[0] and 0 <= column < ink.shape[1] and bool(ink[row, column])
