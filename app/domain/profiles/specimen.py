"""One signature, with everything that is derived from its ink alone."""

import hashlib
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.imaging.ink import Bitmap, Ink, Scan, Trace
from app.matching import copies, dynamics, strokes
from app.matching.pattern import Pattern
from app.matching.search.sketch import sketch
from app.matching.strokes.edges import Edges, edges_of

_HEADER = struct.Struct("<HHd?B")  # Height, width, dpi, whether it is assumed, and the flags.
_SCANS: tuple[Scan | None, ...] = (None, "bitonal", "coarse")  # Above the lowest flag, which is `mixed_with_print`.
_COUNT = struct.Struct("<I")


def pack_ink(ink: Ink) -> bytes:
    """A trace follows the pixels, so whatever stores, encrypts or erases the one does the other."""
    header = _HEADER.pack(
        *ink.pixels.shape, ink.dpi, ink.dpi_assumed, _SCANS.index(ink.scan) << 1 | ink.mixed_with_print
    )
    packed = header + zlib.compress(np.packbits(ink.pixels).data, 1)
    if trace := ink.trace:
        packed += zlib.compress(_COUNT.pack(len(trace.starts)) + trace.starts.tobytes() + trace.points.T.tobytes(), 1)
    return packed


def unpack_ink(bitmap: bytes) -> Ink:
    height, width, dpi, dpi_assumed, flags = _HEADER.unpack_from(bitmap)
    stream = zlib.decompressobj()
    bits = np.unpackbits(np.frombuffer(stream.decompress(bitmap[_HEADER.size :]), np.uint8), count=height * width)
    return Ink(
        bits.reshape(height, width).view(np.bool_),
        dpi,
        dpi_assumed,
        bool(flags & 1),
        _SCANS[flags >> 1],
        _trace(stream.unused_data),
    )


def _trace(packed: bytes) -> Trace | None:
    if not packed:
        return None
    data = zlib.decompress(packed)
    starts = np.frombuffer(data, np.int32, _COUNT.unpack_from(data)[0], _COUNT.size)
    return Trace(
        np.frombuffer(data, np.float32, offset=_COUNT.size + starts.nbytes).reshape(4, -1).T.copy(), starts.copy()
    )


def digest_of(pixels: Bitmap) -> bytes:
    return hashlib.sha256(struct.pack("<HH", *pixels.shape) + np.packbits(pixels).tobytes()).digest()


@dataclass(frozen=True, eq=False)
class Specimen:
    bitmap: bytes  # The ink, packed: a cached profile would be ten times the size with its pixels.
    digest: bytes  # Of the pixels alone, so that another dpi tag does not hide a copy.
    sketch: bytes
    pattern: Pattern
    strokes: strokes.Strokes
    edges: Edges | None

    @classmethod
    def of(cls, ink: Ink) -> Specimen:
        pixels = ink.pixels
        return cls(
            pack_ink(ink),
            digest_of(pixels),
            sketch(pixels),
            Pattern.centred(pixels, ink.dpi),
            strokes.describe(pixels),
            edges_of(ink),
        )

    @property
    def ink(self) -> Ink:
        return unpack_ink(self.bitmap)

    @property
    def mixed_with_print(self) -> bool:
        return bool(_HEADER.unpack_from(self.bitmap)[-1] & 1)

    @property
    def scan(self) -> Scan | None:
        return _SCANS[int(_HEADER.unpack_from(self.bitmap)[-1]) >> 1]

    @cached_property
    def drawn(self) -> bool:
        """On a pad that sent its strokes, with their timing or without."""
        return self.scan is None and self.ink.trace is not None

    @cached_property
    def motion(self) -> dynamics.Motion | None:
        return dynamics.describe(trace) if self.drawn and (trace := self.ink.trace) else None

    @cached_property
    def landmarks(self) -> bytes:
        return copies.landmarks_of(self.strokes)

    def original_among(self, others: Sequence[Specimen], same_hand: Sequence[Specimen] = ()) -> int | None:
        """Which of the others this is a copy of: exact, rescanned or retouched."""
        for index, other in enumerate(others):
            if other.digest == self.digest:
                return index
        if not others:
            return None
        candidates, steadiness = ([one._as_earlier() for one in side] for side in (others, same_hand))
        return copies.find_original(self.strokes, self.ink, candidates, steadiness)

    def _as_earlier(self) -> copies.Earlier:
        return copies.Earlier(self.landmarks, lambda: self.ink)
