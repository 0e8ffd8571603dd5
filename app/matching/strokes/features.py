"""One signature as the method sees it: points along the pen's path, described in each of three views."""

import struct
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.imaging.ink import Bitmap
from app.matching.strokes.skeleton import Floats
from app.matching.strokes.surroundings import VIEWS, Surroundings, survey
from app.matching.strokes.vocabulary import Vocabulary, project, shipped_vocabulary

UNIT = 127  # A descriptor's length, once it is stored as bytes.
_HEADER = struct.Struct(f"<{1 + len(VIEWS)}I")  # A descriptor's size, then the number of points in each view.


class Layer(NamedTuple):
    """The points of one view."""

    places: Floats  # (points, 2)
    rarity: Floats  # (points,): the distance to the nearest stroke that is common in other people's writing.
    descriptors: NDArray[np.int8]  # (points, size)


@dataclass(frozen=True, eq=False)
class Strokes:
    layers: tuple[Layer, ...]  # Finest first.

    @classmethod
    def of(cls, surroundings: Surroundings, vocabulary: Vocabulary) -> Strokes:
        layers = []
        for view, (places, histograms) in enumerate(zip(surroundings.places, surroundings.histograms, strict=True)):
            descriptors = project(histograms, vocabulary.projection[view], vocabulary.origin[view])
            rarity = np.maximum(1 - (vocabulary.common[view].T @ descriptors.T).max(axis=0), 1e-3)
            layers.append(Layer(places, rarity, np.rint(descriptors * UNIT).astype(np.int8)))
        return cls(tuple(layers))

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for layer in self.layers for array in layer)

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(self.layers[0].descriptors.shape[1], *(len(layer.places) for layer in self.layers))
        return b"".join([header, *(array.tobytes() for layer in self.layers for array in layer)])

    @classmethod
    def from_bytes(cls, data: bytes) -> Strokes:
        size, *counts = _HEADER.unpack_from(data)
        # Writable, as Numba would compile every kernel again for read-only arrays.
        buffer, start, layers = bytearray(data), _HEADER.size, []
        for count in counts:
            floats = np.frombuffer(buffer, np.float32, 3 * count, start)
            descriptors = np.frombuffer(buffer, np.int8, size * count, start + floats.nbytes)
            layers.append(Layer(floats[:-count].reshape(count, 2), floats[-count:], descriptors.reshape(count, size)))
            start += floats.nbytes + descriptors.nbytes
        return cls(tuple(layers))


def describe(pixels: Bitmap) -> Strokes:
    return Strokes.of(survey(pixels), shipped_vocabulary())
