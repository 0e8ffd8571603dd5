from functools import cache

import numpy as np
import pytest

from app.imaging.ink import Ink
from app.matching.copies import Earlier, find_original, landmarks_of
from app.matching.strokes import describe
from app.synthetic.signatures import Signer
from tests.rig.retouching import EDITS, rescanned


@cache
def history(seed, count):
    signatures = (Signer(seed).genuine(number) for number in range(count))
    return [Earlier(landmarks_of(describe(pixels)), lambda pixels=pixels: Ink(pixels, 300)) for pixels in signatures]


def original_of(pixels, candidates):
    return find_original(describe(pixels), Ink(pixels, 300), candidates)


@pytest.mark.parametrize(("scale", "degrees", "pen"), [(0.66, 0, 1), (1.7, 4, 1), (1, -3, 2), (0.5, 1, 1)])
@pytest.mark.parametrize("seed", range(3))
def test_a_rescan_is_traced_to_its_original_alone_or_among_the_signers_other_signatures(seed, scale, degrees, pen):
    copy = rescanned(Signer(seed).genuine(7), scale, degrees, pen)
    assert (original_of(copy, history(seed, 12)), original_of(copy, history(seed, 12)[7:8])) == (7, 0)


@pytest.mark.parametrize("edit", EDITS)
def test_a_retouched_copy_is_traced_to_its_original_among_two_hundred(edit):
    numbers = range(5, 200, 20)
    found = [original_of(EDITS[edit](Signer(1).genuine(number)), history(1, 200)) for number in numbers]
    assert sum(index == number for index, number in zip(found, numbers, strict=True)) >= 9


@pytest.mark.parametrize("seed", range(3))
def test_new_signatures_of_one_hand_are_not_copies(seed):
    assert [original_of(Signer(seed).genuine(number), history(seed, 12)) for number in range(20, 40)] == [None] * 20


def test_a_signature_is_not_squeezed_onto_one_stroke_of_another():
    line = np.eye(300, dtype=bool) | np.eye(300, k=1, dtype=bool) | np.eye(300, k=2, dtype=bool)
    assert original_of(line, history(1, 12)) is None
    assert original_of(Signer(1).genuine(0), [Earlier(landmarks_of(describe(line)), lambda: Ink(line, 300))]) is None


def test_an_original_that_was_erased_meanwhile_is_not_named():
    assert original_of(Signer(1).genuine(0), [history(1, 12)[0]._replace(ink=lambda: None)]) is None
