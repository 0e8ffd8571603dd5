"""What `countersign calibrate` fits, and the service loads."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


class Thresholds(NamedTuple):
    accept: float
    reject: float


@dataclass(frozen=True)
class Calibration:
    version: str = "provisional"
    alpha: float = 1.2
    kappa: float = 1.5
    false_accept_rate: float = 0.005
    false_reject_rate: float = 0.005

    def thresholds(self, references: int, false_accept_rate: float | None = None) -> Thresholds:
        return Thresholds(1.5 + math.log(self.false_accept_rate / (false_accept_rate or self.false_accept_rate)), -3.0)


def load_calibration(path: Path | None = None) -> Calibration:
    return Calibration()
