"""The ink at a size that suits the matcher: neither finer than a hand nor so coarse that its steps look like tremor."""

import cv2
import numpy as np

from app.imaging.bitmaps import as_bytes, pen_width, square, tight
from app.imaging.ink import Bitmap

LONGEST_SIDE = 1600  # More detail than this tells nothing further about a hand.
# A bitonal scanner fattens strokes and closes small loops. Their outline is drawn further in as the pen widens.
PENS, LEVELS = (3.2, 4.4), (128, 165)


def smoothed(ink: Bitmap) -> Bitmap:
    """At twice the size, without the staircase of a fax or a clearing image."""
    grey = cv2.resize(np.pad(as_bytes(ink), 2) * np.uint8(255), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    grey = cv2.GaussianBlur(grey, (9, 9), 1.2)
    # A hairline never reaches the level, and is cut at a share of its own peak instead.
    edge = np.clip(0.7 * np.arange(256), 64, np.interp(pen_width(ink), PENS, LEVELS)).astype(np.uint8)
    return tight(grey > cv2.LUT(cv2.dilate(grey, square(5)), edge))


def within_longest_side(ink: Bitmap) -> Bitmap:
    fit = LONGEST_SIDE / max(ink.shape)
    if fit >= 1:
        return ink
    size = max(1, round(ink.shape[1] * fit)), max(1, round(ink.shape[0] * fit))
    # Less than half a pixel's worth counts as ink, so that a thin stroke stays whole.
    return tight(cv2.resize(as_bytes(ink) * 255, size, interpolation=cv2.INTER_AREA) > 100 * fit)
