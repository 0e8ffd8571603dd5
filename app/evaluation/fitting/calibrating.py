"""What `countersign calibrate` does: measure, fit, and try each set on a calibration that never saw it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from app.domain.errors import Invalid
from app.evaluation.balls import Account, fit_factor
from app.evaluation.fitting.identifying import fit_matching
from app.evaluation.fitting.measurements import CLERKS, TIERS, Measurements, Rows, measure_writer, redescribed
from app.evaluation.fitting.regression import scores_of, with_clerks
from app.evaluation.fitting.thresholds import fit_tier
from app.evaluation.fitting.vocabulary import fit_vocabulary, sample_strokes
from app.evaluation.progress import Track, silently
from app.evaluation.rates import Summary, summarise
from app.evaluation.trials import Trial, can_try
from app.evaluation.writers import Writer, by_set
from app.matching import strokes
from app.matching.calibration import Calibration, Thresholds, Tier
from app.matching.strokes.vocabulary import Vocabulary, shipped_vocabulary

_BALL_REFERENCES = 4, 2  # α and κ are fitted on profiles of the first size that enough writers can fill.
_FEWEST_WRITERS = 20
_FEWEST_ERRORS = 3  # With no error in 3/p trials, the rate is below p at 95% confidence. Fewer trials show nothing.


@dataclass(frozen=True)
class Rates:
    false_accept: float
    false_reject: float


@dataclass(frozen=True)
class Fitted:
    calibration: Calibration
    vocabulary: Vocabulary
    held_out: list[Summary]  # Empty unless each set can be spared.


def calibrate(writers: Sequence[Writer], rates: Rates, new_vocabulary: bool = False, track: Track = silently) -> Fitted:
    if shortage := _shortage(writers, 2, rates):
        raise Invalid("too_little_data", f"There is too little to calibrate on: {shortage}.")
    sets = by_set(writers)
    rests = [[writer for writer in writers if writer.set != name] for name in sets]
    vocabulary, measured = _measure(sets, new_vocabulary, track)
    tiers, held_out = [], []
    for count in track([count for count in TIERS if not _shortage(writers, count, rates)], description="Fitting"):
        own = measured.where(measured.familiar["references"] == count)
        tiers.append(fit_tier(own, rates.false_accept, rates.false_reject))
        if not any(_shortage(rest, count, rates) for rest in rests):
            held_out += _leave_one_set_out(own, count, rates)
    alpha = fit_factor(_accounts(writers, 0, track))
    calibration = Calibration(
        method=strokes.VERSION,
        vocabulary=vocabulary.digest,
        fitted_on={name: len(members) for name, members in sets.items()},
        false_accept_rate=rates.false_accept,
        false_reject_rate=rates.false_reject,
        alpha=alpha,
        kappa=fit_factor(_accounts(writers, CLERKS, track), least=alpha),
        tiers=tuple(tiers),
    )
    described = (
        [redescribed(w, vocabulary) for w in track(writers, description="Describing")] if new_vocabulary else writers
    )
    matching = fit_matching(described, calibration, track)
    return Fitted(Calibration(**dict(calibration) | {"identification": matching}), vocabulary, held_out)


def _shortage(writers: Sequence[Writer], references: int, rates: Rates) -> str | None:
    """Why these writers cannot show that the rates hold for this many references, if they cannot."""
    usable = [writer for writer in writers if can_try(writer, references, 0)]
    forged = [len(writer.forged) for writer in usable if writer.forged]
    genuine = sum(len(writer.genuine) - references for writer in usable)
    if len(forged) < _FEWEST_WRITERS:
        return (
            f"{len(forged)} writers have a forgery and at least {references + 1} genuine signatures, "
            f"and it takes {_FEWEST_WRITERS}"
        )
    for count, rate, error, what in (
        (sum(forged), rates.false_accept, "accept", "forgeries"),
        (genuine, rates.false_reject, "reject", f"genuine signatures besides each writer's first {references}"),
    ):
        if count < (needed := math.ceil(_FEWEST_ERRORS / rate)):
            return f"a false-{error} rate of {rate:g} takes {needed} {what}, and there are {count}"
    return None


def _measure(sets: dict[str, list[Writer]], new_vocabulary: bool, track: Track) -> tuple[Vocabulary, Measurements]:
    def rows(name: str, vocabulary: Vocabulary | None = None, note: str = "") -> Rows:
        members = sets[name]
        if vocabulary:
            members = [redescribed(w, vocabulary) for w in track(members, description=f"Describing {name}{note}")]
        return np.concatenate(
            [measure_writer(w, members) for w in track(members, description=f"Matching {name}{note}")]
        )

    if not new_vocabulary:
        familiar = np.concatenate([rows(name) for name in sets])
        return shipped_vocabulary(), Measurements(familiar, familiar)
    writers = [writer for members in sets.values() for writer in members if len(writer.genuine) > 1]
    samples = [sample_strokes(writer) for writer in track(writers, description="Sampling strokes")]
    vocabulary = fit_vocabulary(samples)
    familiar = unfamiliar = np.concatenate([rows(name, vocabulary) for name in sets])
    if len(sets) > 1:
        unfamiliar = np.concatenate(
            [rows(name, fit_vocabulary([one for one in samples if one.set != name]), ", held out") for name in sets]
        )
    return vocabulary, Measurements(familiar, unfamiliar)


def _leave_one_set_out(measured: Measurements, references: int, rates: Rates) -> list[Summary]:
    trials: dict[int, list[Trial]] = {0: [], CLERKS: []}
    for name in sorted(set(measured.familiar["set"])):
        held = measured.familiar["set"] == name
        tier = fit_tier(measured.where(~held), rates.false_accept, rates.false_reject)
        rows = measured.unfamiliar[held & (measured.unfamiliar["draw"] == 0)]
        trials[0] += _trials(rows, tier, clerks=False)
        trials[CLERKS] += _trials(with_clerks(rows), tier, clerks=True)
    return [summarise(own, references, forgeries) for forgeries, own in trials.items() if own]


def _trials(rows: Rows, tier: Tier, clerks: bool) -> Iterator[Trial]:
    scores = scores_of(rows, tier.fusion, clerks).tolist()
    for (name, writer, kind), score in zip(rows[["set", "writer", "kind"]].tolist(), scores, strict=True):
        yield Trial(name, writer, kind, score, Thresholds(tier.accept, tier.reject).decide(score))


def _accounts(writers: Sequence[Writer], forgeries: int, track: Track) -> list[Account]:
    for references in _BALL_REFERENCES:
        usable = [writer for writer in writers if can_try(writer, references, forgeries + 1)]
        if len(usable) >= _FEWEST_WRITERS:
            return [Account.of(writer, references, forgeries) for writer in track(usable, description="Measuring D")]
    return []
