"""Bytes to an opened image. The kind of file comes from its bytes, and limits are checked on its header."""

import codecs
import functools
import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from app.imaging.files import limits
from app.imaging.files.pad import draw_strokes
from app.imaging.files.pdf import render_pdf
from app.imaging.files.tiff import tiff_page
from app.imaging.ink import ImageTooLarge, UnusableImage

# Pillow knows dozens more, some through outside programs. A bank needs none of them.
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")
HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1")
# The further frames of a phone's JPEG or HEIC are depth maps and previews, not pages.
ANIMATED_FORMATS = ("PNG", "WEBP")
# Each scan of a progressive JPEG is a pass over every pixel. Encoders write about ten.
MAX_JPEG_SCANS = 200
LARGE_FILE_BYTES, LARGE_PAGE_PIXELS = 8 << 20, 18_000_000  # More than a phone's usual photo.
START_OF_SCAN = b"\xff\xda"


@contextmanager
def decoding() -> Iterator[None]:
    """Whatever a decoder raises on a damaged file, and they raise many things, becomes a refusal."""
    try:
        yield
    except UnusableImage, MemoryError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise limits.too_many_pixels() from error
    except UnidentifiedImageError as error:
        raise UnusableImage(
            "unsupported_format",
            "The file is not a readable PNG, JPEG, TIFF, BMP, WebP, HEIC, PDF or signature_pad JSON. Convert it.",
        ) from error
    except Exception as error:
        raise UnusableImage("damaged_file", "The file is damaged or cut short. Scan or send it again.") from error


def open_image(data: bytes, page: int | None) -> Image.Image:
    """The chosen page, its pixels not yet decoded where the format allows. Use within `decoding()`."""
    limits.check_bytes(data)
    if not data:
        raise UnusableImage("empty_file", "The file is empty. Send it again.")
    head = _head(data)
    if head.startswith(b"%PDF-"):
        return render_pdf(data, page)
    if head.startswith((b"[", b"{")):
        limits.page_index(page, 1)
        return draw_strokes(data.removeprefix(codecs.BOM_UTF8))
    is_heic = data[4:8] == b"ftyp" and data[8:12] in HEIC_BRANDS
    image: Image.Image = Image.open(io.BytesIO(data), formats=[_heic_format()] if is_heic else FORMATS)
    if isinstance(image, TiffImageFile):
        image = tiff_page(image, data, page)
    elif index := limits.page_index(page, getattr(image, "n_frames", 1) if image.format in ANIMATED_FORMATS else 1):
        limits.check_pixels(image.width * (index + 1), image.height)  # An animation decodes each frame on the way.
        image.seek(index)
    limits.check_pixels(*image.size)
    if image.info.get("progressive") and data.count(START_OF_SCAN) > MAX_JPEG_SCANS:
        raise ImageTooLarge("too_many_scans", "The progressive JPEG has too many scans. Save it as a baseline JPEG.")
    return image


def may_take_long(data: bytes) -> bool:
    """Whether reading it could take seconds, by its header alone."""
    if _head(data).startswith(b"%PDF-") or len(data) > LARGE_FILE_BYTES:
        return True
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            return image.width * image.height > LARGE_PAGE_PIXELS
    except Exception:  # Strokes, or a file that will be refused at once; or else HEIC.
        return data[4:8] == b"ftyp"


def _head(data: bytes) -> bytes:
    return data[:1024].removeprefix(codecs.BOM_UTF8).lstrip()


@functools.cache
def _heic_format() -> str:
    try:
        import pi_heif
    except ImportError as error:
        raise UnusableImage(
            "unsupported_format", "HEIC support is not installed. Send a JPEG, or install countersign[heic]."
        ) from error
    pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
    return "HEIF"
