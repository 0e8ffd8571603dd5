"""The quality gate: what is not a signature is refused with its cause, and what is doubtful is named."""

import cv2
import numpy as np

from app.imaging.bitmaps import as_bytes, outline_length, pen_width
from app.imaging.ink import Bitmap, Finding, UnusableImage

MAX_COVERAGE = 0.42  # Of the page. The heaviest signatures cover about a third of their own box.
MAX_EDGE_DENSITY = 0.3  # Outline for each pixel of the page. Static has 0.8, and dense writing 0.15.
SHORTEST = 40  # Pixels of the file. Under this, letters have no shape left.
COARSE = 120  # A centimetre at 300 dpi.
THINNEST_SHAPE = 0.7  # The ink's spread across its main direction, in pen widths. A straight line has 0.3.
FLATTEST_SHAPE = 0.02  # The same spread, as a share of that along it.
SHORTEST_STROKE = 14  # All strokes together, in pen widths.
MAX_FILL = 0.8  # Of the ink's convex hull.
MAX_TRAVEL = 40  # All strokes together, in diagonals of the ink's box.


def check_page(marks: Bitmap) -> None:
    """Refuse a page that is not worth cleaning, before any work is spent on each of its pieces."""
    if not marks.any():
        raise blank()
    if outline_length(marks) > MAX_EDGE_DENSITY * marks.size and min(marks.shape) >= SHORTEST:
        raise _noisy()


def blank() -> UnusableImage:
    return UnusableImage(
        "blank", "No handwriting was found: the image is blank, of one colour, or only print. Send the signed part."
    )


def _noisy() -> UnusableImage:
    return UnusableImage("noisy", "The image is mostly noise or pattern. Scan it again, in grey or colour.")


def judge(ink: Bitmap, scale: float) -> list[Finding]:
    """Judge tightly cropped ink that has `scale` pixels for each pixel of the file."""
    pen, length, travel = pen_width(ink), max(ink.shape) / scale, outline_length(ink) / 2
    moments = cv2.moments(as_bytes(ink), binaryImage=True)
    covariance = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    across, along = np.sqrt(np.linalg.eigvalsh(covariance).clip(0))
    if length < SHORTEST and max(ink.shape) < 4 * pen:
        raise UnusableImage("dot", "The image holds only a dot. Send a full signature.")
    if length < SHORTEST:
        raise UnusableImage(
            "too_small", f"The signature is {length:.0f} pixels long, too small to judge. Scan it at 200 dpi or more."
        )
    if along > 4 * across and across < max(THINNEST_SHAPE * pen, FLATTEST_SHAPE * along):
        raise UnusableImage("straight_line", "The image holds only a straight line. Send a full signature.")
    if travel < SHORTEST_STROKE * pen or moments["m00"] > MAX_FILL * 4 * np.pi * across * along:
        raise UnusableImage("blot", "The image holds a blot or a solid shape, not pen strokes. Send a signature.")
    if travel > MAX_TRAVEL * np.hypot(*ink.shape):
        raise _noisy()
    if length < COARSE:
        return [Finding("low_resolution", f"The signature is only {length:.0f} pixels long. Scan it at 300 dpi.")]
    return []
