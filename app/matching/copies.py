"""Is this the same stroke of the pen again? A hand never repeats itself as closely as a scanner repeats a page."""

import cv2
import numpy as np

from app.imaging.ink import Bitmap
from app.matching.frame import Density, framed
from app.matching.sketch import LENGTH, Sketches, squared_distances

# A rescan's sketch is this near its original's, or at least much nearer to it than to the signer's others.
_NEAR = (0.12 * LENGTH) ** 2
_MUCH_NEARER = 0.6**2
_MOST_SUSPECTS = 3
_CELLS = 14_000  # About three pixels a cell at 300 dpi: finer than a hand repeats, coarser than a fax distorts.
_WORTH_REFINING = 0.9
# Rescans at 200 dpi or better agree to 0.97. A hand repeats a plain scrawl to 0.93, but a dense signature only to 0.75.
_INKED_SHARES, _COPY = (0.13, 0.2), (0.94, 0.88)


def suspects(sketch: bytes, others: Sketches, at_least: int = 0) -> list[int]:
    """The few others worth a closer look, nearest first. A copy with a piece lost or added needs `at_least`."""
    if not len(others):
        return []
    gaps = squared_distances(sketch, others)
    ranked = np.argsort(gaps, kind="stable")
    limit = max(_NEAR, _MUCH_NEARER * gaps[ranked[3 * len(gaps) // 4]])
    nearest = enumerate(ranked[:_MOST_SUSPECTS].tolist())
    return [index for rank, index in nearest if rank < at_least or gaps[index] <= limit]


def is_copy(a: Bitmap, b: Bitmap) -> bool:
    """Lay one over the other, allowing for what a scanner or camera can do, and see if the fine detail agrees."""
    height = int((_CELLS / np.clip(a.shape[1] / a.shape[0], 0.7, 4)) ** 0.5)
    first, second = (framed(pixels, _CELLS // height, height, 2.5) * np.float32(_CELLS) for pixels in (a, b))
    warp = np.eye(2, 3, dtype=np.float32)
    if _align(_blurred(cv2.pyrDown(first), 1), _blurred(cv2.pyrDown(second), 1), warp, 10) < _WORTH_REFINING:
        return False
    warp[:, 2] *= 2
    enough = np.interp(((first > 0.5).mean() + (second > 0.5).mean()) / 2, _INKED_SHARES, _COPY)
    first, second = _blurred(first, 1), _blurred(second, 1)
    _align(first, second, warp, 3)
    laid_over = cv2.warpAffine(second, warp, first.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    x, y = _detail(first), _detail(np.asarray(laid_over))
    return bool(x @ y >= enough * np.sqrt((x @ x) * (y @ y)) > 0)


def _align(fixed: Density, moving: Density, warp: Density, steps: int) -> float:
    """Improve the affine warp in place, and return the correlation that it reaches."""
    until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, steps, 3e-3
    try:
        return cv2.findTransformECC(fixed, moving, warp, cv2.MOTION_AFFINE, until, None, 1)[0]  # type: ignore[call-overload,no-any-return]
    except cv2.error:  # It raises where the two have nothing in common.
        return 0.0


def _detail(density: Density) -> Density:
    """Less its blur, which all of one person's signatures share; and rooted, so that the pen's width matters little."""
    root = np.sqrt(np.maximum(density, 0), dtype=np.float32)
    return (root - _blurred(root, 2.5)).ravel()


def _blurred(density: cv2.typing.MatLike, sigma: float) -> Density:
    return np.asarray(cv2.GaussianBlur(density, (0, 0), sigma), np.float32)
