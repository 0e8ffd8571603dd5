"""Small measures and operations on bitmaps that every stage needs."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.ink import Bitmap, Box

Choice = NDArray[np.bool_]  # One flag for each piece.


@dataclass(frozen=True, eq=False)
class Pieces:
    """The connected pieces of a bitmap. Piece i has label i + 1, and entry i in each other array."""

    bitmap: Bitmap
    labels: NDArray[np.int32]
    left: NDArray[np.int32]
    top: NDArray[np.int32]
    width: NDArray[np.int32]
    height: NDArray[np.int32]
    area: NDArray[np.int32]

    @classmethod
    def of(cls, bitmap: Bitmap) -> Pieces:
        count, found = cv2.connectedComponents(as_bytes(bitmap), connectivity=8)
        labels = np.asarray(found, np.int32)
        left, top, right, bottom, area = _extents(labels, count - 1)
        return cls(bitmap, labels, left, top, right - left, bottom - top, area)

    def __len__(self) -> int:
        return len(self.area)

    @property
    def right(self) -> NDArray[np.int32]:
        return self.left + self.width

    @property
    def bottom(self) -> NDArray[np.int32]:
        return self.top + self.height

    def only(self, chosen: Choice) -> Bitmap:
        if chosen.all():
            return self.bitmap
        kept, inked = np.zeros(self.bitmap.size, bool), np.flatnonzero(self.bitmap)
        kept[inked] = chosen[self.labels.ravel()[inked] - 1]
        return kept.reshape(self.bitmap.shape)

    def without(self, unwanted: Choice) -> Pieces:
        if not unwanted.any():
            return self
        kept, labels, inked = ~unwanted, np.zeros_like(self.labels), np.flatnonzero(self.bitmap)
        labels.ravel()[inked] = (np.cumsum(kept) * kept)[self.labels.ravel()[inked] - 1]
        measures = self.left, self.top, self.width, self.height, self.area
        return Pieces(labels > 0, labels, *(measure[kept] for measure in measures))

    def area_in(self, mask: Bitmap) -> NDArray[np.intp]:
        """How many pixels of each piece lie in the mask."""
        return np.bincount(self.labels.ravel()[np.flatnonzero(mask & self.bitmap)], minlength=len(self) + 1)[1:]

    @property
    def some_pixels(self) -> NDArray[np.intp]:
        """The flat index of one pixel of each piece."""
        inked, found = np.flatnonzero(self.bitmap), np.zeros(len(self), np.intp)
        found[self.labels.ravel()[inked] - 1] = inked
        return found

    def gaps_to(self, box: Box) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Across and down from each piece's box to this one; negative where they overlap."""
        across = np.maximum(self.left - box.x - box.width, box.x - self.right)
        return across, np.maximum(self.top - box.y - box.height, box.y - self.bottom)

    def overhang_of(self, box: Box) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Across and down, how far each piece sticks out of the box; at most 0 where it lies inside."""
        across = np.maximum(box.x - self.left, self.right - box.x - box.width)
        return across, np.maximum(box.y - self.top, self.bottom - box.y - box.height)

    def box(self, chosen: Choice | NDArray[np.intp]) -> Box:
        left, top = int(self.left[chosen].min()), int(self.top[chosen].min())
        return Box(left, top, int(self.right[chosen].max()) - left, int(self.bottom[chosen].max()) - top)


@njit(cache=True, nogil=True)
def _extents(labels: NDArray[np.int32], count: int) -> NDArray[np.int32]:
    """OpenCV's own statistics take several times as long as its labelling, because they include the paper."""
    extents = np.zeros((5, count), np.int32)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            piece = labels[y, x] - 1
            if piece >= 0:
                if extents[4, piece] == 0:
                    extents[0, piece], extents[1, piece] = x, y
                extents[0, piece] = min(extents[0, piece], x)
                extents[2, piece] = max(extents[2, piece], x + 1)
                extents[3, piece] = y + 1
                extents[4, piece] += 1
    return extents


def as_bytes(bitmap: Bitmap) -> NDArray[np.uint8]:
    """The same memory as the zeros and ones that OpenCV takes."""
    return bitmap.view(np.uint8)


def bounds(bitmap: Bitmap) -> Box:
    return Box(*cv2.boundingRect(as_bytes(bitmap)))


def crop(pixels: NDArray[Any], box: Box) -> NDArray[Any]:
    return pixels[max(box.y, 0) : box.y + box.height, max(box.x, 0) : box.x + box.width]


def tight(bitmap: Bitmap) -> Bitmap:
    return np.ascontiguousarray(crop(bitmap, bounds(bitmap)))


def padded(box: Box, by: int) -> Box:
    return Box(box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by)


def square(side: int) -> NDArray[np.uint8]:
    return np.ones((side, side), np.uint8)


def grown(bitmap: Bitmap, by: int) -> Bitmap:
    return cv2.dilate(as_bytes(bitmap), square(2 * by + 1)).view(np.bool_)


@njit(cache=True, nogil=True)
def _steps(pixels: NDArray[np.uint8]) -> int:
    """How often ink meets paper, across or down."""
    rows, steps = len(pixels), 0
    for y in range(rows):
        row, above = pixels[y], pixels[max(y - 1, 0)]
        count = np.int32(row[0] + row[-1])
        for x in range(len(row) - 1):
            count += row[x] ^ row[x + 1]
        for x in range(len(row)):
            count += row[x] ^ above[x]
        steps += int(count)
    return steps + int(pixels[0].sum()) + int(pixels[-1].sum())


def outline_length(bitmap: Bitmap) -> float:
    """Of all ink edges. Steps across and down overstate a curve by 4/π on average."""
    return _steps(as_bytes(np.ascontiguousarray(bitmap))) * np.pi / 4 if bitmap.size else 0.0


def pen_width(bitmap: Bitmap) -> float:
    """A stroke's area is its width times half its outline."""
    return 2 * int(np.count_nonzero(bitmap)) / max(outline_length(bitmap), 1)
