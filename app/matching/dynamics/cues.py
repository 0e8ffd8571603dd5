"""What is measured between one pen's motion and a set of others. Every measure is a difference: lower is more alike."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.matching.dynamics.motion import Motion
from app.matching.dynamics.warping import differences, warped
from app.matching.fusion import Values
from app.matching.strokes.skeleton import Floats


class Meaning(NamedTuple):
    name: str
    agrees: str
    differs: tuple[str, ...]  # One for each of its measures.


_RHYTHM = "The pen speeds up, slows down and turns at other moments than usual."
CUES = (
    Meaning("rhythm", "The pen speeds up, slows down and turns as it usually does.", (_RHYTHM, _RHYTHM)),
    Meaning(
        "pressure",
        "The pen presses harder and lighter where it usually does.",
        ("The pen presses in other places than usual.",),
    ),
    Meaning(
        "stroke_order",
        "The strokes were made in the usual order and direction.",
        ("The strokes take another course or order than usual.",),
    ),
    Meaning(
        "speed",
        "The usual parts were written quickly, and the usual parts slowly.",
        ("Other parts than usual were written quickly or slowly.",),
    ),
    Meaning(
        "writing_time",
        "It took the usual time to write.",
        ("It was written more slowly than usual.", "It was written faster than usual."),
    ),
    Meaning(
        "pauses",
        "The pen was lifted for about as long as usual.",
        ("The pen was lifted for longer than usual.", "The pen was lifted less than usual."),
    ),
    Meaning(
        "fluency",
        "It was written as fluently as usual.",
        ("The pen's speed is more uneven than usual.", "The pen's speed is more even than usual, as in a tracing."),
    ),
)
MEASURES = sum(len(cue.differs) for cue in CUES)

_DILUTION = 0.8  # However many references differ, the likeness of a confirmed signature to itself must still tell.
_FLOORS = np.array([0.1, 0.01, 0.02, 0.02])  # They keep the logarithms finite for a copy.
_LEAST_DOWN, _LEAST_UP = 0.03, 0.15  # Seconds. A short pause is easily doubled, and that means nothing.


def compare(questioned: Motion, other: Motion, pressure: bool) -> Values:
    """Logarithms of the differences in rhythm, pressure, course and speed. Both must have pressure, if it is used."""
    first, second = (one.in_time if pressure else one.without_pressure for one in (questioned, other))
    in_time = differences(first, second, *warped(first, second, 0.5))
    ours, theirs = warped(questioned.on_path, other.on_path, 0.5)
    course = differences(questioned.on_path, other.on_path, ours, theirs).sum()
    speed = np.abs(_relative(questioned.speed)[ours] - _relative(other.speed)[theirs]).mean()
    pressed = in_time[-1] if pressure else 1 - _FLOORS[1]
    return np.asarray(np.log(np.array([in_time[: len(in_time) - pressure].sum(), pressed, course, speed]) + _FLOORS))


def measure(questioned: Motion, references: Sequence[Motion], comparisons: Sequence[Values]) -> Values:
    """(MEASURES,), in the order of `CUES`."""
    each = np.array(comparisons)
    mean, least = each.mean(axis=0), each.min(axis=0)
    rhythm, *rest = np.minimum(mean, least + _DILUTION)
    ratios = _totals(questioned) - np.mean([_totals(one) for one in references], axis=0)
    # More and less are apart, since a forger is nearly always slower.
    beyond = np.log1p(4 * np.maximum(np.column_stack([ratios, -ratios]), 0))
    return np.concatenate([[rhythm, least[0]], rest, beyond.ravel()])


def forgers_motion(references: Sequence[Values], forgeries: Sequence[Values]) -> float:
    """How much nearer its rhythm is to a known forgery's than to any reference's. One more forgery cannot lower it."""
    return float(min(one[0] for one in references) - min(one[0] for one in forgeries))


def complexity(references: Sequence[Motion]) -> Values:
    """Logarithms of the writing time, the path's length and the unevenness of the speed."""
    return np.asarray(
        np.log([(one.pen_down + _LEAST_DOWN, len(one.speed), one.hesitation + 0.01) for one in references]).mean(axis=0)
    )


def _totals(motion: Motion) -> Values:
    return np.array(
        [
            math.log(motion.pen_down + _LEAST_DOWN),
            math.log(motion.pen_up + _LEAST_UP),
            math.log(motion.hesitation + 0.01),
        ]
    )


def _relative(speed: Floats) -> Values:
    return np.asarray(np.log(speed / speed.mean() + 0.12))
