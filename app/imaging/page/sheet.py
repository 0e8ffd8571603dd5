"""The sheet of paper in a photo, cut out from the desk round it and seen square on."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from app.imaging.page.upright import Page, to_grey

THUMBNAIL = 240  # Pixels along the longer side.
SMALLEST_SHEET = 0.15  # Of the photo.
DESK_CONTRAST = 0.8  # The desk is at most this bright, next to the paper.
TRIM = 0.012  # Of each side of the sheet, since its edge is found only to within a pixel of the thumbnail.


def cut_out_sheet(page: Page) -> Page:
    """The page as it is, unless it shows a bright four-sided sheet with something darker all round."""
    step = max(1, max(page.pixels.shape[:2]) // THUMBNAIL)
    thumbnail = to_grey(np.ascontiguousarray(page.pixels[::step, ::step]))
    rim = np.concatenate([thumbnail[0], thumbnail[-1], thumbnail[:, 0], thumbnail[:, -1]])
    if min(thumbnail.shape) < 20 or np.mean(rim > DESK_CONTRAST * thumbnail.max()) > 0.3:
        return page
    corners = _corners(np.asarray(cv2.medianBlur(thumbnail, 5), np.uint8))
    if corners is None:
        return page
    corners = (corners + 2 * TRIM * (corners.mean(axis=0) - corners)) * step
    top, right, bottom, left = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    width, height = int((top + bottom) / 2), int((left + right) / 2)
    square_on = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    to_photo = cv2.getPerspectiveTransform(square_on, corners.astype(np.float32))
    pixels = cv2.warpPerspective(
        page.pixels, to_photo, (width, height), None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    )
    return replace(page, pixels=np.asarray(pixels, np.uint8), placement=page.placement @ to_photo)


def _corners(grey: NDArray[np.uint8]) -> NDArray[np.float64] | None:
    """Clockwise from the top left."""
    _, bright = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    outlines, _ = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not outlines:
        return None
    outline = max(outlines, key=cv2.contourArea)
    hull = cv2.convexHull(outline)
    quad = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, True), True)
    area = cv2.contourArea(quad)
    if len(quad) != 4 or area < SMALLEST_SHEET * grey.size or abs(cv2.contourArea(outline) / area - 1) > 0.05:
        return None
    # A shadow across the paper also leaves a bright quadrilateral, but one that reaches the photo's corners.
    inside = cv2.fillConvexPoly(np.zeros_like(grey), quad, (1,)).view(np.bool_)
    if inside[[1, 1, -2, -2], [1, -2, 1, -2]].any() or bright[inside].mean() < 0.8:
        return None
    if np.median(grey[~inside]) > DESK_CONTRAST * np.median(grey[inside]):
        return None
    points = quad.reshape(4, 2).astype(np.float64)
    x, y = (points - points.mean(axis=0)).T
    return _sharpened(points[np.argsort(np.arctan2(y, x))], outline.reshape(-1, 2).astype(np.float64))


def _sharpened(corners: NDArray[np.float64], outline: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where the sides meet. The outline's own corners are rounded off, which would tilt the sheet."""
    sides = []
    for start, end in zip(np.roll(corners, 1, axis=0), corners, strict=True):
        nearest = np.linalg.norm(outline[:, None] - np.linspace(start, end, 12)[1:-1], axis=2).argmin(axis=0)
        dx, dy, x, y = cv2.fitLine(outline[nearest], cv2.DIST_HUBER, 0, 0.01, 0.01).ravel()
        sides.append((dy, -dx, dx * y - dy * x))
    meetings = np.cross(sides, np.roll(sides, -1, axis=0))
    if np.abs(meetings[:, 2]).min() < 0.5:  # Sides that meet at under 30 degrees place their corner badly.
        return corners
    return np.asarray(meetings[:, :2] / meetings[:, 2:], np.float64)
