"""A signatory's strokes, and how much their own signatures differ from one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.matching.fusion import Values
from app.matching.strokes.cues import MEASURES, Comparison, compare, complexity, measure
from app.matching.strokes.features import Strokes
from app.matching.strokes.pairing import pair, reverse


@dataclass(frozen=True, eq=False)
class Template:
    references: tuple[Strokes, ...]
    forgeries: tuple[Strokes, ...]
    siblings: Values  # (references, MEASURES): each against the rest.

    @property
    def baseline(self) -> bytes:
        return self.siblings.tobytes()

    @property
    def nbytes(self) -> int:
        return self.siblings.nbytes + sum(strokes.nbytes for strokes in self.references + self.forgeries)

    @cached_property
    def usual(self) -> Values:
        """(MEASURES,): the references measured against one another. Zeros, if there is only one."""
        return self.siblings.mean(axis=0) if len(self.siblings) else np.zeros(MEASURES)

    @cached_property
    def complexity(self) -> Values:
        return complexity(self.references)


class Siblings:
    """One person's references, each compared with each other once, for templates of any choice of them."""

    def __init__(self, references: Sequence[Strokes]) -> None:
        self.references = references
        self._compared: dict[tuple[int, int], Comparison] = {}

    def comparison(self, one: int, other: int) -> Comparison:
        if (one, other) not in self._compared:
            first, second = self.references[one], self.references[other]
            pairing = pair(first, second)
            self._compared[one, other] = compare(first, second, pairing)
            self._compared[other, one] = compare(second, first, reverse(pairing))
        return self._compared[one, other]

    def template(self, chosen: Sequence[int], forgeries: Sequence[Strokes] = ()) -> Template:
        rows = [
            measure(self.references[one], [self.comparison(one, other) for other in chosen if other != one])
            for one in (chosen if len(chosen) > 1 else ())
        ]
        references = tuple(self.references[index] for index in chosen)
        return Template(references, tuple(forgeries), np.reshape(rows, (-1, MEASURES)))


def build_template(
    references: Sequence[Strokes], forgeries: Sequence[Strokes], baseline: bytes | None = None
) -> Template:
    """`baseline` is that of an earlier template of the same references, and spares comparing them again."""
    if not references:
        raise ValueError("a template needs a reference")
    if baseline is None:
        return Siblings(references).template(range(len(references)), forgeries)
    return Template(tuple(references), tuple(forgeries), np.frombuffer(baseline).reshape(-1, MEASURES))
