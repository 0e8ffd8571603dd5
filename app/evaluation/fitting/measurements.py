"""The matcher's measures for many profiles and signatures: what a calibration is fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.domain.profiles.specimen import Specimen
from app.evaluation.trials import Kind, strangers
from app.evaluation.writers import Signature, Writer
from app.matching import dynamics, strokes
from app.matching.fusion import COMPLEXITIES
from app.matching.strokes.cues import compare, forgers_strokes, measure
from app.matching.strokes.edges import smoother
from app.matching.strokes.surroundings import survey
from app.matching.strokes.vocabulary import Vocabulary

TIERS = (1, 2, 3, 4, 7, 11, 18)  # The numbers of references that are fitted. Those between are interpolated.
CLERKS = 2
_DRAWS, _DRAWN_FROM = 3, 12  # Profiles of one size for each writer, from their first so many, with none in common.

Rows = NDArray[np.void]


def row_type(measures: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("set", object),
            ("writer", object),
            ("kind", "U7"),
            ("references", np.int32),
            ("draw", np.int32),  # Draw 0 has the first genuine signatures as its references, as `evaluate` does.
            ("measures", np.float64, (measures,)),
            ("usual", np.float64, (measures,)),
            ("complexity", np.float64, COMPLEXITIES),
            ("like_forgeries", np.float64),  # With the writer's first forgeries known. NaN for those, or if too few.
            ("smoother", np.float64),  # NaN where the two sides were not scanned alike.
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

    def where(self, chosen: NDArray[np.bool_]) -> Measurements:
        return Measurements(self.familiar[chosen], self.unfamiliar[chosen])

    def with_references(self, count: int) -> Measurements:
        return self.where(self.familiar["references"] == count)


class Draw(NamedTuple):
    """One profile, and what is presented to it."""

    number: int
    references: list[Specimen]
    clerks: list[Specimen]
    presented: list[tuple[Kind, Specimen, bool]]  # With whether it is one of the clerk's itself.


def draws(writer: Writer, peers: Sequence[Writer], presenter: Writer | None = None) -> Iterator[Draw]:
    """`presenter` has the first of the writer's signatures in another form, and presents them in that."""
    genuine, forged = ([one.specimen for one in side] for side in (writer.genuine, writer.forged))
    shown, clerks = presenter or writer, forged[:CLERKS] if len(forged) > CLERKS else []
    for count in (count for count in TIERS if count < len(genuine)):
        for number in range(max(1, min(_DRAWS, min(len(genuine), _DRAWN_FROM) // count))):
            taken = range(number * count, (number + 1) * count)
            presented: list[tuple[Kind, Specimen, bool]] = []
            presented += [
                ("genuine", one.specimen, False) for index, one in enumerate(shown.genuine) if index not in taken
            ]
            presented += [("skilled", one.specimen, index < len(clerks)) for index, one in enumerate(shown.forged)]
            presented += [("random", one.specimen, False) for one in strangers(writer, peers) if not number]
            yield Draw(number, genuine[taken.start : taken.stop], clerks, presented)


def shape_rows(writer: Writer, drawn: Sequence[Draw]) -> Rows:
    compared, rows = cache(compare), []
    known = list(dict.fromkeys(one for draw in drawn for one in draw.references))
    siblings = strokes.Siblings([one.strokes for one in known])
    for number, references, clerks, presented in drawn:
        template = siblings.template([known.index(one) for one in references])
        for kind, questioned, is_clerks in presented:
            own, likeness = [compared(questioned.strokes, one.strokes) for one in references], np.nan
            if clerks and not is_clerks:
                likeness = forgers_strokes(
                    questioned.strokes, own, [compared(questioned.strokes, one.strokes) for one in clerks]
                )
            edges = smoother(questioned.edges, (one.edges for one in references))
            measures = measure(questioned.strokes, own), template.usual, template.complexity, likeness, edges
            rows.append((writer.set, writer.name, kind, len(references), number, *measures))
    return np.array(rows, row_type(strokes.MEASURES))


def motion_rows(writer: Writer, drawn: Sequence[Draw], pressure: bool) -> Rows:
    """Row for row with `shape_rows`. NaN where a side has no timing, or no pressure if that is wanted."""

    @cache
    def motion(specimen: Specimen) -> dynamics.Motion | None:
        own = specimen.motion
        if own is None or (pressure and not own.has_pressure):
            return None
        return own if pressure else replace(own, in_time=own.without_pressure)

    compared, rows = cache(dynamics.compare), []
    for number, references, clerks, presented in drawn:
        timed, forged = ([own for one in side if (own := motion(one))] for side in (references, clerks))
        template = dynamics.build_template(timed, forged)
        for kind, questioned, is_clerks in presented:
            measures: tuple[object, ...] = (np.nan,) * 4
            if len(timed) == len(references) and (own := motion(questioned)):
                found = dynamics.Measured.of(own, template, compared)
                measures = found.measures, found.usual, found.complexity, None if is_clerks else found.forgers_motion
            rows.append((writer.set, writer.name, kind, len(references), number, *measures, np.nan))
    return np.array(rows, row_type(dynamics.MEASURES))


def redescribed(writer: Writer, vocabulary: Vocabulary) -> Writer:
    def again(signature: Signature) -> Signature:
        described = strokes.Strokes.of(survey(signature.specimen.ink.pixels), vocabulary)
        return signature._replace(specimen=replace(signature.specimen, strokes=described))

    return replace(writer, genuine=list(map(again, writer.genuine)), forged=list(map(again, writer.forged)))
