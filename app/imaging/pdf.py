"""One page of a PDF, drawn as a viewer shows it."""

import math
import threading
from contextlib import closing
from itertools import islice
from typing import Any

from PIL import Image

from app.imaging import limits
from app.imaging.ink import ImageTooLarge, UnusableImage

POINTS_PER_INCH = 72
DRAWING_DPI = 300  # For pages that are not a scan, and so have no resolution of their own.
MAX_OBJECTS = 20_000  # Drawing time grows with them; a dense form has a few thousand.

_pdfium_lock = threading.Lock()  # PDFium is not thread-safe, even on separate documents.


def render_pdf(data: bytes, page: int | None) -> Image.Image:
    import pypdfium2

    with _pdfium_lock:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise UnusableImage("password_protected", "The PDF needs a password. Send it without one.") from error
            raise
        with closing(document):  # Closes its pages too, so nothing is left for a finaliser outside the lock.
            sheet = document[limits.page_index(page, len(document))]
            width, height = sheet.get_size()
            scans = [part for part in _objects(sheet) if isinstance(part, pypdfium2.PdfImage)]
            # PDFium rounds the size up, and one pixel too many would resample a whole scan.
            scale = _pixels_per_point(scans, width * height) * (1 - 1e-6)
            limits.check_pixels(math.ceil(width * scale), math.ceil(height * scale))
            with closing(sheet.render(scale=scale, rev_byteorder=True)) as bitmap:
                image: Image.Image = bitmap.to_pil()  # Three bytes a pixel, which Pillow copies.
    image.info["dpi"] = (round(scale * POINTS_PER_INCH, 1),) * 2
    return image


def _objects(sheet: Any) -> list[Any]:
    objects = list(islice(sheet.get_objects(), MAX_OBJECTS + 1))
    if len(objects) > MAX_OBJECTS:
        raise ImageTooLarge(
            "pdf_too_complex", f"The PDF page has more than {MAX_OBJECTS:,} objects. Send it as an image."
        )
    return objects


def _pixels_per_point(scans: list[Any], page_area: float) -> float:
    """The resolution of the finest scan that fills the page, so that its pixels come through as they are."""
    scales, total = [], 0
    for scan in scans:
        pixels = math.prod(scan.get_px_size())
        total += pixels
        left, bottom, right, top = scan.get_bounds()
        area = (right - left) * (top - bottom)
        if area > page_area / 2:
            scales.append(math.sqrt(pixels / area))
    if total > limits.MAX_PIXELS:
        raise limits.too_many_pixels()
    return max(scales, default=DRAWING_DPI / POINTS_PER_INCH)
