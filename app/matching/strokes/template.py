"""A signatory's strokes, and how much their own signatures differ from one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from app.matching.strokes.cues import MEASURES, Comparison, Values, compare, complexity, measure
from app.matching.strokes.features import Strokes
from app.matching.strokes.pairing import pair, reverse

_OUTLIER_RATIO = 1.6  # Of a reference's distance to its nearest sibling, to the median of those distances.


@dataclass(frozen=True, eq=False)
class Template:
    references: tuple[Strokes, ...]
    forgeries: tuple[Strokes, ...]
    siblings: Values  # (references, MEASURES + 1): each against the rest, then its distance to the nearest.

    @property
    def baseline(self) -> bytes:
        return self.siblings.tobytes()

    @property
    def nbytes(self) -> int:
        return self.siblings.nbytes + sum(strokes.nbytes for strokes in self.references + self.forgeries)

    @cached_property
    def usual(self) -> Values:
        """(MEASURES,): the references measured against one another. Zeros, if there is only one."""
        return self.siblings[:, :-1].mean(axis=0) if len(self.siblings) else np.zeros(MEASURES)

    @cached_property
    def complexity(self) -> Values:
        return complexity(self.references)

    @property
    def outliers(self) -> tuple[int, ...]:
        """The references that are unlike all the others."""
        if len(self.references) < 3:
            return ()
        nearest = self.siblings[:, -1]
        return tuple(np.flatnonzero(nearest > _OUTLIER_RATIO * np.median(nearest)).tolist())


def build_template(
    references: Sequence[Strokes], forgeries: Sequence[Strokes], baseline: bytes | None = None
) -> Template:
    """`baseline` is that of an earlier template of the same references, and spares comparing them again."""
    if not references:
        raise ValueError("a template needs a reference")
    siblings = _siblings(references) if baseline is None else np.frombuffer(baseline)
    return Template(tuple(references), tuple(forgeries), siblings.reshape(-1, MEASURES + 1))


def _siblings(references: Sequence[Strokes]) -> Values:
    compared: list[list[Comparison]] = [[] for _ in references]
    for (i, first), (j, second) in combinations(enumerate(references), 2):
        pairing = pair(first, second)
        compared[i].append(compare(first, second, pairing))
        compared[j].append(compare(second, first, reverse(pairing)))
    rows = [
        [*measure(reference, own), min(comparison.distance for comparison in own)]
        for reference, own in zip(references, compared, strict=True)
        if own
    ]
    return np.array(rows, np.float64)
