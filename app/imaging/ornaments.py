"""What is printed on a cheque besides rules and rows of letters. A unit is a hundredth of the cheque's width."""

import cv2
import numpy as np

from app.imaging.bitmaps import Choice, Pieces, as_bytes, crop, grown, padded, pen_width, square
from app.imaging.ink import Bitmap
from app.imaging.mend import bridge, keep_crossing_strokes

WIDEST_PEN = 0.55  # Units: about a millimetre.
FEWEST_BARS = 5
MAX_BARS = 300
MAX_LOGOS = 8


def ornaments(pieces: Pieces, unit: float) -> Choice:
    """Logos and padlocks, which are solid; small print whose letters have run together; and the border."""
    height, width = pieces.bitmap.shape
    solid = pieces.area_in(_cores(pieces.bitmap, WIDEST_PEN * unit)) / pieces.area
    fill = pieces.area / (pieces.width * pieces.height)
    thick = np.minimum(pieces.width, pieces.height) > unit
    low = (pieces.height > WIDEST_PEN * unit) & (pieces.height < 1.3 * unit)
    low &= (pieces.width > 1.5 * pieces.height) & (pieces.width < 8 * pieces.height)  # A headline is longer.
    border = (pieces.left > width - 1.5 * unit) | (pieces.top > height - 3 * unit)
    # A felt pen is solid too, but leaves most of its box empty.
    logo = ((solid > 0.65) & (fill > 0.4)) | (thick & (fill > 0.5) & (solid > 0.2))
    return np.asarray(logo | (low & (fill > 0.42)) | border)


def _cores(ink: Bitmap, side: float) -> Bitmap:
    return cv2.morphologyEx(as_bytes(ink), cv2.MORPH_OPEN, square(max(3, round(side)) | 1)).view(np.bool_)


def without_solids(ink: Bitmap, unit: float) -> Bitmap:
    """Cut from a signature a solid logo that it has run into. Heavy scribble is left: it is not compact."""
    side = max(0.5 * unit, 1.8 * pen_width(ink))
    cores = _cores(ink, side)
    if not cores.any():
        return ink
    # A keyhole or a line of lettering splits a logo's core.
    blocks = Pieces.of(bridge(cores, np.ones_like(cores), round(unit)))
    area = blocks.area_in(cores)
    compact = (area > 0.55 * blocks.width * blocks.height) & (np.minimum(blocks.width, blocks.height) > 1.3 * unit)
    ink = ink.copy()
    for logo in np.flatnonzero(compact)[:MAX_LOGOS]:
        zone = crop(ink, padded(blocks.box(np.array([logo])), round(1.4 * unit)))
        zone[:] = keep_crossing_strokes(np.ascontiguousarray(zone))
    return ink


def without_fragments(ink: Bitmap, others: Bitmap, unit: float) -> Bitmap:
    """Drop small pieces outside the line of writing that lie against print, such as the shackle of a padlock."""
    pieces, reach = Pieces.of(ink), max(2, round(0.3 * unit))
    small = np.maximum(pieces.width, pieces.height) < 2.4 * unit
    if small.all() or not small.any():
        return ink
    body = pieces.box(~small)
    outside = np.abs(pieces.top + pieces.height / 2 - body.y - body.height / 2) > 0.35 * body.height
    adrift = pieces.area_in(grown(pieces.only(~small), reach)) == 0
    return pieces.only(~(small & outside & adrift & (pieces.area_in(grown(others, reach)) > 0)))


def without_bar_codes(pieces: Pieces, unit: float) -> Pieces:
    """Erase each run of like bars, including those that a signature has joined itself to."""
    rest = pieces.bitmap
    filled = pieces.area > 0.6 * pieces.width * pieces.height
    for axis, start, end in ((1, pieces.left, pieces.right), (0, pieces.top, pieces.bottom)):
        breadth = pieces.height if axis else pieces.width
        length = end - start
        bars = np.flatnonzero(filled & (length > 1.2 * unit) & (length < 8 * unit) & (length > 1.5 * breadth))[
            :MAX_BARS
        ]
        if len(bars) < FEWEST_BARS:
            continue
        alike = (np.abs(start[bars, None] - start[bars]) <= 3) & (np.abs(length[bars, None] - length[bars]) <= 2)
        code = bars[alike[alike.sum(axis=1).argmax()]]
        box = pieces.box(code)
        if len(code) < FEWEST_BARS or pieces.area[code].sum() < 0.15 * box.width * box.height:
            continue
        rest = rest.copy()
        rest[pieces.only(np.maximum(*pieces.overhang_of(padded(box, 3))) <= 0)] = False
        zone = crop(rest, padded(box, 2))
        inked = zone.sum(axis=axis, keepdims=True) > 0.6 * np.median(length[code])
        zone[:] = bridge(zone & ~inked, zone & inked, round(0.7 * unit))
    return pieces if rest is pieces.bitmap else Pieces.of(rest)
