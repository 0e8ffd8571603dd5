"""The strokes that signature_pad's `toData()` gives, drawn as the pad showed them."""

import json
from collections.abc import Sequence
from typing import Annotated

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from app.imaging.files import limits
from app.imaging.ink import ImageTooLarge, Trace, UnusableImage

TRACE = "signature pad trace"  # Its key in the `info` of the drawn image.
DRAWN_LENGTH = 700  # Pixels: a usual signature at 300 dpi. A pad's own units have no known size.
PEN_WIDTH = 4  # A ballpoint at that size. The pad's pen settings say nothing about the signer.
MARGIN = 16
SMALLEST_EXTENT = 20  # In pad pixels. Anything less is a tap, which enlarging would dress up as writing.
MAX_TRAVEL = 200  # Times the signature's length. Bounds the drawing time; a dense scribble travels about 20.
STEPS = 4  # Drawn between two samples.
SUBPIXEL_BITS = 4


class Point(BaseModel):
    x: float = Field(ge=-1e6, le=1e6)
    y: float = Field(ge=-1e6, le=1e6)
    time: float | None = Field(None, ge=-1e16, le=1e16)
    pressure: float | None = Field(None, ge=0, le=1e6)


class Stroke(BaseModel):
    points: list[Point] = Field(fail_fast=True)
    operation: str = Field("source-over", alias="compositeOperation")


# Version 2, which react-signature-canvas still has inside, gives a stroke as its bare list of points.
_AnyStroke = Annotated[
    Stroke, BeforeValidator(lambda stroke: {"points": stroke} if isinstance(stroke, list) else stroke)
]
_STROKES = TypeAdapter(Annotated[list[_AnyStroke], Field(fail_fast=True)])


def draw_strokes(data: bytes) -> Image.Image:
    return draw(_parse(data))


def write_strokes(trace: Trace) -> bytes:
    """As `toData()` gives them."""
    names = "x", "y", "time", "pressure"
    strokes = [{"points": [dict(zip(names, point, strict=True)) for point in one.tolist()]} for one in trace.strokes]
    return json.dumps(strokes, separators=(",", ":")).encode()


def draw(recorded: Sequence[NDArray[np.floating]]) -> Image.Image:
    """From each stroke's x, y, time and pressure. The image carries them as its trace."""
    strokes = [stroke[:, :2].astype(np.float64) for stroke in recorded]
    points = np.concatenate(strokes)
    origin, extent = points.min(axis=0), np.ptp(points, axis=0)
    if extent.max() < SMALLEST_EXTENT:
        raise UnusableImage("dot", "The pad recorded only a tap. Ask for a full signature.")
    if sum(np.abs(np.diff(stroke, axis=0)).sum() for stroke in strokes) > MAX_TRAVEL * extent.max():
        raise UnusableImage("blot", "The pad recorded a scribble that fills the area. Ask for a new signature.")
    scale = DRAWN_LENGTH / extent.max()
    width, height = np.ceil(extent * scale).astype(int) + 2 * MARGIN
    canvas = np.full((height, width), 255, np.uint8)
    curves = [((_curve(stroke) - origin) * scale + MARGIN) * 2**SUBPIXEL_BITS for stroke in strokes]
    paths = [curve.round().astype(np.int32) for curve in curves]
    cv2.polylines(canvas, paths, False, (0,), PEN_WIDTH, cv2.LINE_8, SUBPIXEL_BITS)
    image = Image.fromarray(canvas)
    image.info[TRACE] = Trace.of(recorded)
    return image


def _parse(data: bytes) -> list[NDArray[np.float64]]:
    limits.check_bytes(data, limits.MAX_STROKE_BYTES)
    try:
        strokes = _STROKES.validate_json(data)
    except ValidationError as error:
        raise UnusableImage(
            "bad_strokes", 'The JSON is not signature_pad data. Send `toData()`: [{"points": [{"x": 1, "y": 2}]}].'
        ) from error
    if sum(len(stroke.points) for stroke in strokes) > limits.MAX_STROKE_POINTS:
        raise ImageTooLarge(
            "too_many_points", f"The strokes have more than {limits.MAX_STROKE_POINTS:,} points. Sample less often."
        )
    if any(stroke.operation == "destination-out" for stroke in strokes):
        raise UnusableImage("bad_strokes", "The pad's eraser was used. Clear the pad and sign again.")
    drawn = [np.array([(p.x, p.y, p.time, p.pressure) for p in one.points], float) for one in strokes if one.points]
    if not drawn:
        raise UnusableImage("blank", "The pad recorded no strokes. Ask for a signature.")
    missing = np.isnan(np.concatenate(drawn)).any(axis=0)  # What only some points have is of no use.
    return [np.where(missing, 0, stroke) for stroke in drawn]


def _curve(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """A Catmull-Rom curve through the samples: a fast hand leaves few, and straight joins would add corners."""
    padded = np.concatenate([points[:1], points, points[-1:], points[-1:]])[:, None]
    a, b, c, d = padded[:-3], padded[1:-2], padded[2:-1], padded[3:]
    t = np.arange(STEPS)[:, None] / STEPS
    curve = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    return np.asarray(curve.reshape(-1, 2))
