"""A signature as a small half-tone image, for directed enumeration."""

import cv2
import numpy as np

from app.imaging.ink import Bitmap
from app.matching.frame import framed
from app.matching.search.directed import Images

_WIDTH, _HEIGHT = 32, 16
_PALEST, _DARKEST = 255, 30  # Formula 2 divides by intensities, so true black would outweigh all else.


def thumbnail(pixels: Bitmap) -> Images:
    density = cv2.GaussianBlur(framed(pixels, _WIDTH, _HEIGHT, 2.2), (0, 0), 0.7)
    darkness = np.minimum(np.sqrt(density * _WIDTH * _HEIGHT) / 2.2, 1)
    return np.asarray(_PALEST - (_PALEST - _DARKEST) * darkness, np.uint8).ravel()
