"""What `countersign calibrate` fits, and the service loads."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

METHOD_VERSION = "strokes-1"
SHIPPED = Path(__file__).with_name("calibration.json")
Values = NDArray[np.float64]


class Thresholds(NamedTuple):
    accept: float
    reject: float


class Tier(BaseModel):
    references: int
    weights: tuple[float, ...]
    usual_weights: tuple[float, ...]
    offsets: tuple[float, ...]
    accept: float
    reject: float

    def contributions(self, values: Values, usual: Values | None) -> Values:
        parts: Values = values * self.weights + self.offsets
        return parts if usual is None else parts + usual * self.usual_weights


class Calibration(BaseModel):
    version: str
    alpha: float
    kappa: float
    false_accept_rate: float
    false_reject_rate: float
    tiers: tuple[Tier, ...]

    def tier(self, references: int) -> Tier:
        return [tier for tier in self.tiers if tier.references <= references][-1]

    def thresholds(self, references: int, false_accept_rate: float | None = None) -> Thresholds:
        tier = self.tier(references)
        stricter = math.log(self.false_accept_rate / (false_accept_rate or self.false_accept_rate))
        return Thresholds(tier.accept + stricter, tier.reject)


def load_calibration(path: Path | None = None) -> Calibration:
    return Calibration.model_validate_json((path or SHIPPED).read_bytes())
