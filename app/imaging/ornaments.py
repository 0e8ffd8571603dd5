"""What is printed on a cheque besides rules and letters. A unit is a hundredth of the cheque's width."""

import cv2
import numpy as np

from app.imaging.bitmaps import Choice, Pieces, as_bytes, crop, padded, pen_width, square
from app.imaging.ink import Bitmap
from app.imaging.mend import bridge, keep_crossing_strokes

WIDEST_PEN = 0.55  # Units: about a millimetre.
FEWEST_BARS = 5
MAX_BARS = 300


def ornaments(pieces: Pieces, unit: float) -> Choice:
    """Logos and padlocks, which are solid; small print whose letters have run together; and the border."""
    height, width = pieces.bitmap.shape
    core = cv2.morphologyEx(as_bytes(pieces.bitmap), cv2.MORPH_OPEN, square(max(3, round(WIDEST_PEN * unit))))
    solid = pieces.area_in(core.view(np.bool_)) / pieces.area
    compact = (pieces.area > 0.5 * pieces.width * pieces.height) & (np.minimum(pieces.width, pieces.height) > unit)
    low = (pieces.height > WIDEST_PEN * unit) & (pieces.height < 1.3 * unit) & (pieces.width > 1.5 * pieces.height)
    word = low & (pieces.area > 0.42 * pieces.width * pieces.height)
    border = (pieces.left > width - 2.5 * unit) | (pieces.top > height - 3 * unit)
    return np.asarray((solid > 0.65) | (compact & (solid > 0.2)) | word | border)


def without_solids(ink: Bitmap, unit: float) -> Bitmap:
    """Cut from a signature a solid logo that it has run into. Heavy scribble is left: it is not compact."""
    side = max(3, round(0.7 * unit), round(2.2 * pen_width(ink)))
    cores = Pieces.of(cv2.morphologyEx(as_bytes(ink), cv2.MORPH_OPEN, square(side)).view(np.bool_))
    logos = (cores.area > 2 * unit**2) & (cores.area > 0.55 * cores.width * cores.height)
    if not logos.any():
        return ink
    ink = ink.copy()
    for logo in np.flatnonzero(logos)[:4]:
        zone = crop(ink, padded(cores.box(np.array([logo])), round(1.2 * unit)))
        zone[:] = keep_crossing_strokes(np.ascontiguousarray(zone))
    return ink


def without_bar_codes(pieces: Pieces, unit: float) -> Pieces:
    """Erase each run of like bars, including those that a signature has joined itself to."""
    rest = pieces.bitmap
    filled = pieces.area > 0.7 * pieces.width * pieces.height
    for axis, start, end in ((1, pieces.left, pieces.right), (0, pieces.top, pieces.bottom)):
        bars = np.flatnonzero(filled & (end - start > 1.2 * unit) & (end - start < 8 * unit))[:MAX_BARS]
        if len(bars) < FEWEST_BARS:
            continue
        alike = (np.abs(start[bars, None] - start[bars]) <= 2) & (np.abs(end[bars, None] - end[bars]) <= 2)
        code = bars[alike[alike.sum(axis=1).argmax()]]
        box = pieces.box(code)
        if len(code) < FEWEST_BARS or pieces.area[code].sum() < 0.15 * box.width * box.height:
            continue
        rest = rest.copy()
        zone = crop(rest, padded(box, 2))
        inked = zone.sum(axis=axis, keepdims=True) > 0.6 * np.median((end - start)[code])
        zone[:] = bridge(zone & ~inked, zone & inked, round(0.7 * unit))
    return pieces if rest is pieces.bitmap else Pieces.of(rest)
