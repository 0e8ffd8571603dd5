"""What imaging produces: a signature's ink, where it was found, and what is doubtful about it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Bitmap = NDArray[np.bool_]
Document = Literal["signature", "cheque", "card"]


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
class Ink:
    """One signature: (height, width) square pixels, True where the pen was, cropped tight."""

    pixels: Bitmap
    dpi: float  # Of these pixels. Only Manhattan D depends on it.
    dpi_assumed: bool = False
    mixed_with_print: bool = False


@dataclass(frozen=True)
class FoundSignature:
    ink: Ink
    box: Box
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Extraction:
    width: int
    height: int
    signatures: tuple[FoundSignature, ...]  # Empty only for an unsigned cheque or card.
    unclear: bool = False  # Whether a signature may have been missed or misread, so that nothing may be rejected.


@dataclass(frozen=True)
class Reading:
    """What the caller knows about the file."""

    document: Document = "signature"
    page: int | None = None  # Counted from 1.
    dpi: float | None = None
    region: Box | None = None
