"""One motion against one template: its measures, and their parts of the score as cues."""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from app.matching.dynamics.cues import CUES, compare, complexity, forgers_motion, measure
from app.matching.dynamics.motion import Motion
from app.matching.dynamics.template import Template
from app.matching.fusion import Cue, Values

_LIKE = "The pen moved more as it did in a known forgery than as it does in the references."
_UNLIKE = "The pen's motion takes nothing from the known forgeries."


class Measured(NamedTuple):
    questioned: Motion
    template: Template
    pressure: bool  # Whether both sides have it.
    measures: Values
    usual: Values
    complexity: Values
    forgers_motion: float | None

    @classmethod
    def of(
        cls, questioned: Motion, template: Template, compare: Callable[[Motion, Motion, bool], Values] = compare
    ) -> Measured:
        pressure = questioned.has_pressure and template.has_pressure
        own = [compare(questioned, reference, pressure) for reference in template.references]
        # The rhythm is a little different where pressure guides the warp, but not enough to matter beside a forgery's.
        forged = [compare(questioned, one, pressure and one.has_pressure) for one in template.forgeries]
        return cls(
            questioned,
            template,
            pressure,
            measure(questioned, template.references, own),
            template.usual[int(pressure)],
            complexity(template.references),
            forgers_motion(own, forged) if forged else None,
        )

    def cues(self, parts: Values, penalty: float) -> list[Cue]:
        """`parts` are each measure's share of the score. Times are given in seconds."""
        references, cues = self.template.references, []
        seconds = {
            "writing_time": (self.questioned.pen_down, float(np.mean([one.pen_down for one in references]))),
            "pauses": (self.questioned.pen_up, float(np.mean([one.pen_up for one in references]))),
        }
        for (name, agrees, differs), end in zip(CUES, accumulate(len(cue.differs) for cue in CUES), strict=True):
            own = slice(end - len(differs), end)
            part, worst = float(parts[own].sum()), differs[int(self.measures[own].argmax())]
            usual = float(np.exp(self.usual[own].max())) if len(references) > 1 else None
            value, usual = seconds.get(name, (float(np.exp(self.measures[own].max())), usual))
            if name != "pressure" or self.pressure:
                cues.append(Cue(name, value, usual, part, agrees if part >= 0 else worst))
        if self.forgers_motion is not None:
            cues.append(
                Cue(
                    "forgers_motion",
                    float(np.exp(self.forgers_motion)),
                    None,
                    0 - penalty,
                    _LIKE if penalty else _UNLIKE,
                )
            )
        return cues
