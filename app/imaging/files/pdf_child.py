"""The program that `pdf.py` starts for each PDF. It reads the file, and writes a line of JSON and the page's pixels.

It imports nothing of the service, so that it starts in a twentieth of a second.
"""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

POINTS_PER_INCH = 72
DRAWING_DPI = 300  # For what is drawn in lines, and so has no resolution of its own.
FINEST_DPI = 600  # A small picture, such as a logo, raises the whole page's resolution no further.
HAIR = 0.02  # Of a pixel.
PARSING_SHARE = 4  # Reading the page's list of objects gets this fraction of the limits, so that a bomb ends soon.


class Refused(Exception):
    pass


class Picture(NamedTuple):
    pixels: int
    area: float  # In points.
    dpi: tuple[float, float]  # Across and down the page.


def main(job: dict[str, Any]) -> None:
    data, pixels = sys.stdin.buffer.read(), b""
    answer: dict[str, Any] = {}
    limit(math.ceil(job["seconds"] / PARSING_SHARE), job["memory"] // PARSING_SHARE + 3 * len(data))
    try:
        document = pypdfium2.PdfDocument(data)
        document.init_forms()  # Or a signature in a form field is not drawn.
        answer["pages"] = len(document)
        if 1 <= (number := job["page"] or 1) <= len(document):
            sheet = document[number - 1]
            dpi = resolution(sheet, job)
            size = [max(round(side * d / POINTS_PER_INCH), 1) for side, d in zip(sheet.get_size(), dpi, strict=True)]
            if math.prod(size) > job["most_pixels"] or max(size) > job["longest_side"]:
                raise Refused("pixels")
            limit(job["seconds"], job["memory"])
            bitmap = drawn(sheet, *size)
            answer |= {"size": size, "stride": bitmap.stride, "dpi": [round(d, 1) for d in dpi]}
            pixels = bitmap.buffer
    except pypdfium2.PdfiumError as error:
        answer["fault"] = "password" if error.err_code == raw.FPDF_ERR_PASSWORD else "damaged"
    except Refused as refusal:
        answer["fault"] = str(refusal)
    sys.stdout.buffer.write(json.dumps(answer).encode() + b"\n")
    sys.stdout.buffer.write(pixels)


def limit(seconds: int, memory: int) -> None:
    if sys.platform != "win32":
        import resource

        # No core file: it would put the signature on the disk.
        for kind, most in ((resource.RLIMIT_CPU, seconds), (resource.RLIMIT_DATA, memory), (resource.RLIMIT_CORE, 0)):
            with suppress(ValueError):  # The system's own limit is lower still.
                resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def resolution(sheet: Any, job: dict[str, Any]) -> tuple[float, float]:
    """A scan's own, so that its pixels come through as they are; but enough for any ink that is laid over it."""
    parts = list(
        islice(placed(sheet, None, pypdfium2.PdfMatrix().rotate(sheet.get_rotation())), job["most_objects"] + 1)
    )
    if len(parts) > job["most_objects"]:
        raise Refused("objects")
    page_area = math.prod(sheet.get_size())
    pictures: list[Picture] = []
    lines, scan = False, None
    for part, matrix in parts:
        if part.type == raw.FPDF_PAGEOBJ_IMAGE and (one := picture(part, matrix)):
            pictures.append(one)
            if one.area > page_area / 2:  # It hides the lines beneath it, such as a white ground.
                lines, scan = False, max(one, scan or one, key=lambda either: math.prod(either.dpi))
        lines |= part.type == raw.FPDF_PAGEOBJ_PATH
    if sum(one.pixels for one in pictures) > job["most_pixels"]:
        raise Refused("pixels")
    lines |= raw.FPDFPage_GetAnnotCount(sheet) > 0
    finest = max(pictures, key=lambda one: math.prod(one.dpi), default=None)
    if finest and not lines and page_area * math.prod(finest.dpi) / POINTS_PER_INCH**2 < job["most_pixels"]:
        scanned = finest is scan and min(scan.dpi) >= POINTS_PER_INCH  # A coarser picture is only a tint.
        if scanned or all(part.type in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM) for part, _ in parts):
            return finest.dpi
    fitting = POINTS_PER_INCH * math.sqrt(0.9 * job["most_pixels"] / page_area)
    dpi = max(DRAWING_DPI, *(scan.dpi if scan else ()), min(max(finest.dpi) if finest else 0, FINEST_DPI, fitting))
    return dpi, dpi


def placed(sheet: Any, form: Any, outer: Any) -> Iterator[tuple[Any, Any]]:
    """Each object from the bottom up, with the matrix that takes it through any nested forms to the page."""
    for part in sheet.get_objects(max_depth=1, form=form):
        if part.type == raw.FPDF_PAGEOBJ_FORM:
            yield part, None
            yield from placed(sheet, part, part.get_matrix().multiply(outer))
        else:
            yield part, part.get_matrix().multiply(outer) if part.type == raw.FPDF_PAGEOBJ_IMAGE else None


def picture(part: Any, matrix: Any) -> Picture | None:
    columns, rows = part.get_px_size()
    width, height = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    if not width * height * columns * rows:
        return None
    dpi = POINTS_PER_INCH * columns / width, POINTS_PER_INCH * rows / height
    return Picture(columns * rows, width * height, dpi[::-1] if abs(matrix.b) > abs(matrix.a) else dpi)


def drawn(sheet: Any, width: int, height: int) -> Any:
    """pypdfium2's own `render` takes one scale, and a fax has two."""
    bitmap = pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)
    raw.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xFFFFFFFF)
    # A hair smaller than the bitmap: PDFium rounds a picture's place outwards, and one pixel more would resample it.
    across, down = ((side - 2 * HAIR) / points for side, points in zip((width, height), sheet.get_size(), strict=True))
    placing, clip = raw.FS_MATRIX(across, 0, 0, down, HAIR, HAIR), raw.FS_RECTF(0, 0, width, height)
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, sheet, placing, clip, raw.FPDF_ANNOT)
    if sheet.formenv:
        raw.FPDF_SetFormFieldHighlightAlpha(sheet.formenv, 0)  # The tint that marks a field to fill in.
        raw.FPDF_FFLDraw(sheet.formenv, bitmap, sheet, 0, 0, width, height, 0, raw.FPDF_ANNOT)
    return bitmap


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
