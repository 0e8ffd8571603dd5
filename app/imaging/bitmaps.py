"""Small measures and operations on bitmaps that every stage needs."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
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
    def of(cls, bitmap: Bitmap) -> "Pieces":
        _, labels, stats, _ = cv2.connectedComponentsWithStats(as_bytes(bitmap), connectivity=8)
        return cls(bitmap, np.asarray(labels, np.int32), *np.ascontiguousarray(stats[1:].T, np.int32))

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

    def area_in(self, mask: Bitmap) -> NDArray[np.intp]:
        """How many pixels of each piece lie in the mask."""
        return np.bincount(self.labels.ravel()[np.flatnonzero(mask & self.bitmap)], minlength=len(self) + 1)[1:]

    def box(self, chosen: Choice | NDArray[np.intp]) -> Box:
        left, top = int(self.left[chosen].min()), int(self.top[chosen].min())
        return Box(left, top, int(self.right[chosen].max()) - left, int(self.bottom[chosen].max()) - top)


def as_bytes(bitmap: Bitmap) -> NDArray[np.uint8]:
    """The same memory as the zeros and ones that OpenCV takes."""
    return bitmap.view(np.uint8)


def bounds(bitmap: Bitmap) -> Box:
    return Box(*cv2.boundingRect(as_bytes(bitmap)))


def crop(pixels: NDArray[Any], box: Box) -> NDArray[Any]:
    return pixels[max(box.y, 0) : box.y + box.height, max(box.x, 0) : box.x + box.width]


def square(side: int) -> NDArray[np.uint8]:
    return np.ones((side, side), np.uint8)


def grown(bitmap: Bitmap, by: int) -> Bitmap:
    return cv2.dilate(as_bytes(bitmap), square(2 * by + 1)).view(np.bool_)


def outline_length(bitmap: Bitmap) -> float:
    """Of all ink edges. Steps across and down overstate a curve by 4/π on average."""
    steps = np.count_nonzero(bitmap[1:] != bitmap[:-1]) + np.count_nonzero(bitmap[:, 1:] != bitmap[:, :-1])
    rim = sum(np.count_nonzero(side) for side in (bitmap[0], bitmap[-1], bitmap[:, 0], bitmap[:, -1]))
    return float(steps + rim) * np.pi / 4


def pen_width(bitmap: Bitmap) -> float:
    """A stroke's area is its width times half its outline."""
    return 2 * int(np.count_nonzero(bitmap)) / max(outline_length(bitmap), 1)
