"""From a file's bytes to the clean ink of each signature on it."""

import io

import cv2
import numpy as np
from PIL import Image, ImageDraw

from app.imaging.bitmaps import padded
from app.imaging.finish import quality
from app.imaging.finish.outline import LONGEST_SIDE, smoothed, within_longest_side
from app.imaging.handwriting import Handwriting, cheque_signatures, lone_signature
from app.imaging.ink import Extraction, FoundSignature, Ink, Reading, UnusableImage
from app.imaging.marks import find_marks
from app.imaging.page.resolution import settle_dpi
from app.imaging.page.sheet import cut_out_sheet
from app.imaging.page.upright import read_page

BLEED = 4  # Pixels read beyond a region, to see which marks run on outside it.

cv2.setNumThreads(1)  # Callers run one extraction a thread; OpenCV's own pool would only compete with them.


def extract(data: bytes, reading: Reading) -> Extraction:
    """Find and clean the signatures in a file, or raise `UnusableImage` with the cause."""
    region = reading.region and padded(reading.region, BLEED if min(reading.region[2:]) > 0 else 0)
    page = cut_out_sheet(read_page(data, reading.page, region))
    whole_cheque = reading.document == "cheque" and reading.region is None
    marks = find_marks(page, "cheque" if whole_cheque else "signature")
    try:
        quality.check_page(marks.bitmap)
        written = cheque_signatures(marks) if whole_cheque else [lone_signature(marks, cut_out=region is not None)]
    except UnusableImage as refusal:
        if reading.document == "signature" or whole_cheque or refusal.code not in ("blank", "straight_line"):
            raise
        written = []  # The place for the signature is empty: the cheque is unsigned.
    return Extraction(page.width, page.height, tuple(_judged(writing, reading) for writing in written))


def preview(data: bytes, page: int | None) -> bytes:
    """The upright page as a JPEG, since browsers show neither TIFF nor PDF."""
    image, buffer = Image.fromarray(read_page(data, page, trim=False).pixels), io.BytesIO()
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    image.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def warm_up() -> None:
    """Compile and load everything, so that no request pays for it."""
    card = Image.new("RGB", (500, 260), "white")
    draw = ImageDraw.Draw(card)
    draw.rectangle((10, 10, 490, 250), outline="black", width=2)
    draw.text((150, 200), "Authorised signature", "black", font_size=22)
    turns = np.linspace(0, 30, 300)
    loops = np.column_stack([60 + 12 * turns + 30 * np.cos(turns), 150 + 80 * np.sin(turns)])
    draw.line(loops.ravel().tolist(), "navy", 4)
    for kind in ("PNG", "JPEG", "TIFF", "WEBP", "PDF"):
        buffer = io.BytesIO()
        card.save(buffer, kind)
        extract(buffer.getvalue(), Reading())


def _judged(writing: Handwriting, reading: Reading) -> FoundSignature:
    scale = writing.page.scale
    findings = quality.judge(writing.ink, scale, mixed_with_print=writing.mixed_with_print)
    length = max(writing.ink.shape) / scale
    dpi, assumed = settle_dpi(length, reading.dpi, writing.page.dpi)
    pixels = within_longest_side(smoothed(writing.ink) if writing.stepped else writing.ink)
    ink = Ink(pixels, round(dpi * max(pixels.shape) / length, 3), assumed, any(f.needs_review for f in findings))
    return FoundSignature(ink, writing.page.box, tuple(findings))
