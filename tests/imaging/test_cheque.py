import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw

from app.imaging.bitmaps import grown, padded
from app.imaging.ink import Box, Reading
from app.imaging.pipeline import extract
from app.synthetic.cheques import LAYOUTS, cheque, cheque_with_boxes, clearing_image
from tests.imaging.specimens import likeness, needs_review, on_paper, read, refusal, saved, signature

CHEQUE = Reading(document="cheque")
DESIGNS = range(len(LAYOUTS))


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("count", [0, 1, 2])
def test_each_signature_is_found_and_no_other_writing(design: int, count: int) -> None:
    signatures = [signature(design + 4 * number) for number in range(count)]
    image, boxes = cheque_with_boxes(signatures, design + 4 * count)
    for data, scale in (saved(image, "JPEG", quality=85), 1), (clearing_image(image), 2 / 3):
        found = extract(data, CHEQUE).signatures
        assert len(found) == count
        for one, ink, box in zip(found, signatures, boxes, strict=True):
            assert one.box == pytest.approx(np.array(box) * scale, abs=6)
            assert likeness(one, ink) > 0.85
            assert not needs_review(one)


def test_a_cheque_is_found_askew_on_a_larger_scan() -> None:
    scan = Image.new("RGB", (2480, 2400), "white")
    scan.paste(cheque([signature()], 1).rotate(2, Image.Resampling.BICUBIC, True, fillcolor="white"), (250, 300))
    found = read(saved(scan, "JPEG"), document="cheque")
    assert found.box.x > 1200
    assert found.box.y > 750


def test_a_cheque_is_found_in_a_photo_of_a_desk() -> None:
    image, (box,) = cheque_with_boxes([signature()], 2)
    photo = Image.new("RGB", (2300, 1700), "#5a4030")
    photo.paste(image, (200, 400))
    found = read(saved(photo, "JPEG"), document="cheque")
    assert found.box == pytest.approx((box.x + 200, box.y + 400, box.width, box.height), abs=6)


def test_a_padlock_and_a_bar_code_beside_the_signature_are_left_out() -> None:
    image, (box,) = cheque_with_boxes([signature()], 2)
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((box.x - 70, box.y + 20, box.x - 20, box.y + 70), 8, "black")
    for top in range(box.y - 40, box.y + 140, 14):
        draw.rectangle((box.x + box.width + 8, top, box.x + box.width + 44, top + 6), "black")
    assert read(saved(image, "JPEG"), document="cheque").box == pytest.approx(box, abs=6)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_cheque_sent_as_a_signature_points_to_the_right_field(design: int) -> None:
    image = cheque([signature()], design)
    for data in clearing_image(image), saved(image.reduce(3), "JPEG"):
        assert "document=cheque" in str(refusal(data))


def test_a_region_takes_the_place_of_the_search() -> None:
    image, (box,) = cheque_with_boxes([signature()], 1)
    data = saved(image, "JPEG", quality=85)
    for document in "signature", "cheque":
        assert likeness(read(data, document=document, region=padded(box, 25)), signature()) > 0.9


def test_an_empty_region_is_an_unsigned_cheque_but_an_unusable_signature() -> None:
    data, region = clearing_image(cheque([], 1)), Box(700, 330, 470, 140)
    assert extract(data, Reading(document="cheque", region=region)).signatures == ()
    assert refusal(data, region=region).code == "blank"


def test_what_is_not_a_cheque_is_not_called_unsigned() -> None:
    assert refusal(on_paper(signature()), document="cheque").code == "not_a_cheque"
    sideways = cheque([signature()], 1).transpose(Image.Transpose.ROTATE_90)
    assert refusal(clearing_image(sideways), document="cheque").code == "not_a_cheque"


def test_a_heavy_pen_is_not_taken_for_a_logo() -> None:
    heavy = grown(np.pad(signature(), 3), 3)
    image, (box,) = cheque_with_boxes([heavy], 1)
    assert read(clearing_image(image), document="cheque").box == pytest.approx(np.array(box) * 2 / 3, abs=6)


def test_a_watermark_under_the_signature_is_paper() -> None:
    image, (box,) = cheque_with_boxes([signature()], 2)
    watermark = Image.new("RGB", image.size, "white")
    for x in range(box.x, box.x + box.width, 130):
        watermark.paste("#b4b4b4", (x, box.y - 30, x + 50, box.y + box.height + 30))
    found = read(saved(ImageChops.multiply(image, watermark), "JPEG", quality=85), document="cheque")
    assert likeness(found, signature()) > 0.9
