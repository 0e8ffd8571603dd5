"""From a file's bytes to the clean ink of each signature on it."""

import io
import math

import cv2
import numpy as np
from PIL import Image

from app.imaging import quality
from app.imaging.bitmaps import Pieces, as_bytes, bounds, crop
from app.imaging.dust import remove_dust
from app.imaging.ink import Bitmap, Box, Extraction, FoundSignature, Ink, Reading
from app.imaging.marks import find_marks
from app.imaging.page import Page, read_page
from app.imaging.resolution import settle_dpi

LONGEST_SIDE = 1600  # Of ink and previews. More detail than this tells nothing further about a hand.

cv2.setNumThreads(1)  # Callers run one extraction a thread; OpenCV's own pool would only compete with them.


def extract(data: bytes, reading: Reading) -> Extraction:
    """Find and clean the signatures in a file, or raise `UnusableImage` with the cause."""
    page = read_page(data, reading.page, reading.region)
    marks = find_marks(page.pixels)
    quality.check_page(marks.bitmap)
    ink = remove_dust(Pieces.of(marks.bitmap))
    return Extraction(page.width, page.height, (_signature(ink, page, reading),))


def preview(data: bytes, page: int | None) -> bytes:
    """The upright page as a JPEG, since browsers show neither TIFF nor PDF."""
    image, buffer = Image.fromarray(read_page(data, page, trim=False).pixels), io.BytesIO()
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    image.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def warm_up() -> None:
    """Compile and load everything, so that no request pays for it."""


def _signature(ink: Bitmap, page: Page, reading: Reading) -> FoundSignature:
    """Judge ink that is drawn over the page's window, and say where and how large it is."""
    across, down = ink.shape[1] / page.window.width, ink.shape[0] / page.window.height
    inked = bounds(ink)
    pixels = np.ascontiguousarray(crop(ink, inked))
    findings = quality.judge(pixels, across)
    left, top = int(inked.x / across), int(inked.y / down)
    width = min(math.ceil((inked.x + inked.width) / across), page.window.width) - left
    height = min(math.ceil((inked.y + inked.height) / down), page.window.height) - top
    length = max(pixels.shape) / across
    dpi, assumed = settle_dpi(length, reading.dpi, page.dpi)
    pixels = _within_longest_side(pixels)
    box = Box(page.window.x + left, page.window.y + top, width, height)
    return FoundSignature(Ink(pixels, dpi * (max(pixels.shape) / length), assumed), box, tuple(findings))


def _within_longest_side(ink: Bitmap) -> Bitmap:
    fit = LONGEST_SIDE / max(ink.shape)
    if fit >= 1:
        return ink
    size = max(1, round(ink.shape[1] * fit)), max(1, round(ink.shape[0] * fit))
    # Less than half a pixel's worth counts as ink, so that a thin stroke stays whole.
    reduced = cv2.resize(as_bytes(ink) * 255, size, interpolation=cv2.INTER_AREA) > 100 * fit
    return np.ascontiguousarray(crop(reduced, bounds(reduced)))
