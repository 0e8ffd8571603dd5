from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from app.imaging.bitmaps import bounds, crop
from app.synthetic.cheques import cheque, cheque_with_boxes, clearing_image
from app.synthetic.signatures import Signer


def test_the_seed_decides_the_cheque() -> None:
    assert cheque([], 1).tobytes() == cheque([], 1).tobytes()
    assert cheque([], 1).tobytes() != cheque([], 5).tobytes()


def test_signatures_are_where_the_boxes_say_and_do_not_overlap() -> None:
    image, (first, second) = cheque_with_boxes([Signer(seed).genuine(0) for seed in (1, 2)], 2)
    dark = np.asarray(image.convert("L")) < 120
    assert first.x + first.width < second.x
    for box in first, second:
        assert bounds(np.ascontiguousarray(crop(dark, box))).width > 0.8 * box.width


def test_three_signatures_do_not_fit() -> None:
    with pytest.raises(ValueError, match="two signatures"):
        cheque([Signer(1).genuine(0)] * 3, 0)


def test_a_clearing_image_is_group_4_at_200_dpi() -> None:
    with Image.open(BytesIO(clearing_image(cheque([], 1)))) as image:
        assert (image.mode, image.info["compression"], image.info["dpi"]) == ("1", "group4", (200, 200))
        assert image.size == (1200, 550)
