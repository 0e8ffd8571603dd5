"""Pixels as the two networks take them. Training calls these too, so it sees what the service will."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from app.imaging.bitmaps import square
from app.imaging.page.upright import Pixels

Planes = NDArray[np.float32]  # (planes, rows, columns)

# Pixels of the overview. A cheque is then 60 to 75 dpi, and an A4 card 45: enough to see what kind each mark is.
OVERVIEW_AREA = {"signature": 18_000, "cheque": 90_000, "card": 200_000}
MARGIN = 8  # Of blank round an overview, so that a mark at the edge looks like any other.
CELL = 4  # The locator answers once for this many pixels of the overview, each way.
LOCATOR_STRIDE, SEPARATOR_STRIDE = 32, 16  # Each network halves its input until one pixel stands for this many.
DIMMEST_PAPER = 60  # Grey level. Below it lies the desk, where ratios are only noise.
_LEVELS = np.arange(256, dtype=np.float32) / 255
_LIFTED = 1.3 * _LEVELS / (_LEVELS + 0.3)  # A pale, thin stroke is all but gone once it is reduced.


def overview_size(height: int, width: int, area: int) -> tuple[int, int]:
    """Width and height. Neither side may outgrow the area's own, or a sliver of a page would cost without limit."""
    fit = min(math.sqrt(area / (height * width)), 4 * math.sqrt(area) / max(height, width))
    return max(1, round(width * fit)), max(1, round(height * fit))


def reduced(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Halving is several times quicker than OpenCV's general averaging, and as good."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
        pixels = np.asarray(cv2.resize(pixels[: 2 * height, : 2 * width], (width, height)), np.uint8)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def locator_planes(overview: Pixels) -> Planes:
    """Fine detail, broad shade, and each pixel's place across and down the page."""
    height, width = overview.shape
    planes = _blank(4, height + 2 * MARGIN, width + 2 * MARGIN, LOCATOR_STRIDE)
    page = planes[:, MARGIN : MARGIN + height, MARGIN : MARGIN + width]
    page[0] = cv2.LUT(darkness(overview, 11), _LIFTED)
    page[1] = cv2.LUT(overview, 1 - _LEVELS * (255 / max(int(overview.max()), DIMMEST_PAPER)))
    page[2] = np.linspace(-0.5, 0.5, width, dtype=np.float32)
    page[3] = np.linspace(-0.5, 0.5, height, dtype=np.float32)[:, None]
    return planes


def separator_planes(pixels: Pixels) -> Planes:
    """Darkness, and how much more red and blue than that each pixel takes away: nothing, on a grey page."""
    height, width = pixels.shape[:2]
    planes, dark = _blank(3, height, width, SEPARATOR_STRIDE), darkness(pixels, 25)
    page = planes[:, :height, :width]
    if pixels.ndim == 2:
        page[0] = cv2.LUT(dark, _LEVELS)
    else:
        page[0] = cv2.LUT(cv2.cvtColor(dark, cv2.COLOR_RGB2GRAY), _LEVELS)
        page[1:] = 2 * (cv2.LUT(dark, _LEVELS).transpose(2, 0, 1)[::2] - page[0])
    return planes


def darkness(pixels: Pixels, window: int) -> Pixels:
    """The share of the nearby paper's light that each pixel takes away. What is broader than `window` is paper."""
    paper = cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, square(window))
    return np.asarray(cv2.divide(cv2.subtract(paper, pixels), np.maximum(paper, DIMMEST_PAPER), scale=255), np.uint8)


def _blank(count: int, height: int, width: int, stride: int) -> Planes:
    return np.zeros((count, -(-height // stride) * stride, -(-width // stride) * stride), np.float32)
