"""The upright page as plain 8-bit pixels, square and of a size that is quick to work on."""

import math
import threading
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from app.imaging.bitmaps import crop
from app.imaging.files.decode import decoding, open_image
from app.imaging.files.pad import TRACE
from app.imaging.ink import Box, Trace, UnusableImage

Pixels = NDArray[np.uint8]

WORKING_PIXELS = 9_000_000  # A4 at 300 dpi. Larger pages are reduced, which costs no stroke.
BAND_PIXELS = 4_000_000  # A large page is converted a band at a time, so that it is never held twice.
SIDEWAYS = (5, 6, 7, 8)  # The EXIF orientations that swap width and height.
MAX_STRETCH = 4.5  # Fax modes go up to 408 × 98 dpi. Tags that differ by more are nonsense.
PALEST_VISIBLE = 224  # Ink any lighter than this on a transparent ground was meant for a dark one.

# A decoded page takes up to 16 bytes a pixel for a moment. One large page at a time bounds the memory.
_large_page_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Page:
    pixels: Pixels  # (rows, columns) grey or (rows, columns, 3) RGB.
    placement: NDArray[np.float64]  # (3, 3): takes a point of `pixels` to the upright page at its original size.
    width: int
    height: int
    dpi: float | None  # Across the page, as the file's tag claims.
    stretched: bool  # Whether its pixels were not square, as a fax's.
    trace: Trace | None = None  # If it was drawn from a pad's strokes, and so holds nothing else.
    bitonal: bool = False  # Known to be pure black on white.

    def cropped(self, box: Box) -> Page:
        shift = np.array([[1, 0, max(box.x, 0)], [0, 1, max(box.y, 0)], [0, 0, 1]])
        return replace(self, pixels=crop(self.pixels, box), placement=self.placement @ shift)

    def resized(self, factor: float) -> Page:
        pixels = resized(self.pixels, factor)
        down, across = np.divide(self.pixels.shape[:2], pixels.shape[:2])
        return replace(self, pixels=pixels, placement=self.placement @ np.diag([across, down, 1]), bitonal=False)

    def turned(self, degrees: float) -> Page:
        """Anticlockwise, on a page large enough to hold it. A quarter turn changes no pixel."""
        if not degrees:
            return self
        size, quarters = np.array(self.pixels.shape[1::-1]), degrees % 90 == 0
        turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
        room = (np.abs(turn) @ size).round().astype(int)
        back = np.vstack([np.column_stack([turn.T, (size - turn.T @ room) / 2]), (0, 0, 1)])
        if quarters:
            pixels = np.ascontiguousarray(np.rot90(self.pixels, int(degrees) // 90))
        else:
            centres = back[:2] + np.column_stack([np.zeros((2, 2)), (turn.T.sum(axis=1) - 1) / 2])
            paper = np.atleast_1d(np.median(self.pixels[::16, ::16], axis=(0, 1))).tolist()
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            pixels = np.asarray(cv2.warpAffine(self.pixels, centres, room, flags=flags, borderValue=paper), np.uint8)
        return replace(self, pixels=pixels, placement=self.placement @ back, bitonal=self.bitonal and quarters)

    @property
    def box(self) -> Box:
        """Where the pixels are on the page."""
        corners = self._corners().round(6)
        (left, top), (right, bottom) = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))
        return _within(Box(int(left), int(top), int(right - left), int(bottom - top)), self.width, self.height)

    @property
    def scale(self) -> float:
        """How many of these pixels there are to one of the file's, across the page."""
        return float(self.pixels.shape[1] / math.dist(*self._corners()[:2]))

    def _corners(self) -> NDArray[np.float64]:
        height, width = self.pixels.shape[:2]
        corners = np.array([(0, 0, 1), (width, 0, 1), (width, height, 1), (0, height, 1)]) @ self.placement.T
        return np.asarray(corners[:, :2] / corners[:, 2:])


def read_page(data: bytes, page: int | None, region: Box | None = None, *, trim: bool = True) -> Page:
    """Decode the page, or a region of it. With `trim`, a large page sheds blank margins before it is reduced."""
    with decoding(), closing(open_image(data, page)) as image:
        large = image.width * image.height > 2 * WORKING_PIXELS
        with _large_page_lock if large else nullcontext():
            return _read(image, region, trim)


def _read(image: Image.Image, region: Box | None, trim: bool) -> Page:
    stored_width, (width, height), dpi = image.width, image.size, _tagged_dpi(image)
    if image.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS:
        dpi = dpi and (dpi[1], dpi[0])
        if image.format != "TIFF":  # Pillow already reports a TIFF's upright size.
            width, height = height, width
    window = _within(region, width, height)
    # A JPEG decodes straight to a half, quarter or eighth of its size, in less time and memory.
    wanted = 2 ** math.ceil(math.log2(_reduction(window)))
    draft = image.draft(None, (max(1, image.width // wanted), max(1, image.height // wanted)))
    drafted = round(stored_width / draft[1][2]) if draft else 1
    ImageOps.exif_transpose(image, in_place=True)

    part = Box(window.x // drafted, window.y // drafted, -(-window.width // drafted), -(-window.height // drafted))
    pixels = _reduced(image, part)
    if trim and _reduction(part) > 1:
        part = _without_margins(pixels, part)
        pixels = _reduced(image, part)
    window = _within(Box(*(value * drafted for value in part)), width, height)
    stored, pixels = pixels, _squared(pixels, dpi)
    across, down = window.width / pixels.shape[1], window.height / pixels.shape[0]
    placement = np.array([[across, 0, window.x], [0, down, window.y], [0, 0, 1]])
    return Page(pixels, placement, width, height, dpi[0] if dpi else None, pixels is not stored, image.info.get(TRACE))


def _tagged_dpi(image: Image.Image) -> tuple[float, float] | None:
    """A tag with no unit still says what shape the pixels are."""
    tags = (image.info[name] for name in ("dpi", "aspect", "jfif_density") if name in image.info)
    try:
        across, down = (float(value) for value in next(tags, ()))
    except TypeError, ValueError, ZeroDivisionError:
        return None
    return (across, down) if 0 < across < math.inf and 1 / MAX_STRETCH < down / across < MAX_STRETCH else None


def _within(region: Box | None, width: int, height: int) -> Box:
    x, y, across, down = region or (0, 0, width, height)
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + across, width), min(y + down, height)
    if left >= right or top >= bottom:
        raise UnusableImage(
            "bad_region", f"The region covers nothing of the page, which is {width} × {height} pixels. Correct it."
        )
    return Box(left, top, right - left, bottom - top)


def _reduction(part: Box) -> int:
    return math.ceil(math.sqrt(part.width * part.height / WORKING_PIXELS))


def _reduced(image: Image.Image, part: Box) -> Pixels:
    factor, bottom = _reduction(part), part.y + part.height
    rows = factor * (BAND_PIXELS // (factor * part.width) + 1)
    white = _white_level(image)
    bands = []
    for top in range(part.y, bottom, rows):
        edges = (part.x, top, part.x + part.width, min(top + rows, bottom))
        band = _eight_bit(image if edges == (0, 0, *image.size) else image.crop(edges), white)
        bands.append(np.asarray(band.reduce(factor) if factor > 1 else band))
    pixels = bands[0] if len(bands) == 1 else np.concatenate(bands)
    return _on_paper(pixels) if pixels.ndim == 3 and pixels.shape[2] == 4 else pixels


def _white_level(image: Image.Image) -> float | None:
    """The brightest value of a deep image: scanners put 10, 12 or 16 bits into the same container."""
    if not image.mode.startswith(("I", "F")):
        return None
    return float(np.nan_to_num(np.asarray(image).max(), nan=1, posinf=1).clip(1e-6))


def _eight_bit(band: Image.Image, white: float | None) -> Image.Image:
    if white is not None:  # Pillow's own conversion clips at 255 instead of scaling.
        levels = np.nan_to_num(np.asarray(band, np.float32)).clip(0, white)
        return Image.fromarray(cv2.convertScaleAbs(levels, alpha=255 / white))
    mode = "RGBA" if band.has_transparency_data else "L" if band.mode in ("1", "L") else "RGB"
    return band if band.mode == mode else band.convert(mode)


def _on_paper(rgba: Pixels) -> Pixels:
    """Transparent pixels are paper, whatever colour they hide."""
    ink, paper = Image.fromarray(rgba), Image.new("RGB", rgba.shape[1::-1], "white")
    paper.paste(ink, mask=ink)
    pixels = np.asarray(paper)
    return pixels if pixels.min() < PALEST_VISIBLE or rgba[..., 3].min() == 255 else ~rgba[..., 3]


def _without_margins(pixels: Pixels, part: Box) -> Box:
    factor, grey = _reduction(part), to_grey(pixels)
    x, y, width, height = cv2.boundingRect((grey != grey[0, 0]).view(np.uint8))
    spare = 32  # Some paper is left, to tell its shade by.
    inked = Box(x * factor - spare, y * factor - spare, width * factor + 2 * spare, height * factor + 2 * spare)
    inked = _within(inked, part.width, part.height)
    return inked._replace(x=part.x + inked.x, y=part.y + inked.y)


def _squared(pixels: Pixels, dpi: tuple[float, float] | None) -> Pixels:
    """Stretch the coarser direction of a fax to match the finer."""
    if dpi is None or math.isclose(*dpi, rel_tol=0.02):
        return pixels
    width, height = pixels.shape[1] * max(dpi) / dpi[0], pixels.shape[0] * max(dpi) / dpi[1]
    fit = min(1, math.sqrt(WORKING_PIXELS / (width * height)))
    size = math.ceil(width * fit), math.ceil(height * fit)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC), np.uint8)


def resized(pixels: Pixels, factor: float) -> Pixels:
    method = cv2.INTER_CUBIC if factor > 1 else cv2.INTER_AREA
    return np.asarray(cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=method), np.uint8)


def to_grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
