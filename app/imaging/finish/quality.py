"""The quality gate: what is not a signature is refused with its cause, and what is doubtful is named."""

import math

import cv2
import numpy as np

from app.imaging.bitmaps import as_bytes, outline_length, pen_width
from app.imaging.ink import Bitmap, Finding, UnusableImage

MAX_EDGE_DENSITY = 0.3  # Outline for each pixel of the page. Static has 0.8, and dense writing 0.15.
SHORTEST = 40  # Pixels of the file. Under this, letters have no shape left.
COARSE = 120  # A centimetre at 300 dpi.
THINNEST_SHAPE = 0.7  # The ink's spread across its main direction, in pen widths. A straight line has 0.3.
FLATTEST_SHAPE = 0.02  # The same spread, as a share of that along it.
SHORTEST_STROKE = 14  # All strokes together, in pen widths.
MAX_FILL = 0.8  # Of the oval that has the ink's spread.
MAX_TRAVEL = 40  # All strokes together, in diagonals of the ink's box.

# The share of the ink that the separator expects to have got wrong. The first can cost a good signature its match,
# and past the second a match may be the print's.
SOME_UNSURE, TOO_UNSURE = 0.03, 0.25
CLEARLY_SIGNED, LIKELY_SIGNED = 0.8, 0.5  # The locator's chance. Below the second, a match may be the payee's name.

_HELP = "Send a cheque with `document=cheque` and a card with `document=card`, or mark the signature with `region`."


class NotASignature(UnusableImage):
    """The marks could not tell one hand from another."""


def check_page(marks: Bitmap) -> None:
    """Refuse a page that is not worth cleaning, before any work is spent on each of its pieces."""
    if outline_length(marks) > MAX_EDGE_DENSITY * marks.size and min(marks.shape) >= SHORTEST:
        raise _noisy()


def check_strokes(ink: Bitmap, scale: float) -> None:
    """Of tightly cropped ink that has `scale` pixels for each pixel of the file."""
    pen, length, travel = pen_width(ink), max(ink.shape) / scale, outline_length(ink) / 2
    across, along, fill = _spread(ink, pen)
    if length < SHORTEST and max(ink.shape) < 4 * pen:
        raise NotASignature("dot", "The image holds only a dot. Send a full signature.")
    if length < SHORTEST:
        raise NotASignature(
            "too_small", f"The signature is {length:.0f} pixels long, too small to judge. Scan it at 200 dpi or more."
        )
    if along > 4 * across and across < max(THINNEST_SHAPE * pen, FLATTEST_SHAPE * along):
        raise NotASignature("straight_line", "The image holds only a straight line. Send a full signature.")
    if travel < SHORTEST_STROKE * pen or fill > MAX_FILL:
        raise NotASignature("blot", "The image holds a blot or a solid shape, not pen strokes. Send a signature.")
    if travel > MAX_TRAVEL * np.hypot(*ink.shape):
        raise _noisy()


def findings(length: float, unsure: float, chance: float) -> list[Finding]:
    found = []
    if chance < CLEARLY_SIGNED:
        message = "It is not clear that this writing is a signature, or all of one."
        found.append(Finding("writing_unclear", message, needs_review=chance < LIKELY_SIGNED, excuses=True))
    if unsure > TOO_UNSURE:
        message = "Print or a stamp could not be separated from the signature."
        found.append(Finding("print_remains", message, needs_review=True, excuses=True))
    elif unsure > SOME_UNSURE:
        message = "Some print may have stayed in the signature, or some of its strokes may have gone with the print."
        found.append(Finding("print_in_doubt", message, excuses=True))
    if length < COARSE:
        found.append(Finding("low_resolution", f"The signature is only {length:.0f} pixels long. Scan it at 300 dpi."))
    return found


def blank() -> UnusableImage:
    return UnusableImage(
        "blank", "No handwriting was found: the image is blank, a picture, or only print. Send the signed part."
    )


def whole_document() -> UnusableImage:
    return UnusableImage("whole_document", f"This looks like a whole cheque or form. {_HELP}")


def _noisy() -> UnusableImage:
    return NotASignature("noisy", f"The image is mostly noise, print or pattern. Scan it again. {_HELP}")


def _spread(ink: Bitmap, pen: float) -> tuple[float, float, float]:
    """The ink's standard deviations across and along its main direction, and how much of that oval it fills."""
    step = max(1, int(pen / 2))
    sample = np.ascontiguousarray(ink[::step, ::step])
    moments = cv2.moments(as_bytes(sample), binaryImage=True)
    area = max(moments["m00"], 1)
    mean, half = (moments["mu20"] + moments["mu02"]) / 2, (moments["mu20"] - moments["mu02"]) / 2
    across, along = (math.sqrt(max(0, mean + side * math.hypot(half, moments["mu11"])) / area) for side in (-1, 1))
    return step * across, step * along, area / max(4 * math.pi * across * along, 1)
