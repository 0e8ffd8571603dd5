"""The quality gate: what is not a signature is refused with its cause, and what is doubtful is named."""

import math

import cv2
import numpy as np

from app.imaging.bitmaps import as_bytes, outline_length, pen_width
from app.imaging.ink import Bitmap, Finding, UnusableImage
from app.imaging.printing import Separation

MAX_EDGE_DENSITY = 0.3  # Outline for each pixel of the page. Static has 0.8, and dense writing 0.15.
SHORTEST = 40  # Pixels of the file. Under this, letters have no shape left.
MANY_SPECKS = 200
COARSE = 120  # A centimetre at 300 dpi.
THINNEST_SHAPE = 0.7  # The ink's spread across its main direction, in pen widths. A straight line has 0.3.
FLATTEST_SHAPE = 0.02  # The same spread, as a share of that along it.
SHORTEST_STROKE = 14  # All strokes together, in pen widths.
MAX_FILL = 0.8  # Of the oval that has the ink's spread.
MAX_TRAVEL = 40  # All strokes together, in diagonals of the ink's box.

WHOLE_DOCUMENT_HELP = "Send a cheque with `document=cheque`, or mark the signature with `region`."


def check_page(marks: Bitmap) -> None:
    """Refuse a page that is not worth cleaning, before any work is spent on each of its pieces."""
    if not marks.any():
        raise blank()
    if outline_length(marks) > MAX_EDGE_DENSITY * marks.size and min(marks.shape) >= SHORTEST:
        raise _noisy()


def check_separation(found: Separation) -> None:
    """Refuse marks that are not one signature with some print round it."""
    writing = found.writing
    if not len(writing) and len(found.rules) == 1 and not found.captions:
        raise _straight_line()
    if len(writing) > MANY_SPECKS and max(writing.width.max(), writing.height.max()) < SHORTEST / 2:
        raise _noisy()
    # A whole cheque or card has other handwriting too, which must not be taken for part of the signature.
    rows = {round(caption.foot / (2 * caption.height)) for caption in found.captions}
    fields = len(found.captions) + len(found.rules.level)
    # Print that is too coarse to be found is left as a crowd of pieces between the rules.
    crowded = fields >= 4 and bool(found.captions) and np.count_nonzero(writing.height > 8) >= 40
    if len(found.captions) >= 6 or (len(rows) >= 3 and fields >= 7) or crowded:
        raise UnusableImage("whole_document", f"This looks like a whole cheque or form. {WHOLE_DOCUMENT_HELP}")


def blank() -> UnusableImage:
    return UnusableImage(
        "blank", "No handwriting was found: the image is blank, of one colour, or only print. Send the signed part."
    )


def not_a_cheque() -> UnusableImage:
    return UnusableImage(
        "not_a_cheque", "No cheque was found. Send its whole front, upright, or give `region`, or `document=signature`."
    )


def _straight_line() -> UnusableImage:
    return UnusableImage("straight_line", "The image holds only a straight line. Send a full signature.")


def _noisy() -> UnusableImage:
    return UnusableImage("noisy", f"The image is mostly noise, print or pattern. Scan it again. {WHOLE_DOCUMENT_HELP}")


def judge(ink: Bitmap, scale: float, *, mixed_with_print: bool) -> list[Finding]:
    """Judge tightly cropped ink that has `scale` pixels for each pixel of the file."""
    pen, length, travel = pen_width(ink), max(ink.shape) / scale, outline_length(ink) / 2
    across, along, fill = _spread(ink, pen)
    if length < SHORTEST and max(ink.shape) < 4 * pen:
        raise UnusableImage("dot", "The image holds only a dot. Send a full signature.")
    if length < SHORTEST:
        raise UnusableImage(
            "too_small", f"The signature is {length:.0f} pixels long, too small to judge. Scan it at 200 dpi or more."
        )
    if along > 4 * across and across < max(THINNEST_SHAPE * pen, FLATTEST_SHAPE * along):
        raise _straight_line()
    if travel < SHORTEST_STROKE * pen or fill > MAX_FILL:
        raise UnusableImage("blot", "The image holds a blot or a solid shape, not pen strokes. Send a signature.")
    if travel > MAX_TRAVEL * np.hypot(*ink.shape):
        raise _noisy()
    findings = []
    if mixed_with_print:
        message = f"Print or a stamp could not be separated from the signature. {WHOLE_DOCUMENT_HELP}"
        findings.append(Finding("print_remains", message, needs_review=True))
    if length < COARSE:
        findings.append(
            Finding("low_resolution", f"The signature is only {length:.0f} pixels long. Scan it at 300 dpi.")
        )
    return findings


def _spread(ink: Bitmap, pen: float) -> tuple[float, float, float]:
    """The ink's standard deviations across and along its main direction, and how much of that oval it fills."""
    step = max(1, int(pen / 2))
    sample = np.ascontiguousarray(ink[::step, ::step])
    moments = cv2.moments(as_bytes(sample), binaryImage=True)
    area = max(moments["m00"], 1)
    mean, half = (moments["mu20"] + moments["mu02"]) / 2, (moments["mu20"] - moments["mu02"]) / 2
    across, along = (math.sqrt(max(0, mean + side * math.hypot(half, moments["mu11"])) / area) for side in (-1, 1))
    return step * across, step * along, area / max(4 * math.pi * across * along, 1)
