"""One signature, with everything that is derived from its ink alone."""

import hashlib
import struct
import zlib
from dataclasses import dataclass

import numpy as np

from app.imaging.ink import Ink
from app.matching import copies, strokes
from app.matching.pattern import Pattern
from app.matching.sketch import sketch, stacked

_HEADER = struct.Struct("<HHd??")  # Height and width, then the ink's other fields.


def pack_ink(ink: Ink) -> bytes:
    header = _HEADER.pack(*ink.pixels.shape, ink.dpi, ink.dpi_assumed, ink.mixed_with_print)
    return header + zlib.compress(np.packbits(ink.pixels).data, 1)


def unpack_ink(bitmap: bytes) -> Ink:
    height, width, *facts = _HEADER.unpack_from(bitmap)
    bits = np.unpackbits(np.frombuffer(zlib.decompress(bitmap[_HEADER.size :]), np.uint8), count=height * width)
    return Ink(bits.reshape(height, width).view(np.bool_), *facts)


@dataclass(frozen=True, eq=False)
class Specimen:
    bitmap: bytes  # The ink, packed: a cached profile would be ten times the size with its pixels.
    digest: bytes  # Of the pixels alone, so that another dpi tag does not hide a copy.
    sketch: bytes
    pattern: Pattern
    strokes: strokes.Strokes

    @classmethod
    def of(cls, ink: Ink) -> "Specimen":
        pixels = ink.pixels
        digest = hashlib.sha256(struct.pack("<HH", *pixels.shape) + np.packbits(pixels).tobytes()).digest()
        return cls(pack_ink(ink), digest, sketch(pixels), Pattern.centred(pixels, ink.dpi), strokes.describe(pixels))

    @property
    def ink(self) -> Ink:
        return unpack_ink(self.bitmap)

    @property
    def mixed_with_print(self) -> bool:
        return bool(_HEADER.unpack_from(self.bitmap)[-1])

    def original_among(self, others: list["Specimen"]) -> int | None:
        """Which of the others this is a copy of, exact or rescanned."""
        for index, other in enumerate(others):
            if other.digest == self.digest:
                return index
        for index in copies.suspects(self.sketch, stacked([other.sketch for other in others])):
            if copies.is_copy(self.ink.pixels, others[index].ink.pixels):
                return index
        return None
