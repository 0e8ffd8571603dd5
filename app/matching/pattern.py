"""The paper's pattern: a signature's ink pixels at 300 dpi, packed into words around their centre of mass."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numba import njit
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from app.imaging.ink import Bitmap

DPI = 300
Words = NDArray[np.uint64]
trailing_zeros: Any = numbers.trailing_zeros  # Its declared signature has a parameter that Numba supplies.


class Pattern(NamedTuple):
    """Bit b of words[c, r] is the pixel at x = 64 * (left + c) + b, y = top + r.

    The origin lies on a word boundary, so aligning two patterns needs no bit shifts.
    """

    words: Words
    left: int
    top: int

    @classmethod
    def centred(cls, pixels: Bitmap, dpi: float = DPI) -> Pattern:
        scale = DPI / dpi
        if scale > 1.01:  # Tags such as 299.9994 are 300 dpi.
            bytes_ = cv2.resize(pixels.view(np.uint8), None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST_EXACT)
            pixels = bytes_.view(np.bool_)
        rows = _shrunk(packed_rows(pixels), scale) if scale < 0.99 else packed_rows(pixels)
        return cls(*_placed(rows, *_centre(rows)))

    @classmethod
    def placed(cls, pixels: Bitmap, origin_x: int = 0, origin_y: int = 0) -> Pattern:
        """Uncentred, as in the paper's theorems."""
        return cls(*_placed(packed_rows(pixels), origin_x, origin_y))

    def points(self) -> NDArray[np.int64]:
        """(pixels, 2): x and y."""
        rows = np.ascontiguousarray(self.words.T).view(np.uint8)
        y, x = np.nonzero(np.unpackbits(rows, axis=1, bitorder="little"))
        return np.stack([x + 64 * self.left, y + self.top], axis=1)


def packed_rows(pixels: Bitmap) -> Words:
    """(height, words), the leftmost pixel in the lowest bit."""
    height, width = pixels.shape
    rows = np.zeros((height, (width + 63) // 64 * 8), np.uint8)
    rows[:, : (width + 7) // 8] = np.packbits(pixels, axis=1, bitorder="little")
    return rows.view(np.uint64)


@njit(cache=True, nogil=True)
def _shrunk(rows: Words, scale: float) -> Words:
    """Every ink pixel lands somewhere, so that no thin stroke is lost."""
    height, width = rows.shape
    small = np.zeros((int(height * scale) + 1, int(width * scale) + 1), np.uint64)
    for y in range(height):
        line = small[int(y * scale)]
        for column in range(width):
            word = rows[y, column]
            while word:
                x = int((64 * column + np.int64(trailing_zeros(word))) * scale)
                line[x >> 6] |= np.uint64(1) << np.uint64(x & 63)
                word &= word - np.uint64(1)
    return small


@njit(cache=True, nogil=True)
def _centre(rows: Words) -> tuple[int, int]:
    count = sum_x = sum_y = 0
    for y in range(rows.shape[0]):
        for column in range(rows.shape[1]):
            word = rows[y, column]
            while word:
                count += 1
                sum_x += 64 * column + int(np.int64(trailing_zeros(word)))
                sum_y += y
                word &= word - np.uint64(1)
    if count == 0:
        raise ValueError("a pattern needs at least one ink pixel")
    # Halves always go up: round() sends them to the even side, which depends on where the ink lies.
    return (2 * sum_x + count) // (2 * count), (2 * sum_y + count) // (2 * count)


@njit(cache=True, nogil=True)
def _placed(rows: Words, origin_x: int, origin_y: int) -> tuple[Words, int, int]:
    height, width = rows.shape
    shift = np.uint64(-origin_x & 63)
    words = np.zeros((width + 1, height), np.uint64)
    for y in range(height):
        for column in range(width):
            word = rows[y, column]
            words[column, y] |= word << shift
            words[column + 1, y] = (word >> np.uint64(1)) >> (np.uint64(63) - shift)  # A shift by 64 is undefined.
    return words, -origin_x >> 6, -origin_y
