"""From the score of the shape to that of a channel: weighed anew, and joined by the pen's motion where it is known."""

from dataclasses import replace

import numpy as np

from app.matching import dynamics, strokes
from app.matching.calibration import Calibration, Channel
from app.matching.fusion import Cue, Fusion, Parts, Values
from app.matching.ladder import Tier


def pad_channel(motion: dynamics.Measured | None) -> Channel:
    return "drawing" if motion is None else "pressure" if motion.pressure else "timing"


def pad_score(
    calibration: Calibration,
    score: float,
    shape: strokes.Template,
    own: dynamics.Motion | None,
    motions: dynamics.Template | None,
) -> tuple[float, Tier]:
    """What a score of the shape comes to where a pad is on either side, leaving known forgeries out; and its tier."""
    motion = dynamics.Measured.of(own, motions) if own and motions else None
    tier = calibration.ladder(pad_channel(motion)).tier(len((motion.template if motion else shape).references))
    return float(_parts(tier.fusion, score, shape.complexity, motion).score), tier


def _parts(fusion: Fusion, shape: float, complexity: Values, motion: dynamics.Measured | None) -> Parts:
    """The shape is the first measure. Like the others it is a difference, so it is the score with its sign changed."""
    if motion is None:
        return fusion.parts(np.array([-shape]), np.zeros(1), complexity)
    return fusion.parts(np.append(-shape, motion.measures), np.append(0, motion.usual), motion.complexity)


def channel_cues(
    fusion: Fusion, shape: tuple[Cue, ...], complexity: Values, motion: dynamics.Measured | None
) -> list[Cue]:
    """They add up to the channel's score. What does not depend on the signature goes to `complexity`."""
    score = sum(cue.contribution for cue in shape)
    parts = _parts(fusion, score, complexity, motion)
    factor = fusion.weights[0] * float(parts.confidence)
    constant = float(parts.measures[0] + parts.complexity) - factor * score
    cues = [
        replace(cue, contribution=factor * cue.contribution + constant * (cue.name == "complexity")) for cue in shape
    ]
    if motion is None:
        return cues
    penalty = 0.0 if motion.forgers_motion is None else float(fusion.penalty(motion.forgers_motion))
    return motion.cues(parts.measures[1:], penalty) + cues
