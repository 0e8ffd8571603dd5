"""The default method: the paper's set distance, on stroke points that know their surroundings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from app.imaging.ink import Bitmap
from app.matching.calibration import Calibration
from app.matching.strokes.skeleton import Floats, standard_size, thin

VERSION = "strokes-0"


@dataclass(frozen=True, eq=False)
class Strokes:
    points: Floats

    def to_bytes(self) -> bytes:
        return self.points.astype(np.float16).tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Strokes":
        return cls(np.frombuffer(data, np.float16).reshape(-1, 130).astype(np.float32))


@dataclass(frozen=True, eq=False)
class Template:
    references: tuple[Strokes, ...]
    spread: float
    baseline: bytes
    nbytes: int
    outliers: tuple[int, ...]


@dataclass(frozen=True)
class Cue:
    name: str
    value: float
    usual: float | None
    contribution: float
    message: str


@dataclass(frozen=True)
class Evidence:
    score: float
    cues: tuple[Cue, ...]
    nearest: int
    distances: tuple[float, ...]


def describe(pixels: Bitmap) -> Strokes:
    grey = np.pad(standard_size(pixels), 26)
    places = np.argwhere(thin((grey >= min(90, grey.max())).astype(np.uint8)))
    places = places[np.unique(places // 8 @ (4096, 1), return_index=True)[1]]
    dy, dx = np.gradient(cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.5)[::2, ::2])
    turns = np.arange(8) * np.pi / 4
    along = np.maximum(dx[..., None] * np.cos(turns) + dy[..., None] * np.sin(turns), 0) ** 2
    maps = cv2.blur(along.astype(np.float32), (8, 8))
    grid = np.array([(y, x) for y in (-12, -4, 4, 12) for x in (-12, -4, 4, 12)])
    cells = places[:, None] // 2 + grid
    shape = np.abs(maps[cells[..., 0], cells[..., 1]]).reshape(len(places), -1) + 1e-6
    points = np.hstack([np.sqrt(shape / shape.sum(1, keepdims=True)), (places - places.mean(0)) / 150])
    return Strokes(points.astype(np.float16).astype(np.float32))


def _distance(a: Strokes, b: Strokes) -> float:
    gaps = (a.points**2).sum(1)[:, None] + (b.points**2).sum(1) - 2 * a.points @ b.points.T
    return max(0.0, float(gaps.min(0).mean() + gaps.min(1).mean()) / 2)


def build_template(
    references: Sequence[Strokes], forgeries: Sequence[Strokes], baseline: bytes | None = None
) -> Template:
    gaps = [min((_distance(a, b) for b in references if b is not a), default=0.25) for a in references]
    return Template(tuple(references), float(np.mean(gaps)), b"", sum(r.points.nbytes for r in references), ())


def weigh(questioned: Strokes, template: Template, calibration: Calibration) -> Evidence:
    distances = tuple(_distance(questioned, reference) for reference in template.references)
    score = 12 * (0.6 * math.log(template.spread + 0.01) - math.log(min(distances) + 0.01) - 0.3)
    cue = Cue("stroke_shape", min(distances), template.spread, score, "How closely the strokes match the references.")
    return Evidence(score, (cue,), int(np.argmin(distances)), distances)


__all__ = ["VERSION", "Cue", "Evidence", "Strokes", "Template", "build_template", "describe", "weigh"]
