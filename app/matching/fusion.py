"""From measures to a score: the log-likelihood ratio of a genuine signature against a skilled forgery."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

COMPLEXITIES = 3
MOST_FOR_SMOOTHNESS = 2.5  # Another scanner can make every edge smoother, and must not get a customer rejected.

Values = NDArray[np.float64]
ByComplexity = Annotated[tuple[float, ...], Field(min_length=COMPLEXITIES, max_length=COMPLEXITIES)]
Weight = Annotated[float, Field(ge=0)]


@dataclass(frozen=True)
class Cue:
    name: str
    value: float
    usual: float | None
    contribution: float
    message: str


class Parts(NamedTuple):
    """They add up to the score. Leading axes are those of the input: none for one signature."""

    measures: Values  # (..., measures)
    complexity: Values  # (...)
    confidence: Values  # (...): what both have been multiplied by.

    @property
    def score(self) -> Values:
        return np.asarray(self.measures.sum(axis=-1) + self.complexity)


class Fusion(BaseModel):
    """The coefficients for one number of references."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    weights: tuple[Weight, ...]
    neutral: tuple[float, ...]  # Where a measure adds nothing.
    spread_power: Weight  # Each measure is divided by this power of its value among the references.
    offset: float
    complexity_centre: ByComplexity
    complexity_reach: ByComplexity  # Nothing is extrapolated past the signatures that were fitted on.
    complexity_shift: ByComplexity
    complexity_gain: ByComplexity  # A plain signature proves less, either way.
    forgery_knee: float = 0
    forgery_weight: Weight = 0
    smoothness_knee: float = 0
    smoothness_weight: Weight = 0

    def parts(self, measures: Values, usual: Values, complexity: Values) -> Parts:
        reach = np.array(self.complexity_reach)
        intricacy = np.clip(complexity - self.complexity_centre, -reach, reach)
        confidence = np.exp(intricacy @ self.complexity_gain)
        each = (self.spread_power * usual - measures + self.neutral) * self.weights
        return Parts(
            each * confidence[..., None], (self.offset + intricacy @ self.complexity_shift) * confidence, confidence
        )

    def penalty(self, likeness_to_forgeries: Values | float) -> Values:
        """Never a bonus, so that no known forgery, however poor, can raise a score."""
        return np.asarray(self.forgery_weight * np.maximum(likeness_to_forgeries - self.forgery_knee, 0))

    def smoothness_penalty(self, smoother: Values | float) -> Values:
        """Never a bonus, since anyone can roughen an edge."""
        return np.asarray(np.clip(self.smoothness_weight * (smoother - self.smoothness_knee), 0, MOST_FOR_SMOOTHNESS))
