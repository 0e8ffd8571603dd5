from functools import partial

import cv2
import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageOps

from app.imaging.bitmaps import Pieces
from app.imaging.ink import Box, UnusableImage
from tests.imaging.specimens import MARGIN, in_colour, likeness, needs_review, on_paper, read, refusal, saved, signature

SEEDS = range(1, 5)


def with_box(page: Image.Image, radius: int = 0) -> Image.Image:
    draw = ImageDraw.Draw(page)
    draw.rounded_rectangle((15, 15, page.width - 15, page.height - 50), radius, outline=0, width=2)
    draw.text((30, page.height - 42), "Specimen signature", 0, font_size=24)
    return page


def assert_clean(source: bytes | Image.Image, seed: int = 1, at_least: float = 0.97) -> None:
    found = read(source)
    assert likeness(found, signature(seed)) >= at_least
    assert not needs_review(found)


def assert_clean_or_excused(page: Image.Image, seed: int = 1) -> None:
    found = read(page)
    assert likeness(found, signature(seed)) >= 0.93 or any(finding.excuses for finding in found.findings)


def strokes(ink) -> int:
    """Pieces larger than a crumb."""
    return int((Pieces.of(ink).area > 60).sum())


@pytest.mark.parametrize("seed", range(20))
def test_clean_signatures_are_left_alone(seed: int) -> None:
    found = read(on_paper(signature(seed)))
    assert found.ink.pixels.sum() >= 0.995 * signature(seed).sum()
    assert not found.findings


@pytest.mark.parametrize(("ink", "paper"), [("#9db0e6", "#f5eedb"), ("#b02030", "white"), ("black", "#7fa88a")])
def test_any_pen_on_any_paper(ink: str, paper: str) -> None:
    assert_clean(saved(in_colour(on_paper(signature()), ink, paper), "JPEG"))


def test_a_fading_stroke_stays_whole() -> None:
    page = np.asarray(on_paper(signature()), float)
    faded = 255 - (255 - page) * np.interp(np.arange(page.shape[1]) % 120, (0, 30, 60, 120), (0.9, 0.25, 0.9, 0.9))
    found = read(Image.fromarray(faded.astype(np.uint8)))
    assert len(Pieces.of(found.ink.pixels)) <= len(Pieces.of(signature()))
    assert likeness(found, signature()) > 0.98


def test_a_hard_shadow_and_grain_leave_no_mark() -> None:
    pixels = np.asarray(in_colour(on_paper(signature()), "#283a8c", "#e8e2d2"), np.float32).copy()
    light = np.where(np.arange(pixels.shape[1]) > pixels.shape[1] / 2, 0.45, 1).astype(np.float32)
    pixels *= cv2.GaussianBlur(light[None], (0, 0), 5)[..., None]
    pixels += np.random.default_rng(0).normal(0, 3, pixels.shape)
    assert_clean(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)))


def test_patterned_paper_leaves_no_mark() -> None:
    page = on_paper(signature())
    y, x = np.indices((page.height, page.width))
    pattern = Image.fromarray(np.where((y + 9 * np.sin(x / 14)) % 12 < 2, 195, 250).astype(np.uint8))
    assert_clean(ImageChops.multiply(page, pattern))


def test_a_sheet_on_a_desk_is_cut_out_and_seen_square_on() -> None:
    sheet = np.asarray(in_colour(on_paper(signature()), "#202050", "#f0f0e8"))
    height, width = sheet.shape[:2]
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    view = cv2.getPerspectiveTransform(corners, corners + np.array([(70, 50), (60, 80), (55, 85), (45, 50)], "f"))
    desk = np.random.default_rng(0).integers(40, 110, (height + 140, 1, 3), np.uint8).repeat(width + 130, axis=1)
    photo = cv2.warpPerspective(sheet, view, desk.shape[1::-1], desk, borderMode=cv2.BORDER_TRANSPARENT)
    assert_clean(Image.fromarray(photo), at_least=0.93)


def test_dust_goes() -> None:
    page = on_paper(signature(), 200)
    for x, y in np.random.default_rng(0).integers(0, page.size, (60, 2)).tolist():
        page.paste(0, (x, y, x + 2, y + 3))
    assert_clean(page)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("dash", "rise"), [(10_000, 0), (12, 0)])
def test_a_ruled_line_goes_and_the_strokes_across_it_stay_whole(seed: int, dash: int, rise: int) -> None:
    page = on_paper(signature(seed))
    line, row = Image.new("L", page.size, 255), MARGIN + signature(seed).shape[0] * 2 // 3
    ImageDraw.Draw(line).line((0, row, page.width, row - rise), 0, 2)
    for x in range(dash, page.width, dash + 6):
        line.paste(255, (x, 0, x + 6, page.height))
    found = read(ImageChops.darker(page, line))
    assert likeness(found, signature(seed)) > 0.96
    assert strokes(found.ink.pixels) <= strokes(signature(seed)) + 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_slanting_line_goes_or_is_said_to_be_in_doubt(seed: int) -> None:
    page = on_paper(signature(seed))
    row = MARGIN + signature(seed).shape[0] * 2 // 3
    ImageDraw.Draw(page).line((0, row, page.width, row - 30), 0, 2)
    assert_clean_or_excused(page, seed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("radius", [0, 18])
def test_a_box_and_its_caption_go(seed: int, radius: int) -> None:
    assert_clean(with_box(on_paper(signature(seed)), radius), seed)


@pytest.mark.parametrize("degrees", [-4, 2])
def test_a_tilted_broken_box_goes(degrees: int) -> None:
    plain = on_paper(signature(), 110)
    page = ImageOps.expand(with_box(on_paper(signature())), 40, 255)
    page.paste(255, (0, 0, 70, page.height))
    page.paste(255, (200, 0, 230, 70))
    page, plain = (image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255) for image in (page, plain))
    assert likeness(read(page), read(plain).ink.pixels) > 0.97


def test_a_pale_pen_is_found_inside_a_black_box() -> None:
    pale = on_paper(signature()).point(lambda level: 185 + level * 70 // 255)
    assert_clean(in_colour(with_box(pale), "black", "white"))


def test_a_stroke_through_a_printed_name_is_kept_and_the_name_is_not() -> None:
    page = on_paper(signature())
    x, y = page.width // 2, page.height - MARGIN
    ImageDraw.Draw(page).line((x - 20, y - 60, x + 15, y + 60), 0, 4)
    expected = read(page).ink.pixels
    ImageDraw.Draw(page).text((x, y + 25), "JORDAN EXAMPLE, DIRECTOR", 0, anchor="mm", font_size=26)
    assert likeness(read(page), expected) > 0.97


def test_a_signers_underline_stays() -> None:
    page = on_paper(signature())
    x = np.arange(MARGIN - 10, page.width - MARGIN + 10)
    y = page.height - 50 + 14 * np.sin(x / 200) - x / 25
    ImageDraw.Draw(page).line(np.column_stack([x, y]).ravel().tolist(), 0, 4)
    assert read(page).ink.pixels.sum() == (np.asarray(page) == 0).sum()


def stamped(pen: str, colour: str) -> Image.Image:
    page = in_colour(on_paper(signature(), 110), pen, "white")
    stamp, (x, y) = Image.new("RGB", page.size, "white"), (page.width * 3 // 5, page.height // 2)
    draw = ImageDraw.Draw(stamp)
    draw.circle((x, y), 115, outline=colour, width=5)
    draw.text((x, y + 30), "CLEARED", colour, anchor="mm", font_size=32)
    return ImageChops.multiply(page, stamp)


@pytest.mark.parametrize(
    ("pen", "stamp"), [("#14141c", "#c84860"), ("#14141c", "#5068d0"), ("#1c2c90", "#d04040"), ("#14141c", "#8a50c0")]
)
def test_a_stamp_of_another_colour_goes(pen: str, stamp: str) -> None:
    assert_clean(saved(stamped(pen, stamp), "JPEG", quality=88), at_least=0.93)


def assert_clean_or_doubted(source, at_least=0.93):
    found = read(source)
    assert likeness(found, signature()) >= at_least or needs_review(found)


def test_a_stamp_in_the_pens_colour_goes() -> None:
    assert_clean(stamped("black", "black"), at_least=0.93)


@pytest.mark.parametrize(("words", "size"), [("DUPLICATE", 56), ("For Example Holdings", 32)])
def test_black_type_right_across_a_signature_goes(words, size):
    page = on_paper(signature(), 110)
    ImageDraw.Draw(page).text((page.width / 2, page.height / 2), words, 0, anchor="mm", font_size=size)
    assert_clean(page.point(lambda level: 255 * (level > 127)), at_least=0.9)


def test_print_too_dense_to_see_through_is_never_passed_as_clean() -> None:
    page = on_paper(signature(), 40)
    for row in range(0, page.height, 17):
        ImageDraw.Draw(page).text((row % 23, row), "security paper " * 6, 0, font_size=24, stroke_width=1)
    try:
        assert_clean_or_doubted(page.point(lambda level: 255 * (level > 127)))
    except UnusableImage as error:
        assert error.code in ("blank", "noisy", "whole_document")


def test_a_clean_signature_never_meets_the_separator(monkeypatch) -> None:
    monkeypatch.delattr("app.imaging.pen.separator.logits")
    assert np.array_equal(read(on_paper(signature())).ink.pixels, signature())


def test_a_date_beside_the_signature_is_left_out() -> None:
    page = on_paper(signature(), 130)
    ImageDraw.Draw(page).text((page.width - 190, page.height - 60), "04/01/27", 0, font_size=36)
    assert_clean(page)


def portrait() -> Image.Image:
    """Shaded ovals and lines in the places of a face's features."""
    y, x = np.indices((300, 240))
    page = Image.fromarray((70 + x // 6 + y // 8).astype(np.uint8))
    draw = ImageDraw.Draw(page)
    draw.ellipse((25, 10, 215, 190), 35)
    draw.ellipse((40, 60, 200, 280), 190)
    for left in (70, 135):
        draw.arc((left - 5, 115, left + 42, 140), 190, 350, 50, 5)
        draw.ellipse((left, 135, left + 36, 152), 225, 60, 3)
        draw.circle((left + 18, 143), 7, 30)
    draw.line((120, 150, 108, 200, 128, 203), 120, 4)
    draw.chord((88, 212, 152, 245), 0, 180, 90)
    return Image.fromarray(cv2.GaussianBlur(np.asarray(page), (0, 0), 2.5))


def drawn(method: str, *shape: object, **options: object) -> Image.Image:
    page = Image.new("L", (600, 300), 255)
    getattr(ImageDraw.Draw(page), method)(*shape, **options)
    return page


NOISE = np.random.default_rng(0).integers(0, 256, (300, 600), np.uint8)
NOT_SIGNATURES = {
    "white": (Image.new("L", (600, 300), 255), "blank"),
    "black": (Image.new("L", (600, 300), 0), "blank"),
    "transparent": (Image.new("RGBA", (600, 300)), "blank"),
    "one pixel": (Image.new("L", (1, 1)), "blank"),
    "grainy paper": (Image.fromarray(230 + NOISE // 24), "blank"),
    "empty box": (with_box(Image.new("L", (600, 300), 255)), "blank"),
    "typed name": (drawn("text", (20, 100), "Jordan Example Smith", 0, font_size=44), "blank"),
    "portrait": (portrait(), "blank"),
    "dot": (drawn("circle", (300, 150), 5, 0), "dot"),
    "level line": (drawn("line", (50, 150, 550, 150), 0, 4), "straight_line"),
    "slanting line": (drawn("line", (50, 250, 500, 40), 0, 4), "straight_line"),
    "blot": (drawn("ellipse", (200, 80, 380, 220), 0), "blot"),
    "grey blot": (in_colour(drawn("ellipse", (200, 80, 380, 220), 0), "navy", "white"), "blot"),
    "static": (Image.fromarray(NOISE), "noisy"),
    "bitonal static": (Image.fromarray(NOISE > 128), "noisy"),
    "sparse static": (Image.fromarray(NOISE > 12), "blank"),
    "thumbnail": (ImageOps.contain(on_paper(signature(), 5), (34, 34)), "too_small"),
}


@pytest.mark.parametrize("name", NOT_SIGNATURES)
def test_what_is_not_a_signature_is_refused_with_its_cause(name: str) -> None:
    image, code = NOT_SIGNATURES[name]
    assert refusal(image).code == code


def test_a_coarse_signature_is_noted_but_not_sent_to_review() -> None:
    found = read(ImageOps.contain(on_paper(signature(), 5), (110, 110)))
    assert [(finding.code, finding.needs_review) for finding in found.findings] == [("low_resolution", False)]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_box_that_a_sheet_feeder_made_wavy_goes(seed: int) -> None:
    page = on_paper(signature(seed))
    box = Image.new("L", page.size, 255)
    ImageDraw.Draw(box).rectangle((20, 20, page.width - 20, page.height - 20), outline=0, width=4)
    y, x = np.indices((page.height, page.width), np.float32)
    wavy = cv2.remap(np.asarray(box), x, y + np.sin(x / 70), cv2.INTER_NEAREST, borderValue=255)
    assert_clean(ImageChops.darker(page, Image.fromarray(wavy)), seed)


def test_a_loop_that_dips_into_a_rule_stays_closed() -> None:
    page = on_paper(signature(), 130)
    draw, row = ImageDraw.Draw(page), page.height - 40
    draw.ellipse((200, row - 70, 360, row + 1), outline=0, width=3)
    expected = read(page).ink.pixels
    draw.line((0, row, page.width, row), 0, 3)
    found = read(page)
    assert likeness(found, expected) > 0.98
    assert len(Pieces.of(~found.ink.pixels)) >= len(Pieces.of(~expected)) - 1


def test_a_printed_name_whose_letters_have_run_together_goes() -> None:
    page = on_paper(signature())
    name = "HUMMINGBIRD MINING LIMITED"
    ImageDraw.Draw(page).text((150, page.height - 55), name, 0, font_size=26, stroke_width=2)
    page = page.point(lambda level: 255 * (level > 127))
    assert len(Pieces.of(np.asarray(page)[-60:] == 0)) < 0.7 * len(name)
    assert_clean(page)


def test_a_stroke_along_a_printed_name_of_another_colour_is_kept() -> None:
    page = on_paper(signature())
    y = page.height - 40
    ImageDraw.Draw(page).line((200, y - 70, 230, y, 330, y + 4), 0, 4)
    name = Image.new("L", page.size, 255)
    ImageDraw.Draw(name).text((150, y), "JORDAN EXAMPLE, DIRECTOR", 0, anchor="lm", font_size=26)
    both = ImageChops.multiply(in_colour(page, "#141c70", "white"), in_colour(name, "#909090", "white"))
    assert likeness(read(both), read(page).ink.pixels) > 0.98


@pytest.mark.parametrize("degrees", [0, 10, -15])
def test_a_rectangular_stamp_in_the_pens_colour_goes_or_if_tilted_is_in_doubt(degrees: int) -> None:
    page = on_paper(signature(), 110)
    stamp, (x, y) = Image.new("L", page.size, 255), (page.width // 2, page.height // 2)
    ImageDraw.Draw(stamp).rectangle((x - 150, y - 110, x + 150, y + 110), outline=0, width=4)
    ImageDraw.Draw(stamp).text((x, y), "Director", 0, anchor="mm", font_size=34)
    stamp = stamp.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255)
    (assert_clean_or_excused if degrees else partial(assert_clean, at_least=0.93))(ImageChops.darker(page, stamp))


def test_a_region_leaves_out_what_runs_on_beyond_it() -> None:
    page, (height, width) = on_paper(signature(), 120), signature().shape
    ImageDraw.Draw(page).arc((300, 20, 380, 105), 0, 360, 0, 4)
    for region in Box(90, 80, width + 60, height + 70), Box(120, 120, width, height):
        assert np.array_equal(read(page, region=region).ink.pixels, signature())
