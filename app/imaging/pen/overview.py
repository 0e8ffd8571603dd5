"""What the locator makes of a whole page: for each small cell, what kinds of mark are in it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from app.imaging.ink import Bitmap, Box, Document
from app.imaging.page.upright import Page, Pixels, to_grey
from app.imaging.pen.networks import logits
from app.imaging.pen.planes import CELL, MARGIN, OVERVIEW_AREA, locator_planes, overview_size, reduced

Chances = NDArray[np.float32]  # (rows, columns) of cells, from 0 to 1.


@dataclass(frozen=True, eq=False)
class Overview:
    page: Page
    cell: tuple[float, float]  # Its width and height, in the page's pixels.
    signature: Chances
    writing: Chances  # Any other handwriting.
    printed: Chances
    core: Chances  # The middle band of a signature, which spans its words but stops short of the next signature.
    front: Chances  # Of a cheque.
    ways_up: NDArray[np.float32]  # (4, rows, columns): log odds that the page was turned left so many quarters.

    @classmethod
    def of(cls, page: Page, document: Document, small: Pixels | None = None) -> Overview:
        small = small_view(page, document) if small is None else small
        first, (height, width) = MARGIN // CELL, small.shape
        answer = logits("locator", locator_planes(small))[:, first:, first:][
            :, : -(-height // CELL), : -(-width // CELL)
        ]
        cell = CELL * page.pixels.shape[1] / width, CELL * page.pixels.shape[0] / height
        signature, writing, printed, core, front = expit(answer[:5])
        return cls(page, cell, signature, writing, printed, core, front, answer[5:])

    def way_up(self, where: Chances | Bitmap) -> tuple[int, float]:
        """How many quarters that part was turned to the left, and the chance that it was."""
        chances = (softmax(self.ways_up[:, ::2, ::2], axis=0) * where[::2, ::2]).sum(axis=(1, 2)) + 1e-6
        return int(chances.argmax()), float(chances.max() / chances.sum())

    def on_page(self, cells: Box) -> Box:
        """As much of those cells as lies on the page."""
        (across, down), (height, width) = self.cell, self.page.pixels.shape[:2]
        left, top = max(0, int(cells.x * across)), max(0, int(cells.y * down))
        right, bottom = int((cells.x + cells.width) * across) + 1, int((cells.y + cells.height) * down) + 1
        return Box(left, top, min(right, width) - left, min(bottom, height) - top)

    def over(self, chances: Chances, box: Box, size: tuple[int, int]) -> Chances:
        """For each pixel of a picture of this width and height, which covers a box of the page."""
        across, down = box.width / size[0] / self.cell[0], box.height / size[1] / self.cell[1]
        to_cells = np.array([[across, 0, box.x / self.cell[0] - 0.5], [0, down, box.y / self.cell[1] - 0.5]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(chances, to_cells, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.float32
        )

    def at(self, chances: Chances, box: Box, shape: tuple[int, ...], ink: NDArray[np.intp]) -> NDArray[np.float32]:
        """The chances at these flat places of a bitmap of this shape, which covers a box of the page."""
        (across, down), (rows, columns) = self.cell, np.divmod(ink, shape[1])
        rows = ((box.y + (rows + 0.5) * box.height / shape[0]) / down).astype(np.intp)
        columns = ((box.x + (columns + 0.5) * box.width / shape[1]) / across).astype(np.intp)
        return np.asarray(chances[np.minimum(rows, len(chances) - 1), np.minimum(columns, chances.shape[1] - 1)])


def small_view(page: Page, document: Document) -> Pixels:
    height, width = page.pixels.shape[:2]
    return reduced(to_grey(page.pixels), overview_size(height, width, OVERVIEW_AREA[document]))
