"""What `countersign calibrate` fits, and the service loads."""

import hashlib
import math
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from app.matching import dynamics, strokes
from app.matching.ladder import Checked, Ladder, Share
from app.matching.strokes.vocabulary import shipped_vocabulary

SHIPPED = Path(__file__).with_name("calibration.json")
_SMALL_GALLERY = 200

# What the two sides have in common. Each but `paper` has a ladder that takes the score of the shape further.
Channel = Literal["paper", "coarse", "drawing", "timing", "pressure"]
PAD_CHANNELS: tuple[Channel, ...] = ("drawing", "timing", "pressure")
TIMED_CHANNELS: tuple[Channel, ...] = ("timing", "pressure")


class BadCalibration(ValueError):
    """The file cannot be used. The message names the cause."""


class Matching(Checked):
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


class Calibration(Ladder):
    """Its own ladder is that of paper."""

    method: str
    vocabulary: str
    false_reject_rate: Share
    alpha: float = Field(gt=0)
    kappa: float = Field(gt=0)
    identification: Matching = Matching()
    channels: dict[Channel, Ladder] = Field({})

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.kappa < self.alpha:
            raise ValueError("kappa must not be less than alpha")
        if "paper" in self.channels:
            raise ValueError("the tiers for paper are the file's own, and not among its channels")
        self.check_measures(strokes.MEASURES, "")
        for channel, ladder in self.channels.items():
            ladder.check_measures(1 + dynamics.MEASURES * (channel in TIMED_CHANNELS), f"channels.{channel}.")
        return self

    @cached_property
    def version(self) -> str:
        """A digest of the contents, so that even a file edited by hand cannot pass for another."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    def weigh(self, questioned: strokes.Strokes, template: strokes.Template) -> strokes.Evidence:
        """By shape alone."""
        return strokes.weigh(questioned, template, self.tier(len(template.references)).fusion)

    def ladder(self, channel: Channel) -> Ladder:
        return self.channels.get(channel, self)


class _Header(BaseModel):
    method: str


def load_calibration(path: Path | None = None) -> Calibration:
    try:
        text = (path or SHIPPED).read_bytes()
    except OSError as error:
        raise BadCalibration(f"{path} cannot be read: {error.strerror}.") from error
    return parse_calibration(text, str(path)) if path else _checked(text, str(SHIPPED))


def parse_calibration(text: bytes, name: str) -> Calibration:
    """A file that was not fitted on pads takes the shipped ladders for them."""
    own = _checked(text, name)
    if missing := [channel for channel in PAD_CHANNELS if channel not in own.channels]:
        shipped = load_calibration().channels
        return Calibration(**dict(own) | {"channels": own.channels | {one: shipped[one] for one in missing}})
    return own


def _checked(text: bytes, name: str) -> Calibration:
    refit = "Run `countersign calibrate` again with this version."
    try:
        if (method := _Header.model_validate_json(text).method) != strokes.VERSION:
            raise BadCalibration(f"{name} was fitted for {method}, and this is {strokes.VERSION}. {refit}")
        calibration = Calibration.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
        raise BadCalibration(f"{name} is not a calibration file: {cause}.") from error
    if calibration.vocabulary != shipped_vocabulary().digest:
        raise BadCalibration(f"{name} was fitted with another stroke vocabulary than the installed one. {refit}")
    return calibration
