"""A signature with its baseline made level and its proportions made standard."""

import math

import cv2
import numpy as np

from app.matching.strokes.skeleton import MARGIN, SPREAD, Floats, Grey

_PROPORTION = 2.0  # Width to height.
_LARGEST_STRETCH = 3.0  # A straight line has no height to stretch.


def levelled(grey: Grey, path: Floats) -> tuple[Grey, Floats]:
    """The ink and its centre line. Points keep their order from left to right."""
    offsets = path - path.mean(axis=0)
    (xx, xy), (_, yy) = (offsets.T @ offsets / len(path) + np.eye(2)).tolist()
    slope = xy / xx
    across = min(SPREAD * math.sqrt(_PROPORTION / xx), _LARGEST_STRETCH)
    down = min(SPREAD / math.sqrt(_PROPORTION * (yy - slope * xy)), _LARGEST_STRETCH)
    stretch = np.array([[across, 0], [-slope * down, down]], np.float32)
    moved = path @ stretch.T
    xs, ys = np.ascontiguousarray(moved.T)
    shift = np.array([2 * MARGIN - xs.min(), 2 * MARGIN - ys.min()], np.float32)
    size = int(xs.max() + shift[0]) + 2 * MARGIN, int(ys.max() + shift[1]) + 2 * MARGIN
    return cv2.warpAffine(grey, np.column_stack([stretch, shift]), size).astype(np.uint8, copy=False), moved + shift
