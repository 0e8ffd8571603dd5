"""One signature as the method sees it: points along the pen's path, each with a descriptor at every scale."""

import struct
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.ink import Bitmap
from app.matching.strokes.skeleton import Floats
from app.matching.strokes.surroundings import Surroundings, survey
from app.matching.strokes.vocabulary import Vocabulary, shipped_vocabulary

NEIGHBOURS = 6
_HEADER = struct.Struct("<HHH2x")  # Scales, points, descriptor length.


@dataclass(frozen=True, eq=False)
class Strokes:
    places: Floats  # (points, 2)
    rarity: Floats  # (scales, points)
    neighbours: NDArray[np.int16]  # (points, NEIGHBOURS)
    descriptors: NDArray[np.int8]  # (scales, points, length)

    @classmethod
    def of(cls, surroundings: Surroundings, vocabulary: Vocabulary) -> "Strokes":
        descriptors = vocabulary.project(surroundings.histograms)
        places = surroundings.places
        return cls(places, vocabulary.rarity(descriptors), _neighbours(places), np.rint(descriptors * 127).astype("i1"))

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in vars(self).values())

    def to_bytes(self) -> bytes:
        return b"".join([_HEADER.pack(*self.descriptors.shape), *(array.tobytes() for array in vars(self).values())])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Strokes":
        scales, points, length = _HEADER.unpack_from(data)
        layout = [("f4", (points, 2)), ("f4", (scales, points)), ("i2", (points, NEIGHBOURS))]
        fields = np.dtype([("", *field) for field in (*layout, ("i1", (scales, points, length)))])
        # Writable, as Numba would compile every kernel again for read-only arrays.
        return cls(*np.frombuffer(bytearray(data), fields, offset=_HEADER.size)[0])


def describe(pixels: Bitmap) -> Strokes:
    return Strokes.of(survey(pixels), shipped_vocabulary())


@njit(cache=True, nogil=True)
def _neighbours(places: Floats) -> NDArray[np.int16]:
    """Each point's nearest others. A signature with too few points makes up the number with the point itself."""
    nearest = np.empty((len(places), NEIGHBOURS), np.int16)
    gaps = np.empty(NEIGHBOURS, np.float32)
    for i in range(len(places)):
        nearest[i], gaps[:] = i, np.inf
        for j in range(len(places)):
            gap = (places[i, 0] - places[j, 0]) ** 2 + (places[i, 1] - places[j, 1]) ** 2
            if gap < gaps[-1] and j != i:
                rank = NEIGHBOURS - 1
                while rank and gaps[rank - 1] > gap:
                    nearest[i, rank], gaps[rank] = nearest[i, rank - 1], gaps[rank - 1]
                    rank -= 1
                nearest[i, rank], gaps[rank] = j, gap
    return nearest
