"""Print that is not words: code lines, bar codes, emblems and rubber stamps."""

import math

import cv2
import numpy as np

from training.dice import Dice
from training.stock.masks import Mask, paste, sized, trimmed, with_height

# Each figure as a path over the corners and middles of its cell, which is near enough to E-13B's square shapes.
_FIGURES = ("01540", "0145", "013245", "0132354", "02353", "102354", "10453 2", "015", "0154023", "5102 3")
_CORNERS = np.array([(3, 3), (17, 3), (3, 17), (17, 17), (3, 32), (17, 32)], np.int32)


def code_line(numbers: list[Mask], dice: Dice) -> Mask:
    """In the manner of E-13B, or of CMC-7, whose figures are made of upright bars."""
    if dice.chance(0.25):
        line = with_height(np.hstack([dice.choice(numbers) for _ in range(4)])[12:58, :1000], 36)
        bars = (dice.arrays().random(line.shape[1]) < 0.9) & (np.arange(line.shape[1]) % 4 < 2)
        return np.asarray(cv2.dilate(line, np.ones((3, 3), np.uint8)) * bars, np.uint8)
    cells, weight = [], dice.randint(2, 4)
    for _ in range(dice.randint(20, 36)):
        cell = np.zeros((36, 34), np.uint8)
        if dice.chance(0.75):
            path = _CORNERS[[int(corner) for corner in dice.choice(_FIGURES) if corner != " "]]
            cv2.polylines(cell, [path], False, (255,), weight, cv2.LINE_AA)
            if dice.chance(0.6):
                x = dice.choice((1, 12, 12))
                cell[dice.randint(15, 22) : 34, x : x + 8] = 255
        elif dice.chance(0.5):
            for x in (1, 9, 17):
                top = dice.choice((2, 8, 20))
                cell[top : top + dice.randint(10, 20), x : x + dice.choice((3, 4, 9))] = 255
        cells.append(cell)
    return np.hstack(cells)


def bar_code(dice: Dice) -> Mask:
    rng = dice.arrays()
    if dice.chance(0.3):
        side = dice.randint(12, 30)
        return np.kron(rng.integers(0, 2, (side, side)) * 255, np.ones((5, 5))).astype(np.uint8)
    bars = np.repeat(np.arange(60) % 2 * 255, rng.choice((3, 3, 6, 9), 60)).astype(np.uint8)
    code = np.tile(bars, (dice.randint(25, 90), 1))
    return code if dice.chance(0.4) else code.T.copy()


def emblem(symbols: list[Mask], dice: Dice) -> Mask:
    """A rosette, nested figures, or a symbol cut out of a solid shape."""
    mask, turn = np.zeros((128, 128), np.uint8), np.linspace(0, 2 * math.pi, 400)
    if dice.chance(0.35):
        petals, depth = dice.randint(3, 16), dice.uniform(0.08, 0.4)
        for phase in np.linspace(0, 2 * math.pi, dice.randint(2, 7), endpoint=False):
            reach = 62 * (1 - depth + depth * np.sin(petals * turn + phase))
            curve = 64 + reach[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
            cv2.polylines(mask, [(16 * curve).astype(np.int32)], True, (255,), 1, cv2.LINE_AA, 4)
        return mask
    solid = dice.chance(0.4)
    for radius in (60, 50, 34)[: 1 if solid else dice.randint(1, 3)]:
        corners = np.linspace(0, 2 * math.pi, dice.choice((3, 4, 4, 6, 8, 60, 60)), endpoint=False) + math.pi / 4
        outline = (64 + radius * np.column_stack([np.cos(corners), np.sin(corners)])).astype(np.int32)
        cv2.drawContours(mask, [outline], 0, (255,), -1 if solid else dice.randint(2, 5), cv2.LINE_AA)
    inner = np.zeros_like(mask)
    paste(inner, sized(dice.choice(symbols), 56, 56), 64, 64)
    return np.asarray(cv2.absdiff(mask, inner), np.uint8)


def stamp(labels: list[Mask], numbers: list[Mask], symbols: list[Mask], dice: Dice) -> Mask:
    """Rows of type, bare or in a box, an oval or a ring that has words round it. Its type is 20 to 50 pixels."""
    mask, middle = np.zeros((640, 640), np.uint8), 320
    rows = [dice.choice(numbers if dice.chance(0.2) else labels) for _ in range(dice.randint(1, 3))]
    rows = [with_height(row, dice.uniform(30, 75))[:, :380] for row in rows]
    step = max(len(row) for row in rows) * dice.uniform(0.7, 1.5)
    for place, row in enumerate(rows):
        paste(mask, row, middle, middle + step * (place - (len(rows) - 1) / 2))
    across = int(max(row.shape[1] for row in rows) / 2 + dice.uniform(8, 60))
    down, weight = int(len(rows) * step / 2 + dice.uniform(5, 45)), dice.randint(2, 7)
    frame = dice.choice(("none", "box", "box", "oval", "oval", "ring", "ring"))
    for inset in (0, weight + dice.randint(3, 8))[: dice.choice((1, 1, 2))]:
        x, y = across + inset, down + inset
        if frame == "box":
            cv2.rectangle(mask, (middle - x, middle - y), (middle + x, middle + y), (255,), weight, cv2.LINE_AA)
        elif frame != "none":
            axes = (x, y + 15) if frame == "oval" else (x, x)
            cv2.ellipse(mask, (middle, middle), axes, 0, 0, 360, (255,), weight, cv2.LINE_AA)
    if frame == "ring" and dice.chance(0.7):
        outer, band = min(across + 62, 312), np.hstack([dice.choice(labels) for _ in range(12)])[:, : 9 * across]
        polar = np.zeros((band.shape[1], outer), np.uint8)
        polar[:, -50:-2] = sized(band, band.shape[1], 48)[::-1].T
        ring = cv2.warpPolar(
            polar, mask.shape, (middle, middle), outer, cv2.WARP_INVERSE_MAP | cv2.WARP_FILL_OUTLIERS | cv2.INTER_LINEAR
        )
        mask = np.maximum(mask, np.asarray(ring, np.uint8))
        cv2.circle(mask, (middle, middle), outer, (255,), weight, cv2.LINE_AA)
        paste(mask, sized(dice.choice(symbols), 40, 40), middle, middle - 0.7 * across)
    return trimmed(mask)
