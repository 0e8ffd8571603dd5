import numpy as np
import pytest
from PIL import Image

from app.imaging.ink import Box, Reading
from app.imaging.pipeline import extract
from app.synthetic.cards import card
from app.synthetic.cheques import clearing_image
from app.synthetic.signatures import Signer
from tests.imaging.specimens import likeness, needs_review, on_paper, read, refusal, saved, signature

CARD = Reading(document="card")


def specimens(count, seed=3):
    return [Signer(seed).genuine(number) for number in range(count)]


def one_above_another(inks):
    pages = [on_paper(ink, 35) for ink in inks]
    sheet = Image.new("L", (max(page.width for page in pages), sum(page.height for page in pages)), 255)
    for place, page in enumerate(pages):
        sheet.paste(page, (0, sum(above.height for above in pages[:place])))
    return sheet


@pytest.mark.parametrize("count", [0, 1, 3, 6])
def test_every_specimen_is_found_in_reading_order(count):
    image, boxes = card(specimens(count))
    for data, scale in (saved(image, "JPEG"), 1), (clearing_image(image), 2 / 3):
        found = extract(data, CARD).signatures
        assert len(found) == count
        for one, ink, box in zip(found, specimens(count), boxes, strict=True):
            assert one.box == pytest.approx(np.array(box) * scale, abs=6)
            assert likeness(one, ink) > 0.85
            assert not needs_review(one)


@pytest.mark.parametrize("degrees", [90, 180, -5])
def test_a_card_that_lies_any_way_on_a_flatbed_gives_its_specimens_upright(degrees):
    scan = Image.new("RGB", (2480, 3508), "white")
    scan.paste(card(specimens(3))[0].rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor="white"), (200, 150))
    found = extract(saved(scan, "JPEG"), CARD).signatures
    assert [likeness(one, ink) > 0.85 for one, ink in zip(found, specimens(3), strict=True)] == [True] * 3


@pytest.mark.parametrize("document", ["card", "signature"])
@pytest.mark.parametrize("inks", [specimens(3), [signature(1), signature(2)]])
def test_several_signatures_on_plain_paper_never_become_one(document, inks):
    found = extract(saved(one_above_another(inks)), Reading(document=document)).signatures
    assert [likeness(one, ink) > 0.95 for one, ink in zip(found, inks, strict=True)] == [True] * len(inks)


def test_a_region_is_one_signature_whatever_it_holds():
    sheet = one_above_another(specimens(2))
    assert read(sheet, region=Box(0, 0, *sheet.size)).box.height > 0.7 * sheet.height


def test_a_card_sent_as_a_signature_points_to_the_right_field():
    assert "document=card" in str(refusal(saved(card(specimens(1))[0], "JPEG")))
