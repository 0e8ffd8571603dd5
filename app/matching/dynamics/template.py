"""A signatory's timed references, and how much their own motions differ from one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from app.matching.dynamics.cues import MEASURES, compare, measure
from app.matching.dynamics.motion import Motion
from app.matching.fusion import Values


@dataclass(frozen=True, eq=False)
class Template:
    references: tuple[Motion, ...]
    forgeries: tuple[Motion, ...]
    usual: Values  # (2, MEASURES): each reference against the rest, without pressure and with it. Zeros for one.

    @property
    def has_pressure(self) -> bool:
        return all(motion.has_pressure for motion in self.references)

    @property
    def nbytes(self) -> int:
        return sum(
            one.in_time.nbytes + one.on_path.nbytes + one.speed.nbytes for one in self.references + self.forgeries
        )


def build_template(
    references: Sequence[Motion], forgeries: Sequence[Motion], baseline: bytes | None = None
) -> Template:
    """`baseline` is the `usual` of an earlier template of the same references, and spares comparing them again."""
    usual = np.zeros((2, MEASURES)) if baseline is None else np.frombuffer(baseline).reshape(2, MEASURES)
    template = Template(tuple(references), tuple(forgeries), usual)
    if baseline is None and len(references) > 1:
        for pressure in (False, True)[: 1 + template.has_pressure]:
            usual[int(pressure)] = _among(references, pressure)
    return template


def _among(references: Sequence[Motion], pressure: bool) -> Values:
    compared = cache(lambda one, other: compare(references[one], references[other], pressure))
    rows = []
    for one, motion in enumerate(references):
        others = [other for other in range(len(references)) if other != one]
        comparisons = [compared(*sorted((one, other))) for other in others]
        rows.append(measure(motion, [references[other] for other in others], comparisons))
    return np.asarray(np.mean(rows, axis=0))
