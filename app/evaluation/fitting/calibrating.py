"""What `countersign calibrate` does: measure, fit, and try each set on a calibration that never saw it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.domain.errors import Invalid
from app.evaluation.balls import Account, fit_factor
from app.evaluation.fitting.channels import on_shape
from app.evaluation.fitting.identifying import fit_matching
from app.evaluation.fitting.measurements import CLERKS, TIERS, Measurements, Rows, redescribed
from app.evaluation.fitting.measuring import OnPads, OnPaper, measure_pads, measure_paper
from app.evaluation.fitting.regression import RIDGE, scores_of, with_clerks
from app.evaluation.fitting.thresholds import Rates, fit_tier
from app.evaluation.progress import Track, silently
from app.evaluation.rates import Summary, summarise
from app.evaluation.trials import Trial, can_try
from app.evaluation.writers import Writer
from app.matching import strokes
from app.matching.calibration import PAD_CHANNELS, TIMED_CHANNELS, Calibration, Channel, load_calibration
from app.matching.ladder import Ladder, Thresholds, Tier
from app.matching.strokes.vocabulary import Vocabulary, shipped_vocabulary

_BALL_REFERENCES = 4, 2  # α and κ are fitted on profiles of the first size that enough writers can fill.
_FEWEST_WRITERS = 20
_FEWEST_ERRORS = 3  # With no error in 3/p trials, the rate is below p at 95% confidence. Fewer trials show nothing.
# The share of the stated rate that each channel is fitted to. Pads, and forgers' practice on them, differ more than
# paper does; and to leave the timing out must never be the easier way in.
_CAUTION: dict[Channel, float] = {"paper": 1, "coarse": 1, "pressure": 0.6, "timing": 0.6, "drawing": 0.3}
_TIMED_RIDGE = 10 * RIDGE  # With less, the motion's weights suit the pads that were fitted on and no other.


class HeldOut(Summary):
    channel: Channel


@dataclass(frozen=True)
class Fitted:
    calibration: Calibration
    vocabulary: Vocabulary
    held_out: list[HeldOut]  # Empty unless each set can be spared.
    kept: list[str]  # What there was too little data for, and why. The shipped calibration stands in for it.


def calibrate(
    writers: Sequence[Writer],
    rates: Rates,
    new_vocabulary: bool = False,
    unseen_scripts: bool = False,
    track: Track = silently,
) -> Fitted:
    paper, pads = ([part for writer in writers if (part := writer.only(drawn)).genuine] for drawn in (False, True))
    short_of_paper, short_of_pads = (_shortage(_counts(side, 2), 2, rates) for side in (paper, pads))
    if short_of_paper and (short_of_pads or new_vocabulary):
        shortage = short_of_pads if len(pads) > len(paper) and not new_vocabulary else short_of_paper
        raise Invalid("too_little_data", f"There is too little to calibrate on: {shortage}.")
    calibration, vocabulary, held_out = load_calibration(), shipped_vocabulary(), list[HeldOut]()
    if not short_of_paper:
        measured = measure_paper(paper, new_vocabulary, unseen_scripts, track)
        vocabulary, calibration = measured.vocabulary, _on_paper(paper, measured, rates, held_out, track)
        described = [redescribed(writer, vocabulary) for writer in paper] if new_vocabulary else paper
        calibration = Calibration(**dict(calibration) | {"identification": fit_matching(described, calibration, track)})
    if not short_of_pads:
        pads = [redescribed(writer, vocabulary) for writer in pads] if new_vocabulary else pads
        ladders = _on_pads(measure_pads(pads, track), calibration, rates, held_out, track)
        calibration = Calibration(**dict(calibration) | {"channels": calibration.channels | ladders})
    kept = [
        f"{name}: {why}"
        for name, side, why in (("paper", paper, short_of_paper), ("pads", pads, short_of_pads))
        if side and why
    ]
    return Fitted(calibration, vocabulary, held_out, kept)


def _on_paper(
    writers: Sequence[Writer], measured: OnPaper, rates: Rates, held_out: list[HeldOut], track: Track
) -> Calibration:
    paper = _ladder("paper", measured.clean, rates, held_out, track)
    assert paper
    coarse = Measurements(*(on_shape(rows, paper) for rows in (measured.coarse.familiar, measured.coarse.unfamiliar)))
    alpha, ladder = fit_factor(_accounts(writers, 0, track)), _ladder("coarse", coarse, rates, held_out, track)
    return Calibration(
        **dict(paper),
        method=strokes.VERSION,
        vocabulary=measured.vocabulary.digest,
        false_reject_rate=rates.false_reject,
        alpha=alpha,
        kappa=fit_factor(_accounts(writers, CLERKS, track), least=alpha),
        channels={"coarse": ladder} if ladder else {},
    )


def _on_pads(
    measured: OnPads, paper: Ladder, rates: Rates, held_out: list[HeldOut], track: Track
) -> dict[Channel, Ladder]:
    motions: dict[Channel, Rows | None] = {"drawing": None, "timing": measured.timing, "pressure": measured.pressure}
    trials = {channel: on_shape(measured.shape, paper, motion) for channel, motion in motions.items()}
    ladders = {
        channel: _ladder(channel, Measurements(rows, rows), rates, held_out, track) for channel, rows in trials.items()
    }
    return {channel: ladder for channel, ladder in ladders.items() if ladder}


def _ladder(
    channel: Channel, measured: Measurements, rates: Rates, held_out: list[HeldOut], track: Track
) -> Ladder | None:
    """None if there are too few trials, as of pressure where the pads sense none."""
    aim, tiers = rates._replace(false_accept=rates.false_accept * _CAUTION[channel]), []
    ridge = _TIMED_RIDGE if channel in TIMED_CHANNELS else RIDGE
    for count in track(TIERS, description=f"Fitting {channel}"):
        own = measured.with_references(count)
        if _shortage(_counted(own.familiar), count, rates):
            break
        tiers.append(fit_tier(own, aim, ridge, scaled=channel not in PAD_CHANNELS))
        sets = own.familiar["set"]
        if all(_counted(own.familiar[sets != name])[0] >= _FEWEST_WRITERS for name in set(sets)):
            held_out += [HeldOut(**dict(one), channel=channel) for one in _leave_one_set_out(own, count, aim, ridge)]
    writers = {(name, writer) for name, writer in measured.familiar[["set", "writer"]].tolist()}
    fitted_on = {name: sum(own == name for own, _ in writers) for name in sorted({name for name, _ in writers})}
    return Ladder(fitted_on=fitted_on, false_accept_rate=rates.false_accept, tiers=tuple(tiers)) if tiers else None


def _counts(writers: Sequence[Writer], references: int) -> tuple[int, int, int]:
    """Of writers with forgeries, of forgeries, and of genuine signatures that could be presented."""
    usable = [writer for writer in writers if can_try(writer, references, 0)]
    forged = [len(writer.forged) for writer in usable if writer.forged]
    return len(forged), sum(forged), sum(len(writer.genuine) - references for writer in usable)


def _counted(rows: Rows) -> tuple[int, int, int]:
    """The same, of those that were."""
    forged, genuine = (rows[(rows["draw"] == 0) & (rows["kind"] == kind)] for kind in ("skilled", "genuine"))
    return len(set(forged[["set", "writer"]].tolist())), len(forged), len(genuine)


def _shortage(counts: tuple[int, int, int], references: int, rates: Rates) -> str | None:
    """Why so many cannot show that the rates hold for this many references, if they cannot."""
    writers, forged, genuine = counts
    if writers < _FEWEST_WRITERS:
        return (
            f"{writers} writers have a forgery and at least {references + 1} genuine signatures, "
            f"and it takes {_FEWEST_WRITERS}"
        )
    for count, rate, error, what in (
        (forged, rates.false_accept, "accept", "forgeries"),
        (genuine, rates.false_reject, "reject", f"genuine signatures besides each writer's first {references}"),
    ):
        if count < (needed := math.ceil(_FEWEST_ERRORS / rate)):
            return f"a false-{error} rate of {rate:g} takes {needed} {what}, and there are {count}"
    return None


def _leave_one_set_out(measured: Measurements, references: int, rates: Rates, ridge: float) -> list[Summary]:
    trials: dict[int, list[Trial]] = {0: [], CLERKS: []}
    for name in sorted(set(measured.familiar["set"])):
        held = measured.familiar["set"] == name
        tier = fit_tier(measured.where(~held), rates, ridge)
        rows = measured.unfamiliar[held & (measured.unfamiliar["draw"] == 0)]
        trials[0] += _trials(rows, tier, clerks=False)
        trials[CLERKS] += _trials(with_clerks(rows), tier, clerks=True)
    return [summarise(own, references, forgeries) for forgeries, own in trials.items() if own]


def _trials(rows: Rows, tier: Tier, clerks: bool) -> Iterator[Trial]:
    scores = scores_of(rows, tier.fusion, clerks, edges=True).tolist()
    for (name, writer, kind), score in zip(rows[["set", "writer", "kind"]].tolist(), scores, strict=True):
        yield Trial(name, writer, kind, score, Thresholds(tier.accept, tier.reject).decide(score))


def _accounts(writers: Sequence[Writer], forgeries: int, track: Track) -> list[Account]:
    for references in _BALL_REFERENCES:
        usable = [writer for writer in writers if can_try(writer, references, forgeries + 1)]
        if len(usable) >= _FEWEST_WRITERS:
            return [Account.of(writer, references, forgeries) for writer in track(usable, description="Measuring D")]
    return []
