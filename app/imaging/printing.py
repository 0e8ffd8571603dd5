"""Marks to handwriting: the rules and captions are taken away."""

from dataclasses import dataclass

import numpy as np

from app.imaging.bitmaps import Choice, Pieces, grown
from app.imaging.captions import Caption, erase_captions, find_captions
from app.imaging.ink import Bitmap
from app.imaging.rules import Rules


@dataclass(frozen=True, eq=False)
class Separation:
    writing: Pieces
    rules: Rules
    captions: list[Caption]
    printed: Bitmap  # All that was taken away.
    traced: Bitmap | None  # Writing that was followed through a caption.


def remove_print(marks: Bitmap, rules: Rules, tallest_letter: float) -> Separation:
    pieces, traced = Pieces.of(rules.erased_from(marks)), None
    captions = find_captions(pieces, tallest_letter, rules.skew)
    if captions:
        rest, traced = erase_captions(pieces, captions)
        pieces = Pieces.of(rest)
    if rules.level or rules.upright:
        pieces = pieces.without(_offcuts(pieces, marks, rules))
    return Separation(pieces, rules, captions, marks & ~pieces.bitmap, traced)


def _offcuts(pieces: Pieces, marks: Bitmap, rules: Rules) -> Choice:
    """Crumbs along an erased rule, and the corners of a box, square or rounded."""
    thickness = max(line.thickness for line in rules.level + rules.upright)
    touching = pieces.area_in(grown(marks & ~pieces.bitmap, 1)) > 0
    crumbs = touching & (np.minimum(pieces.width, pieces.height) <= thickness + 1) & (pieces.area < 12 * thickness**2)
    ends = (
        [end for line in rules.level for end in line.ends],
        [end[::-1] for line in rules.upright for end in line.ends],
    )
    reach = 2 * thickness + 4
    at_end = [
        (
            (pieces.left - reach <= x)
            & (x <= pieces.right + reach)
            & (pieces.top - reach <= y)
            & (y <= pieces.bottom + reach)
        ).any(axis=0)
        for x, y in (np.reshape(points, (-1, 2)).T[:, :, None] for points in ends)
    ]
    slight = pieces.area <= 1.3 * thickness * (pieces.width + pieces.height)
    size = np.maximum(pieces.width, pieces.height)
    corners = slight & (
        (at_end[0] & at_end[1] & (size < 25 * thickness)) | ((at_end[0] | at_end[1]) & (size < 6 * thickness))
    )
    return np.asarray(crumbs | corners)
