"""A signatory's strokes, and how much their own signatures differ from one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from app.matching.strokes.cues import CUES, Values, measure, stroke_distance
from app.matching.strokes.features import Strokes
from app.matching.strokes.pairing import pair

_OUTLIER_RATIO = 1.6


@dataclass(frozen=True, eq=False)
class Template:
    references: tuple[Strokes, ...]
    forgeries: tuple[Strokes, ...]
    siblings: Values  # (references, cues + 1): each against the rest, then its distance to the nearest.

    @property
    def baseline(self) -> bytes:
        return self.siblings.tobytes()

    @property
    def nbytes(self) -> int:
        return self.siblings.nbytes + sum(strokes.nbytes for strokes in self.references + self.forgeries)

    @property
    def usual(self) -> Values | None:
        return self.siblings[:, :-1].mean(axis=0) if len(self.siblings) else None

    @property
    def outliers(self) -> tuple[int, ...]:
        if len(self.references) < 3:
            return ()
        nearest = self.siblings[:, -1]
        return tuple(np.flatnonzero(nearest > _OUTLIER_RATIO * np.median(nearest)).tolist())


def build_template(
    references: Sequence[Strokes], forgeries: Sequence[Strokes], baseline: bytes | None = None
) -> Template:
    siblings = _siblings(references) if baseline is None else np.frombuffer(baseline)
    return Template(tuple(references), tuple(forgeries), siblings.reshape(-1, len(CUES) + 1))


def _siblings(references: Sequence[Strokes]) -> Values:
    pairings = {}
    for i, j in combinations(range(len(references)), 2):
        pairings[i, j] = pair(references[i], references[j])
        pairings[j, i] = pairings[i, j].reversed()
    rows = []
    for i, reference in enumerate(references):
        if rest := [j for j in range(len(references)) if j != i]:
            own = [pairings[i, j] for j in rest]
            rows.append([*measure(reference, [references[j] for j in rest], own), min(map(stroke_distance, own))])
    return np.array(rows, np.float64)
