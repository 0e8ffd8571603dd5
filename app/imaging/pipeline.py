"""From a file's bytes to the clean ink of each signature on it."""

import io
from contextlib import suppress

import cv2
import numpy as np
from PIL import Image, ImageDraw

from app.imaging.bitmaps import bounds, padded
from app.imaging.finish import quality
from app.imaging.finish.outline import LONGEST_SIDE, smoothed, within_longest_side
from app.imaging.ink import Extraction, FoundSignature, Ink, Reading, Scan, UnusableImage
from app.imaging.page.marks import positive
from app.imaging.page.resolution import settle_dpi
from app.imaging.page.sheet import cut_out_sheet
from app.imaging.page.upright import Page, read_page
from app.imaging.pen.crops import signatures_in_crop
from app.imaging.pen.documents import turn_of, upright
from app.imaging.pen.places import LIKELY, Place, find_places, whole_line
from app.imaging.pen.separator import Handwriting, separate

BLEED = 4  # Pixels read beyond a region, to see which marks run on outside it.
CLEARING_WIDTH = 1750  # Pixels: the widest cheque at 200 dpi. Tags are not trusted to tell.
LONGEST_COARSE = 560  # Pixels. A larger signature keeps its detail however it was scanned, and gets no allowance.
ENLARGED = 1.5  # Pixels to one of the file's. Finding the marks has smoothed such ink already.
MOST_PLACES = 24  # On one page: twice the specimens that a card may have. Each costs a run of the separator.

cv2.setNumThreads(1)  # Callers run one extraction a thread; OpenCV's own pool would only compete with them.


def extract(data: bytes, reading: Reading) -> Extraction:
    """Find and clean the signatures in a file, or raise `UnusableImage` with the cause."""
    region = reading.region and padded(reading.region, BLEED if min(reading.region[2:]) > 0 else 0)
    page = positive(cut_out_sheet(read_page(data, reading.page, region)))
    if reading.document == "signature" or page.trace:
        return _from_crop(page, reading)
    if region is None:
        return _from_document(page, reading)
    whole = positive(cut_out_sheet(read_page(data, reading.page)))
    return _from_crop(page.turned(turn_of(whole, reading.document)), reading)


def preview(data: bytes, page: int | None) -> bytes:
    """The page as a viewer shows it, as a JPEG, since browsers show neither TIFF nor PDF."""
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
    loops = np.column_stack([60 + 12 * turns + 30 * np.cos(turns), 120 + 2 * turns * np.sin(turns)])
    draw.line(loops.ravel().tolist(), "navy", 4)
    for kind in ("PNG", "JPEG", "TIFF", "WEBP", "PDF"):
        buffer = io.BytesIO()
        card.save(buffer, kind)
        extract(buffer.getvalue(), Reading())
    extract(buffer.getvalue(), Reading("card"))


def _from_crop(page: Page, reading: Reading) -> Extraction:
    try:
        written = signatures_in_crop(page, cut_out=reading.region is not None)
        if not written:
            raise quality.blank()
        return Extraction(page.width, page.height, tuple(_finished(one, page.stretched, reading) for one in written))
    except UnusableImage as refusal:
        if reading.document == "signature" or refusal.code not in ("blank", "straight_line"):
            raise
        return Extraction(page.width, page.height, ())  # The place for the signature is empty: it is unsigned.


def _from_document(page: Page, reading: Reading) -> Extraction:
    view, unclear = upright(page, reading.document)
    places = find_places(view)
    # Levelling a page that lay askew adds margins, so it is the front that is measured.
    width = view.on_page(bounds(view.front > LIKELY)).width if view.front.max() > LIKELY else view.page.pixels.shape[1]
    coarse = page.stretched or (reading.document == "cheque" and page.bitonal and width <= CLEARING_WIDTH)
    if len(places.found) > MOST_PLACES:
        raise UnusableImage("too_many_signatures", f"The page has more than {MOST_PLACES} signatures. Give `region`.")

    def signature_at(place: Place | None) -> FoundSignature | None:
        with suppress(quality.NotASignature):
            if place and (written := separate(view, place)):
                return _finished(written, coarse, reading)
        return None

    found = tuple(filter(None, map(signature_at, places.found)))
    as_one = signature_at(whole_line(view, places.found)) if reading.document == "cheque" else None
    return Extraction(
        page.width, page.height, found, unclear or places.unclear or len(found) < len(places.found), as_one
    )


def _finished(written: Handwriting, coarse: bool, reading: Reading) -> FoundSignature:
    """`coarse` says that it is from a clearing image or a fax, whose outline is a staircase until it is enlarged."""
    length = max(written.ink.shape) / written.page.scale
    quality.check_strokes(written.ink, written.page.scale)
    findings = quality.findings(length, written.unsure, written.chance)
    dpi, assumed = settle_dpi(length, reading.dpi, written.page.dpi)
    pixels = within_longest_side(
        smoothed(written.ink) if coarse and (written.page.scale < ENLARGED or written.page.stretched) else written.ink
    )
    scan: Scan | None = None
    if coarse and length <= LONGEST_COARSE:
        scan = "coarse"
    elif written.bitonal and pixels is written.ink and not written.page.trace:
        scan = "bitonal"
    in_doubt = any(finding.needs_review for finding in findings)
    ink = Ink(pixels, round(dpi * max(pixels.shape) / length, 3), assumed, in_doubt, scan, written.page.trace)
    return FoundSignature(ink, written.page.box, tuple(findings), written.parts)
