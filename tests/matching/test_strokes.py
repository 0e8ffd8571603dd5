from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays

from app.matching.calibration import load_calibration
from app.matching.strokes import Strokes, build_template, cues, describe, pairing, surroundings
from app.matching.strokes.features import UNIT
from app.synthetic.signatures import Signer

CALIBRATION = load_calibration()
ACCEPT, REJECT = CALIBRATION.thresholds(4)


@cache
def genuine(signer, number, drift=0.0):
    return describe(Signer(signer).genuine(number, drift))


@cache
def forgery(signer, number, error=1.0, forger=0):
    return describe(Signer(signer).forgery(number, error, forger))


def template(signer, count=4, forgeries=()):
    return build_template([genuine(signer, number) for number in range(count)], forgeries)


def score(strokes, against):
    return CALIBRATION.weigh(strokes, against).score


def resized(pixels, x, y):
    return cv2.resize(pixels * np.uint8(255), None, fx=x, fy=y, interpolation=cv2.INTER_AREA) > 90


def tilted(pixels, degrees):
    page = np.pad(pixels, 40) * np.uint8(255)
    turn = cv2.getRotationMatrix2D((page.shape[1] / 2, page.shape[0] / 2), degrees, 1)
    return cv2.warpAffine(page, turn, page.shape[::-1]) > 127


def with_gap(pixels):
    cut = pixels.copy()
    cut[len(cut) * 2 // 3 :][:3] = False
    return cut


@pytest.mark.parametrize("signer", range(5))
def test_a_signer_is_accepted_a_forger_is_not_and_other_people_are_rejected(signer):
    own = template(signer)
    assert all(score(genuine(signer, number), own) >= ACCEPT for number in range(10, 15))
    assert all(score(forgery(signer, 0, forger=forger), own) < ACCEPT for forger in range(4))
    assert all(score(genuine(signer + step, 0), own) < REJECT for step in (1, 2, 3))


@pytest.mark.parametrize("count", [1, 2, 3, 5, 12, 20])
def test_any_number_of_references_tells_a_signer_from_a_forger(count):
    own, limits = template(1, count), CALIBRATION.thresholds(count)
    assert score(genuine(1, 30), own) > 0
    assert score(forgery(1, 0), own) < limits.accept
    assert score(genuine(2, 0), own) < limits.reject


@pytest.mark.parametrize(
    "route",
    [
        lambda pixels: resized(pixels, 3, 3),
        lambda pixels: resized(pixels, 0.5, 0.5),
        lambda pixels: cv2.dilate(np.pad(pixels, 2).view(np.uint8), np.ones((3, 3))) > 0,
        lambda pixels: tilted(pixels, 3),
        with_gap,
    ],
    ids=["enlarged", "reduced", "felt pen", "tilted", "ruled line removed"],
)
def test_the_route_that_a_signature_took_does_not_change_the_decision(route):
    assert score(describe(route(Signer(1).genuine(10))), template(1)) >= ACCEPT
    assert score(describe(route(Signer(1).forgery(0))), template(1)) < ACCEPT


def test_the_cues_add_up_to_the_score_and_say_which_way_they_point():
    own = template(1, forgeries=[forgery(1, 1)])
    good, bad = (CALIBRATION.weigh(strokes, own) for strokes in (genuine(1, 10), forgery(1, 0)))
    for evidence in (good, bad):
        assert evidence.score == pytest.approx(sum(cue.contribution for cue in evidence.cues))
    for meaning, pro, contra in zip(cues.CUES, good.cues, bad.cues, strict=False):
        assert (pro.message, contra.message) == (meaning.agrees, meaning.differs)
        assert pro.usual == contra.usual
        assert pro.value < contra.value
    assert {cue.usual for cue in CALIBRATION.weigh(genuine(1, 10), template(1, 1)).cues} == {None}


def test_a_copy_of_a_reference_names_it_and_scores_best():
    evidence = CALIBRATION.weigh(genuine(1, 2), template(1))
    assert evidence.nearest == 2
    assert evidence.distances[2] < 0.02 < min(evidence.distances[:2])
    assert evidence.score > max(score(genuine(1, number), template(1)) for number in range(10, 15))


def test_no_known_forgery_raises_a_score():
    scribble = describe(np.random.default_rng(0).random((40, 90)) < 0.1)
    known = [genuine(2, 0), scribble, forgery(1, 1), forgery(1, 2, error=0.2)]
    for questioned in (genuine(1, 10), forgery(1, 0), genuine(3, 0)):
        scores = [score(questioned, template(1, forgeries=known[:count])) for count in range(len(known) + 1)]
        assert scores == sorted(scores, reverse=True)


def test_a_known_forgery_exposes_the_same_forgers_next_attempt_and_spares_the_signer():
    before, after = template(1), template(1, forgeries=[forgery(1, 1, error=0.6)])
    assert score(forgery(1, 0, error=0.6), after) < score(forgery(1, 0, error=0.6), before) - 1
    assert score(genuine(1, 10), after) == score(genuine(1, 10), before)


@pytest.mark.parametrize("count", [1, 4, 12, 23])
def test_a_rejected_signature_is_not_rejected_again_once_it_is_a_reference(count):
    unusual, before = genuine(2, 0), template(1, count)
    after = build_template([*before.references, unusual], [forgery(2, 0)])
    assert score(unusual, before) < CALIBRATION.thresholds(count).reject
    assert score(unusual, after) >= CALIBRATION.thresholds(count + 1).reject


@pytest.mark.parametrize("count", [1, 4])
def test_a_stored_template_gives_the_same_evidence_and_compiles_nothing_more(count):
    fresh = template(1, count)
    stored = [Strokes.from_bytes(reference.to_bytes()) for reference in fresh.references]
    again = build_template(stored, [], fresh.baseline)
    assert CALIBRATION.weigh(genuine(1, 10), again) == CALIBRATION.weigh(genuine(1, 10), fresh)
    assert again.nbytes == fresh.nbytes
    assert len(pairing._nearest.signatures) == len(cues._of_pair.signatures) == 1


def test_the_kernel_finds_the_partners_that_a_plain_search_does():
    first, second = genuine(1, 0), forgery(1, 0)
    layers = zip(first.layers, second.layers, surroundings.VIEWS, pairing.pair(first, second), strict=True)
    for ours, theirs, view, (forward, backward) in layers:
        shifts = ((ours.places[:, None] - theirs.places) ** 2).sum(axis=2)
        costs = 1 - ours.descriptors.astype(float) @ theirs.descriptors.T / UNIT**2 + view.place_weight * shifts
        for table, partners in (costs, forward), (costs.T, backward):
            assert partners.cost == pytest.approx(table.min(axis=1), abs=1e-4)
            assert partners.cost == pytest.approx(table[np.arange(len(table)), partners.number], abs=1e-4)


@pytest.mark.parametrize(
    "pixels",
    [
        np.ones((1, 1), bool),
        np.ones((1, 1600), bool),
        np.ones((1600, 2), bool),
        np.ones((300, 300), bool),
        np.eye(1600, dtype=bool),
        np.random.default_rng(0).random((150, 1600)) < 0.05,
    ],
    ids=["dot", "rule", "upright rule", "blot", "hairline", "static"],
)
def test_ink_that_is_no_signature_gets_a_finite_score_from_bounded_work(pixels):
    strokes = describe(pixels)
    assert all(0 < len(layer.places) <= surroundings.MOST_POINTS for layer in strokes.layers)
    assert -np.inf < score(strokes, template(1)) < REJECT
    assert -np.inf < score(genuine(1, 0), build_template([strokes, strokes], [strokes])) < ACCEPT


@settings(max_examples=40)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=24)).filter(np.any))
def test_any_small_bitmap_is_described_and_rejected(pixels):
    assert -np.inf < score(describe(pixels), template(1, 2)) < CALIBRATION.thresholds(2).reject


def test_a_blank_bitmap_and_an_empty_template_are_refused():
    with pytest.raises(ValueError, match="no ink"):
        describe(np.zeros((9, 9), bool))
    with pytest.raises(ValueError, match="needs a reference"):
        build_template([], [])
