"""How rough the edges of the strokes are. A slow, careful pen leaves smoother ones than a quick pen does."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from app.imaging.bitmaps import as_bytes, outline_length
from app.imaging.ink import Ink

_BLUR, _LEVEL = 0.25, 107  # In pen widths, and out of 255: a thin stroke keeps its width.


class Edges(NamedTuple):
    dpi: float
    roughness: float  # The logarithm of how much shorter the outline gets when it is smoothed.


def edges_of(ink: Ink) -> Edges | None:
    """Only where they are the scanner's own. Those of a grey, coarse or drawn image are this service's work."""
    if ink.scan != "bitonal" or ink.dpi_assumed:
        return None
    outline = outline_length(ink.pixels)
    blur = _BLUR * 2 * np.count_nonzero(ink.pixels) / outline
    smoothed = cv2.GaussianBlur(np.pad(as_bytes(ink.pixels), 4) * np.uint8(255), (0, 0), blur) > _LEVEL
    return Edges(ink.dpi, math.log(outline / max(outline_length(smoothed), 1)))


def smoother(questioned: Edges | None, references: Iterable[Edges | None]) -> float | None:
    """Than the references that were scanned at its resolution. None if there are none."""
    if questioned is None:
        return None
    alike = [one.roughness for one in references if one and math.isclose(one.dpi, questioned.dpi, rel_tol=0.02)]
    return sum(alike) / len(alike) - questioned.roughness if alike else None
