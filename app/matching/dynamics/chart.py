"""The pen's speed along a signature, beside the references' speed at the same places."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from app.matching.dynamics.motion import Motion
from app.matching.dynamics.warping import warped
from app.matching.fusion import Values

WIDTH, HEIGHT, SMOOTHING = 720, 300, 2  # It is drawn at twice its size, since Pillow's lines are jagged.
LEFT, TOP, RIGHT, BOTTOM = 16, 64, 16, 34
OWN, OTHERS, TEXT = "#b3261e", "#9aa3b2", "#14213d"


def speed_chart(questioned: Motion, references: Sequence[Motion]) -> bytes:
    """A PNG. Each reference is laid along the signature's path, so that a stroke stands above its own likeness."""
    own, curves = questioned.speed.astype(np.float64), [_along(questioned, reference) for reference in references]
    highest = max(float(np.percentile(curve, 99)) for curve in (own, *curves)) * 1.05
    image = Image.new("RGB", (WIDTH * SMOOTHING, HEIGHT * SMOOTHING), "white")
    draw, foot, end = ImageDraw.Draw(image), HEIGHT - BOTTOM, WIDTH - RIGHT

    def line(points: Values, colour: str, width: float) -> None:
        draw.line((SMOOTHING * points).ravel().tolist(), colour, round(SMOOTHING * width), "curve")

    def text(x: float, y: float, words: str, colour: str = TEXT, anchor: str = "ls") -> None:
        draw.text((SMOOTHING * x, SMOOTHING * y), words, colour, anchor=anchor, font_size=SMOOTHING * 14)

    across = np.linspace(LEFT, end, len(questioned.speed))
    for curve, colour, width in [*((curve, OTHERS, 1.5) for curve in curves), (own, OWN, 2.5)]:
        line(np.column_stack([across, foot - np.minimum(curve / highest, 1) * (foot - TOP)]), colour, width)
    line(np.array([(LEFT, TOP), (LEFT, foot), (end, foot)]), TEXT, 1)
    quickest, slowest = (f"{extreme(one.pen_down for one in references):.1f}" for extreme in (min, max))
    text(LEFT, 22, f"This signature: {questioned.pen_down:.1f} s with the pen down", OWN)
    text(end, 22, f"References: {quickest if quickest == slowest else f'{quickest} to {slowest}'} s", "#5c6575", "rs")
    text(LEFT, TOP - 10, "Faster")
    text(LEFT, HEIGHT - 12, "Start of the signature")
    text(end, HEIGHT - 12, "End", anchor="rs")
    file = io.BytesIO()
    image.reduce(SMOOTHING).save(file, "PNG", compress_level=1)
    return file.getvalue()


def _along(questioned: Motion, reference: Motion) -> Values:
    ours, theirs = warped(questioned.on_path, reference.on_path, 0.5)
    return np.asarray(np.bincount(ours, reference.speed[theirs]) / np.bincount(ours))
