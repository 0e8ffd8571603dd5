"""What `countersign calibrate` fits, and the service loads."""

import hashlib
import math
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from app.matching import strokes
from app.matching.strokes.fusion import Fusion
from app.matching.strokes.vocabulary import shipped_vocabulary

SHIPPED = Path(__file__).with_name("calibration.json")
_SMALL_GALLERY = 200
Share = Annotated[float, Field(gt=0, lt=1)]


class BadCalibration(ValueError):
    """The file cannot be used. The message names the cause."""


class Thresholds(NamedTuple):
    accept: float
    reject: float

    def decide(self, score: float) -> Literal["accept", "review", "reject"]:
        return "accept" if score >= self.accept else "reject" if score < self.reject else "review"


class _Checked(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Tier(_Checked):
    """What holds for one number of references."""

    references: int = Field(ge=1)
    accept: float = Field(ge=0)
    reject: float = Field(le=0)
    tail: float = Field(gt=0)  # The rise in `accept` that lets e times fewer forgeries through.
    fusion: Fusion


class Matching(_Checked):
    """When an identification is a match. The defaults serve a file that was fitted before these were."""

    least: float = -2.6  # The score that a clear leader needs in a small gallery.
    growth: float = Field(0.7, ge=0)  # A stranger's best score rises with the logarithm of the number of people.
    lead: float = Field(4.0, ge=0)  # Over the runner-up: a stranger who resembles one customer resembles the next too.
    room: float = Field(3.0, ge=0)  # This much above the least, a score is enough by itself.

    def certain(self, people: int) -> float:
        return self.threshold(people, None) + self.room

    def threshold(self, people: int, runner_up: float | None) -> float:
        least = self.least + self.growth * math.log(1 + people / _SMALL_GALLERY)
        return least if runner_up is None else min(max(runner_up + self.lead, least), least + self.room)


class Calibration(_Checked):
    method: str
    vocabulary: str
    fitted_on: dict[str, int]  # Writers, by set.
    false_accept_rate: Share
    false_reject_rate: Share
    alpha: float = Field(gt=0)
    kappa: float = Field(gt=0)
    tiers: tuple[Tier, ...]
    identification: Matching = Matching()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        counts = [tier.references for tier in self.tiers]
        if counts[:1] != [1] or counts != sorted(set(counts)):
            raise ValueError("tiers must start at 1 reference and rise")
        if self.kappa < self.alpha:
            raise ValueError("kappa must not be less than alpha")
        return self

    @cached_property
    def version(self) -> str:
        """A digest of the contents, so that even a file edited by hand cannot pass for another."""
        unfitted = {"identification"} - self.model_fields_set
        return hashlib.sha256(self.model_dump_json(exclude=unfitted).encode()).hexdigest()[:12]

    def weigh(self, questioned: strokes.Strokes, template: strokes.Template) -> strokes.Evidence:
        return strokes.weigh(questioned, template, self.tier(len(template.references)).fusion)

    def tier(self, references: int) -> Tier:
        if references < len(self._ladder):
            return self._ladder[max(references, 1) - 1]
        # Each further reference is one more chance for a forgery to resemble something.
        last = self.tiers[-1]
        return last.model_copy(update={"accept": last.accept + math.log(references / last.references)})

    def thresholds(self, references: int, false_accept_rate: float | None = None) -> Thresholds:
        """At another rate than the fitted one, the forgeries' scores are taken to fall off exponentially."""
        tier = self.tier(references)
        stricter = tier.tail * math.log(self.false_accept_rate / (false_accept_rate or self.false_accept_rate))
        return Thresholds(max(tier.accept + stricter, tier.reject), tier.reject)

    @cached_property
    def _ladder(self) -> list[Tier]:
        """A tier for every number of references up to the last fitted one."""
        ladder = [self.tiers[0]]
        for low, high in pairwise(self.tiers):
            for references in range(low.references + 1, high.references):
                share = math.log(references / low.references, high.references / low.references)
                ladder.append(Tier(**_between(low.model_dump(), high.model_dump(), share) | {"references": references}))
            ladder.append(high)
        return ladder


class _Header(BaseModel):
    method: str


def load_calibration(path: Path | None = None) -> Calibration:
    path = path or SHIPPED
    refit = "Run `countersign calibrate` again with this version."
    try:
        text = path.read_bytes()
        if (method := _Header.model_validate_json(text).method) != strokes.VERSION:
            raise BadCalibration(f"{path} was fitted for {method}, and this is {strokes.VERSION}. {refit}")
        calibration = Calibration.model_validate_json(text)
    except OSError as error:
        raise BadCalibration(f"{path} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
        raise BadCalibration(f"{path} is not a calibration file: {cause}.") from error
    if calibration.vocabulary != shipped_vocabulary().digest:
        raise BadCalibration(f"{path} was fitted with another stroke vocabulary than the installed one. {refit}")
    return calibration


def _between(low: Any, high: Any, share: float) -> Any:
    if isinstance(low, dict):
        return {name: _between(value, high[name], share) for name, value in low.items()}
    return (np.multiply(low, 1 - share) + np.multiply(high, share)).tolist()
