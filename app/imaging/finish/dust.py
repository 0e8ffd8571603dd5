"""Specks and strays: one far from the signature moves its size, its centre and Manhattan D."""

import cv2
import numpy as np

from app.imaging.bitmaps import Choice, Pieces, as_bytes, grown, pen_width
from app.imaging.ink import Bitmap

# Areas are in squares of the pen's width, and distances in pen widths, so that no resolution is needed.
SMALLEST_DOT = 0.4  # A pen cannot leave less, except where a pale stroke breaks up.
SMALLEST_STROKE = 4.0
CRUMB_REACH = 3.0
DOT_REACH = 20.0
DUSTY = 4  # Specks. With so many about, a speck beside the signature is more likely dust than a dot.
STRAY_SHARE = 0.04  # Of the ink. So little, this far outside the rest, is a neighbour's stroke or a mark.
STRAY_REACH = 0.3  # Of the signature's length.


def remove_dust(pieces: Pieces) -> Bitmap:
    """Keep strokes, the dots near them, and the crumbs of a broken stroke."""
    if len(pieces) <= 1:
        return pieces.bitmap
    pen = pen_width(pieces.only(pieces.area >= pieces.area.max() / 50))
    strokes = pieces.area >= min(SMALLEST_STROKE * pen**2, int(pieces.area.max()))
    strokes &= ~_strays(pieces, strokes)
    if strokes.all():
        return pieces.bitmap

    step = max(1, int(pen / 2))  # Distances need no finer grid.
    rows, columns = (pieces.top + pieces.height // 2) // step, (pieces.left + pieces.width // 2) // step
    paper = ~pieces.only(strokes)[::step, ::step]
    distance = cv2.distanceTransform(as_bytes(paper), cv2.DIST_L1, 3, dstType=cv2.CV_8U)
    gap = distance[rows, columns] * (step / pen)
    kept = strokes | (gap <= np.where(pieces.area >= SMALLEST_DOT * pen**2, DOT_REACH, CRUMB_REACH))
    if kept.all():
        return pieces.bitmap

    trails = Pieces.of(grown(pieces.bitmap, round(pen)))
    trail = trails.labels.ravel()[pieces.some_pixels]
    joined = np.isin(trail, trail[strokes])
    specks = pieces.area[~kept & ~joined]
    if len(specks) >= DUSTY:
        kept = strokes | (kept & (pieces.area > 1.5 * np.percentile(specks, 90)))
    return pieces.only(kept | joined)


def _strays(pieces: Pieces, strokes: Choice) -> Choice:
    """Small strokes well outside the box of the larger ones."""
    by_size = np.argsort(pieces.area, kind="stable")
    small = np.zeros(len(pieces), bool)
    small[by_size] = np.cumsum((pieces.area * strokes)[by_size]) <= STRAY_SHARE * pieces.area[strokes].sum()
    body = pieces.box(~small)
    return np.asarray(small & (np.maximum(*pieces.gaps_to(body)) > STRAY_REACH * max(body.width, body.height)))
