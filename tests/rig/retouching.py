"""What somebody with an image editor does to a signature before pasting it."""

import cv2
import numpy as np

from app.imaging.files.png import to_png
from app.synthetic.signatures import DPI, Signer


def bent(pixels, share, half_waves):
    page = np.pad(pixels, 40)
    shifts = np.rint(share * len(pixels) * np.sin(np.linspace(0, half_waves * np.pi, page.shape[1]))).astype(int)
    return np.take_along_axis(page, (np.arange(len(page))[:, None] + shifts).clip(0, len(page) - 1), axis=0)


def without(pixels, start, end):
    return pixels & ~np.isin(
        np.arange(pixels.shape[1]), range(int(start * pixels.shape[1]), int(end * pixels.shape[1]))
    )


def underlined(pixels):
    page, xs = np.pad(pixels, 40).astype(np.uint8), np.arange(50, pixels.shape[1] + 30, 4)
    line = np.column_stack([xs, len(pixels) + 45 + 9 * np.sin(xs / 35)]).astype(np.int32)
    return cv2.polylines(page, [line], False, (1,), 2) > 0


def rescanned(pixels, scale=0.7, degrees=3, pen=1):
    page = cv2.dilate(np.pad(pixels, 60).astype(np.float32), np.ones((pen, pen)))
    turn = cv2.getRotationMatrix2D((page.shape[1] / 2, page.shape[0] / 2), degrees, 1)
    page = cv2.warpAffine(page, turn, page.shape[::-1])
    return cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) > 0.35


EDITS = {
    "arched": lambda pixels: bent(pixels, 0.08, 1),
    "waved": lambda pixels: bent(pixels, 0.04, 3),
    "bowed": lambda pixels: bent(pixels.T, 0.02, 1).T.copy(),
    "trimmed": lambda pixels: without(pixels, 0.85, 1),
    "cut": lambda pixels: without(pixels, 0.45, 0.55),
    "underlined": underlined,
    "thickened": lambda pixels: rescanned(pixels, 1, 0, pen=4),
    "rescanned": rescanned,
}


def retouched(signer, number, edit):
    return to_png(EDITS[edit](Signer(signer).genuine(number)), DPI)
