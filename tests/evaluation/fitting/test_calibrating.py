from dataclasses import replace

import numpy as np
import pytest

from app.domain.errors import Invalid
from app.evaluation.evaluation import run
from app.evaluation.fitting.calibrating import calibrate
from app.evaluation.fitting.measurements import draws, redescribed, shape_rows
from app.evaluation.fitting.regression import scores_of, with_clerks
from app.evaluation.fitting.thresholds import Rates
from app.evaluation.fitting.vocabulary import fit_vocabulary, sample_strokes
from app.evaluation.trials import try_writer
from app.evaluation.writers import Writer
from app.imaging.files.pad import write_strokes
from app.imaging.ink import Reading
from app.imaging.pipeline import extract
from app.matching.calibration import load_calibration
from app.matching.strokes import build_template
from app.matching.strokes.vocabulary import Vocabulary
from app.synthetic.pads import signed, traced_over
from app.synthetic.signatures import Signer

RATES = Rates(0.08, 0.08)


@pytest.fixture(scope="module")
def fitted(writers):
    return calibrate(writers, RATES)


@pytest.mark.parametrize(("references", "starts"), [(2, [0, 2]), (3, [0])])
def test_the_service_meets_the_stated_rates_with_the_fitted_calibration(writers, fitted, references, starts):
    turned = [
        replace(writer, name=f"{writer.name}/{start}", genuine=writer.genuine[start:] + writer.genuine[:start])
        for start in starts
        for writer in writers
    ]
    found = run(turned, references, 0, "strokes", fitted.calibration).mean_of_sets
    assert found["skilled_accepted"] <= RATES.false_accept
    assert found["genuine_rejected"] <= RATES.false_reject
    assert found["genuine_accepted"] > 0.3
    assert found["random_accepted"] == 0


def test_the_fitted_calibration_keeps_strangers_from_being_matched_and_not_customers(writers, fitted):
    calibration, customers = fitted.calibration, writers[:30]
    templates = [build_template([one.specimen.strokes for one in writer.genuine[:3]], []) for writer in customers]

    def matched(writer):
        *_, second, best = sorted(calibration.weigh(writer.genuine[3].specimen.strokes, t).score for t in templates)
        return best >= calibration.identification.threshold(len(customers), second)

    assert calibration.identification != load_calibration().identification
    assert sum(map(matched, customers)) >= 27
    assert not any(map(matched, writers[30:]))


def test_only_the_profile_sizes_that_the_data_supports_are_fitted_and_held_out(fitted):
    assert [tier.references for tier in fitted.calibration.tiers] == [1, 2, 3]
    on_paper = [(one.references, one.forgeries) for one in fitted.held_out if one.channel == "paper"]
    assert on_paper == [(count, clerks) for count in (1, 2, 3) for clerks in (0, 2)]
    assert (set(fitted.calibration.channels), fitted.kept) == ({"coarse"}, [])
    assert {name: row.skilled_accepted.trials for name, row in fitted.held_out[0].sets.items()} == {"a": 80, "b": 80}


@pytest.mark.parametrize("forgeries", [0, 2])
def test_the_scores_that_are_fitted_are_the_ones_that_the_service_gives(writers, forgeries):
    calibration, rows = load_calibration(), shape_rows(writers[0], list(draws(writers[0], writers[:3])))
    rows = rows[(rows["references"] == 2) & (rows["draw"] == 0)]
    scores = scores_of(
        with_clerks(rows) if forgeries else rows, calibration.tier(2).fusion, bool(forgeries), edges=True
    )
    served = try_writer(writers[0], writers[:3], 2, forgeries, "strokes", calibration)
    assert scores.tolist() == pytest.approx([trial.score for trial in served])


def test_forgeries_that_fool_nobody_do_not_make_a_loose_calibration(writers):
    easy = [replace(writer, forged=writers[number - 1].genuine[:3]) for number, writer in enumerate(writers[:20])]
    calibration = calibrate(easy, Rates(0.1, 0.1)).calibration
    assert all(tier.accept >= 0 for tier in calibration.tiers)
    assert run(easy, 2, 0, "strokes", calibration).mean_of_sets["skilled_accepted"] == 0


@pytest.mark.parametrize(
    ("count", "rates", "cause"),
    [
        (0, RATES, "0 writers have a forgery"),
        (19, RATES, "19 writers have a forgery and at least 3 genuine signatures, and it takes 20"),
        (40, Rates(0.01, 0.1), "false-accept rate of 0.01 takes 300 forgeries, and there are 160"),
        (40, Rates(0.1, 0.01), "false-reject rate of 0.01 takes 300 genuine"),
    ],
)
def test_too_little_data_is_refused_with_what_is_missing(writers, count, rates, cause):
    with pytest.raises(Invalid, match=cause):
        calibrate(writers[:count], rates)


def test_a_new_vocabulary_tells_writers_apart_and_is_saved_exactly(writers, tmp_path):
    samples = [sample_strokes(writer) for writer in writers[2:]]
    vocabulary = fit_vocabulary(2 * samples)
    own, other = ([s.specimen.strokes for s in redescribed(writer, vocabulary).genuine] for writer in writers[:2])
    distances = load_calibration().weigh(own[0], build_template([own[1], other[0]], [])).distances
    assert 1.5 * distances[0] < distances[1]

    vocabulary.save(tmp_path / "vocabulary")
    with np.load(tmp_path / "vocabulary") as arrays:
        assert Vocabulary(**{name: arrays[name].astype(np.float32) for name in arrays}).digest == vocabulary.digest
    with pytest.raises(Invalid, match="too few strokes"):
        fit_vocabulary(samples[:3])


def test_pads_alone_fit_their_own_channels_and_leave_paper_as_shipped():
    def inks(make, signer, count):
        return [extract(write_strokes(make(signer, number)), Reading()).signatures[0].ink for number in range(count)]

    on_pads = [
        Writer.of("pads", str(n), inks(signed, Signer(n), 4), inks(traced_over, Signer(n), 2)) for n in range(20)
    ]
    calibration = calibrate(on_pads, Rates(0.1, 0.1)).calibration
    assert calibration.tiers == load_calibration().tiers
    assert [calibration.channels[name].fitted_on for name in ("drawing", "timing", "pressure")] == [{"pads": 20}] * 3
    found = run(on_pads, 2, 0, "strokes", calibration).mean_of_sets
    assert (found["skilled_accepted"], found["genuine_accepted"] > 0.9) == (0, True)
