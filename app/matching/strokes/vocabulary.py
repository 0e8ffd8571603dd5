"""What the method knows about handwriting at large: which differences matter, and which strokes are common."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from app.matching.strokes.skeleton import Floats

SHIPPED = Path(__file__).with_name("vocabulary.npz")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    mean: Floats  # (scales, 1, histogram length)
    projection: Floats  # (scales, histogram length, descriptor length)
    common: Floats  # (scales, descriptor length, strokes): cluster centres, of unit length.

    def project(self, histograms: Floats) -> Floats:
        """(scales, points, descriptor length), each of unit length."""
        projected = histograms @ self.projection - self.mean @ self.projection
        lengths: Floats = np.sqrt(np.einsum("spd,spd->sp", projected, projected))[..., None]
        return projected / np.maximum(lengths, 1e-6)

    def rarity(self, descriptors: Floats) -> Floats:
        """(scales, points): each descriptor's distance to the nearest common stroke."""
        nearest: Floats = (descriptors @ self.common).max(axis=2)
        return np.maximum(1 - nearest, 1e-3)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, **{name: array.astype(np.float16) for name, array in vars(self).items()})


@cache
def shipped_vocabulary() -> Vocabulary:
    with np.load(SHIPPED) as arrays:
        return Vocabulary(**{name: arrays[name].astype(np.float32) for name in arrays})
