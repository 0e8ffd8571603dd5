"""The ink of one signature, without the print and the other handwriting round it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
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

SURROUND = 3  # Cells round a place, for the tails that the locator missed and to see print for what it is.
# The separator is shown a place at a size within these, which are 3 by 1.5 cm and 7 by 2.5 cm at 200 dpi.
FEWEST_PIXELS, MOST_PIXELS = 28_000, 100_000
DARK = 0.25
# Log odds added for the pen. Training shows it far more print across a signature than cheques have; and only the
# locator sees enough to tell a long stroke or a wide loop from a rule or a ring.
FOR_THE_PEN, WHERE_UNPRINTED = 0.5, 2.5
# Shares of a piece of ink. Between them it is two hands' strokes that touch, and is cut where the locator says.
MOSTLY_OWN, MOSTLY_OTHERS = 0.85, 0.15


@dataclass(frozen=True, eq=False)
class Handwriting:
    page: Page  # The part of the page that `ink` lies over, pixel for pixel.
    ink: Bitmap
    bitonal: bool
    unsure: float = 0  # The networks' own estimate of the pixels that they got wrong, as a share of the ink.
    chance: float = 1  # That it is a signature.

    @classmethod
    def of(cls, marks: Marks, ink: Bitmap, unsure: float = 0, chance: float = 1) -> Handwriting:
        return cls(marks.page.cropped(bounds(ink)), tight(ink), marks.darkness is None, unsure, chance)


def separate(view: Overview, place: Place) -> Handwriting | None:
    """None where the pen left nothing in that place."""
    box = view.on_page(padded(place.cells, SURROUND))
    window = view.page.cropped(box)
    scale = math.sqrt(min(max(box.area, min(FEWEST_PIXELS, 4 * box.area)), MOST_PIXELS) / box.area)
    width, height = max(1, round(scale * box.width)), max(1, round(scale * box.height))
    planes = separator_planes(reduced(window.pixels, (width, height)))
    unprinted = view.over(place.own * (1 - view.printed), box, (width, height))
    odds = logits("separator", planes)[0, :height, :width] + FOR_THE_PEN + WHERE_UNPRINTED * unprinted
    marks = find_marks(window, pen=cv2.resize(odds, (box.width, box.height)) > 0)
    if not marks.bitmap.any() or not (own := _own_ink(view, place, box, Pieces.of(marks.bitmap))).any():
        return None
    ink = remove_dust(Pieces.of(own))
    near = grown(cv2.resize(ink.view(np.uint8) * 255, (width, height), interpolation=cv2.INTER_LINEAR) > 0, 6)
    chances = expit(odds[near & (planes[0, :height, :width] > DARK)])
    unsure = float(np.minimum(chances, 1 - chances).sum() / max(chances.sum(), 1))
    return Handwriting.of(marks, ink, unsure, place.chance)


def _own_ink(view: Overview, place: Place, box: Box, pen: Pieces) -> Bitmap:
    """The locator's cells are coarse, so they vote on whole pieces."""
    inked, shape = np.flatnonzero(pen.bitmap), pen.bitmap.shape
    piece = pen.labels.ravel()[inked] - 1
    own, others = (view.at(chances, box, shape, inked) for chances in (place.own, place.others))
    for_it, against = (np.bincount(piece, votes, len(pen)) for votes in (own, others))
    share = np.where(for_it > 0.1 * pen.area, for_it / np.maximum(for_it + against, 1e-6), 0)[piece]
    ink = np.zeros(shape, bool)
    ink.ravel()[inked] = (share > MOSTLY_OWN) | ((share > MOSTLY_OTHERS) & (own >= others))
    return ink
