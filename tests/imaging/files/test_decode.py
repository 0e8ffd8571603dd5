import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from app.imaging.files import decode
from app.imaging.files.png import to_png
from app.imaging.ink import Box, Reading
from app.imaging.pipeline import extract, preview
from tests.imaging.specimens import MARGIN, likeness, on_paper, read, refusal, saved, signature

Writer = Callable[[Image.Image], bytes]


def transparent(page: Image.Image, colour: str) -> bytes:
    canvas = Image.new("RGBA", page.size, colour)
    canvas.putalpha(ImageOps.invert(page))
    return saved(canvas)


def turned(page: Image.Image, kind: str) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 8
    return saved(page.transpose(Image.Transpose.ROTATE_270), kind, exif=exif)


LOSSLESS: dict[str, Writer] = {
    "png": saved,
    "bmp": lambda page: saved(page, "BMP"),
    "webp": lambda page: saved(page, "WEBP", lossless=True),
    "palette": lambda page: saved(ImageOps.colorize(page, "navy", "ivory").quantize(2)),
    "12 bits in 16": lambda page: saved(Image.fromarray(np.asarray(page).astype(np.uint16) * 14 + 400)),
    "float tiff": lambda page: saved(Image.fromarray(np.asarray(page, np.float32) / 255), "TIFF"),
    "black in alpha": lambda page: transparent(page, "black"),
    "white in alpha": lambda page: transparent(page, "white"),
    "white on black": lambda page: saved(ImageOps.invert(page)),
    "group 4, 0 is white": lambda page: saved(page.convert("1"), "TIFF", compression="group4", tiffinfo={262: 0}),
    "group 4, 0 is black": lambda page: saved(page.convert("1"), "TIFF", compression="group4", tiffinfo={262: 1}),
    "turned tiff": lambda page: turned(page, "TIFF"),
    "turned png": lambda page: turned(page, "PNG"),
    "bitonal pdf": lambda page: saved(page.convert("1"), "PDF", resolution=200),
    "no margins": lambda page: saved(ImageOps.crop(page, MARGIN)),
    "margins larger than the working size": lambda page: saved(ImageOps.expand(page, 1500, 255).convert("1")),
}
LOSSY: dict[str, Writer] = {
    "jpeg": lambda page: saved(page, "JPEG", quality=40),
    "progressive": lambda page: saved(page, "JPEG", progressive=True),
    "cmyk": lambda page: saved(page.convert("CMYK"), "JPEG"),
    "turned jpeg": lambda page: turned(page, "JPEG"),
    "pdf": lambda page: saved(page, "PDF"),
    "fax": lambda page: saved(page.resize((page.width, page.height // 2)), "TIFF", dpi=(300, 150)),
    "100 dpi": lambda page: saved(page.reduce(3), "JPEG"),
    "grey on black": lambda page: saved(ImageOps.invert(page), "JPEG"),
    "phone jpeg with a depth map": lambda page: saved(page, "MPO", save_all=True, append_images=[page.reduce(4)]),
}


@pytest.mark.parametrize("form", LOSSLESS)
def test_a_clean_signature_comes_out_as_the_very_same_pixels(form: str) -> None:
    found = read(LOSSLESS[form](on_paper(signature())))
    assert np.array_equal(found.ink.pixels, signature())
    assert found.ink.pixels.flags.c_contiguous
    assert not found.findings


@pytest.mark.parametrize("form", LOSSY)
def test_a_lossy_file_keeps_the_shape(form: str) -> None:
    found = read(LOSSY[form](on_paper(signature())))
    height, width = found.ink.pixels.shape
    assert likeness(found, signature()) > 0.97
    assert width / height == pytest.approx(signature().shape[1] / signature().shape[0], rel=0.04)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG"])
def test_boxes_and_regions_are_on_the_upright_page(kind: str) -> None:
    page, (height, width) = on_paper(signature()), signature().shape
    region = Box(MARGIN - 20, MARGIN - 10, width + 500, height + 30)
    result = extract(turned(page, kind), Reading(region=region))
    assert (result.width, result.height) == page.size
    assert result.signatures[0].box == pytest.approx((MARGIN, MARGIN, width, height), abs=1)


def test_a_large_photo_is_worked_on_smaller_and_reported_at_its_own_size() -> None:
    photo, large = Image.new("L", (4000, 3000), 255), on_paper(signature(), 0)
    large = large.resize((3600, 3600 * large.height // large.width), Image.Resampling.BILINEAR)
    photo.paste(large, (200, 300))
    found = read(saved(photo, "JPEG"), dpi=1200)
    assert found.box == pytest.approx((200, 300, *large.size), abs=8)
    assert max(found.ink.pixels.shape) <= 1600
    assert found.ink.pixels.shape[1] / found.ink.dpi == pytest.approx(3, rel=0.01)


def test_a_region_off_the_page_is_refused() -> None:
    assert refusal(on_paper(signature()), region=Box(5000, 0, 10, 10)).code == "bad_region"


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_a_file_of_several_pages_needs_page(kind: str) -> None:
    data = saved(on_paper(signature(1)), kind, save_all=True, append_images=[on_paper(signature(2))])
    assert "`page`" in str(refusal(data))
    assert refusal(data, page=3).code == refusal(data, page=0).code == "no_such_page"
    assert likeness(read(data, page=1), signature(1)) > 0.97
    assert likeness(read(data, page=2), signature(2)) > 0.97


def test_pdfs_can_be_read_from_many_threads() -> None:
    files = [saved(on_paper(signature(seed)).convert("1"), "PDF") for seed in (1, 2)] * 8
    with ThreadPoolExecutor(4) as pool:
        for number, found in enumerate(pool.map(read, files)):
            assert np.array_equal(found.ink.pixels, signature(1 + number % 2))


def test_heic_without_its_extra_says_what_to_install(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "pi_heif", None)
    decode._heic_format.cache_clear()
    assert "countersign[heic]" in str(refusal(b"\0\0\0\x18ftypheic" + bytes(40)))


@pytest.mark.parametrize(
    ("tag", "given", "dpi", "assumed"),
    [(None, None, 300, True), (96, None, 300, True), (90_000, None, 300, True), (400, None, 400, False),
     (400, 200, 200, False)],
)  # fmt: skip
def test_the_dpi_is_given_or_believable_or_assumed_and_never_changes_the_pixels(
    tag: int | None, given: int | None, dpi: int, assumed: bool
) -> None:
    ink = read(saved(on_paper(signature()), dpi=tag and (tag, tag)), dpi=given).ink
    assert (ink.dpi, ink.dpi_assumed) == (dpi, assumed)
    assert np.array_equal(ink.pixels, signature())


@pytest.mark.parametrize("dpi", [0, -300, 5, 90_000, float("nan"), float("inf")])
def test_an_impossible_dpi_is_refused(dpi: float) -> None:
    assert refusal(on_paper(signature()), dpi=dpi).code == "implausible_dpi"


def strokes(zoom: float = 1, **options: object) -> bytes:
    turns = np.linspace(0, 25, 120)
    points = np.column_stack([12 * turns + 25 * np.cos(turns), (20 + 2 * turns) * np.sin(turns)]) * zoom
    return json.dumps([{"points": [{"x": x, "y": y, "time": 0} for x, y in points.tolist()], **options}]).encode()


def test_pad_strokes_do_not_depend_on_the_pads_size_or_pen() -> None:
    small, large = read(strokes(minWidth=0.5)), read(strokes(4, maxWidth=50))
    assert np.array_equal(small.ink.pixels, large.ink.pixels)
    assert small.ink.dpi_assumed


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"[]", "blank"),
        (b'[{"points": [{"x": 1, "y": 1}]}]', "dot"),
        (b'[{"points": [{"x": 0, "y": 0}, {"x": 300, "y": 90}]}]', "straight_line"),
        (b'[{"points": [{"x": NaN, "y": 1}]}]', "bad_strokes"),
        (b'{"image": "abc"}', "bad_strokes"),
        (b"[" * 5000, "bad_strokes"),
        (strokes(compositeOperation="destination-out"), "bad_strokes"),
    ],
    ids=lambda value: value[:20],
)
def test_useless_pad_data_is_refused(data: bytes, code: str) -> None:
    assert refusal(data).code == code


def test_ink_survives_a_round_trip_through_png() -> None:
    ink = read(to_png(signature(), 400)).ink
    assert np.array_equal(ink.pixels, signature())
    assert ink.dpi == 400


def test_a_preview_is_the_whole_upright_page_as_a_small_jpeg() -> None:
    page = Image.new("1", (4000, 3000), 1)
    page.paste(on_paper(signature()))
    with Image.open(BytesIO(preview(turned(page, "PNG"), None))) as shown:
        assert (shown.format, shown.size) == ("JPEG", (1600, 1200))
