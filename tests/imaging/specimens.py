"""Generated signatures, and the ways of writing them to a file."""

import functools
import io
from typing import Any

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from app.imaging.bitmaps import bounds, crop, grown
from app.imaging.ink import Bitmap, FoundSignature, Reading, UnusableImage
from app.imaging.pipeline import extract
from app.synthetic.signatures import Signer

MARGIN = 70


@functools.cache
def signature(seed: int = 1) -> Bitmap:
    ink = Signer(seed).genuine(0)
    return np.ascontiguousarray(crop(ink, bounds(ink)))


def on_paper(ink: Bitmap, margin: int = MARGIN) -> Image.Image:
    return ImageOps.expand(Image.fromarray(~ink).convert("L"), margin, 255)


def in_colour(page: Image.Image, ink: str, paper: str) -> Image.Image:
    return ImageOps.colorize(Image.fromarray(cv2.GaussianBlur(np.asarray(page), (3, 3), 0.7)), ink, paper)


def saved(image: Image.Image, kind: str = "PNG", **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def read(source: bytes | Image.Image, **reading: Any) -> FoundSignature:
    (found,) = extract(source if isinstance(source, bytes) else saved(source), Reading(**reading)).signatures
    return found


def refusal(source: bytes | Image.Image, **reading: Any) -> UnusableImage:
    with pytest.raises(UnusableImage) as caught:
        read(source, **reading)
    return caught.value


def likeness(found: FoundSignature, ink: Bitmap) -> float:
    """The smaller share of either's ink that lies within two pixels of the other's, once their boxes are matched."""
    pixels = cv2.resize(found.ink.pixels.astype(np.uint8) * 255, ink.shape[::-1], interpolation=cv2.INTER_AREA) > 100
    return float(min(grown(pixels, 2)[ink].mean(), grown(ink, 2)[pixels].mean()))


def needs_review(found: FoundSignature) -> bool:
    return any(finding.needs_review for finding in found.findings)
