"""The centre line of a signature at its standard size, smoothed to a fraction of a pixel."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.ink import Bitmap
from app.matching.strokes import skeleton
from app.matching.strokes.skeleton import Floats, Grey

_REACH = 4  # Pixels of the line on each side that settle a point's place and direction.
_NEARNESS = np.exp(-0.5 * (np.hypot(*np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]) / 1.7) ** 2)
_GAP = 3.0
_MOST_SAMPLES = 900  # It bounds the work on a dense scribble.


class PenPath(NamedTuple):
    points: Floats  # (pixels, 4): x, y, and the unit vector across the stroke.
    numbers: NDArray[np.int32]  # The image, with each point's number at its pixel and -1 elsewhere.
    samples: Floats  # Points a few pixels apart, from left to right.
    centre: Floats
    ink: Grey


def pen_path(pixels: Bitmap) -> PenPath:
    ink = skeleton.standard_size(pixels)
    line, gap = skeleton.centre_line(ink), _GAP
    on_line = skeleton.line_points(line)
    points, numbers = _smoothed(line, on_line)
    while len(spaced := skeleton.spaced(on_line, gap).astype(int)) > _MOST_SAMPLES:
        gap *= 1.2
    return PenPath(points, numbers, points[numbers[spaced[:, 1], spaced[:, 0]]], on_line.mean(axis=0), ink)


@njit(cache=True, nogil=True, fastmath=True)
def _smoothed(line: Grey, on_line: Floats) -> tuple[Floats, NDArray[np.int32]]:
    points, numbers = np.empty((len(on_line), 4), np.float32), np.full(line.shape, -1, np.int32)
    for number in range(len(on_line)):
        x, y = int(on_line[number, 0]), int(on_line[number, 1])
        total = mean_u = mean_v = uu = uv = vv = 0.0
        for v in range(max(-_REACH, -y), min(_REACH + 1, line.shape[0] - y)):
            for u in range(max(-_REACH, -x), min(_REACH + 1, line.shape[1] - x)):
                if line[y + v, x + u]:
                    w = _NEARNESS[v + _REACH, u + _REACH]
                    total, mean_u, mean_v = total + w, mean_u + w * u, mean_v + w * v
                    uu, uv, vv = uu + w * u * u, uv + w * u * v, vv + w * v * v
        mean_u, mean_v = mean_u / total, mean_v / total
        angle = np.arctan2(2 * (uv / total - mean_u * mean_v), (uu - vv) / total - mean_u**2 + mean_v**2) / 2
        points[number] = x + mean_u, y + mean_v, -np.sin(angle), np.cos(angle)
        numbers[y, x] = number
    return points, numbers
