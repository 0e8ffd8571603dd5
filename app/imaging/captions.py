"""Rows of print: small letters that stand on one line, and reach the same heights, more exactly than a hand's."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.bitmaps import Choice, Pieces, crop
from app.imaging.ink import Bitmap, Box
from app.imaging.mend import keep_crossing_strokes

SMALLEST_LETTER = 5  # Pixels high.
FEWEST_LETTERS = 4
LONG_ROW = 8  # No hand keeps so many letters in line.
MAX_LETTERS = 6000  # A full page of small print has about 4,000. More is noise, and is left to the quality gate.
LETTER_GAP = 2.5  # In letter heights: a space, and a letter such as g that hangs below the line.
ASCENT, DESCENT = 0.2, 0.4  # Room over the tallest letter and under the line, in letter heights.


@dataclass(frozen=True)
class Caption:
    left: int
    right: int
    foot: float  # The row that the letters stand on, where it would meet column 0.
    slope: float
    height: float
    letters: int

    def overlaps(self, other: "Caption") -> bool:
        x = (other.left + other.right) / 2
        apart = abs(self.foot - other.foot + (self.slope - other.slope) * x)
        return self.left < other.right and other.left < self.right and apart < min(self.height, other.height)

    def is_crossed(self, pieces: Pieces) -> bool:
        """Whether a stroke much taller than the letters runs through the row."""
        top = self.foot + self.slope * (self.left + self.right) / 2 - self.height
        labels = crop(pieces.labels, Box(self.left, int(top), self.right - self.left, int(self.height)))
        return bool((pieces.height[labels[labels > 0] - 1] > 1.6 * self.height).any())

    def holds(self, pieces: Pieces) -> Choice:
        """The pieces that lie wholly in the row: its letters, and also dots, commas and a short word beside it."""
        foot = self.foot + self.slope * (pieces.left + pieces.width / 2)
        level = (pieces.top >= foot - (1 + ASCENT) * self.height - 1) & (
            pieces.bottom <= foot + DESCENT * self.height + 1
        )
        stands = (np.abs(pieces.bottom - foot) <= 2) | (pieces.height < self.height / 2)
        reach = np.where(stands, LETTER_GAP, 0.7) * self.height
        return np.asarray(level & (pieces.right > self.left - reach) & (pieces.left < self.right + reach))


def find_captions(pieces: Pieces, tallest: float, skew: float) -> list[Caption]:
    """Rows of print that slope by about `skew`. Only a long row may have letters over `tallest` pixels high."""
    letters = np.flatnonzero(
        (pieces.height >= SMALLEST_LETTER) & (pieces.height <= 4 * tallest) & (pieces.width <= 6 * pieces.height)
    )
    if not FEWEST_LETTERS <= len(letters) <= MAX_LETTERS:
        return []
    letters = letters[np.argsort(pieces.left[letters], kind="stable")]
    edges = np.stack([side[letters] for side in (pieces.left, pieces.right, pieces.top, pieces.bottom)]).astype(float)
    rows = _rows(edges, skew)
    captions = (_caption(*edges[:, rows == row]) for row in np.flatnonzero(np.bincount(rows)[1:]) + 1)
    return [caption for caption in captions if caption and (caption.height <= tallest or caption.letters >= LONG_ROW)]


def _caption(
    left: NDArray[np.float64], right: NDArray[np.float64], top: NDArray[np.float64], bottom: NDArray[np.float64]
) -> Caption | None:
    middle = (left + right) / 2
    slope, foot = _foot(middle, bottom)
    if len(left) >= LONG_ROW:  # A bracket or a J may have been taken in, and would spoil the fit.
        off = np.abs(bottom - foot - slope * middle)
        middle, top, bottom = (values[off <= 3 * np.median(off) + 1] for values in (middle, top, bottom))
        slope, foot = _foot(middle, bottom)
    heights, count = bottom - top, len(bottom)
    height = np.sort(heights)[-1 - count // 8]
    # Type has two heights, of capitals and of small letters. A short row is given less benefit of the doubt.
    slack = 1 + height // 30
    alike = np.abs(heights[:, None] - heights) <= slack
    commonest = alike[alike.sum(axis=1).argmax()]
    second = alike[:, ~commonest].sum(axis=1).max()
    regular = commonest.sum() + (second if second > 1 or count > FEWEST_LETTERS else 0) >= 0.8 * count
    waver = (bottom - foot - slope * middle).std()
    on_line = waver <= min(0.7, (0.35 + 0.012 * height) * count / 6)
    gaps = (left[1:] - right[:-1]) / height
    set_close = np.count_nonzero((gaps > -0.08) & (gaps < 0.33)) >= 0.55 * len(gaps)
    # Spaced capitals and the MICR line are not set close, but are long and exact.
    exact = count >= LONG_ROW and waver <= 0.42 and commonest.sum() >= 0.6 * count
    dense = (right - left).sum() >= (0.35 if exact else 0.55) * (right.max() - left[0])
    # Letters of type are narrow, except where small ones have run together.
    narrow = count >= LONG_ROW or height <= 14 or (right - left).mean() <= 1.15 * height
    if not (regular and on_line and (set_close or exact) and dense and narrow):
        return None
    return Caption(int(left[0]), int(right.max()), foot, slope, float(height), count)


def _foot(middle: NDArray[np.float64], bottom: NDArray[np.float64]) -> tuple[float, float]:
    x = middle - middle.mean()
    slope = x @ bottom / max(x @ x, 1)
    return float(slope), float(bottom.mean() - slope * middle.mean())


@njit(cache=True, nogil=True)
def _rows(edges: NDArray[np.float64], skew: float) -> NDArray[np.int64]:
    """Number the rows from 1, for letters given from left to right. 0 marks a letter in no row."""
    left, right, top, bottom = edges[0], edges[1], edges[2], edges[3]
    rows, members, found = np.zeros(len(left), np.int64), np.zeros(len(left), np.int64), 0
    for first in range(len(left)):
        if rows[first]:
            continue
        origin, height, end = (left[first] + right[first]) / 2, bottom[first] - top[first], right[first]
        count, sum_x, sum_y, sum_xx, sum_xy = 1, 0.0, bottom[first], 0.0, 0.0
        members[0], slope, level = first, 0.0, bottom[first]
        for letter in range(first + 1, len(left)):
            if left[letter] > end + LETTER_GAP * height:
                break
            x = (left[letter] + right[letter]) / 2 - origin
            y, size = bottom[letter] - skew * x, bottom[letter] - top[letter]
            slack = 1.1 + 0.04 * height + 0.1 * (left[letter] - end + height) / count**2
            if rows[letter] or abs(y - level - slope * x) > slack or not 0.55 * height <= size <= 1.7 * height:
                continue
            members[count], count = letter, count + 1
            sum_x, sum_y, sum_xx, sum_xy = sum_x + x, sum_y + y, sum_xx + x * x, sum_xy + x * y
            slope = (sum_xy - sum_x * sum_y / count) / (sum_xx - sum_x * sum_x / count + height * height)
            level, height, end = (sum_y - slope * sum_x) / count, max(height, size), max(end, right[letter])
        if count >= FEWEST_LETTERS:
            found += 1
            for member in members[:count]:
                rows[member] = found
    return rows


def erase_captions(pieces: Pieces, captions: list[Caption]) -> tuple[Bitmap, Bitmap]:
    """What is left, and the part of it that was traced through print and so may be wrong."""
    printed = np.any([caption.holds(pieces) for caption in captions], axis=0)
    rest = pieces.only(~printed).copy()
    traced = np.zeros_like(rest)
    for caption in captions:
        # Letters that touch the signature were not found, and may be the row's first or last.
        reach = int(1.5 * caption.height)
        columns = np.arange(max(0, caption.left - reach), min(rest.shape[1], caption.right + reach))
        foot = np.rint(caption.foot + caption.slope * columns).astype(np.intp)
        rows = (foot + np.arange(-int(caption.height) - 3, 3)[:, None]).clip(0, rest.shape[0] - 1)
        near = (pieces.right > caption.left - caption.height / 2) & (pieces.left < caption.right + caption.height / 2)
        inked = rest[rows, columns]
        band = inked & near[pieces.labels[rows, columns] - 1]
        if band.any():
            traced[rows, columns] = kept = keep_crossing_strokes(np.ascontiguousarray(band))
            rest[rows, columns] = kept | (inked & ~band)
    return rest, traced & rest
