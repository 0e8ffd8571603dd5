"""Clean ink as a cheque scanner or a fax would have delivered it. Calibration fits on these too."""

import cv2
import numpy as np

from app.imaging.bitmaps import tight
from app.imaging.finish.outline import smoothed
from app.imaging.ink import Ink

CLEARING_DPI, FAX_DPI = (200, 200), (204, 98)
FAXES = 0.15  # The share that are.
SMALLEST = 0.6  # Of their usual size: people write smaller to fit a cheque.


def coarsely(ink: Ink, rng: np.random.Generator) -> Ink:
    (across, down), size = FAX_DPI if rng.random() < FAXES else CLEARING_DPI, rng.uniform(SMALLEST, 1) / ink.dpi
    grey = cv2.resize(
        np.pad(ink.pixels, 8).astype(np.float32), None, fx=across * size, fy=down * size, interpolation=cv2.INTER_AREA
    )
    grey = cv2.GaussianBlur(grey, (3, 3), 0.45)
    scanned = (grey > min(rng.uniform(0.3, 0.45), float(grey.max()) / 2)).astype(np.float32)
    square = cv2.resize(scanned, None, fx=1, fy=across / down, interpolation=cv2.INTER_CUBIC) > 0.45
    return Ink(smoothed(tight(square)), 2 * across, scan="coarse")
