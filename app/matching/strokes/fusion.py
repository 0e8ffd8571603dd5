"""From measures to a score: the log-likelihood ratio of a genuine signature against a skilled forgery."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from app.matching.strokes.cues import COMPLEXITIES, CUES, MEASURES, Values

ByComplexity = Annotated[tuple[float, ...], Field(min_length=COMPLEXITIES, max_length=COMPLEXITIES)]
Weight = Annotated[float, Field(ge=0)]


class Parts(NamedTuple):
    """They add up to the score. Leading axes are those of the input: none for one signature."""

    cues: Values  # (..., cues)
    complexity: Values  # (...)


class Fusion(BaseModel):
    """The coefficients for one number of references."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    weights: tuple[Weight, ...] = Field(min_length=MEASURES, max_length=MEASURES)
    neutral: tuple[float, ...] = Field(min_length=MEASURES, max_length=MEASURES)  # Where a measure adds nothing.
    spread_power: Weight  # Each measure is divided by this power of its value among the references.
    offset: float
    complexity_centre: ByComplexity
    complexity_reach: ByComplexity  # Nothing is extrapolated past the signatures that were fitted on.
    complexity_shift: ByComplexity
    complexity_gain: ByComplexity  # A plain signature proves less, either way.
    forgery_knee: float = 0
    forgery_weight: Weight = 0

    def parts(self, measures: Values, usual: Values, complexity: Values) -> Parts:
        reach = np.array(self.complexity_reach)
        intricacy = np.clip(complexity - self.complexity_centre, -reach, reach)
        confidence = np.exp(intricacy @ self.complexity_gain)
        each = (self.spread_power * usual - measures + self.neutral) * self.weights
        cues = each.reshape(*each.shape[:-1], len(CUES), -1).sum(axis=-1)
        return Parts(cues * confidence[..., None], (self.offset + intricacy @ self.complexity_shift) * confidence)

    def penalty(self, forgers_strokes: Values | float) -> Values:
        """Never a bonus, so that no known forgery, however poor, can raise a score."""
        penalty: Values = self.forgery_weight * np.maximum(forgers_strokes - self.forgery_knee, 0)
        return penalty
