"""Print that cleaning left in two references. A hand never repeats a stroke exactly, and a form or a stamp does."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from app.imaging.bitmaps import Pieces, pen_width, tight
from app.imaging.ink import Bitmap
from app.matching.copies.pen_path import PenPath, pen_path
from app.matching.copies.repetition import misses_of, turning_at
from app.matching.strokes.features import Strokes
from app.matching.strokes.pairing import pair
from app.matching.strokes.skeleton import MARGIN, SPREAD, Floats

Flags = NDArray[np.bool_]

_NEIGHBOURS = 3  # Each reference is laid over this many before it, which bounds the work on a large profile.
# Lengths are in pixels at the standard size.
_IN_STEP, _FEWEST_IN_STEP = 2.5, 14  # How well, and how many, partners must fit one shift, turn and scale.
_EXACT = 0.55
_NEARBY, _MOSTLY = 12, 0.75  # A stroke repeats where this share of the points so near it do.
_ENOUGH_TURNS = 30  # Any hand repeats a straight stroke, so only bends and crossings count. A short word has this many.
_MOST_SCALE = 1.6  # Beyond it, the fit has shrunk one signature onto a stroke of the other.
_CRUMB = 4  # Squares of the pen's width.
_LEAST_LEFT = 0.2  # Of a signature. With less it is a copy of the other, which is not this module's matter.


def without_shared_print(inks: Sequence[Bitmap], strokes: Sequence[Strokes]) -> dict[int, Bitmap]:
    """What is left of each signature that has a part exactly in common with another."""
    path = cache(lambda index: pen_path(inks[index]))
    printed: dict[int, Flags] = {}
    for one in range(len(inks)):
        for other in range(max(0, one - _NEIGHBOURS), one):
            if (partners := _in_step(strokes[one], strokes[other])) is None:
                continue
            for (own, theirs), (here, there) in zip(
                ((one, other), (other, one)), (partners, partners[::-1]), strict=True
            ):
                repeated = _repeated(path(own), path(theirs), here + path(own).centre, there + path(theirs).centre)
                if repeated is None:
                    break
                printed[own] = printed.get(own, False) | repeated
    return {
        index: _erased(inks[index], path(index), flags)
        for index, flags in printed.items()
        if 1 - flags.mean() >= _LEAST_LEFT
    }


def _in_step(first: Strokes, second: Strokes) -> tuple[Floats, Floats] | None:
    forward = pair(first, second)[0].forward
    best = np.flatnonzero(forward.cost <= np.median(forward.cost))
    here, there = SPREAD * first.layers[0].places[best], SPREAD * second.layers[0].places[forward.number[best]]
    if len(best) < _FEWEST_IN_STEP:
        return None
    fits = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=_IN_STEP, maxIters=300)[1].ravel() > 0
    return (here[fits], there[fits]) if fits.sum() >= _FEWEST_IN_STEP else None


def _repeated(own: PenPath, theirs: PenPath, here: Floats, there: Floats) -> Flags | None:
    """Which of its samples the other has too, if enough do to be print."""
    places, nearest = own.samples[:, :2], cKDTree(theirs.points[:, :2])
    move = _rigid(here, there)
    for reach in (1.5, 1.0, 0.8):
        gaps, partners = nearest.query(_moved(places, move), distance_upper_bound=reach)
        if np.count_nonzero(close := gaps <= reach) < _FEWEST_IN_STEP:
            return None
        move = _rigid(places[close], theirs.points[partners[close], :2])
    if not 1 / _MOST_SCALE < abs(move[0]) < _MOST_SCALE:
        return None
    misses = misses_of(own.samples, _moved(places, move), theirs.points, theirs.numbers)
    turning = turning_at(own.samples)
    if (
        turning[misses < _EXACT].sum() < _ENOUGH_TURNS
        or turning[_in_runs(places, misses < _EXACT, _MOSTLY)].sum() < _ENOUGH_TURNS
    ):
        return None
    return _in_runs(places, misses < 1.5 * _EXACT, _MOSTLY / 2)  # Now that it is print, its ragged parts go too.


def _in_runs(places: Floats, flags: Flags, share: float) -> Flags:
    """The flagged places round which at least this share are flagged."""
    flagged, everywhere = (
        cKDTree(among).query_ball_point(places, _NEARBY, return_length=True) for among in (places[flags], places)
    )
    return np.asarray(flags & (flagged >= share * everywhere))


def _rigid(here: Floats, there: Floats) -> NDArray[np.complex128]:
    """The turn and scale, and the shift, that fit best. Points are complex numbers, which makes that a line."""
    source, target = (points @ np.array([1, 1j]) for points in (here, there))
    return np.asarray(np.linalg.lstsq(np.column_stack([source, np.ones(len(source))]), target)[0], np.complex128)


def _moved(places: Floats, move: NDArray[np.complex128]) -> NDArray[np.float64]:
    moved = move[0] * (places @ np.array([1, 1j])) + move[1]
    return np.column_stack([moved.real, moved.imag])


def _erased(ink: Bitmap, path: PenPath, printed: Flags) -> Bitmap:
    """Each pixel goes the way of the sample nearest to it."""
    rows, columns = np.nonzero(ink)
    scale = (np.array(path.ink.shape[::-1]) - 2 * MARGIN) / ink.shape[::-1]
    gone = printed[cKDTree(path.samples[:, :2]).query(np.column_stack([columns, rows]) * scale + MARGIN)[1]]
    left = ink.copy()
    left[rows[gone], columns[gone]] = False
    pieces = Pieces.of(left)
    return tight(pieces.only(pieces.area >= min(_CRUMB * pen_width(ink) ** 2, int(pieces.area.max()))))
