import numpy as np

from app.synthetic.signatures import Signer


def test_the_same_arguments_give_the_same_pixels_and_others_do_not():
    assert np.array_equal(Signer(1).genuine(2), Signer(1).genuine(2))
    pictures = Signer(1).genuine(2), Signer(1).genuine(3), Signer(2).genuine(2), Signer(1).forgery(2)
    assert len({picture.tobytes() for picture in pictures}) == 4


def test_a_much_changed_hand_keeps_the_height_of_handwriting():
    for signer in map(Signer, range(10)):
        assert min(len(signer.genuine(0, drift=3)), len(signer.forgery(0, error=3))) > 0.5 * len(signer.genuine(0))
