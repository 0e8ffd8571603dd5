import contextlib
import functools
import json
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from app.imaging.bitmaps import bounds
from app.imaging.files import limits
from app.imaging.ink import Box, Document, ImageTooLarge, Reading, UnusableImage
from app.imaging.pipeline import extract, preview
from tests.imaging.specimens import in_colour, on_paper, refusal, saved, signature

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
documents = st.sampled_from(["signature", "cheque"])


@functools.cache
def valid_files() -> list[bytes]:
    grey = on_paper(signature(), 10).reduce(3)
    colour, bitonal = in_colour(grey, "navy", "ivory"), grey.convert("1", dither=Image.Dither.NONE)
    points = [{"x": 9 * step, "y": 70 * (step * step % 5)} for step in range(30)]
    return [
        *(saved(colour, kind) for kind in ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "PDF")),
        saved(colour.quantize(8), transparency=0),
        saved(bitonal, "TIFF", compression="group4", dpi=(204, 98)),
        json.dumps([{"points": points}]).encode(),
    ]


def assert_sound_or_refused(data: bytes, reading: Reading) -> None:
    with contextlib.suppress(UnusableImage):
        result = extract(data, reading)
        assert len(result.signatures) == 1 or reading.document == "cheque"
        for found in result.signatures:
            pixels, (x, y, width, height) = found.ink.pixels, found.box
            assert bounds(pixels) == (0, 0, *pixels.shape[::-1])
            assert 29 <= max(pixels.shape) * 300 / found.ink.dpi <= 3001
            assert 0 <= x < x + width <= result.width
            assert 0 <= y < y + height <= result.height


@seeded
@given(st.data(), documents)
def test_a_mutated_file_is_read_or_refused(source: st.DataObject, document: Document) -> None:
    data = bytearray(valid_files()[source.draw(st.integers(0, len(valid_files()) - 1))])
    # Headers are at either end, and a change there does the most harm.
    places = st.integers(-200, 200) | st.integers(0, len(data) - 1)
    for place, value in source.draw(st.lists(st.tuples(places, st.integers(0, 255)), min_size=1, max_size=5)):
        data[place] = value
    assert_sound_or_refused(bytes(data), Reading(document=document))


@seeded
@given(st.integers(0, 8), st.floats(0, 1))
def test_a_file_cut_short_is_read_or_refused(which: int, share: float) -> None:
    data = valid_files()[which][: int(share * len(valid_files()[which]))]
    assert_sound_or_refused(data, Reading())
    with contextlib.suppress(UnusableImage):
        assert preview(data, None).startswith(b"\xff\xd8")


@seeded
@given(st.integers(0, 2**32), documents, st.none() | st.builds(Box, *[st.integers(-20, 300)] * 4))
def test_any_picture_is_read_or_refused(seed: int, document: Document, region: Box | None) -> None:
    assert_sound_or_refused(saved(doodle(seed), "BMP"), Reading(document=document, region=region))


def doodle(seed: int) -> Image.Image:
    rng = np.random.default_rng(seed)
    size = int(rng.choice([1, 3, 40, 300, 600])), int(rng.choice([1, 2, 30, 120, 260]))
    page = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(page)
    for _ in range(rng.integers(12)):
        corners = np.sort(rng.integers(0, size, (2, 2)), axis=0).ravel().tolist()
        colour, width = tuple(rng.integers(0, 200, 3).tolist()), int(rng.integers(1, 6))
        match rng.integers(4):
            case 0:
                draw.rectangle(corners, outline=colour, width=width)
            case 1:
                draw.ellipse(corners, outline=colour, width=width)
            case 2:
                draw.line(rng.integers(0, size, (6, 2)).ravel().tolist(), colour, width)
            case _:
                draw.text(corners[:2], "Authorised signatory", colour, font_size=8 + 4 * width)
    return page.convert(str(rng.choice(["RGB", "L", "1"])), dither=Image.Dither.NONE)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "empty_file"),
        (b"<svg/>", "unsupported_format"),
        (saved(Image.new("L", (9, 9)), "GIF"), "unsupported_format"),
        (b"%PDF-1.7 and no more", "damaged_file"),
        (saved(on_paper(signature()), "JPEG")[:-2000], "damaged_file"),
    ],
    ids=["empty", "svg", "gif", "pdf", "jpeg"],
)
def test_a_useless_file_is_refused_with_its_cause(data: bytes, code: str) -> None:
    assert refusal(data).code == code


def png_header(width: int, height: int) -> bytes:
    """A file that claims a size and has no pixels to match, so that decoding it could only fail."""
    data = saved(Image.new("1", (1, 1)))
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize("size", [(8000, 7000), (10_000, 10_000), (60_000, 60_000), (40_000, 1)])
def test_too_many_pixels_are_refused_from_the_header(size: tuple[int, int]) -> None:
    error = refusal(png_header(*size))
    assert isinstance(error, ImageTooLarge)
    assert error.code == "too_many_pixels"


@pytest.mark.parametrize("size", [(4961, 7016), (8192, 6144)])
def test_a_600_dpi_page_and_a_50_megapixel_photo_are_within_the_limits(size: tuple[int, int]) -> None:
    assert refusal(png_header(*size)).code == "damaged_file"


def test_each_other_limit_is_enforced() -> None:
    dot = Image.new("1", (8, 8))
    many = {"save_all": True, "append_images": [dot] * limits.MAX_PAGES}
    points = [{"x": 1, "y": 1}] * (limits.MAX_STROKE_POINTS + 1)
    for data, code in [
        (bytes(limits.MAX_FILE_BYTES + 1), "file_too_large"),
        (saved(dot, "TIFF", **many), "too_many_pages"),
        (saved(dot, "PDF", **many), "too_many_pages"),
        (json.dumps([{"points": points}]).encode(), "too_many_points"),
        (saved(dot, "JPEG", progressive=True) + b"\xff\xda" * 300, "too_many_scans"),
    ]:
        error = refusal(data, page=1)
        assert isinstance(error, ImageTooLarge)
        assert error.code == code
