"""Test signature cards: a heading, a few typed fields, and a box for each specimen."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw

from app.imaging.ink import Bitmap, Box

DPI = 300
WIDTH, HEADING, MARGIN = 1800, 430, 60  # Pixels: six inches wide.
BOX_WIDTH, BOX_HEIGHT, COLUMNS = 840, 330, 2
FIELDS = ("Account number: 12345678", "Name: A. N. OTHER", "Address: 1 Specimen Street, Anytown")


def card(signatures: Sequence[Bitmap], places: int = 4) -> tuple[Image.Image, list[Box]]:
    """The card at 300 dpi, and where each signature was put, in reading order."""
    rows = math.ceil(max(places, len(signatures)) / COLUMNS)
    image = Image.new("RGB", (WIDTH, HEADING + rows * BOX_HEIGHT + 2 * MARGIN), "#f6f2e4")
    draw, boxes = ImageDraw.Draw(image), []
    draw.text((WIDTH / 2, 110), "Example Savings Bank: specimen signatures", "black", anchor="ms", font_size=56)
    for row, field in enumerate(FIELDS):
        draw.text((MARGIN, 220 + 70 * row), field, "black", anchor="ls", font_size=36)
    for place in range(rows * COLUMNS):
        left, top = MARGIN + place % COLUMNS * BOX_WIDTH, HEADING + place // COLUMNS * BOX_HEIGHT
        draw.rectangle((left, top, left + BOX_WIDTH, top + BOX_HEIGHT), outline="black", width=3)
        draw.text((left + 14, top + 10), f"Specimen {place + 1}", "black", font_size=26)
        if place < len(signatures):
            ink = signatures[place].astype(np.uint8) * 255
            fit = min(1, 0.9 * BOX_WIDTH / ink.shape[1], 0.8 * BOX_HEIGHT / ink.shape[0])
            pen = Image.fromarray(cv2.resize(ink, None, fx=fit, fy=fit, interpolation=cv2.INTER_AREA))
            boxes.append(Box(left + (BOX_WIDTH - pen.width) // 2, top + (BOX_HEIGHT - pen.height) // 2 + 15, *pen.size))
            image.paste("#16206e", boxes[-1][:2], pen)
    image.info["dpi"] = (DPI, DPI)
    return image, boxes
