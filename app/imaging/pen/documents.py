"""A cheque or a card, found on its page and turned upright."""

import math
from typing import NamedTuple

import numpy as np

from app.imaging.bitmaps import Pieces, bounds, grown, padded
from app.imaging.ink import Bitmap, Box, Document, UnusableImage
from app.imaging.page.marks import FAINTEST_INK
from app.imaging.page.skew import skew
from app.imaging.page.upright import Page
from app.imaging.pen.overview import Overview, small_view
from app.imaging.pen.places import FAINT_HINT, LIKELY, SURE
from app.imaging.pen.planes import darkness

ASPECTS = (1.6, 4.0)  # Width over height. Cheques run from 2.0 to 2.8.
SMALLEST_FRONT = 0.03  # Of the page. A cheque on an A3 scan has 0.08.
FILLS_PAGE = 0.72  # Of it. A smaller cheque is cut out and looked at again, larger.
SECOND_FRONT = 0.6  # Of the largest one's area.
SOME_PRINT = 0.04  # Of the cells. The plainest cheque has 0.1.
SPECK = 64  # Pixels of the overview, once grown by two.
MOST_LOOKS = 3


class Upright(NamedTuple):
    view: Overview
    unclear: bool  # Whether it may be the wrong way up, or not the whole front.


def upright(page: Page, document: Document) -> Upright:
    return (_upright_cheque if document == "cheque" else _upright_card)(_without_margins(page))


def turn_of(page: Page, document: Document) -> float:
    """The degrees anticlockwise that put it upright. 0 if that is not clear."""
    try:
        view, unclear = upright(page, document)
    except UnusableImage:
        return 0
    turn = np.linalg.solve(page.placement, view.page.placement)
    return 0 if unclear else round(math.degrees(math.atan2(turn[1, 0], turn[0, 0])), 2)


def _upright_cheque(page: Page) -> Upright:
    view = _levelled(page, "cheque")
    if not _fronts(view) and view.page is not page:  # It was levelled by a pattern, or by the desk.
        view = Overview.of(page, "cheque")
    for look in range(1, MOST_LOOKS + 1):
        if not (fronts := _fronts(view)):
            return _unrecognised(view)
        if (fronts.area > SECOND_FRONT * fronts.area.max()).sum() > 1:
            raise UnusableImage("several_cheques", "The page holds more than one cheque. Send each on its own.")
        largest = fronts.area == fronts.area.max()
        cells, (quarters, chance) = fronts.box(largest), view.way_up(fronts.only(largest))
        fills = cells.area >= FILLS_PAGE * view.front.size
        if (fills and not quarters) or look == MOST_LOOKS:
            break
        # A white cheque on a white page has no edge, and a signature may run on beyond what was taken for it.
        beyond = grown(fronts.only(largest), 1 + min(cells[2:]) // 4) & (
            np.maximum(view.signature, view.printed) > FAINT_HINT
        )
        whole = padded(bounds(fronts.only(largest) | (beyond & _in_rows_of(cells, beyond))), 1 + min(cells[2:]) // 16)
        part = view.page if fills else view.page.cropped(view.on_page(whole))
        view = _levelled(part.turned(-90 * quarters), "cheque")
    return Upright(view, unclear=bool(quarters) or chance < SURE or cells.width < ASPECTS[0] * cells.height)


def _in_rows_of(cells: Box, like: Bitmap) -> Bitmap:
    rows = np.arange(len(like))[:, None]
    return np.asarray((rows >= cells.y) & (rows < cells.y + cells.height))


def _upright_card(page: Page) -> Upright:
    """Specimens on plain paper show no way up, and are left as they lie."""
    view = _levelled(page, "card")
    if view.printed.mean() < SOME_PRINT / 4:
        return Upright(view if view.page is page else Overview.of(page, "card"), unclear=False)
    quarters, chance = view.way_up(view.printed)
    if quarters and chance > LIKELY:
        view = Overview.of(view.page.turned(-90 * quarters), "card")
    return Upright(view, unclear=False)


def _without_margins(page: Page) -> Page:
    """The overview has a fixed size, so the blank part of a flatbed's scan would leave the rest too small."""
    height, width = page.pixels.shape[:2]
    if width >= ASPECTS[0] * height:
        return page
    small = small_view(page, "cheque")
    marks = Pieces.of(grown(darkness(small, 5) > FAINTEST_INK, 2))
    if not (large := marks.area > SPECK).any():
        return page
    box = padded(marks.box(large), 6)
    if box.area > FILLS_PAGE * small.size:
        return page
    return page.cropped(Box(*(round(side * width / small.shape[1]) for side in box)))


def _levelled(page: Page, document: Document) -> Overview:
    small = small_view(page, document)
    angle = skew(darkness(small, 5))
    return Overview.of(page.turned(-angle), document) if angle else Overview.of(page, document, small)


def _fronts(view: Overview) -> Pieces:
    fronts = Pieces.of(view.front > LIKELY)
    return fronts.without(fronts.area < SMALLEST_FRONT * view.front.size)


def _unrecognised(view: Overview) -> Upright:
    """A printed page of a cheque's shape may be a cheque unlike any other."""
    height, width = view.front.shape
    if ASPECTS[0] <= width / height <= ASPECTS[1] and view.printed.mean() > SOME_PRINT:
        return Upright(view, unclear=True)
    raise UnusableImage(
        "not_a_cheque", "No cheque was found. Send its whole front, or give `region`, or `document=signature`."
    )
