"""Two checks on the separator's answer, from what it is sure of in this very picture."""

import cv2
import numpy as np

from app.imaging.ink import Bitmap
from app.imaging.pen.planes import Planes

SURE = 2.0  # Log odds.
FEWEST_SURE = 150  # Pixels of each kind.
TELLS_APART = 0.9  # The share of the sure pixels that their colour alone must get right.
LEAST_HUE = 0.12  # The difference in the planes of red and blue, for ink of full darkness.
MOST_FOR_COLOUR = 3.0  # Log odds. Where a stroke crosses a stamp, it has both colours.
WINDOW, LETTERED = 31, 0.003  # Pixels, and the mean square slope in them.


def by_colour(planes: Planes, odds: Planes, dark: Bitmap) -> Planes | None:
    """The log odds that each pixel's colour adds. None unless the pen has one colour and the print another."""
    pen, printed = planes[:, dark & (odds > SURE)], planes[:, dark & (odds < -SURE)]
    if min(pen.shape[1], printed.shape[1]) < FEWEST_SURE:
        return None
    own, other = pen.mean(axis=1), printed.mean(axis=1)
    if np.hypot(*(own[1:] / own[0] - other[1:] / other[0])) < LEAST_HUE:
        return None
    weights = np.linalg.solve((np.cov(pen) + np.cov(printed)) / 2 + 1e-3 * np.eye(3), own - other)
    middle = weights @ (own + other) / 2
    if min(np.mean(weights @ pen > middle), np.mean(weights @ printed < middle)) < TELLS_APART:
        return None
    return np.asarray((np.tensordot(weights, planes, 1) - middle).clip(-MOST_FOR_COLOUR, MOST_FOR_COLOUR), np.float32)


def has_letters(printed: Bitmap) -> bool:
    """Type has edges in every direction close together. A signature's long stroke, taken for print, has one."""
    soft = cv2.GaussianBlur(printed.astype(np.float32), (0, 0), 1.2)
    across, down = (cv2.Sobel(soft, -1, x, 1 - x, scale=1 / 8) for x in (1, 0))
    xx, yy, xy = (cv2.blur(product, (WINDOW, WINDOW)) for product in (across * across, down * down, across * down))
    weakest_direction = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    return int(np.count_nonzero(weakest_direction > LETTERED)) > WINDOW**2 / 2
