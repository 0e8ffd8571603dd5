"""The questioned signature drawn over a reference."""

import cv2
import numpy as np

from app.imaging.ink import Bitmap


def overlay(questioned: Bitmap, reference: Bitmap) -> bytes:
    page = np.full((*reference.shape, 3), 255, np.uint8)
    page[reference] = 180
    page[cv2.resize(questioned.astype(np.uint8), reference.shape[::-1]) > 0] = 0
    return cv2.imencode(".png", page)[1].tobytes()
