"""Ink as a file that any viewer shows."""

import io

from PIL import Image

from app.imaging.ink import Bitmap


def to_png(pixels: Bitmap, dpi: float | None = None) -> bytes:
    """Black on white, one bit a pixel."""
    buffer = io.BytesIO()
    Image.fromarray(~pixels).save(buffer, "PNG", dpi=(dpi, dpi) if dpi else None)
    return buffer.getvalue()
