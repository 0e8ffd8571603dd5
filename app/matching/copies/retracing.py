"""Whether one pad trace is another sent again: moved, rescaled, retimed or jittered, but along the same path."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from app.imaging.ink import Trace
from app.matching.dynamics.warping import warped

_POINTS = 256
_ROUNDS, _HOPELESS = 3, 0.05  # A further round of fitting never brings so far a path near.
_STEP = 0.04  # Of the extent. Points nearer together than this are averaged, which is where jitter lives.
_SMOOTHING = 3  # Points. Jitter averages out over a stretch of the path, and a hand's own variation does not.


def departure(questioned: Trace, original: Trace) -> float:
    """How far one path strays from the other, in extents, once it is moved, turned and stretched to fit.

    Typically 0.06 between two signatures of one hand, and 0.005 between a copy and its original.
    """
    path, target = _path(questioned), _path(original)
    terms = np.vstack([path, np.ones(_POINTS)]).T
    across = np.gradient(target, axis=1)[::-1] * [[1], [-1]]
    across /= np.hypot(*across) + 1e-9
    for _ in range(_ROUNDS):
        ours, theirs = warped(path.astype(np.float32, order="C"), target.astype(np.float32, order="C"), 0.01)
        path = (terms @ np.linalg.lstsq(terms[ours], target.T[theirs])[0]).T
        misses = path[:, ours] - target[:, theirs]
        # A point may slide along the path by up to one step without leaving it.
        beside = (misses * across[:, theirs]).sum(axis=0)
        beyond = np.maximum(np.hypot(*misses) - np.hypot(*np.diff(target)).mean(), 0)
        strayed = float(np.abs(gaussian_filter1d(beside, _SMOOTHING)).mean() + beyond.mean())
        if strayed > _HOPELESS:
            break
    return strayed


def _path(trace: Trace) -> NDArray[np.float64]:
    """(2, _POINTS), evenly along the way, with the pen's jumps between strokes as part of it."""
    points = (trace.points[:, :2] - trace.points[:, :2].mean(axis=0)).astype(np.float64) / trace.extent
    points = _thinned(points)
    travelled = np.cumsum(np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T))
    marks = np.linspace(0, travelled[-1], _POINTS)
    path = np.array([np.interp(marks, travelled, axis) for axis in points.T])
    return np.asarray((path - path.mean(axis=1, keepdims=True)) / np.sqrt(path.var(axis=1).sum() + 1e-9))


@njit(cache=True, nogil=True)
def _thinned(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The middle of each run of points that lie close together. A resting pen that jitters would else travel far."""
    middles, count, members = points.copy(), 1, 1
    for x, y in points[1:]:
        middle = middles[count - 1]
        if np.hypot(x - middle[0], y - middle[1]) < _STEP:
            members += 1
            middle[0], middle[1] = middle[0] + (x - middle[0]) / members, middle[1] + (y - middle[1]) / members
        else:
            middles[count, 0], middles[count, 1], count, members = x, y, count + 1, 1
    return middles[:count]
