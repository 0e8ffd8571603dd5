"""One page of a PDF, drawn in a child process: a few kilobytes of PDF can ask for any amount of time and memory."""

import json
import subprocess
import sys
from pathlib import Path

from PIL import Image

from app.imaging.files import limits
from app.imaging.ink import ImageTooLarge, UnusableImage

_CHILD = Path(__file__).with_name("pdf_child.py")
_WAIT_SECONDS = 6 * limits.MAX_PDF_SECONDS  # Its limit is on CPU time. This one only ends a child that is frozen.


def render_pdf(data: bytes, page: int | None) -> Image.Image:
    job = {
        "page": page,
        "most_objects": limits.MAX_PDF_OBJECTS,
        "most_pixels": limits.MAX_PIXELS,
        "longest_side": limits.MAX_SIDE,
        "seconds": limits.MAX_PDF_SECONDS,
        "memory": limits.MAX_PDF_MEMORY,
    }
    command = [sys.executable, "-P", str(_CHILD), json.dumps(job)]
    try:
        child = subprocess.run(command, input=data, capture_output=True, timeout=_WAIT_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise _too_complex() from None
    if child.returncode:  # PDFium aborts when it is refused memory.
        raise _too_complex()
    header, _, pixels = child.stdout.partition(b"\n")
    answer = json.loads(header)
    del child  # It holds the pixels a second time.
    if "pages" in answer:
        limits.page_index(page, answer["pages"])
    match answer.get("fault"):
        case "password":
            raise UnusableImage("password_protected", "The PDF needs a password. Send it without one.")
        case "damaged":
            raise ValueError("PDFium cannot read it")
        case "objects":
            raise _too_complex()
        case "pixels":
            raise limits.too_many_pixels()
    image = Image.frombuffer("RGB", answer["size"], pixels, "raw", "BGR", answer["stride"])
    image.info["dpi"] = tuple(answer["dpi"])
    return image


def _too_complex() -> ImageTooLarge:
    return ImageTooLarge(
        "pdf_too_complex",
        f"The PDF page has more than {limits.MAX_PDF_OBJECTS:,} objects, or takes more than {limits.MAX_PDF_SECONDS} "
        f"seconds or {limits.MAX_PDF_MEMORY >> 20} MiB to draw. Send it as an image.",
    )
