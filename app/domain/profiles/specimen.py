"""One signature, with everything that is derived from its ink alone."""

import hashlib
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.imaging.ink import Bitmap, Ink
from app.matching import copies, strokes
from app.matching.pattern import Pattern
from app.matching.search.sketch import sketch

_HEADER = struct.Struct("<HHd??")  # Height and width, then the ink's other fields.


def pack_ink(ink: Ink) -> bytes:
    header = _HEADER.pack(*ink.pixels.shape, ink.dpi, ink.dpi_assumed, ink.mixed_with_print)
    return header + zlib.compress(np.packbits(ink.pixels).data, 1)


def unpack_ink(bitmap: bytes) -> Ink:
    height, width, *facts = _HEADER.unpack_from(bitmap)
    bits = np.unpackbits(np.frombuffer(zlib.decompress(bitmap[_HEADER.size :]), np.uint8), count=height * width)
    return Ink(bits.reshape(height, width).view(np.bool_), *facts)


def digest_of(pixels: Bitmap) -> bytes:
    return hashlib.sha256(struct.pack("<HH", *pixels.shape) + np.packbits(pixels).tobytes()).digest()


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
        return cls(
            pack_ink(ink), digest_of(pixels), sketch(pixels), Pattern.centred(pixels, ink.dpi), strokes.describe(pixels)
        )

    @property
    def ink(self) -> Ink:
        return unpack_ink(self.bitmap)

    @property
    def mixed_with_print(self) -> bool:
        return bool(_HEADER.unpack_from(self.bitmap)[-1])

    @cached_property
    def landmarks(self) -> bytes:
        return copies.landmarks_of(self.strokes)

    def original_among(self, others: Sequence["Specimen"], same_hand: Sequence["Specimen"] = ()) -> int | None:
        """Which of the others this is a copy of: exact, rescanned or retouched."""
        for index, other in enumerate(others):
            if other.digest == self.digest:
                return index
        if not others:
            return None
        candidates, steadiness = ([one._as_earlier() for one in side] for side in (others, same_hand))
        return copies.find_original(self.strokes, self.ink.pixels, candidates, steadiness)

    def _as_earlier(self) -> copies.Earlier:
        return copies.Earlier(self.landmarks, lambda: self.ink.pixels)
