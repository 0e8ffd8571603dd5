"""A signature as a fax machine, a coarse scanner or a fat pen would have delivered it."""

import cv2
import numpy as np

from app.imaging.ink import Bitmap, Ink

_DPI = 300  # Of the result.


def rescanned(ink: Ink, rng: np.random.Generator) -> Bitmap:
    page = np.pad(ink.pixels, 8) * np.uint8(255)
    inches = np.array(page.shape[::-1]) / ink.dpi
    down = rng.uniform(90, 150)
    size = np.ceil(inches * (rng.choice([down, 200]), down)).astype(int).tolist()
    coarse = cv2.resize(page, size, interpolation=cv2.INTER_AREA)
    bitonal = (coarse > rng.uniform(50, 120)) * np.uint8(255)
    enlarged = cv2.resize(bitonal, np.ceil(inches * _DPI).astype(int).tolist(), interpolation=cv2.INTER_LINEAR)
    pixels: Bitmap = cv2.GaussianBlur(enlarged, (0, 0), 1) > rng.uniform(90, 130)
    return pixels if pixels.any() else ink.pixels
