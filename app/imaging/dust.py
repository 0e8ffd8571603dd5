"""Specks: one far from the signature moves its size, its centre and Manhattan D."""

import cv2
import numpy as np

from app.imaging.bitmaps import Pieces, as_bytes, pen_width
from app.imaging.ink import Bitmap

# Areas are in squares of the pen's width, and distances in pen widths, so that no resolution is needed.
SMALLEST_DOT = 0.5  # A pen cannot leave less, except where a pale stroke breaks up.
SMALLEST_STROKE = 4.0
CRUMB_REACH = 1.5
DOT_REACH = 12.0


def remove_dust(pieces: Pieces) -> Bitmap:
    """Keep strokes, the dots near them, and the crumbs of a broken stroke."""
    if not len(pieces):
        return pieces.bitmap
    pen = pen_width(pieces.only(pieces.area >= pieces.area.max() / 10))
    strokes = pieces.area >= min(SMALLEST_STROKE * pen**2, pieces.area.max())
    if strokes.all():
        return pieces.bitmap
    step = max(1, int(pen / 2))  # Distances need no finer grid.
    paper = ~pieces.only(strokes)[::step, ::step]
    distance = step * cv2.distanceTransform(as_bytes(paper), cv2.DIST_L1, 3, dstType=cv2.CV_8U).astype(np.int32)
    gap = distance[(pieces.top + pieces.height // 2) // step, (pieces.left + pieces.width // 2) // step]
    reach = np.where(pieces.area >= SMALLEST_DOT * pen**2, DOT_REACH, CRUMB_REACH) * pen
    return pieces.only(strokes | (gap <= reach))
