"""What imaging produces: a signature's ink, where it was found, and what is doubtful about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Bitmap = NDArray[np.bool_]
Document = Literal["signature", "cheque", "card"]
# `bitonal` ink is the scanner's own, pixel for pixel. `coarse` ink is from a clearing image or a fax, and was smoothed.
Scan = Literal["bitonal", "coarse"]
LONGEST_PAUSE = 60_000  # Milliseconds.


class UnusableImage(Exception):
    """The file cannot be judged. The message names the cause and what to do about it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class ImageTooLarge(UnusableImage):
    """The file is past a stated limit."""


class Box(NamedTuple):
    """A rectangle in the pixels of the page, as a viewer shows it."""

    x: int
    y: int
    width: int
    height: int

    @property
    def area(self) -> int:
        return self.width * self.height


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    needs_review: bool = False  # Such ink is never accepted automatically.
    excuses: bool = False  # The image may be why it does not match, so it is not rejected for that.


@dataclass(frozen=True, eq=False)
class Trace:
    """What a pad recorded while the pen was down."""

    points: NDArray[np.float32]  # (points, 4): x, y, milliseconds and pressure. What it did not record is 0.
    starts: NDArray[np.int32]  # The first point of each stroke.

    @classmethod
    def of(cls, strokes: Sequence[NDArray[np.floating]]) -> Trace:
        """Counted from its own corner and its own start. A clock that steps back or far ahead is not followed."""
        points = np.concatenate(strokes).astype(np.float64)
        points[:, :2] -= points[:, :2].min(axis=0)
        points[:, 2] = np.cumsum(np.diff(points[:, 2], prepend=points[0, 2]).clip(0, LONGEST_PAUSE))
        return cls(points.astype(np.float32), np.cumsum([0, *map(len, strokes[:-1])], dtype=np.int32))

    @property
    def strokes(self) -> list[NDArray[np.float32]]:
        return np.split(self.points, self.starts[1:])

    @property
    def extent(self) -> float:
        """The points' usual distance from their centre: about a third of the signature's length."""
        return float(np.sqrt(self.points[:, :2].var(axis=0, dtype=np.float64).sum())) + 1e-9


@dataclass(frozen=True, eq=False)
class Ink:
    """One signature: (height, width) square pixels, True where the pen was, cropped tight."""

    pixels: Bitmap
    dpi: float  # Of these pixels. Only Manhattan D depends on it.
    dpi_assumed: bool = False
    mixed_with_print: bool = False
    scan: Scan | None = None
    trace: Trace | None = None  # If the pixels were drawn from one.


@dataclass(frozen=True)
class FoundSignature:
    ink: Ink
    box: Box
    findings: tuple[Finding, ...] = ()
    parts: tuple[Bitmap, ...] = ()  # Side by side: the words of a long name, or several signatures.


@dataclass(frozen=True)
class Extraction:
    width: int
    height: int
    signatures: tuple[FoundSignature, ...]  # Empty only for an unsigned cheque or card.
    unclear: bool = False  # Whether a signature may have been missed or misread, so that nothing may be rejected.
    as_one: FoundSignature | None = None  # The other reading: all the handwriting on their line as one name.


@dataclass(frozen=True)
class Reading:
    """What the caller knows about the file."""

    document: Document = "signature"
    page: int | None = None  # Counted from 1.
    dpi: float | None = None
    region: Box | None = None
