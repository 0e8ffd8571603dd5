"""A signature in 120 bytes: which way the strokes run in each part. It shortlists, and never decides."""

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.ink import Bitmap
from app.matching.frame import Density, framed

Sketches = NDArray[np.uint8]  # (count, SIZE)
_COLUMNS, _ROWS, _DIRECTIONS = 6, 4, 5
SIZE = _COLUMNS * _ROWS * _DIRECTIONS
LENGTH = 1000  # Of every sketch, as a vector.


def sketch(pixels: Bitmap) -> bytes:
    density = cv2.GaussianBlur(framed(pixels, 96, 48, 2.2), (0, 0), 1.0)
    # The root keeps a dense scribble from outweighing the thin strokes around it.
    return _pooled(np.sqrt(density, dtype=np.float32), _COLUMNS, _ROWS, _DIRECTIONS).tobytes()


def stacked(sketches: list[bytes]) -> Sketches:
    return np.frombuffer(bytearray().join(sketches), np.uint8).reshape(-1, SIZE)


def squared_distances(one: bytes, many: Sketches) -> NDArray[np.int32]:
    return _squared_distances(stacked([one])[0], many)


@njit(cache=True, nogil=True)
def _squared_distances(one: Sketches, many: Sketches) -> NDArray[np.int32]:
    distances = np.empty(len(many), np.int32)
    for row in range(len(many)):
        total = np.int32(0)
        for place in range(SIZE):
            step = np.int16(np.int16(many[row, place]) - np.int16(one[place]))
            total = np.int32(total + np.int32(step) * np.int32(step))
        distances[row] = total
    return distances


@njit(cache=True, nogil=True)
def _pooled(density: Density, columns: int, rows: int, directions: int) -> Sketches:
    """Each gradient is shared between its nearest cells and directions, so that a small shift changes little."""
    height, width = density.shape
    cells = np.zeros((rows + 2, columns + 2, directions), np.float32)
    for y in range(1, height - 1):
        row, down = divmod((y + 0.5) * rows / height + 0.5, 1.0)
        for x in range(1, width - 1):
            dx, dy = density[y, x + 1] - density[y, x - 1], density[y + 1, x] - density[y - 1, x]
            strength = np.sqrt(dx * dx + dy * dy)
            if strength < 1e-6:
                continue
            u, angle = (x + 0.5) * columns / width + 0.5, (np.arctan2(dy, dx) / np.pi + 1) * directions
            right, turn = u - int(u), angle - int(angle)
            for i, along in enumerate((1 - right, right)):
                for j, across in enumerate((1 - down, down)):
                    share = strength * along * across
                    cells[int(row) + j, int(u) + i, int(angle) % directions] += share * (1 - turn)
                    cells[int(row) + j, int(u) + i, (int(angle) + 1) % directions] += share * turn
    inner = cells[1:-1, 1:-1].copy().ravel()
    code: Sketches = np.minimum(np.sqrt(inner / max(float(inner.sum()), 1e-12)) * LENGTH + 0.5, 255).astype(np.uint8)
    return code
