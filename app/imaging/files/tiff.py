"""One page of a TIFF, as scanners and fax servers write them."""

import io

from PIL import ExifTags, Image
from PIL.TiffImagePlugin import TiffImageFile

from app.imaging.files import limits

Tag = ExifTags.Base
_THUMBNAIL_OR_MASK = 0b101  # In NewSubfileType.
_REDUCED = 2  # In SubfileType, which it replaced.
_OLD_JPEG = 6
_CENTIMETRES = 3


def tiff_page(image: TiffImageFile, data: bytes, page: int | None) -> Image.Image:
    frames = _pages(image)
    image.seek(frames[limits.page_index(page, len(frames))])
    tags = image.tag_v2
    limits.check_pixels(*image.size)
    limits.check_pixels(tags.get(Tag.TileWidth, 1), tags.get(Tag.TileLength, 1))  # A tile may be larger than the page.
    chosen = _old_jpeg(image, data) or image
    # From this page's tags: Pillow keeps an earlier page's, and drops those that have no unit but give the proportions.
    per_inch = 2.54 if tags.get(Tag.ResolutionUnit) == _CENTIMETRES else 1
    across = tags.get(Tag.XResolution, 0)
    chosen.info["dpi"] = across * per_inch, tags.get(Tag.YResolution, across) * per_inch
    return chosen


def _pages(image: TiffImageFile) -> list[int]:
    """The frames that are pages. `n_frames` would follow their chain to the end, however long."""
    pages: list[int] = []
    most = 2 * limits.MAX_PAGES  # Each may have a thumbnail.
    for frame in range(most + 1):
        try:
            image.seek(frame)
        except EOFError:
            return pages or [0]
        tags = image.tag_v2
        if not tags.get(Tag.NewSubfileType, 0) & _THUMBNAIL_OR_MASK and tags.get(Tag.SubfileType) != _REDUCED:
            pages.append(frame)
    return list(range(most + 1))


def _old_jpeg(image: TiffImageFile, data: bytes) -> Image.Image | None:
    """Pillow takes each of these for colour, and fails on a grey one. Most hold a whole JPEG file."""
    tags = image.tag_v2
    if tags.get(Tag.Compression) != _OLD_JPEG or tags.get(Tag.SamplesPerPixel, 1) != 1:
        return None
    start = tags.get(Tag.JpegIFOffset) or tags[Tag.StripOffsets][0]
    jpeg = Image.open(io.BytesIO(data[start:]), formats=["JPEG"])
    jpeg.getexif()[Tag.Orientation] = tags.get(Tag.Orientation, 1)
    return jpeg
