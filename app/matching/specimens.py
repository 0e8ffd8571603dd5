"""Tell one person's specimens, side by side, from the words of one long name."""

from collections.abc import Sequence
from itertools import pairwise

from app.imaging.ink import Bitmap
from app.matching import strokes
from app.matching.calibration import load_calibration


def repeats_itself(parts: Sequence[Bitmap]) -> bool:
    """Whether any part is likelier the one beside it again than a forgery of it."""
    if len(parts) < 2:
        return False
    calibration = load_calibration()  # The shipped one, as a bank's thresholds have no bearing on this.
    return any(
        calibration.weigh(one, strokes.Siblings([other]).template([0])).score > 0
        for one, other in pairwise(map(strokes.describe, parts))
    )
