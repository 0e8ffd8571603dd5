import cv2
import numpy as np

from app.matching.overlay import overlay
from app.synthetic.signatures import Signer

REFERENCE = Signer(1).genuine(0)


def colours(questioned):
    """The columns of the pixels that agree, that differ, and that are the reference's alone."""
    picture = cv2.imdecode(np.frombuffer(overlay(questioned, REFERENCE), np.uint8), cv2.IMREAD_COLOR)
    blue, _, red = picture[:-36].astype(int).transpose(2, 0, 1)  # Without the legend.
    masks = (red < 90) & (blue < 120), red > blue + 100, blue > red + 100
    return [np.nonzero(mask)[1] / picture.shape[1] for mask in masks]


def test_a_copy_of_another_size_has_nothing_marked():
    agrees, differs, missing = colours(np.kron(REFERENCE, np.ones((2, 2), bool)))
    assert len(agrees) > 1000
    assert len(differs) == len(missing) == 0


def test_more_is_marked_on_a_forgery_than_on_a_genuine_signature():
    genuine, forged = (len(colours(pixels)[1]) for pixels in (Signer(1).genuine(1), Signer(1).forgery(0)))
    assert forged > 3 * genuine


def test_the_marks_are_where_the_strokes_were_changed():
    changed, third = REFERENCE.copy(), REFERENCE.shape[1] // 3
    changed[:, -third:] = changed[::-1, -third:]
    agrees, differs, missing = colours(changed)
    assert np.median(agrees) < 0.5 < min(np.quantile(differs, 0.1), np.quantile(missing, 0.1))


def test_ink_with_nothing_to_align_is_still_drawn():
    for pixels in (np.ones((1, 1), bool), np.ones((2, 900), bool), Signer(2).genuine(0)):
        agrees, differs, missing = colours(pixels)
        assert len(differs) + len(missing) > len(agrees)
