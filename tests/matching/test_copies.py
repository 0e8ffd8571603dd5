from itertools import combinations

import cv2
import numpy as np
import pytest

from app.evaluation.generator import Signer
from app.matching.copies import is_copy, suspects
from app.matching.sketch import sketch, stacked


def rescanned(pixels, scale, degrees, pen=1):
    page = cv2.dilate(np.pad(pixels, 60).astype(np.float32), np.ones((pen, pen)))
    turn = cv2.getRotationMatrix2D((page.shape[1] / 2, page.shape[0] / 2), degrees, 1)
    page = cv2.warpAffine(page, turn, page.shape[::-1])
    return cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) > 0.35


@pytest.mark.parametrize(("scale", "degrees", "pen"), [(0.66, 0, 1), (1.7, 4, 1), (1, -3, 2), (0.5, 1, 1)])
@pytest.mark.parametrize("seed", range(3))
def test_a_rescan_is_traced_to_its_original_among_the_signers_other_signatures(seed, scale, degrees, pen):
    earlier = [Signer(seed).genuine(number) for number in range(12)]
    copy = rescanned(earlier[7], scale, degrees, pen)
    assert suspects(sketch(copy), stacked([sketch(pixels) for pixels in earlier]))[0] == 7
    assert is_copy(copy, earlier[7])


@pytest.mark.parametrize("seed", range(3))
def test_separate_signatures_of_one_hand_are_not_copies(seed):
    assert not any(is_copy(a, b) for a, b in combinations([Signer(seed).genuine(number) for number in range(8)], 2))
