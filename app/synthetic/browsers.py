"""A pad's trace as browsers really send it. Calibration fits on these too, so that its thresholds hold for them."""

import numpy as np

from app.imaging.ink import Trace

THROTTLE, LEAST_DISTANCE = 16, 5  # signature_pad's defaults, in milliseconds and pixels.


def throttled(trace: Trace, width: float) -> Trace:
    """With signature_pad's default settings, for a signature of this many pixels, given in whole pixels."""
    points = trace.points.copy()
    points[:, :2] = np.rint(points[:, :2] * width / np.ptp(points[:, :2], axis=0).max())
    strokes = []
    for stroke in Trace(points, trace.starts).strokes:
        # It takes the latest point in each spell, and the one at which the pen lifts.
        latest = np.diff((stroke[:, 2] - stroke[0, 2]) // THROTTLE, append=np.inf) > 0
        kept = [stroke[0]]
        for point in stroke[latest]:
            if np.hypot(*(point[:2] - kept[-1][:2])) > LEAST_DISTANCE:
                kept.append(point)
        strokes.append(np.array(kept))
    return Trace.of(strokes)
