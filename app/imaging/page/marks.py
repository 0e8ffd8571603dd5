"""Pixels to marks: everything darker than the paper around it, whether pen, print or dust."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from app.imaging.bitmaps import Pieces, as_bytes, bounds, crop, grown, padded, pen_width, square
from app.imaging.ink import Bitmap, Box
from app.imaging.page.upright import Page, Pixels, resized, to_grey

FAINTEST_INK = 20  # Darkness, out of 255. Show-through and creases stay under it.
DARKEST_PAPER = 40  # Grey level. Below it lies the scanner's lid or the desk, where ratios are only noise.
DEEPEST_SHADE = 0.4  # Of the paper's usual brightness.
EDGE = 0.45  # A stroke ends where it is this share as dark as its middle, however pale it is.
FADING = 0.16  # A lifting pen is followed down to this share of its usual darkness.
MAX_FAINT = 0.8  # Faint marks for each clear one.
GRAIN_TILE = 16  # Pixels. Small enough that some tiles hold only paper, even in a tight crop.
COARSE_PEN = 3.0  # Pixels. The grey edges of a thinner stroke hold shape that a threshold would lose.
AMPLE_PIXELS = 1_500_000


@dataclass(frozen=True, eq=False)
class Marks:
    page: Page
    bitmap: Bitmap
    darkness: Pixels | None = None  # 0 on paper, 255 for black. None where the page was bitonal already.

    def cropped(self, box: Box) -> Marks:
        darkness = None if self.darkness is None else np.ascontiguousarray(crop(self.darkness, box))
        return Marks(self.page.cropped(box), np.ascontiguousarray(crop(self.bitmap, box)), darkness)


def positive(page: Page) -> Page:
    """Dark on light. A page of two shades becomes black and white, with the rarer shade as its ink."""
    grey = to_grey(page.pixels)
    if (bitmap := _bitonal(grey)) is not None:
        return replace(page, pixels=as_bytes(~bitmap) * np.uint8(255), bitonal=True)
    return replace(page, pixels=~page.pixels) if _is_negative(grey) else page


def find_marks(page: Page, pen: Bitmap | None = None) -> Marks:
    """Of a positive page. Where the pen's pixels are known, all others are taken for paper."""
    if page.bitonal:
        return Marks(page, page.pixels == 0 if pen is None else (page.pixels == 0) & pen)
    darkness = measure_darkness(to_grey(page.pixels))
    if pen is not None:
        darkness *= pen
    if _is_close_up(darkness):
        return _thresholded(page.resized(0.5), resized(darkness, 0.5))
    marks = _thresholded(page, darkness)
    room = min(3, math.isqrt(AMPLE_PIXELS // darkness.size))
    if room > 1 and 0 < (width := pen_width(marks.bitmap)) < COARSE_PEN:
        factor = min(room, math.ceil(COARSE_PEN / width))
        return _thresholded(page.resized(factor), resized(darkness, factor))
    return marks


def faint_marks(marks: Marks) -> Bitmap:
    """With everything that stands out from the paper's grain, and is no speck."""
    assert marks.darkness is not None
    pieces = Pieces.of(marks.bitmap | (marks.darkness > max(FAINTEST_INK, 2 * _grain(marks.darkness))))
    return pieces.only(pieces.area >= pieces.area.max() / 50)


def _is_close_up(darkness: Pixels) -> bool:
    """Whether the strokes are so wide that a quarter of the pixels show them as well."""
    if darkness.size < AMPLE_PIXELS:
        return False
    sample = np.ascontiguousarray(darkness[::2, ::2])
    return pen_width(sample > max(FAINTEST_INK, EDGE * ink_level(sample))) > 1.1 * COARSE_PEN


def _thresholded(page: Page, darkness: Pixels) -> Marks:
    darkness = np.asarray(cv2.GaussianBlur(darkness, (3, 3), 0.6), np.uint8)
    return Marks(page, threshold(darkness, ink_level(darkness)), darkness)


def _bitonal(grey: Pixels) -> Bitmap | None:
    """The rarer shade of a page that has at most two, pixel for pixel."""
    low, high = grey.min(), grey.max()
    row = grey[len(grey) // 2]
    if ((row != low) & (row != high)).any():  # Settles it for nearly every grey page.
        return None
    dark = grey == low
    count = np.count_nonzero(dark)
    if low != high and count + np.count_nonzero(grey == high) < grey.size:
        return None
    return np.asarray(dark if 2 * count <= grey.size else ~dark)


def _is_negative(grey: Pixels) -> bool:
    """Whether thin detail is lighter than its ground. Overall brightness cannot tell: it may be a dark desk's."""
    step = max(1, math.isqrt(grey.size // 20_000))
    sample = np.ascontiguousarray(grey[::step, ::step])
    if np.median(sample) > 180:
        return False
    detail = sample.astype(np.float32) - cv2.medianBlur(sample, 11)
    return bool((detail * detail * detail).sum() > 0)


def measure_darkness(grey: Pixels) -> Pixels:
    """The share of the paper's light that each pixel takes away, which a shadow or a tint does not change."""
    step = max(2, round(math.sqrt(grey.size) / 300))
    small = cv2.resize(grey, (-(-grey.shape[1] // step), -(-grey.shape[0] // step)), interpolation=cv2.INTER_LINEAR)
    # Closing wipes out strokes narrower than its window, and leaves the edge of a shadow where it is.
    closed = np.asarray(cv2.morphologyEx(cv2.blur(small, (2, 2)), cv2.MORPH_CLOSE, square(17)), np.uint8)
    paper = cv2.resize(_without_blots(closed), grey.shape[::-1], interpolation=cv2.INTER_LINEAR)
    darkness = cv2.divide(cv2.subtract(paper, grey), np.maximum(paper, DARKEST_PAPER), scale=255)
    # Closing follows the brightest grain, so plain paper comes out slightly dark.
    plain = np.uint8(np.median(darkness[:: 2 * step, :: 2 * step]))
    return np.asarray(cv2.subtract(darkness, np.full_like(darkness, plain)), np.uint8)


def _without_blots(paper: Pixels) -> Pixels:
    """A very dark patch is ink, not shade, unless it comes in from the edge of the picture."""
    usual = np.median(paper[::4, ::4])
    if paper.min() >= DEEPEST_SHADE * usual:
        return paper
    dark = Pieces.of(paper < DEEPEST_SHADE * usual)
    inside = np.maximum(*dark.overhang_of(padded(Box(0, 0, *paper.shape[::-1]), -1))) <= 0
    return np.where(grown(dark.only(inside), 2), np.uint8(usual), paper)


def ink_level(darkness: Pixels) -> float:
    """How dark the middle of a usual stroke is."""
    step = 1 + darkness.size // 500_000  # A sample of the rows tells as much.
    counts = cv2.calcHist([darkness[::step]], [0], None, [256], [0, 256]).ravel()
    split = otsu(counts.astype(np.float64))
    ink = np.cumsum(counts[split:])
    return float(split + np.searchsorted(ink, 0.7 * ink[-1]))


def otsu(counts: NDArray[np.float64]) -> int:
    """The first level of the darker of two classes. OpenCV's own takes no histogram."""
    below, mass = np.cumsum(counts), np.cumsum(counts * np.arange(256))
    spread = (mass[-1] * below - mass * below[-1]) ** 2 / np.maximum(below * (below[-1] - below), 1)
    return int(np.argmax(spread[:-1])) + 1


def threshold(darkness: Pixels, level: float, *, patterned: bool = False) -> Bitmap:
    """Each stroke at its own width, pale stretches included, provided that somewhere it is clearly ink."""
    faintest = EDGE * level if patterned else min(max(FADING * level, 1.5 * _grain(darkness)), EDGE * level)
    floor = max(FAINTEST_INK / 2, faintest)
    ceiling = 255 if patterned else max(floor, EDGE * level)
    edges = np.clip(EDGE * np.arange(256), floor, ceiling).astype(np.uint8)
    bitmap, clear = np.zeros(darkness.shape, bool), darkness > max(FAINTEST_INK, 0.5 * level, 1.4 * floor)
    box = bounds(clear)
    box = padded(box, 40 + max(box.width, box.height) // 8)  # Most of a photo is empty paper.
    near, clear = crop(darkness, box), np.ascontiguousarray(crop(clear, box))
    pieces = Pieces.of(near > cv2.LUT(cv2.dilate(near, square(5)), edges))
    # A pen fades for a short way. A web of faint lines round it is the paper's pattern.
    if not patterned and np.count_nonzero(pieces.bitmap & ~grown(clear, 2)) > MAX_FAINT * np.count_nonzero(clear):
        return threshold(darkness, level, patterned=True)
    crop(bitmap, box)[:] = pieces.only(pieces.area_in(clear) > 0)
    return bitmap


def _grain(darkness: Pixels) -> float:
    """How dark the paper's own noise or pattern gets."""
    peaks = cv2.dilate(darkness[::2, ::2], square(GRAIN_TILE // 2))[:: GRAIN_TILE // 2, :: GRAIN_TILE // 2]
    return float(np.percentile(peaks, 30))
