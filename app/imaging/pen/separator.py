"""The ink of one signature, without the print and the other handwriting round it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from app.imaging.bitmaps import Pieces, bounds, grown, padded, tight
from app.imaging.finish.dust import remove_dust
from app.imaging.ink import Bitmap, Box
from app.imaging.page.marks import Marks, find_marks
from app.imaging.page.upright import Page
from app.imaging.pen.networks import logits
from app.imaging.pen.overview import Overview
from app.imaging.pen.places import Place
from app.imaging.pen.planes import reduced, separator_planes
from app.imaging.pen.second_looks import by_colour, has_letters

SURROUND = 3  # Cells round a place, for the tails that the locator missed and to see print for what it is.
# The separator is shown a place at a size within these, which are 3 by 1.5 cm and 7 by 2.5 cm at 200 dpi.
FEWEST_PIXELS, MOST_PIXELS = 28_000, 100_000
WORD_SPACE = 0.15  # Of a place's width: looked at on either side, for a word that the locator missed.
FURTHER = 0.6  # Of the ink's size: looked at in a second try, where it runs on.
CLAIMED = 0.1  # The locator's mean chance over a piece.
CLEARLY_PEN, A_LETTER = 1.5, 0.015  # The separator's mean log odds over a piece, and its share of the signature.
DARK = 0.25
# Log odds added where the locator sees the signature and no print. It sees more of a long stroke or a wide loop.
WHERE_UNPRINTED = 1.5
# Shares of a piece of ink. Between them it is two hands' strokes that touch, and is cut where the locator says.
MOSTLY_OWN, MOSTLY_OTHERS = 0.85, 0.15


@dataclass(frozen=True, eq=False)
class Handwriting:
    page: Page  # The part of the page that `ink` lies over, pixel for pixel.
    ink: Bitmap
    bitonal: bool
    unsure: float = 0  # The networks' own estimate of the pixels that they got wrong, as a share of the ink.
    chance: float = 1  # That it is a signature.
    printed: bool = False  # Whether what was taken away has letters, or a colour of its own.
    parts: tuple[Bitmap, ...] = ()  # Side by side, if each could be a signature by itself.

    @classmethod
    def of(cls, marks: Marks, ink: Bitmap, unsure: float = 0, chance: float = 1, printed: bool = False) -> Handwriting:
        return cls(marks.page.cropped(bounds(ink)), tight(ink), marks.darkness is None, unsure, chance, printed)


def separate(view: Overview, place: Place, alone: bool = False) -> Handwriting | None:
    """None where the pen left nothing in that place. `alone` says that there may be no print at all."""
    x, y, width, height = padded(place.cells, SURROUND)
    beside = round(WORD_SPACE * place.cells.width)
    box = view.on_page(Box(x - beside, y, width + 2 * beside, height))
    if (found := _within(view, place, box, alone)) and (wider := _room_for(found, box, view)) != box:
        found = _within(view, place, wider, alone)
    return found and found[0]


def _within(view: Overview, place: Place, box: Box, alone: bool) -> tuple[Handwriting, Box] | None:
    """With the place of its ink in the box."""
    window = view.page.cropped(box)
    scale = math.sqrt(min(max(box.area, min(FEWEST_PIXELS, 4 * box.area)), MOST_PIXELS) / box.area)
    width, height = max(1, round(scale * box.width)), max(1, round(scale * box.height))
    planes = separator_planes(reduced(window.pixels, (width, height)))
    unprinted = view.over(place.own * (1 - view.printed), box, (width, height))
    odds = logits("separator", planes)[0, :height, :width] + WHERE_UNPRINTED * unprinted
    dark = (planes := planes[:, :height, :width])[0] > DARK
    colour = by_colour(planes, odds, dark) if window.pixels.ndim == 3 else None
    printed = colour is not None or (alone and has_letters(dark & (odds < 0)))
    if colour is not None:  # A stroke's pale edge has neither colour, so it follows the stroke.
        odds += np.where(dark, colour, np.minimum(colour, 0) * ~grown(dark & (odds + colour > 0), 2))
    marks = find_marks(window, pen=cv2.resize(odds, (box.width, box.height)) > 0)
    if not marks.bitmap.any() or not (own := _own_ink(view, place, box, Pieces.of(marks.bitmap), odds)).any():
        return None
    ink = remove_dust(Pieces.of(own))
    near = grown(cv2.resize(ink.view(np.uint8) * 255, (width, height), interpolation=cv2.INTER_LINEAR) > 0, 6)
    chances = expit(odds[near & dark])
    unsure = float(np.minimum(chances, 1 - chances).sum() / max(chances.sum(), 1))
    return Handwriting.of(marks, ink, unsure, place.chance, printed), bounds(ink)


def _room_for(found: tuple[Handwriting, Box], box: Box, view: Overview) -> Box:
    """The box, larger on each side that the ink runs up to. The locator often misses a last word or a wide loop."""
    ink, (rows, columns) = found[1], view.page.pixels.shape[:2]
    gaps = ink.x, ink.y, box.width - ink.x - ink.width, box.height - ink.y - ink.height
    left, top, right, bottom = (round(FURTHER * side) * (gap <= 2) for gap, side in zip(gaps, ink[2:] * 2, strict=True))
    x, y = max(0, box.x - left), max(0, box.y - top)
    return Box(x, y, min(columns, box.x + box.width + right) - x, min(rows, box.y + box.height + bottom) - y)


def _own_ink(view: Overview, place: Place, box: Box, pen: Pieces, odds: NDArray[np.floating]) -> Bitmap:
    """The locator's cells are coarse, so they vote on whole pieces."""
    inked, shape = np.flatnonzero(pen.bitmap), pen.bitmap.shape
    piece = pen.labels.ravel()[inked] - 1
    own, others = (view.at(chances, box, shape, inked) for chances in (place.own, place.others))
    pens = cv2.resize(odds, shape[::-1]).ravel()[inked]
    for_it, against, sure = (np.bincount(piece, votes, len(pen)) for votes in (own, others, pens))
    share = np.where(for_it > CLAIMED * pen.area, for_it / np.maximum(for_it + against, 1e-6), 0)
    if (voted := share > MOSTLY_OTHERS).any():
        # Clear handwriting on the same line that nothing else claims is more of the signature.
        line, middles = pen.box(voted), pen.top + pen.height / 2
        unclaimed = (
            (against < CLAIMED * pen.area)
            & (sure > CLEARLY_PEN * pen.area)
            & (pen.area > A_LETTER * pen.area[voted].sum())
        )
        share[unclaimed & (middles > line.y) & (middles < line.y + line.height)] = 1
    ink = np.zeros(shape, bool)
    ink.ravel()[inked] = (share[piece] > MOSTLY_OWN) | ((share[piece] > MOSTLY_OTHERS) & (own >= others))
    return ink
