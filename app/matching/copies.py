"""Is this the same stroke of the pen again? A hand never repeats itself as closely as a scanner does."""

import cv2
import numpy as np

from app.imaging.ink import Bitmap
from app.matching.frame import framed
from app.matching.sketch import LENGTH, Sketches, squared_distances

_SKETCH_GAP = (0.16 * LENGTH) ** 2
_MOST_SUSPECTS = 2
_COPY_CORRELATION = 0.9


def suspects(sketch: bytes, others: Sketches) -> list[int]:
    """The few others worth a closer look, nearest first."""
    gaps = squared_distances(sketch, others)
    return [int(index) for index in np.argsort(gaps, kind="stable")[:_MOST_SUSPECTS] if gaps[index] <= _SKETCH_GAP]


def is_copy(a: Bitmap, b: Bitmap) -> bool:
    return likeness(a, b) >= _COPY_CORRELATION


def likeness(a: Bitmap, b: Bitmap) -> float:
    first, second = framed(a, 192, 96, 2.4), framed(b, 192, 96, 2.4)
    return float(
        np.corrcoef(cv2.GaussianBlur(first, (0, 0), 1).ravel(), cv2.GaussianBlur(second, (0, 0), 1).ravel())[0, 1]
    )
