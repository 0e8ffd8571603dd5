"""A signatory's profile. The labelled samples are the truth; all else here is derived from them."""

import statistics
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.domain.errors import Conflict
from app.domain.profiles.balls import Ball, Distances, fit_balls, sibling_radii
from app.domain.profiles.hands import Hands
from app.domain.profiles.specimen import Specimen
from app.domain.reasons import Reason
from app.domain.terms import Label, Method, Origin
from app.matching import copies, dynamics, strokes
from app.matching.calibration import Calibration
from app.matching.channels import pad_score
from app.matching.manhattan import distance

FEWEST_REFERENCES: dict[Method, int] = {"strokes": 1, "hausdorff": 2}
MOST_AT_OPENING = 12
WITNESSED: tuple[Origin, ...] = ("witnessed", "imported")
_UNUSUAL = 0.6  # Of the reject threshold. A warning made in error costs only a look.
_OUTLIER_RATIO = 2.5  # To the median sibling radius.


@dataclass(frozen=True, eq=False)
class Sample:
    id: str
    label: Label
    origin: Origin
    specimen: Specimen
    rival_distance: int | None = None  # D to the nearest other customer, where balls are exclusive.
    on_card: bool = False  # A reference given at enrolment, which no second person has looked at.
    confirmed: bool = False  # Two people have since said that it is this signatory's, odd as it is.


class Templates(NamedTuple):
    shape: strokes.Template  # Of all the references that count.
    on_paper: tuple[tuple[int, ...], strokes.Template] | None  # Those not from a pad and theirs, where some are.
    motions: dynamics.Template | None  # Of those that a pad timed.

    @property
    def baselines(self) -> list[bytes]:
        paper, motions = self.on_paper and self.on_paper[1].baseline, self.motions and self.motions.usual.tobytes()
        return [self.shape.baseline, paper or b"", motions or b""]


@dataclass(frozen=True, eq=False)
class Profile:
    references: tuple[Sample, ...]
    forgeries: tuple[Sample, ...]
    balls: tuple[Ball, ...]  # One for each reference.
    counted: tuple[int, ...]  # The references that are not duplicates, odd or mixed with print: the template's.
    odd: tuple[int, ...]  # Those that seem to be another person's. Nothing is accepted for being like one.
    without_print: dict[int, strokes.Strokes]  # What counts of each reference that shares print with another.
    templates: Templates
    warnings: dict[Method, list[Reason]]

    @property
    def template(self) -> strokes.Template:
        return self.templates.shape

    @property
    def samples(self) -> tuple[Sample, ...]:
        return self.references + self.forgeries

    @property
    def witnessed(self) -> list[Sample]:
        return [self.references[i] for i in self.counted if self.references[i].origin in WITNESSED]


def derive(samples: Sequence[Sample], calibration: Calibration) -> Profile:
    """The profile of these samples, oldest first. At least one must be genuine."""
    references = tuple(sample for sample in samples if sample.label == "genuine")
    forgeries = tuple(sample for sample in samples if sample.label == "forged")
    between = _between(references)
    to_forgeries = [[distance(r.specimen.pattern, f.specimen.pattern) for f in forgeries] for r in references]
    distinct = _distinct(references, between)
    # Print in a reference would count as likeness to every form that shares it.
    printed = [i for i in distinct if references[i].specimen.mixed_with_print]
    clean = tuple(i for i in distinct if i not in printed) or distinct
    without_print = _without_print(references, clean)
    compared = strokes.Siblings([without_print.get(i, one.specimen.strokes) for i, one in enumerate(references)])
    card, confirmed = ([i for i in clean if getattr(references[i], state)] for state in ("on_card", "confirmed"))
    hands = Hands([reference.specimen for reference in references], compared, calibration)
    odd = tuple(hands.odd(card, confirmed))
    counted = tuple(i for i in clean if i not in odd) or clean
    witnessed = [i for i in counted if references[i].origin in WITNESSED]
    siblings = sibling_radii(between, witnessed)
    # Only forgeries made at opening earn the higher ceiling: one that turns up later must never widen a ball.
    tested = any(forgery.origin == "clerk_forgery" for forgery in forgeries)
    factor = calibration.kappa if tested else calibration.alpha
    balls = fit_balls(between, siblings, factor, to_forgeries, [r.rival_distance for r in references])
    # A duplicate of an odd reference must not let in what the reference itself may not.
    balls = [ball._replace(radius=0) if odd and i not in counted else ball for i, ball in enumerate(balls)]
    forged, paper = [forgery.specimen.strokes for forgery in forgeries], _on_paper(references, counted)
    on_paper = (paper, compared.template(paper, forged)) if paper else None
    templates = Templates(compared.template(counted, forged), on_paper, _motions(references, counted, forgeries))

    shared = [_about(r, "duplicate_reference", _DUPLICATE, i) for i, r in enumerate(references) if i not in distinct]
    shared += [_about(references[i], "print_in_reference", _ALL_PRINT if i in counted else _PRINT, i) for i in printed]
    shared += [_about(references[i], "shared_print", _SHARED, i) for i in without_print]
    shared += [_about(references[i], "inconsistent_reference", _ALL_ODD if i in counted else _ODD, i) for i in odd]
    unusual = [i for i in hands.odd(card, confirmed, _UNUSUAL) if i not in odd]
    shared += [_about(references[i], "inconsistent_reference", _CHECK, i) for i in unusual]
    usual = statistics.median_low(siblings)
    wide = [i for i in witnessed if siblings[i] > _OUTLIER_RATIO * usual and i not in (*odd, *unusual)]
    by_strokes, by_balls = (
        list(shared),
        shared + [_about(references[i], "inconsistent_reference", _CHECK, i) for i in wide],
    )
    if len(counted) == 1:
        by_strokes.append(Reason(code="single_reference", message=_SINGLE))
    if tested and _fools_strokes(compared.template(counted), templates.motions, forgeries, calibration):
        by_strokes.append(Reason(code="easy_to_forge", message=_EASY))
    if any(min(to_forgeries[i], default=siblings[i] + 1) <= siblings[i] for i in witnessed):
        by_balls.append(Reason(code="easy_to_forge", message=_EASY))
    return Profile(
        references,
        forgeries,
        tuple(balls),
        counted,
        odd,
        without_print,
        templates,
        {"strokes": by_strokes, "hausdorff": by_balls},
    )


def fix(samples: Sequence[Sample], added: Sequence[Sample], retired: Collection[str] = ()) -> list[Sample]:
    """The paper's Fix (9.9), with the truth named by whoever contests. One image cannot carry both labels."""
    kept = [sample for sample in samples if sample.id not in retired]
    for new in added:
        while (opposed := _opposed(new, kept)) is not None:
            # What the service assumed by itself gives way to what people confirmed.
            if opposed.origin not in ("learned", "ex_customer") or new.origin in ("learned", "ex_customer"):
                raise Conflict(
                    "contradictory_labels",
                    f"This signature is a copy of sample {opposed.id}, which is on record as {opposed.label}; "
                    f"it cannot be {new.label} too. If that sample is wrong, retire it or reverse its contest first.",
                )
            kept.remove(opposed)
        kept.append(new)
    if not any(sample.label == "genuine" for sample in kept):
        raise Conflict("too_few_references", "This would leave the signatory with no reference. Add one first.")
    return kept


def templates_of(
    references: Sequence[Sample],
    counted: tuple[int, ...],
    without_print: Mapping[int, strokes.Strokes],
    forgeries: Sequence[Sample],
    baselines: Sequence[bytes],
) -> Templates:
    """Again, from `Templates.baselines` of the same samples, which spares comparing them."""

    def by_shape(chosen: tuple[int, ...], baseline: bytes) -> strokes.Template:
        genuine = [without_print.get(index, references[index].specimen.strokes) for index in chosen]
        return strokes.build_template(genuine, [forgery.specimen.strokes for forgery in forgeries], baseline)

    paper = _on_paper(references, counted)
    on_paper = (paper, by_shape(paper, baselines[1])) if paper else None
    return Templates(by_shape(counted, baselines[0]), on_paper, _motions(references, counted, forgeries, baselines[2]))


def _on_paper(references: Sequence[Sample], counted: tuple[int, ...]) -> tuple[int, ...]:
    """Empty unless there are both kinds."""
    paper = tuple(index for index in counted if not references[index].specimen.drawn)
    return paper if paper != counted else ()


def _motions(
    references: Sequence[Sample], counted: Sequence[int], forgeries: Sequence[Sample], baseline: bytes | None = None
) -> dynamics.Template | None:
    if not (own := [motion for index in counted if (motion := references[index].specimen.motion)]):
        return None
    return dynamics.build_template(own, [motion for one in forgeries if (motion := one.specimen.motion)], baseline)


def _opposed(new: Sample, samples: Sequence[Sample]) -> Sample | None:
    others = [sample for sample in samples if sample.label != new.label]
    for other in others:
        if distance(new.specimen.pattern, other.specimen.pattern, limit=0) == 0:
            return other
    alike = [sample.specimen for sample in samples if sample.label == new.label]
    index = new.specimen.original_among([other.specimen for other in others], alike)
    return None if index is None else others[index]


def _between(references: Sequence[Sample]) -> Distances:
    between = [[0] * len(references) for _ in references]
    for i, first in enumerate(references):
        for j, second in enumerate(references[:i]):
            between[i][j] = between[j][i] = distance(first.specimen.pattern, second.specimen.pattern)
    return between


def _distinct(references: Sequence[Sample], between: Distances) -> tuple[int, ...]:
    """Duplicates count once. A contest's signature that merely resembles a copy counts: two people said it is new."""
    counted: list[int] = []
    for i, reference in enumerate(references):
        earlier = [references[j].specimen for j in counted]
        same = any(between[i][j] == 0 or references[j].specimen.digest == reference.specimen.digest for j in counted)
        if not same and (reference.origin == "contest" or reference.specimen.original_among(earlier) is None):
            counted.append(i)
    return tuple(counted)


def _without_print(references: Sequence[Sample], among: Sequence[int]) -> dict[int, strokes.Strokes]:
    specimens = [references[index].specimen for index in among]
    left = copies.without_shared_print([one.ink.pixels for one in specimens], [one.strokes for one in specimens])
    return {among[place]: strokes.describe(left[place]) for place in sorted(left)}


def _fools_strokes(
    shape: strokes.Template, motions: dynamics.Template | None, forgeries: Sequence[Sample], calibration: Calibration
) -> bool:
    """Whether a clerk's forgery would have seemed genuine to a profile that knew of none."""
    clerks = [forgery.specimen for forgery in forgeries if forgery.origin == "clerk_forgery"]
    scores = (calibration.weigh(one.strokes, shape).score for one in clerks)
    return any(
        (pad_score(calibration, score, shape, one.motion, motions)[0] if one.drawn else score) > 0
        for one, score in zip(clerks, scores, strict=True)
    )


def _about(reference: Sample, code: str, message: str, index: int) -> Reason:
    return Reason(code=code, message=message.format(index + 1), subject_id=reference.id)


_DUPLICATE = "Reference {} is a copy of an earlier one, so it counts once. Ask for another signature."
_PRINT = "Reference {} could not be separated from print, so it does not count. Take it again on plain paper."
_ALL_PRINT = "Reference {} could not be separated from print. Until a clean one is added, everything goes to review."
_SHARED = "Part of reference {} is exactly the same in another, so it is taken for print and does not count."
_ODD = "Reference {} is unlike the others, and does not count until it is confirmed as this person's signature."
_ALL_ODD = "Reference {} is unlike half the others or more. Until one is confirmed, everything goes to review."
_CHECK = "Reference {} is unlike the others. Check that it is this person's usual signature."
_SINGLE = "With one reference, many genuine signatures will go to review. Add more when the customer next calls."
_EASY = "A forgery came as close as the customer's own signatures do. Suggest a more elaborate signature."
