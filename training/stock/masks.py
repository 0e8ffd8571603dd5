"""How much of each pixel a mark covers, from 0 to 255."""

import cv2
import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.uint8]


def sized(mask: Mask, width: float, height: float) -> Mask:
    size = max(1, round(width)), max(1, round(height))
    while mask.shape[1] > 2 * size[0] and mask.shape[0] > 2 * size[1]:
        mask = np.asarray(cv2.resize(mask, (mask.shape[1] // 2, mask.shape[0] // 2)), np.uint8)
    return np.asarray(cv2.resize(mask, size), np.uint8)


def with_height(mask: Mask, height: float) -> Mask:
    return sized(mask, mask.shape[1] * height / mask.shape[0], height)


def rotated(mask: Mask, degrees: float) -> Mask:
    height, width = mask.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    size = np.abs(turn[:, :2]) @ (width, height)
    turn[:, 2] += (size - (width, height)) / 2
    return np.asarray(cv2.warpAffine(mask, turn, (int(size[0]) + 1, int(size[1]) + 1)), np.uint8)


def trimmed(mask: Mask) -> Mask:
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width].copy() if width else mask


def paste(onto: Mask, mask: Mask, x: float, y: float) -> None:
    """With its middle at (x, y)."""
    left, top = round(x - mask.shape[1] / 2), round(y - mask.shape[0] / 2)
    mask = mask[max(0, -top) :, max(0, -left) :]
    under = onto[max(0, top) :, max(0, left) :][: mask.shape[0], : mask.shape[1]]
    np.maximum(under, mask[: under.shape[0], : under.shape[1]], out=under)
