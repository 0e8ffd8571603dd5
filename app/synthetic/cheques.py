"""Filled-in test cheques, in the layouts of India, the United States, Britain and France. All names are made up."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from app.imaging.ink import Bitmap, Box

DPI = 300
CLEARING_DPI = 200
PAPERS = ("#e3f0f4", "#f6ecd9", "#e6f2df", "#f5e4e6", "#ece8f6", "#f4f4f0")
PENS = ("#16206e", "#1a1a20", "#2b3f9e", "#3a3550")
PRINTS = ("#141414", "#1c2a4a", "#333333")
BANKS = ("Example Savings Bank", "First Specimen Bank", "Sample Mutual", "Banque Fictive")
HOLDERS = ("A. N. OTHER", "JORDAN EXAMPLE", "SPECIMEN TRADING LTD", "Priya Sample")

# Positions are shares of the cheque's width and height.
Area = tuple[float, float, float, float]  # Left, top, right, bottom.
Field = tuple[str, float, float, float]  # A label, then its line's left, right and row.


@dataclass(frozen=True)
class Layout:
    inches: tuple[float, float]
    fields: tuple[Field, ...]
    amount: Area
    signing: Area
    caption: str
    ruled: bool  # Whether there is a line to sign on.
    holder_row: float


LAYOUTS = (
    Layout(
        (8.0, 3.66),
        (("Date", 0.78, 0.96, 0.12), ("Pay", 0.09, 0.9, 0.26), ("Rupees", 0.12, 0.68, 0.37), ("", 0.04, 0.68, 0.47)),
        amount=(0.74, 0.37, 0.96, 0.48),
        signing=(0.46, 0.55, 0.97, 0.76),
        caption="Please sign above",
        ruled=False,
        holder_row=0.78,
    ),
    Layout(
        (6.0, 2.75),
        (("Date", 0.6, 0.82, 0.22), ("Pay to", 0.12, 0.73, 0.41), ("", 0.04, 0.84, 0.54), ("Memo", 0.11, 0.4, 0.8)),
        amount=(0.78, 0.32, 0.96, 0.42),
        signing=(0.46, 0.6, 0.96, 0.82),
        caption="AUTHORIZED SIGNATURE",
        ruled=True,
        holder_row=0.12,
    ),
    Layout(
        (6.3, 3.0),
        (("Date", 0.72, 0.95, 0.2), ("Pay", 0.09, 0.64, 0.33), ("", 0.04, 0.64, 0.44), ("", 0.04, 0.64, 0.55)),
        amount=(0.69, 0.33, 0.96, 0.45),
        signing=(0.47, 0.6, 0.97, 0.82),
        caption="",
        ruled=False,
        holder_row=0.52,
    ),
    Layout(
        (6.9, 3.15),
        (("Payez", 0.11, 0.68, 0.26), ("A", 0.07, 0.68, 0.39), ("Fait a", 0.76, 0.96, 0.5), ("Le", 0.76, 0.96, 0.59)),
        amount=(0.74, 0.28, 0.96, 0.39),
        signing=(0.47, 0.64, 0.97, 0.84),
        caption="Signature",
        ruled=False,
        holder_row=0.12,
    ),
)


def cheque(signatures: Sequence[Bitmap], seed: int) -> Image.Image:
    """A colour cheque at 300 dpi with none, one or two signatures. The seed picks its design and its entries."""
    return cheque_with_boxes(signatures, seed)[0]


def cheque_with_boxes(signatures: Sequence[Bitmap], seed: int) -> tuple[Image.Image, list[Box]]:
    """The same cheque, and where each signature was put, from left to right."""
    if len(signatures) > 2:
        raise ValueError("A cheque has room for two signatures.")
    rng, layout = np.random.default_rng(seed), LAYOUTS[seed % len(LAYOUTS)]
    size = round(layout.inches[0] * DPI), round(layout.inches[1] * DPI)
    places = _signing_places(layout, len(signatures))
    form, pen = _paper(size, rng), Image.new("L", size)
    _print_form(form, layout, places, rng)
    _fill_in(pen, layout, rng)
    boxes = [_sign(pen, signature, place, rng) for signature, place in zip(signatures, places, strict=False)]
    ink = Image.new("RGB", size, "white")
    ink.paste(str(rng.choice(PENS)), mask=pen)
    image = Image.fromarray(cv2.GaussianBlur(np.asarray(ImageChops.multiply(form, ink)), (3, 3), 0.6))
    image.info["dpi"] = (DPI, DPI)
    return image, boxes


def clearing_image(cheque: Image.Image) -> bytes:
    """The cheque as banks exchange it: bitonal, Group 4, 200 dpi."""
    shrink = CLEARING_DPI / DPI
    grey = cv2.resize(np.asarray(cheque.convert("L")), None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    paper = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 31, 40)
    buffer = io.BytesIO()
    Image.fromarray(paper > 0).save(buffer, "TIFF", compression="group4", dpi=(CLEARING_DPI, CLEARING_DPI))
    return buffer.getvalue()


def _signing_places(layout: Layout, count: int) -> list[Area]:
    left, top, right, bottom = layout.signing
    if count < 2:
        return [(right - 0.34, top, right, bottom)]
    middle = (left + right) / 2
    return [(left, top, middle - 0.035, bottom), (middle + 0.035, top, right, bottom)]


def _paper(size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    """Tinted, with a security pattern of fine waves."""
    paper = Image.new("RGB", size, str(rng.choice(PAPERS)))
    tint = tuple(int(0.87 * value) for value in np.asarray(paper.crop((0, 0, 1, 1)))[0, 0])
    x = np.arange(0, size[0] + 12, 12)
    period, swing, draw = rng.uniform(25, 120), rng.uniform(5, 40), ImageDraw.Draw(paper)
    for row in range(-40, size[1] + 40, int(rng.integers(14, 30))):
        draw.line(np.column_stack([x, row + swing * np.sin(x / period + row / 90)]).ravel().tolist(), tint, 2)
    return paper


def _print_form(form: Image.Image, layout: Layout, places: list[Area], rng: np.random.Generator) -> None:
    draw, (width, height) = ImageDraw.Draw(form), form.size
    colour, weight, holder = str(rng.choice(PRINTS)), int(rng.integers(2, 5)), str(rng.choice(HOLDERS))

    def text(words: str, x: float, y: float, points: float, anchor: str) -> None:
        draw.text((x * width, y * height), words, colour, ImageFont.load_default(points * DPI / 72), anchor)

    def rule(left: float, right: float, row: float) -> None:
        draw.line((left * width, row * height, right * width, row * height), colour, weight)

    draw.regular_polygon((0.06 * width, 0.09 * height, 0.05 * height), int(rng.integers(3, 8)), fill=colour)
    text(str(rng.choice(BANKS)), 0.1, 0.1, 13, "ls")
    text("1 Specimen Street, Anytown", 0.1, 0.15, 6.5, "ls")
    for label, left, right, row in layout.fields:
        text(label, left - 0.008, row, 8, "rs")
        rule(left, right, row)
    draw.rectangle((np.array(layout.amount) * (form.size * 2)).tolist(), outline=colour, width=weight)
    text(f"Account {rng.integers(10**9, 10**10)}", 0.04, 0.67, 8, "ls")
    text(holder, places[-1][2] - 0.02 if layout.holder_row > 0.5 else 0.58, layout.holder_row + 0.02, 8, "rs")
    for left, _, right, bottom in places:
        if layout.ruled:
            rule(left, right, bottom - 0.02)
        text(layout.caption, (left + right) / 2, max(bottom, layout.holder_row + 0.05) + 0.025, 6, "ms")
    micr = f"|:{rng.integers(10**8, 10**9)}|:  {rng.integers(10**9, 10**10)}||  {rng.integers(1000, 9999)}"
    text(micr, 0.14, 0.95, 13, "ls")


def _fill_in(pen: Image.Image, layout: Layout, rng: np.random.Generator) -> None:
    width, height = pen.size
    for _, left, right, row in layout.fields:
        _scribble(pen, left * width + 20, (left + rng.uniform(0.6, 0.95) * (right - left)) * width, row * height, rng)
    left, top, _, bottom = layout.amount
    size = int(0.7 * (bottom - top) * height)
    for place, digit in enumerate(f"{rng.integers(100, 9999)}.{rng.integers(10, 99)}"):
        glyph = Image.new("L", (size, size))
        ImageDraw.Draw(glyph).text((size / 2, size / 2), digit, 255, anchor="mm", font_size=size * rng.uniform(0.8, 1))
        corner = int(left * width + 10 + 0.6 * size * place), int(top * height + rng.uniform(0.1, 0.35) * size)
        pen.paste(255, corner, glyph.rotate(rng.uniform(-20, 5), Image.Resampling.BILINEAR))


def _scribble(pen: Image.Image, left: float, right: float, row: float, rng: np.random.Generator) -> None:
    """Joined-up words along a line: a loop for each letter, some tall and some hanging below."""
    draw, letter = ImageDraw.Draw(pen), rng.uniform(22, 30)
    while (letters := min(int(rng.integers(3, 9)), int((right - left) / letter))) >= 2:
        turn = np.linspace(0, letters, 16 * letters, endpoint=False)
        heights = rng.choice([1, 1, 1, 2.2, -1], letters) * rng.uniform(0.85, 1.15, letters) * letter
        rise = heights[turn.astype(int)] * (1 - np.cos(math.tau * turn)) / 2
        x = left + letter * (turn + 0.3 * np.sin(math.tau * turn)) + 0.25 * rise
        y = row - rng.uniform(6, 14) - rise + rng.uniform(-1, 1) * turn
        draw.line(np.column_stack([x, y]).ravel().tolist(), 255, 4, "curve")
        left += letter * (letters + rng.uniform(1, 2))


def _sign(pen: Image.Image, signature: Bitmap, place: Area, rng: np.random.Generator) -> Box:
    """People write smaller to fit the space, and do not centre what they write."""
    left, top, right, bottom = np.array(place) * (pen.size * 2)
    fit = min(1, (right - left) / signature.shape[1], (bottom - top) / signature.shape[0])
    width, height = round(signature.shape[1] * fit), round(signature.shape[0] * fit)
    ink = cv2.resize(signature.astype(np.uint8) * 255, (width, height), interpolation=cv2.INTER_AREA)
    x = int(left + rng.uniform(0.2, 0.8) * (right - left - width))
    y = int(top + rng.uniform(0.5, 1) * (bottom - top - height))
    # The pen does not get finer with the writing.
    pen.paste(255, (x, y), Image.fromarray(cv2.convertScaleAbs(ink, alpha=1 / fit)))
    return Box(x, y, width, height)
