"""The largest input that is read. Each limit is checked before the work that it bounds."""

from app.imaging.ink import ImageTooLarge, UnusableImage

MAX_FILE_BYTES = 50 * 2**20  # An uncompressed grey A4 scan at 600 dpi is 35 MB.
MAX_PIXELS = 55_000_000  # A "50-megapixel" sensor has up to 50.4 million; A4 at 600 dpi has 35.
MAX_SIDE = 30_000  # Work done once a row or column stays small, even for a page one pixel wide.
MAX_PAGES = 50
MAX_PDF_OBJECTS = 20_000  # Drawing time grows with them; a dense form has a few thousand.
MAX_PDF_SECONDS = 8  # Of CPU. A colour A4 scan at 600 dpi takes under one.
MAX_PDF_MEMORY = 800 * 2**20
MAX_STROKE_POINTS = 20_000  # 100 seconds of writing on a pad that samples at 200 Hz.
MAX_STROKE_BYTES = 200 * MAX_STROKE_POINTS  # Parsed JSON takes many times its size, so it has its own limit.


def check_bytes(data: bytes, limit: int = MAX_FILE_BYTES) -> None:
    if len(data) > limit:
        raise ImageTooLarge(
            "file_too_large", f"The file has {len(data):,} bytes; the limit is {limit:,}. Send a smaller one."
        )


def too_many_pixels() -> ImageTooLarge:
    return ImageTooLarge(
        "too_many_pixels",
        f"The image has more than {MAX_PIXELS:,} pixels, or a side over {MAX_SIDE:,}. Crop it, or scan at 300 dpi.",
    )


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise too_many_pixels()


def page_index(page: int | None, pages: int) -> int:
    """The page to read, counted from 0. A file with several is never guessed at."""
    if pages > MAX_PAGES:
        raise ImageTooLarge("too_many_pages", f"The file has more than {MAX_PAGES} pages. Send only the signed one.")
    if page is None and pages > 1:
        raise UnusableImage("page_required", f"The file has {pages} pages. Say which one is signed with `page`.")
    if page is not None and not 1 <= page <= pages:
        raise UnusableImage("no_such_page", f"The file has no page {page}. Give a `page` from 1 to {pages}.")
    return 0 if page is None else page - 1
