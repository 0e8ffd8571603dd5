"""Marks to handwriting: the rules and captions are taken away."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from app.imaging.baselines import find_baselines
from app.imaging.bitmaps import Choice, Pieces, grown
from app.imaging.captions import LONG_ROW, Caption, erase_captions, find_captions
from app.imaging.ink import Bitmap
from app.imaging.lines import Line
from app.imaging.rules import PARALLEL, Rules
from app.imaging.tracing import Floats


@dataclass(frozen=True, eq=False)
class Separation:
    writing: Pieces
    rules: Rules
    captions: list[Caption]
    unruled: Bitmap  # The marks less the rules.
    printed: Bitmap  # All that was taken away.
    traced: Bitmap | None  # Writing that was followed through a caption.


def remove_print(marks: Bitmap, rules: Rules, tallest_letter: float) -> Separation:
    unruled = rules.erased_from(marks)
    pieces, traced = Pieces.of(unruled), None
    captions = _rows_of_print(pieces, tallest_letter, rules.skew)
    if captions:
        rest, traced = erase_captions(pieces, captions)
        pieces = Pieces.of(rest)
    if rules:
        pieces = pieces.without(_offcuts(pieces, marks, rules))
    return Separation(pieces, rules, captions, unruled, marks & ~pieces.bitmap, traced)


def _rows_of_print(pieces: Pieces, tallest: float, skew: float) -> list[Caption]:
    counted = find_captions(pieces, tallest, skew)
    rows = find_baselines(pieces.bitmap, tallest, skew)
    longest = max(counted, key=lambda caption: caption.letters, default=None)
    if longest and abs(longest.slope - skew) > PARALLEL / 2:  # A rubber stamp is seldom set down square.
        rows += find_baselines(pieces.bitmap, tallest, longest.slope)
    # A few neat letters in the midst of handwriting are more likely part of it.
    captions = [
        caption
        for caption in counted
        if caption.letters >= LONG_ROW or any(caption.overlaps(row) for row in rows) or not caption.is_crossed(pieces)
    ]
    for row in rows:
        captions = _including(captions, row)
    return captions


def _including(captions: list[Caption], row: Caption) -> list[Caption]:
    """Counted letters place a row more exactly, but its tips show more of its length."""
    parts = [caption for caption in captions if caption.overlaps(row)]
    if not parts:
        return [*captions, row]
    left, right = min(part.left for part in (*parts, row)), max(part.right for part in (*parts, row))
    height = max(part.height for part in (*parts, row))
    best = max(parts, key=lambda part: part.letters)
    whole = replace(best if best.letters >= row.letters else row, left=left, right=right, height=height)
    return [*(caption for caption in captions if caption not in parts), whole]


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
    x, y = pieces.left + pieces.width / 2, pieces.top + pieces.height / 2
    for line in rules.level:
        crumbs |= _lie_along(line, x, y, pieces.width, pieces.height)
    for line in rules.upright:
        crumbs |= _lie_along(line, y, x, pieces.height, pieces.width)
    return np.asarray(crumbs | corners)


def _lie_along(line: Line, x: Floats, y: Floats, length: NDArray[np.int32], breadth: NDArray[np.int32]) -> Choice:
    """Dashes and stretches of a line that its trace missed, also some way past its ends."""
    centre = (line.start + line.end) / 2
    off = np.abs(y - 0.5 - line.row - line.slope * (x - centre)) + (breadth - abs(line.slope) * length) / 2
    return np.asarray((off <= line.thickness + 2) & (np.abs(x - centre) <= line.length))
