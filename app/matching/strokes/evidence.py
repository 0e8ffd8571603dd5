"""From cues to a score: the log-likelihood ratio of genuine against skilled forgery."""

from dataclasses import dataclass

import numpy as np

from app.matching.calibration import Calibration
from app.matching.strokes.cues import CUES, measure, stroke_distance
from app.matching.strokes.features import Strokes
from app.matching.strokes.pairing import pair
from app.matching.strokes.template import Template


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


def weigh(questioned: Strokes, template: Template, calibration: Calibration) -> Evidence:
    pairings = [pair(questioned, reference) for reference in template.references]
    values, usual = measure(questioned, template.references, pairings), template.usual
    parts = calibration.tier(len(template.references)).contributions(values, usual)
    cues = tuple(
        Cue(
            cue.name,
            float(np.exp(values[i])),
            None if usual is None else float(np.exp(usual[i])),
            float(parts[i]),
            cue.agrees if parts[i] >= 0 else cue.differs,
        )
        for i, cue in enumerate(CUES)
    )
    distances = tuple(map(stroke_distance, pairings))
    return Evidence(float(parts.sum()), cues, distances.index(min(distances)), distances)
