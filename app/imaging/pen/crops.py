"""A page that was sent as one signature. Most hold nothing else, and never meet the separator."""

from dataclasses import replace

import numpy as np

from app.imaging.bitmaps import Pieces, bounds, grown, padded
from app.imaging.finish import quality
from app.imaging.finish.dust import remove_dust
from app.imaging.ink import Box
from app.imaging.page.marks import Marks, faint_marks, find_marks
from app.imaging.page.upright import Page
from app.imaging.pen.overview import Overview
from app.imaging.pen.places import FAINT_HINT, LIKELY, SURE, Place, find_places
from app.imaging.pen.separator import Handwriting, separate

MAX_INTRUDER = 0.15  # Of the ink in a region.
FOREIGN_CELLS = 3  # With fewer cells of print or other writing, a signature is taken as it is.
MAYBE = 0.1  # The locator's chance.
UNSURE = 0.045  # The separator's doubt.
NEXT_TO_NOTHING = 0.02  # Of the ink. If the separator takes no more away, the signature was clean.
SMALL_PART, FULL_OF_PRINT = 0.06, 0.1  # Of the page, both: then it is a form with a signature somewhere on it.
LIKE_IN_SIZE = 0.3  # Of the largest's cells. A smaller signature beside it is more likely its initials.


def signatures_in_crop(page: Page, *, cut_out: bool) -> list[Handwriting]:
    """Empty if there is no handwriting. `cut_out` says that someone marked it on a larger page, as one signature."""
    marks = find_marks(page)
    if not marks.bitmap.any():
        return []
    quality.check_page(marks.bitmap)
    marks = _without_intruders(marks) if cut_out else marks
    inked = marks.cropped(bounds(marks.bitmap))  # Margins are dropped first, so that they cannot change the result.
    plain = Handwriting.of(inked, remove_dust(Pieces.of(inked.bitmap)))
    if page.trace:
        return [plain]
    view = Overview.of(plain.page, "signature")
    several = [] if cut_out else _several(view)
    if several and not _are_stacked(several):  # A long name has wide spaces too, so imaging cannot say.
        plain = replace(plain, parts=tuple(one.ink for place in several if (one := separate(view, place))))
        several = []
    ruled = _is_ruled(marks)
    is_one = not several and bool(view.signature.max() > LIKELY) and not ruled
    if is_one and not _has_more(view, MAYBE):
        return [plain]

    if not plain.bitonal:  # Black print sets the threshold, and a pale pen beside it may not be among the marks.
        view = Overview.of(marks.page.cropped(padded(bounds(faint_marks(marks)), 4)), "signature")
        several = [] if cut_out or not _are_stacked(seen := _several(view)) else seen
    signed = bounds(view.signature > LIKELY)
    if not signed.area:
        quality.check_strokes(plain.ink, plain.page.scale)  # A line or a blot is refused under its own name.
        return []
    if view.front.mean() > LIKELY or (
        signed.area < SMALL_PART * view.signature.size and view.printed.mean() > FULL_OF_PRINT
    ):
        raise quality.whole_document() if view.signature.max() > SURE else quality.blank()
    everything = Place(bounds(view.signature > FAINT_HINT), view.signature, view.writing, float(view.signature.max()))
    found = [one for place in several or [everything] if (one := separate(view, place, alone=is_one))]
    if len(found) != 1:
        return found
    found = [replace(found[0], parts=plain.parts)]
    if _is_all_of(found[0], plain):
        return [plain]
    if ruled and _touches_a_side(found[0].page.box, page.box):  # Part of the line has stayed.
        return [replace(found[0], unsure=max(found[0].unsure, UNSURE))]
    # A long stroke or a wide loop can look a little like print to both networks. So it takes more than that.
    likely = _has_more(view, LIKELY)
    if not is_one or found[0].printed or _has_more(view, SURE) or (likely and found[0].unsure < UNSURE):
        return found
    return [replace(plain, unsure=UNSURE) if likely else plain]


def _are_stacked(places: list[Place]) -> bool:
    return any(
        2 * one.cells.y + one.cells.height > 2 * (other.cells.y + other.cells.height)
        for one in places
        for other in places
    )


def _is_ruled(marks: Marks) -> bool:
    """Ink runs off both sides of a page that was not cut close to it."""
    ink = marks.bitmap
    return bool(ink[:, 0].any() and ink[:, -1].any() and not ink[:8].any() and not ink[-8:].any())


def _touches_a_side(inner: Box, outer: Box) -> bool:
    return min(inner.x - outer.x, outer.x + outer.width - inner.x - inner.width) <= 2


def _has_more(view: Overview, chance: float) -> bool:
    """Than a signature: print, or other handwriting."""
    return int(np.count_nonzero(np.maximum(view.printed, view.writing) > chance)) >= FOREIGN_CELLS


def _without_intruders(marks: Marks) -> Marks:
    """A small piece that runs on outside the region is part of its surroundings."""
    pieces, (height, width) = Pieces.of(marks.bitmap), marks.bitmap.shape
    cut = np.maximum(*pieces.overhang_of(Box(1, 1, width - 2, height - 2))) > 0
    cut &= pieces.area < MAX_INTRUDER * pieces.area.sum()
    if cut.all() or not cut.any():
        return marks
    gone, pixels = grown(pieces.only(cut), 2) & ~pieces.only(~cut), marks.page.pixels.copy()
    pixels[gone] = 255 if marks.page.bitonal else np.median(pixels[::4, ::4], axis=(0, 1))
    return Marks(
        replace(marks.page, pixels=pixels),
        marks.bitmap & ~gone,
        None if marks.darkness is None else marks.darkness * ~gone,
    )


def _several(view: Overview) -> list[Place]:
    """The places of two or more signatures, if they are beyond doubt."""
    if len(Pieces.of(view.core > FAINT_HINT)) < 2:
        return []
    places = find_places(view, core_level=FAINT_HINT).found
    largest = max(float(place.own.sum()) for place in places)
    places = [place for place in places if place.chance >= SURE and place.own.sum() >= LIKE_IN_SIZE * largest]
    return places if len(places) > 1 else []


def _is_all_of(separated: Handwriting, plain: Handwriting) -> bool:
    kept, whole = (np.count_nonzero(one.ink) / one.page.scale**2 for one in (separated, plain))
    lengths = [max(one.page.box[2:]) for one in (separated, plain)]
    return bool(abs(kept / whole - 1) <= NEXT_TO_NOTHING and abs(lengths[0] / lengths[1] - 1) <= NEXT_TO_NOTHING)
