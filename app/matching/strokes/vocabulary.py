"""What the method knows about handwriting at large: which differences matter, and which strokes are common."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from app.matching.strokes.skeleton import Floats

SHIPPED = Path(__file__).with_name("vocabulary.npz")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The first axis of each array is the view."""

    projection: Floats  # (views, histogram length, descriptor length)
    origin: Floats  # (views, descriptor length): the mean histogram, projected.
    common: Floats  # (views, descriptor length, strokes): cluster centres, of unit length.

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(array.tobytes() for array in vars(self).values())).hexdigest()[:12]

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, **{name: array.astype(np.float16) for name, array in vars(self).items()})


def project(histograms: Floats, projection: Floats, origin: Floats) -> Floats:
    """(points, descriptor length), each of unit length."""
    return unit(histograms @ projection - origin)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.sqrt(np.einsum("pd,pd->p", vectors, vectors) + 1e-12)[:, None]
    return scaled


@cache
def shipped_vocabulary() -> Vocabulary:
    with np.load(SHIPPED) as arrays:
        return Vocabulary(**{name: arrays[name].astype(np.float32) for name in arrays})
