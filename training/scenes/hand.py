"""One person with one pen, writing on a sheet."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from training.dice import Dice
from training.scenes.scanner import mottle
from training.scenes.sheet import Colour, Layer, Sheet, pen_colour
from training.stock import Stock
from training.stock.handwriting import LETTER_SIZE, STEPS, Writing
from training.stock.masks import Mask, trimmed

CORE = 0.7, 0.3  # Of a signature's width and height. Two signatures may touch, but their cores do not.


@dataclass
class Hand:
    stock: Stock
    dice: Dice
    pen: float  # Pixels.
    ink: Colour
    slant: float
    fading: float  # How pale a stroke may get along its way; 0 for an even pen.
    words: list[Writing]

    @classmethod
    def any(cls, stock: Stock, dice: Dice, pen: float) -> Hand:
        fading = dice.uniform(0.1, 0.65) if dice.chance(0.55) else 0
        return cls(stock, dice, pen, pen_colour(dice), dice.gauss(0.05, 0.13), fading, dice.choice(stock.words))

    def drawn(self, writing: Writing, scale: float, degrees: float = 0, stretch: float = 1) -> Mask:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        shape = np.array([[cos, sin], [-sin, cos]]) @ [[scale, -self.slant * scale], [0, scale * stretch]]
        size = np.abs(shape) @ writing.depth.shape[::-1] + 1
        shift = (size - shape @ writing.depth.shape[::-1]) / 2
        depth = cv2.warpAffine(writing.depth, np.column_stack([shape, shift]), (int(size[0]), int(size[1])))
        # A finer pen than the original's would break its strokes up.
        broader = max(self.pen - scale * writing.pen, -0.25 * scale * writing.pen) / 2
        cover = (np.arange(256) - 128) * scale / STEPS + broader + 0.5
        cover[0] = 0
        mask = trimmed(np.asarray(cv2.LUT(depth, (255 * cover.clip(0, 1)).astype(np.uint8)), np.uint8))
        return mottle(mask, self.dice, self.fading, 1) if self.fading else mask

    def signature(self, width: float, height: float, writer: list[Writing] | None = None, turn: float = 4) -> Mask:
        """As large as fits."""
        dice = self.dice
        writing = dice.choice(writer or dice.choice(self.stock.signatures))
        if dice.chance(0.2):  # A few hundred writers could be learned by heart. These are names that nobody has.
            writing = writing.joined(dice.choice(dice.choice(self.stock.signatures)), dice)
        scale = min(width / writing.width, height / writing.height)
        return self.drawn(writing, scale, dice.gauss(turn / 3, turn), dice.scale(0.75, 1.25))

    def sign(self, sheet: Sheet, signature: Mask, x: float, y: float) -> None:
        """With its middle at (x, y)."""
        height, width = signature.shape
        sheet.mark(signature, x - width / 2, y - height / 2, self.ink, Layer.SIGNATURE)
        # Centred on the ink, since a long tail takes the middle of the box away from it.
        rows = signature.sum(axis=1, dtype=np.int64)
        y += float(rows @ np.arange(height) / max(1, int(rows.sum()))) - height / 2
        across, down = CORE[0] * width / 2, max(CORE[1] * height, sheet.width / 70) / 2
        sheet.layers[Layer.CORE][sheet.area(x - across, y - down, x + across, y + down)] = 255

    def write(
        self, sheet: Sheet, left: float, right: float, baseline: float, size: float, *, named: bool = False
    ) -> None:
        """Words along a line. With `named` they are real people's signatures, so that only their place tells."""
        dice, drift = self.dice, self.dice.gauss(0, 0.012)
        while left < right - size:
            if named:
                word = self.signature(7 * size, 1.5 * size, turn=1.5)
            else:
                word = self.drawn(
                    dice.choice(self.words), size / LETTER_SIZE * dice.uniform(0.9, 1.1), dice.gauss(0, 2)
                )
            word = word[:, : int(right - left + size)]
            sheet.mark(word, left, baseline - len(word) * dice.uniform(0.75, 1.05), self.ink, Layer.WRITING)
            step = word.shape[1] + size * dice.uniform(0.3, 1.1)
            left, baseline = left + step, baseline + drift * step

    def figures(self, sheet: Sheet, left: float, right: float, baseline: float, size: float) -> None:
        writing = self.dice.choice(self.stock.figures)
        mask = self.drawn(writing, min(size / writing.height, (right - left) / writing.width), self.dice.gauss(0, 2))
        left += self.dice.uniform(0, 0.6) * max(0, right - left - mask.shape[1])
        sheet.mark(mask, left, baseline - len(mask), self.ink, Layer.WRITING)

    def stroke(
        self, sheet: Sheet, x: float, y: float, across: float, down: float, layer: Layer = Layer.WRITING
    ) -> None:
        """A freehand line: a filler after the amount, a crossing, the bar of a fraction, a tick."""
        dice, along = self.dice, np.linspace(0, 1, 30)[:, None]
        bow = dice.gauss(0, 0.03) * np.sin(math.pi * along) + dice.gauss(0, 0.008) * np.sin(dice.uniform(4, 16) * along)
        path = along * (across, down) + bow * (down, -across)
        corner = path.min(axis=0) - 8
        mask = np.zeros((path.max(axis=0) - corner + 8).astype(int)[::-1], np.uint8)
        weight = max(1, round(self.pen - 0.7))
        cv2.polylines(mask, [(16 * (path - corner)).astype(np.int32)], False, (255,), weight, cv2.LINE_AA, 4)
        sheet.mark(mask, x + corner[0], y + corner[1], self.ink, layer)
