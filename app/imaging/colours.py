"""Ink of another colour than the pen's: a rubber stamp, or print that the signature runs through."""

import cv2
import numpy as np
from numpy.typing import NDArray

from app.imaging.bitmaps import Pieces, bounds, crop, grown, square, tight
from app.imaging.captions import LONG_ROW, find_captions
from app.imaging.frames import has_frame
from app.imaging.ink import Bitmap
from app.imaging.marks import Marks, otsu
from app.imaging.mend import bridge
from app.imaging.page.upright import Pixels

Tints = NDArray[np.float32]  # (…, 2): how much redder and bluer than the paper, for each unit of darkness.

DISTINCT = 0.17  # Between the tints of two inks. Black has 0, blue ballpoint about 0.3, a red stamp 0.5.
SMALLEST_SHARE = 0.02  # Less ink of another colour than this is fringing from the scanner or from JPEG.
SMALL_SHARE = 0.3
SHAPE, HUE, LIKE_PRINT = 4, 2, 1  # The weights of the evidence that an ink is not the pen's.
DARKER = 1.25
FEWEST_PIXELS = 100  # To tell a colour by.
POOLING = 5  # Pixels. JPEG keeps colour at half the resolution, and less well.


def keep_pen_colour(marks: Marks, writing: Bitmap, printed: Bitmap) -> tuple[Bitmap, bool]:
    """The pen's ink as colour shows it, and whether two colours are left that could each be the pen's."""
    if marks.darkness is None or not writing.any():
        return writing, False
    tints, two_inks = _tints(marks) if marks.page.pixels.ndim == 3 else None, False
    if tints is not None:
        writing, two_inks = _without_other_inks(marks.darkness, tints, writing, printed)
    return _reclaimed(marks.darkness, tints, writing, printed), two_inks


def _reclaimed(darkness: Pixels, tints: Tints | None, writing: Bitmap, printed: Bitmap) -> Bitmap:
    """Give back the strokes that went with print of a paler shade or another colour."""
    if np.count_nonzero(printed) < FEWEST_PIXELS or not writing.any():
        return writing
    like_pen = darkness > DARKER * np.median(cv2.dilate(darkness, square(3))[printed])
    if np.count_nonzero(like_pen & writing) < np.count_nonzero(writing) / 2:
        if tints is None:
            return writing
        pen, other = _usual(tints, writing), _usual(tints, printed)
        if np.hypot(*(pen - other)) < DISTINCT:
            return writing
        like_pen = tints @ (pen - other) > (0.6 * pen + 0.4 * other) @ (pen - other)
    pieces = Pieces.of(like_pen & printed)
    joined = pieces.area_in(grown(writing, 2)) > 0
    if pieces.area[~joined].sum() > 0.3 * pieces.area.sum():  # Some of the print is like the pen, then.
        return writing
    return bridge(writing | pieces.only(joined), printed, POOLING)


def _usual(tints: Tints, where: Bitmap) -> Tints:
    return np.asarray(np.median(tints.reshape(-1, 2)[np.flatnonzero(where)[::5]], axis=0))


def _without_other_inks(darkness: Pixels, tints: Tints, writing: Bitmap, printed: Bitmap) -> tuple[Bitmap, bool]:
    known_print = _usual(tints, printed) if np.count_nonzero(printed) >= FEWEST_PIXELS else None
    for _ in range(2):  # A card may have both print and a stamp.
        layers = _two_inks(tints, writing)
        if layers is None:
            break
        major, minor = sorted(layers, key=np.count_nonzero, reverse=True)
        share = np.count_nonzero(minor) / np.count_nonzero(writing)
        against_major = _print_evidence(major, minor, tints, known_print)
        against_minor = _print_evidence(minor, major, tints, known_print)
        if share < SMALL_SHARE and against_major < SHAPE:  # Hue alone does not make most of the writing print.
            paler = np.median(darkness[minor]) < 0.7 * np.median(darkness[major])
            against_major, against_minor = 0, against_minor + int(paler)
        if against_major == against_minor:
            return writing, bool(share > SMALL_SHARE or against_major)
        pen, other = (major, minor) if against_major < against_minor else (minor, major)
        writing = _without(other, pen, darkness)
    if known_print is not None and (like_print := _like_print(tints, writing, known_print)) is not None:
        writing = _without(like_print, writing & ~like_print, darkness, trust_colour=True)
    return writing, False


def _without(other: Bitmap, pen: Bitmap, darkness: Pixels, *, trust_colour: bool = False) -> Bitmap:
    # Where the pen crosses lighter print, it is still darker than that print ever is.
    darker = (pen | other) & (darkness > DARKER * np.percentile(darkness[other], 90))
    if not trust_colour and np.count_nonzero(pen & darker) > np.count_nonzero(pen) / 2:
        pen = pen & ~grown(other, POOLING)  # Darkness then tells better than colour.
    return bridge(_without_flecks(pen | darker, other & ~darker), other, POOLING + 2)


def _like_print(tints: Tints, writing: Bitmap, known_print: Tints) -> Bitmap | None:
    """With print to compare it to, a smaller difference of colour is enough, and a smaller share of the ink."""
    if np.count_nonzero(writing) < FEWEST_PIXELS:
        return None
    sample, pen = tints[writing], _usual(tints, writing)
    apart = float(np.hypot(*(known_print - pen)))
    if apart < DISTINCT / 2:
        return None
    towards_print = (sample - pen) @ (known_print - pen) / apart**2
    centre = min(
        0.0, float(np.median(np.append(towards_print[towards_print < 0.5], 0)))
    )  # The print pulled the first estimate.
    towards_print = (towards_print - centre) / (1 - centre)
    if np.percentile(towards_print, 15) < -0.3:  # The pen's own colour varies too much.
        return None
    layer = np.zeros_like(writing)
    layer[writing] = towards_print > 0.58
    pieces = Pieces.of(layer)
    patches = pieces.area >= POOLING**2
    return pieces.only(patches) if patches.any() else None


def _tints(marks: Marks) -> Tints:
    assert marks.darkness is not None
    luma, *chroma = cv2.split(cv2.cvtColor(marks.page.pixels, cv2.COLOR_RGB2YCrCb))
    plain = ~marks.bitmap[::4, ::4]
    plain[0, 0] = True
    paper_luma = max(float(np.median(luma[::4, ::4][plain])), 1)
    window = (POOLING, POOLING)
    light, dark = (cv2.boxFilter(plane, cv2.CV_32F, window) for plane in (luma, marks.darkness))
    absorbed = np.maximum(dark, 12) * np.maximum(light, 30) / np.maximum(255 - dark, 60)
    planes = []
    for plane in chroma:
        paper = (float(np.median(plane[::4, ::4][plain])) - 128) / paper_luma
        planes.append((cv2.boxFilter(plane, cv2.CV_32F, window) - 128 - paper * light) / absorbed)
    return np.asarray(cv2.merge(planes), np.float32)


def _two_inks(tints: Tints, writing: Bitmap) -> tuple[Bitmap, Bitmap] | None:
    """Split the writing along the direction in which its colour varies most, if it falls into two there."""
    sample = tints[writing]
    if len(sample) < FEWEST_PIXELS:
        return None
    few = sample[:: 1 + len(sample) // 4000]
    direction = np.linalg.eigh(np.cov(few.T))[1][:, 1]
    along = few @ direction
    low, high = np.percentile(along, (0.5, 99.5))
    if high - low < DISTINCT:
        return None
    levels = np.clip((along - low) * 255 / (high - low), 0, 255).astype(np.intp)
    upper = levels >= otsu(np.bincount(levels, minlength=256).astype(np.float64))
    share = min(upper.mean(), 1 - upper.mean())
    if share < SMALLEST_SHARE:
        return None
    first, second = np.median(few[upper], axis=0), np.median(few[~upper], axis=0)
    weaker, stronger = sorted((np.hypot(*first), np.hypot(*second)))
    # One pen is more vivid where it is pale, but keeps its hue, and passes through every shade between.
    one_hue = first @ second > 0.93 * weaker * stronger and weaker > 0.33 * stronger
    centres = np.median(along[upper]), np.median(along[~upper])
    between = np.mean(np.abs(along - np.mean(centres)) < (centres[0] - centres[1]) / 8)
    if np.hypot(*(first - second)) < DISTINCT or one_hue or between > 0.45 * share:
        return None
    layer = np.zeros_like(writing)
    layer[writing] = sample @ direction > np.mean(centres)
    return layer, writing & ~layer


def _print_evidence(layer: Bitmap, other: Bitmap, tints: Tints, known_print: Tints | None) -> int:
    """Shape counts for more than hue, since some people do sign in red or green."""
    tint = _usual(tints, layer)
    redder, bluer = tint
    pen_hue = np.hypot(redder, bluer) < DISTINCT or (bluer > 0 and redder < 0.25 * bluer)
    ink = tight(layer)
    lettered = sum(row.letters for row in find_captions(Pieces.of(ink), max(ink.shape) / 6, 0)) >= LONG_ROW
    whole = crop(layer | (other & grown(layer, POOLING)), bounds(layer))  # The other ink cuts gaps in a ring.
    like_print = known_print is not None and np.hypot(*(tint - known_print)) < 0.7 * DISTINCT
    return SHAPE * (lettered or has_frame(whole)) + HUE * (not pen_hue) + LIKE_PRINT * bool(like_print)


def _without_flecks(pen: Bitmap, other: Bitmap) -> Bitmap:
    """Drop the edges of the other ink, whose colour is too faint to be read rightly."""
    pieces = Pieces.of(pen)
    return pieces.only(pieces.area_in(grown(other, 2)) < 0.7 * pieces.area)
