"""From marks to the pen's own ink, for a signature by itself and for those on a cheque."""

from dataclasses import dataclass, replace

import numpy as np

from app.imaging import cheque
from app.imaging.bitmaps import Pieces, bounds, crop, grown, padded, pen_width, tight
from app.imaging.boxes import find_box_rules
from app.imaging.colours import keep_pen_colour
from app.imaging.finish import quality
from app.imaging.finish.dust import remove_dust
from app.imaging.frames import has_frame, surrounds
from app.imaging.ink import Bitmap, Box
from app.imaging.marks import Marks, ink_level, threshold
from app.imaging.ornaments import without_bar_codes, without_fragments, without_solids
from app.imaging.page.upright import Page
from app.imaging.printing import Separation, remove_print
from app.imaging.rules import find_cheque_rules

TALLEST_CAPTION = 0.3  # Of the height of all the marks. A short row of taller letters is neat handwriting.
MAX_PIECES = 60  # Larger than a dot. A long name in separate letters has 30.
CLEARING_WIDTH = 1750  # Pixels: the widest cheque at 200 dpi. Tags are not trusted to tell.
MAX_INTRUDER = 0.15  # Of the ink in a region.
MAX_OUTSIDE = 0.3  # The share of a signature that may lie beyond the ends of its box.
MAX_TRACED = 0.3  # The share of a signature that may have been traced through print.


@dataclass(frozen=True, eq=False)
class Handwriting:
    page: Page  # The part of the page that `ink` lies over, pixel for pixel.
    ink: Bitmap
    mixed_with_print: bool
    stepped: bool  # Whether it was scanned so coarsely that its outline is a staircase.


def lone_signature(marks: Marks, *, cut_out: bool) -> Handwriting:
    """`cut_out` says that the marks are a region of a larger page."""
    found = _separate(marks)
    if marks.darkness is not None and found.printed.any():
        printed = np.zeros_like(marks.bitmap)
        crop(printed, bounds(marks.bitmap))[:] = found.printed
        if paler := marks.with_paler_ink(beside=printed):
            marks, found = paler, _separate(paler)
    quality.check_separation(found)
    box, writing = bounds(marks.bitmap), found.writing
    if cut_out:  # A small piece that runs on outside the region is part of its surroundings.
        height, width = marks.bitmap.shape
        cut = np.maximum(*writing.overhang_of(Box(1 - box.x, 1 - box.y, width - 2, height - 2))) > 0
        writing = writing.without(cut & (writing.area < MAX_INTRUDER * writing.area.sum()))
    pen, mixed = _pen_ink(marks.cropped(box), writing, found.printed, found.traced)
    return _placed(marks.cropped(box), pen, mixed or _is_stamped(pen, found), marks.page.stretched)


def cheque_signatures(marks: Marks) -> list[Handwriting]:
    outline = cheque.cheque_outline(marks.bitmap)
    if not cheque.ASPECTS[0] <= outline.width / outline.height <= cheque.ASPECTS[1]:
        raise quality.not_a_cheque()
    top = int(cheque.HEADING * outline.height)
    marks = marks.cropped(outline._replace(y=outline.y + top, height=outline.height - top))
    unit = outline.width / 100
    rules = find_cheque_rules(marks.bitmap)
    marks = replace(marks, bitmap=marks.bitmap & (np.arange(outline.width) >= cheque.LEFT_MARGIN * outline.width))
    found = remove_print(marks.bitmap, rules, cheque.TALLEST_LETTER * unit)
    writing = without_bar_codes(found.writing, unit)
    found = replace(found, writing=writing, printed=marks.bitmap & ~writing.bitmap)
    if not (found.captions or found.rules.level):
        raise quality.not_a_cheque()
    signatures, stepped = [], marks.page.stretched or (marks.darkness is None and outline.width <= CLEARING_WIDTH)
    for ink in cheque.locate_signatures(found, top):
        box = padded(bounds(ink), outline.width // 100)
        part, ink, printed = marks.cropped(box), np.ascontiguousarray(crop(ink, box)), crop(found.printed, box)
        traced = None if found.traced is None else crop(found.traced, box)
        ink = without_solids(ink, unit)
        ink = without_fragments(ink, crop(found.unruled, box) & ~ink, unit)
        signatures.append(_placed(part, *_pen_ink(part, Pieces.of(_at_pen_level(part, ink)), printed, traced), stepped))
    return signatures


def _separate(marks: Marks) -> Separation:
    """Margins are dropped first, so that they cannot change the result."""
    inked = tight(marks.bitmap)
    return remove_print(inked, find_box_rules(inked), TALLEST_CAPTION * inked.shape[0])


def _at_pen_level(marks: Marks, ink: Bitmap) -> Bitmap:
    """A cheque is thresholded for its print. Now that the pen is known, do it again for the pen."""
    if marks.darkness is None:
        return ink
    others = grown(marks.bitmap & ~ink, 1) & ~ink
    pieces = Pieces.of(threshold(marks.darkness, ink_level(marks.darkness, grown(ink, 2) & ~others)) & ~others)
    return pieces.only(pieces.area_in(ink) > 0)


def _pen_ink(marks: Marks, writing: Pieces, printed: Bitmap, traced: Bitmap | None) -> tuple[Bitmap, bool]:
    """The writing without other inks and dust, and whether print may still be in it."""
    pen, two_inks = keep_pen_colour(marks, writing.bitmap, printed)
    ink = remove_dust(writing if pen is writing.bitmap else Pieces.of(pen))
    if not ink.any():
        raise quality.blank()
    guessed = traced is not None and np.count_nonzero(traced & ink) > MAX_TRACED * np.count_nonzero(ink)
    cluttered = (
        len(writing) > MAX_PIECES and np.count_nonzero(writing.area_in(ink) > 4 * pen_width(ink) ** 2) > MAX_PIECES
    )
    return ink, bool(two_inks or guessed or cluttered)


def _is_stamped(ink: Bitmap, found: Separation) -> bool:
    """A stamp in the pen's colour never comes away whole. It shows as a box too small for the writing, or a rim."""
    if found.rules.level and len(found.rules.upright) >= 2:
        ends = [line.row for line in found.rules.upright]
        before, after = np.count_nonzero(ink[:, : int(min(ends))]), np.count_nonzero(ink[:, int(max(ends)) :])
        if max(ends) - min(ends) > 0.2 * ink.shape[1] and before + after > MAX_OUTSIDE * np.count_nonzero(ink):
            return True
    return bool(found.captions) and surrounds(ink, found.unruled & found.printed)


def _placed(marks: Marks, ink: Bitmap, mixed_with_print: bool, stepped: bool) -> Handwriting:
    page, ink = marks.page.cropped(bounds(ink)), tight(ink)
    return Handwriting(page, ink, mixed_with_print or has_frame(ink), stepped)
