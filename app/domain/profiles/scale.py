"""A signatory's own scale: a steady hand is held to more than the usual score, and an unsteady one to less."""

import statistics
from collections.abc import Sequence

import numpy as np

from app.matching.fusion import Cue, Values

FEWEST, ENOUGH = 7, 15  # Undisputed signatures. After `ENOUGH` the scale is fixed, so nobody can walk it away.
_WEIGHT, _MOST = 0.4, 1.5  # On the public writers, half the difference from the usual score is the writer's own.
_STEADY = "This signatory's undisputed signatures match unusually well, so more is asked of this one."
_UNSTEADY = "This signatory's undisputed signatures vary more than most people's, so less is asked of this one."


def shift(level: Values | float) -> Values:
    """What is added to the scores of a signatory whose own are this far above the usual."""
    return np.asarray(np.clip(-_WEIGHT * level, -_MOST, _MOST))


def own_scale(history: Sequence[float]) -> Cue | None:
    """From how far above the usual each undisputed score was. By the median, so a few forgeries move nothing."""
    if len(history) < FEWEST:
        return None
    level = statistics.median(history[:ENOUGH])
    return Cue("own_scale", level, None, float(shift(level)), _STEADY if level > 0 else _UNSTEADY)
