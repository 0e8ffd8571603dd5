"""The matcher's measures for many profiles and signatures: what a calibration is fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from app.evaluation.trials import Kind, strangers
from app.evaluation.writers import Signature, Writer
from app.matching.strokes import Strokes, build_template
from app.matching.strokes.cues import COMPLEXITIES, MEASURES, Comparison, compare, forgers_strokes, measure
from app.matching.strokes.surroundings import survey
from app.matching.strokes.vocabulary import Vocabulary

TIERS = (1, 2, 3, 4, 7, 11)  # The numbers of references that are fitted. Those between are interpolated.
CLERKS = 2
_DRAWS = 3  # Profiles of one size for each writer, with no reference in common.

Rows = NDArray[np.void]
_ROW = np.dtype(
    [
        ("set", object),
        ("writer", object),
        ("kind", "U7"),
        ("references", np.int32),
        ("draw", np.int32),  # Draw 0 has the first genuine signatures as its references, as `evaluate` does.
        ("measures", np.float64, MEASURES),
        ("usual", np.float64, MEASURES),
        ("complexity", np.float64, COMPLEXITIES),
        ("forgers_strokes", np.float64),  # With the writer's first forgeries known. NaN for those, or if too few.
    ]
)


@dataclass(frozen=True)
class Measurements:
    """The same trials twice: with the vocabulary as it is, and with one that never saw the trial's set."""

    familiar: Rows
    unfamiliar: Rows

    @property
    def both(self) -> Rows:
        """Strokes of an unknown script all seem rare. Coefficients that have seen this are less impressed by it."""
        return np.concatenate([self.familiar, self.unfamiliar])

    def where(self, chosen: NDArray[np.bool_]) -> "Measurements":
        return Measurements(self.familiar[chosen], self.unfamiliar[chosen])


def measure_writer(writer: Writer, peers: Sequence[Writer]) -> Rows:
    return np.array(list(_rows(writer, strangers(writer, peers))), _ROW)


def redescribed(writer: Writer, vocabulary: Vocabulary) -> Writer:
    def again(signature: Signature) -> Signature:
        strokes = Strokes.of(survey(signature.specimen.ink.pixels), vocabulary)
        return signature._replace(specimen=replace(signature.specimen, strokes=strokes))

    return replace(writer, genuine=list(map(again, writer.genuine)), forged=list(map(again, writer.forged)))


def _rows(writer: Writer, others: Sequence[Signature]) -> Iterator[tuple[object, ...]]:
    genuine, forged, random = ([s.specimen.strokes for s in side] for side in (writer.genuine, writer.forged, others))
    clerks = forged[:CLERKS] if len(forged) > CLERKS else []
    compared = cache(compare)

    def against(questioned: Strokes, known: Sequence[Strokes]) -> list[Comparison]:
        return [compared(questioned, one) for one in known]

    for count in (count for count in TIERS if count < len(genuine)):
        for draw in range(min(_DRAWS, min(len(genuine), max(TIERS) + 1) // count)):
            references = genuine[draw * count : (draw + 1) * count]
            template = build_template(references, [])
            sides: dict[Kind, list[Strokes]] = {
                "genuine": [strokes for strokes in genuine if strokes not in references],
                "skilled": forged,
                "random": [] if draw else random,
            }
            for kind, presented in sides.items():
                for questioned in presented:
                    comparisons, likeness = against(questioned, references), np.nan
                    if clerks and questioned not in clerks:
                        likeness = forgers_strokes(questioned, comparisons, against(questioned, clerks))
                    measures = measure(questioned, comparisons), template.usual, template.complexity, likeness
                    yield writer.set, writer.name, kind, count, draw, *measures
