import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw

from app.imaging.bitmaps import grown, padded
from app.imaging.ink import Box, Reading, UnusableImage
from app.imaging.pipeline import extract
from app.synthetic.cards import card
from app.synthetic.cheques import LAYOUTS, cheque, cheque_with_boxes, clearing_image
from tests.imaging.specimens import in_colour, likeness, needs_review, on_paper, read, refusal, saved, signature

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
    assert refusal(card([signature()])[0], document="cheque").code == "not_a_cheque"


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


def turned(image, degrees):
    return image.rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor="white")


@pytest.mark.parametrize("degrees", [180, 90, 270, 3, -8, 41, 125, 200])
def test_a_cheque_at_any_angle_gives_its_signature_upright(degrees):
    image, (box,) = cheque_with_boxes([signature()], degrees % 7)
    marked = Image.new("RGB", image.size, "white")
    marked.paste("black", (box.x, box.y, box.x + box.width, box.y + box.height))
    left, top, right, bottom = np.array(ImageChops.invert(turned(marked, degrees)).getbbox()) * 2 / 3
    read_as = extract(clearing_image(turned(image, degrees)), CHEQUE)
    (found,) = read_as.signatures
    assert likeness(found, signature()) > 0.8
    assert found.box == pytest.approx((left, top, right - left, bottom - top), abs=10)
    assert not read_as.unclear


def test_a_region_on_an_upside_down_cheque_is_turned_with_it():
    data = clearing_image(turned(cheque([signature()], 1), 180))
    region = padded(read(data, document="cheque").box, 10)
    assert likeness(read(data, document="cheque", region=region), signature()) > 0.85


def on_a4(*parts):
    page = Image.new("RGB", (2480, 3508), "white")
    for place, part in enumerate(parts):
        page.paste(part, (150, 120 + 1080 * place))
    return saved(page, "JPEG")


def stub():
    image = Image.new("RGB", (1890, 900), "white")
    for row in range(9):
        ImageDraw.Draw(image).text(
            (80, 60 + 80 * row), f"Invoice 10{row}     Office supplies     {row}40.00", "black", font_size=38
        )
    return image


def back():
    image = Image.new("RGB", (1890, 900), "#f0f0ea")
    image.paste(in_colour(on_paper(signature(5), 10), "navy", "#f0f0ea").rotate(90, expand=True), (120, 80))
    ImageDraw.Draw(image).line((420, 30, 420, 870), "black", 3)
    ImageDraw.Draw(image).text((900, 400), "FOR DEPOSIT ONLY 0012345", "black", font_size=36)
    return image


@pytest.mark.parametrize("other", [stub, back])
@pytest.mark.parametrize("front_first", [True, False])
def test_a_cheque_is_found_on_a_page_with_its_stub_or_its_back(other, front_first):
    parts = [cheque([signature()], 2), other()]
    assert likeness(read(on_a4(*parts[:: 1 if front_first else -1]), document="cheque"), signature()) > 0.9


def test_two_cheques_on_a_page_are_refused_or_unclear():
    try:
        assert extract(on_a4(cheque([signature()], 2), cheque([signature(2)], 1)), Reading("cheque")).unclear
    except UnusableImage as error:
        assert error.code == "several_cheques"


def signed_at(x, y, ink, design=2):
    image = cheque([], design)
    image.paste("#16206e", (x, y), Image.fromarray(ink))
    return image


def test_a_small_neat_signature_is_found():
    small = np.asarray(Image.fromarray(signature()).convert("L").reduce(2)) > 90
    assert likeness(read(clearing_image(signed_at(1400, 640, small)), document="cheque"), small) > 0.85


def test_a_signature_on_the_left_is_found():
    image = cheque([], 2)
    image.paste(image.getpixel((5, 5)), (40, 560, 700, 640))
    image.paste("#16206e", (120, 580), Image.fromarray(signature()))
    assert likeness(read(saved(image, "JPEG"), document="cheque"), signature()) > 0.9


def test_a_tellers_stamp_on_an_unsigned_cheque_is_no_signature():
    image = cheque([], 2)
    ImageDraw.Draw(image).ellipse((1300, 540, 1680, 780), outline="#303080", width=5)
    ImageDraw.Draw(image).text((1490, 660), "TELLER 4\nRECEIVED", "#303080", anchor="mm", font_size=44)
    for data in clearing_image(image), saved(image, "JPEG"):
        assert extract(data, CHEQUE).signatures == ()


def test_a_tick_beside_the_signature_is_left_out():
    image, (box,) = cheque_with_boxes([signature()], 2)
    x, y = box.x - 190, box.y + 60
    ImageDraw.Draw(image).line((x, y, x + 18, y + 30, x + 70, y - 45), "#202020", 4)
    assert read(saved(image, "JPEG"), document="cheque").box == pytest.approx(box, abs=6)
