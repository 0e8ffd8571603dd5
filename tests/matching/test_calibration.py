import json

import numpy as np
import pytest

from app.matching import strokes
from app.matching.calibration import SHIPPED, BadCalibration, load_calibration

CALIBRATION = load_calibration()


def edited(tmp_path, edit):
    contents = json.loads(SHIPPED.read_text())
    edit(contents)
    (path := tmp_path / "calibration.json").write_text(json.dumps(contents))
    return path


@pytest.mark.parametrize("references", [*range(1, 14), 24, 100])
def test_a_lower_rate_raises_the_accept_threshold_and_leaves_the_other(references):
    limits = [CALIBRATION.thresholds(references, rate) for rate in np.geomspace(0.05, 1e-6, 12)]
    assert (np.diff([limit.accept for limit in limits]) > 0).all()
    assert len({limit.reject for limit in limits}) == 1
    assert all(limit.reject <= limit.accept for limit in [*limits, CALIBRATION.thresholds(references, 0.99)])
    assert CALIBRATION.thresholds(references) == CALIBRATION.thresholds(references, CALIBRATION.false_accept_rate)


def test_numbers_of_references_that_were_not_fitted_lie_between_or_are_stricter():
    low, middle, high = (CALIBRATION.tier(count) for count in (4, 5, 7))
    assert (low in CALIBRATION.tiers, middle in CALIBRATION.tiers, high in CALIBRATION.tiers) == (True, False, True)
    for ends in zip(low.fusion.weights, middle.fusion.weights, high.fusion.weights, strict=True):
        assert sorted(ends)[1] == pytest.approx(ends[1])
    assert CALIBRATION.tier(24).accept > CALIBRATION.tier(19).accept > CALIBRATION.tiers[-1].accept


def test_the_version_follows_the_contents_and_not_the_layout(tmp_path):
    assert load_calibration(edited(tmp_path, lambda contents: None)).version == CALIBRATION.version
    assert load_calibration(edited(tmp_path, lambda c: c["tiers"][0].update(accept=9))).version != CALIBRATION.version


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (
            lambda c: c.update(method="strokes-0", tiers="of old"),
            f"fitted for strokes-0, and this is {strokes.VERSION}",
        ),
        (lambda c: c.update(vocabulary="0"), "another stroke vocabulary"),
        (lambda c: c.pop("alpha"), "alpha: Field required"),
        (lambda c: c.update(kappa=0.01), "kappa must not be less than alpha"),
        (lambda c: c.update(false_accept_rate=0), "false_accept_rate"),
        (lambda c: c["tiers"].pop(0), "start at 1 reference"),
        (lambda c: c["tiers"][1].update(accept=float("inf")), "tiers.1.accept"),
        (lambda c: c["tiers"][1]["fusion"]["weights"].pop(), "tiers.1.fusion.weights"),
        (lambda c: c["channels"].update(timing=c["channels"]["drawing"]), "channels.timing.tiers.0.fusion.weights"),
        (lambda c: c["tiers"][1]["fusion"].update(forgery_weight=-1), "forgery_weight"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, edit, cause):
    with pytest.raises(BadCalibration, match=cause):
        load_calibration(edited(tmp_path, edit))


def test_a_missing_file_and_one_that_is_not_json_are_refused(tmp_path):
    with pytest.raises(BadCalibration, match="cannot be read: No such file"):
        load_calibration(tmp_path / "file")
    (tmp_path / "file").write_bytes(b"\xff junk")
    with pytest.raises(BadCalibration, match="not a calibration file: Invalid JSON"):
        load_calibration(tmp_path / "file")
