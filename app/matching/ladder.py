"""Coefficients and thresholds for every number of references, from those that were fitted."""

import math
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from app.matching.fusion import Fusion

Share = Annotated[float, Field(gt=0, lt=1)]


class Thresholds(NamedTuple):
    accept: float
    reject: float

    def decide(self, score: float) -> Literal["accept", "review", "reject"]:
        return "accept" if score >= self.accept else "reject" if score < self.reject else "review"


class Checked(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Tier(Checked):
    """What holds for one number of references."""

    references: int = Field(ge=1)
    accept: float = Field(ge=0)
    reject: float = Field(le=0)
    tail: float = Field(gt=0)  # The rise in `accept` that lets e times fewer forgeries through.
    usual_score: float | None = None  # A signatory whose own are usually this high keeps the scale as it is.
    fusion: Fusion


class Ladder(Checked):
    fitted_on: dict[str, int]  # Writers, by set.
    false_accept_rate: Share
    tiers: tuple[Tier, ...]

    @model_validator(mode="after")
    def _rises(self) -> Self:
        counts = [tier.references for tier in self.tiers]
        if counts[:1] != [1] or counts != sorted(set(counts)):
            raise ValueError("tiers must start at 1 reference and rise")
        return self

    def check_measures(self, count: int, name: str) -> None:
        for number, tier in enumerate(self.tiers):
            if not len(tier.fusion.weights) == len(tier.fusion.neutral) == count:
                raise ValueError(f"{name}tiers.{number}.fusion.weights and .neutral must have {count} numbers each")

    def tier(self, references: int) -> Tier:
        if references < len(self._rungs):
            return self._rungs[max(references, 1) - 1]
        # Each further reference is one more chance for a forgery to resemble something.
        last = self.tiers[-1]
        return last.model_copy(update={"accept": last.accept + math.log(references / last.references)})

    def thresholds(self, references: int, false_accept_rate: float | None = None) -> Thresholds:
        """At another rate than the fitted one, the forgeries' scores are taken to fall off exponentially."""
        tier = self.tier(references)
        stricter = tier.tail * math.log(self.false_accept_rate / (false_accept_rate or self.false_accept_rate))
        return Thresholds(max(tier.accept + stricter, tier.reject), tier.reject)

    @cached_property
    def _rungs(self) -> list[Tier]:
        """A tier for every number of references up to the last fitted one."""
        rungs = [self.tiers[0]]
        for low, high in pairwise(self.tiers):
            for references in range(low.references + 1, high.references):
                share = math.log(references / low.references, high.references / low.references)
                rungs.append(Tier(**_between(low.model_dump(), high.model_dump(), share) | {"references": references}))
            rungs.append(high)
        return rungs


def _between(low: Any, high: Any, share: float) -> Any:
    if isinstance(low, dict):
        return {name: _between(value, high[name], share) for name, value in low.items()}
    if low is None or high is None:
        return None
    return (np.multiply(low, 1 - share) + np.multiply(high, share)).tolist()
