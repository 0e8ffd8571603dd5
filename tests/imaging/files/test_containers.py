"""PDFs, TIFFs and pad data as other programs write them, and PDFs written to do harm."""

import io
import json
import math
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from app.api.forms import ValidationForm
from app.imaging.files import limits
from tests.imaging.specimens import likeness, on_paper, read, refusal, saved, signature

INK = signature()
PAGE = on_paper(INK)
WIDTH, HEIGHT = (side * 72 / 300 for side in PAGE.size)


def stream(head, data):
    packed = zlib.compress(data if isinstance(data, bytes) else data.encode(), 1)
    return f"<<{head}/Filter/FlateDecode/Length {len(packed)}>>\nstream\n".encode() + packed + b"\nendstream"


def picture(image):
    head = f"/Subtype/Image/Width {image.width}/Height {image.height}/ColorSpace/DeviceGray/BitsPerComponent 8"
    return stream(head, image.convert("L").tobytes())


def pdf(content, *objects, page="", catalog="", size=(WIDTH, HEIGHT)):
    """The further objects are numbered from 5, and are the page's X5, X6 and so on."""
    names = "".join(f"/X{number} {number} 0 R" for number in range(5, 5 + len(objects)))
    parts = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode(),
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {size[0]} {size[1]}]/Contents 4 0 R{page}"
        f"/Resources<</XObject<<{names}>>>>>>".encode(),
        stream("", content),
        *objects,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(parts, 1))
    return b"%PDF-1.7\n" + body + b"trailer<</Root 1 0 R>>"


def form(content, box):
    return stream(f"/Subtype/Form/BBox[0 0 {box[0]} {box[1]}]/Resources<</XObject<</X5 5 0 R>>>>", content)


def test_a_signature_in_a_form_field_is_drawn():
    field = f"<</Type/Annot/Subtype/Widget/FT/Sig/T(customer)/F 4/Rect[0 0 {WIDTH} {HEIGHT}]/AP<</N 6 0 R>>>>".encode()
    appearance = form(f"{WIDTH} 0 0 {HEIGHT} 0 0 cm /X5 Do", (WIDTH, HEIGHT))
    data = pdf("", picture(PAGE), appearance, field, page="/Annots[7 0 R]", catalog="/AcroForm<</Fields[7 0 R]>>")
    assert likeness(read(data), INK) > 0.95


def test_a_scan_inside_a_scaled_form_is_read_at_its_own_resolution():
    data = pdf(
        f"{WIDTH / 4} 0 0 {HEIGHT / 4} 0 0 cm /X6 Do",
        picture(PAGE),
        form("2 0 0 2 0 0 cm /X5 Do", (2, 2)),
        size=(WIDTH / 2, HEIGHT / 2),
    )
    found = read(data)
    assert (found.ink.dpi, np.array_equal(found.ink.pixels, INK)) == (600, True)


def test_ink_laid_over_a_coarse_tint_is_read_at_the_inks_resolution():
    tint, ground = picture(Image.new("L", (8, 8), 240)), f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm /X5 Do Q "
    turns = np.linspace(0, 40, 400)
    loops = " ".join(
        f"{20 + 2 * t + 7 * math.cos(t):.2f} {30 + 14 * math.sin(t):.2f} {'l' if t else 'm'}" for t in turns
    )
    plain = read(pdf(f"0.7 w {loops} S")).ink.pixels
    assert likeness(read(pdf(f"{ground} 0.7 w {loops} S", tint)), plain) > 0.95
    assert read(pdf(f"{ground} 0.7 w {loops} S", tint)).ink.dpi == 300
    pasted = pdf(f"{ground} {WIDTH / 2} 0 0 {HEIGHT / 2} 9 9 cm /X6 Do", tint, picture(PAGE))
    assert read(pasted).ink.dpi == 600


FAX = PAGE.resize((PAGE.width * 204 // 300, PAGE.height * 98 // 300), Image.Resampling.BOX).point(
    lambda v: 255 * (v > 160)
)


def test_a_fax_is_the_same_in_a_pdf_and_in_a_tiff_with_or_without_a_unit():
    width, height = FAX.width * 72 / 204, FAX.height * 72 / 98
    expected = read(saved(FAX, "TIFF", dpi=(204, 98))).ink.pixels
    for data in (
        pdf(f"{width} 0 0 {height} 0 0 cm /X5 Do", picture(FAX), size=(width, height)),
        pdf(f"0 {width} {-height} 0 {height} 0 cm /X5 Do", picture(FAX), size=(height, width), page="/Rotate 90"),
        saved(FAX, "TIFF", x_resolution=204, y_resolution=98, resolution_unit=1),
        saved(FAX, "TIFF", x_resolution=204 / 2.54, y_resolution=98 / 2.54, resolution_unit=3),
    ):
        assert np.array_equal(read(data).ink.pixels, expected)


def tiff(*frames):
    buffer = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(buffer) as writer:
        for image, options in frames:
            image.save(writer, "TIFF", **options)
            writer.newFrame()
    return buffer.getvalue()


def test_a_thumbnail_is_no_page_and_each_page_has_its_own_resolution():
    thumbnail = PAGE.reduce(5), {"tiffinfo": {254: 1}}
    for data in (tiff((PAGE, {}), thumbnail), tiff(thumbnail, (PAGE, {}))):
        assert np.array_equal(read(data).ink.pixels, INK)
    unitless = {"x_resolution": 1, "y_resolution": 1, "resolution_unit": 1}
    pages = tiff((FAX, {"dpi": (204, 98)}), thumbnail, (PAGE, unitless), (PAGE, {"dpi": (400, 400)}))
    second, third = (read(pages, page=number).ink for number in (2, 3))
    assert (np.array_equal(second.pixels, INK), second.dpi_assumed, third.dpi) == (True, True, 400)


def test_a_grey_tiff_with_the_old_jpeg_compression_is_read():
    jpeg = saved(PAGE, "JPEG", quality=95)
    tags = {256: PAGE.width, 257: PAGE.height, 258: 8, 259: 6, 262: 1, 273: 8, 277: 1, 279: len(jpeg), 513: 8}
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", t, 4, 1, v) for t, v in tags.items())
    assert likeness(read(b"II*\0" + struct.pack("<I", 8 + len(jpeg)) + jpeg + directory + bytes(4)), INK) > 0.95


def test_every_version_of_the_pads_data_gives_the_same_ink_as_a_file_or_inside_json():
    points = [{"x": 40 + t + 25 * math.cos(t / 9), "y": 90 + 45 * math.sin(t / 9), "time": t} for t in range(300)]
    second, fourth = [points[:150], points[150:]], [{"points": points[:150]}, {"points": points[150:]}]
    files = [
        json.dumps(second).encode(),
        *ValidationForm(image=second).image,
        *ValidationForm(image=[second, fourth]).image,
    ]
    assert len(files) == 4
    assert all(np.array_equal(read(data).ink.pixels, read(json.dumps(fourth).encode()).ink.pixels) for data in files)


@pytest.mark.parametrize(
    "data",
    [
        lambda: pdf("0 0 m 9 9 l S\n" * 4_000_000),
        lambda: pdf("0 0 m 9 9 l S\n" * 30_000),
        lambda: pdf("0 0 m " + "600 800 l 1 0 l 600 1 l " * 200_000 + "S", size=(600, 800)),
    ],
    ids=["memory", "objects", "time"],
)
def test_a_pdf_that_asks_too_much_is_refused_and_the_next_one_is_read(monkeypatch, data):
    monkeypatch.setattr(limits, "MAX_PDF_SECONDS", 2)
    assert refusal(data()).code == "pdf_too_complex"
    assert likeness(read(saved(PAGE, "PDF", resolution=300)), INK) > 0.95
