"""Printing on a sheet: type, rules, boxes, symbols, stamps and backgrounds."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from training.dice import Dice
from training.scenes.scanner import mottle
from training.scenes.sheet import Colour, Sheet, colour, paler, print_colour
from training.stock import Stock
from training.stock.fonts import EM
from training.stock.masks import Mask, rotated, sized, with_height
from training.stock.typeset import BASELINE, LINE_HEIGHT


@dataclass
class Press:
    sheet: Sheet
    stock: Stock
    dice: Dice
    ink: Colour
    weight: float  # Of a rule, in pixels.
    tilt: float = 0  # Degrees.
    mirrored: bool = False  # Left and right change places, as in a script that runs from the right.

    def put(self, mask: Mask, left: float, top: float, ink: Colour | None = None) -> None:
        if self.mirrored:
            left = self.sheet.width - left - mask.shape[1]
        if self.tilt:
            (height, width), mask = mask.shape, rotated(mask, self.tilt)
            left, top = left + (width - mask.shape[1]) / 2, top + (height - mask.shape[0]) / 2
        self.sheet.mark(mask, left, top, ink or self.ink)

    def text(
        self, lines: list[Mask], x: float, baseline: float, size: float, most: float = 1e4, anchor: float = 0
    ) -> float:
        """`anchor` is the share of the line that lies left of x. Gives its width."""
        line = self.dice.choice(lines)[:, : max(8, int(most * EM / size))]
        line = with_height(line, size * LINE_HEIGHT / EM)
        self.put(line, x - anchor * line.shape[1], baseline - size * BASELINE / EM)
        return float(line.shape[1])

    def block(self, x: float, baseline: float, size: float, rows: int, most: float, anchor: float = 0) -> None:
        step, lines = size * self.dice.uniform(1.05, 1.7), self.dice.choice((self.stock.labels, self.stock.lines))
        for row in range(rows):
            self.text(
                self.stock.numbers if self.dice.chance(0.12) else lines, x, baseline + row * step, size, most, anchor
            )

    def rule(self, left: float, right: float, y: float, style: str = "solid") -> None:
        if style == "microprint":
            line = np.hstack(self.dice.choices(self.stock.lines, k=12))[20:56]
            self.put(with_height(line, 2 + self.weight * 1.5)[:, : max(1, int(right - left))], left, y)
            return
        rows = np.clip(self.weight / 2 + 0.5 - np.abs(np.arange(-4, 5) - y % 1), 0, 1)
        along = np.ones(max(1, int(right - left)))
        if style != "solid":
            dash = self.weight * (1.2 if style == "dotted" else 4)
            along *= np.arange(len(along)) % (dash + 1.5 * self.weight + 1) < dash
        self.put((255 * np.outer(rows, along)).astype(np.uint8), left, y - 4)

    def upright(self, x: float, top: float, bottom: float) -> None:
        self.put(np.full((max(1, int(bottom - top)), max(1, round(self.weight))), 255, np.uint8), x, top)

    def box(self, left: float, top: float, right: float, bottom: float, cells: int = 1) -> None:
        width, height, weight = max(8, int(right - left)), max(8, int(bottom - top)), max(1, round(self.weight))
        mask = np.zeros((height + 8, width + 8), np.uint8)
        radius = int(self.dice.uniform(0.1, 0.4) * min(width, height, 70)) if self.dice.chance(0.3) else 0
        corners = (
            (width - radius, height - radius),
            (radius, height - radius),
            (radius, radius),
            (width - radius, radius),
        )
        arcs = [cv2.ellipse2Poly(at, (radius, radius), 0, 90 * n, 90 * n + 90, 15) for n, at in enumerate(corners)]
        cv2.polylines(
            mask, [np.concatenate(arcs).astype(np.int32) + 4], True, (255,), weight, cv2.LINE_AA if radius else 8
        )
        for cell in range(1, cells):
            mask[4:-4, 4 + cell * width // cells :][:, :weight] = 255
        self.put(mask, left - 4, top - 4)

    def oval(self, x: float, y: float, radius: float, flatness: float) -> None:
        turn = np.linspace(0, 2 * math.pi, 200)
        outline = 6 + (1 + np.column_stack([np.cos(turn), np.sin(turn)])) * (radius, radius * flatness)
        mask = np.zeros((outline.max(axis=0) + 6).astype(int)[::-1], np.uint8)
        cv2.polylines(mask, [(16 * outline).astype(np.int32)], True, (255,), max(1, int(self.weight)), cv2.LINE_AA, 4)
        self.put(mask, x - mask.shape[1] / 2, y - len(mask) / 2)

    def figure(self, masks: list[Mask], x: float, y: float, size: float) -> None:
        """With its middle at (x, y), and its longer side of this size."""
        mask = self.dice.choice(masks)
        mask = with_height(mask, size * len(mask) / max(mask.shape))
        self.put(mask, x - mask.shape[1] / 2, y - len(mask) / 2)

    def stamp(self, x: float, y: float, scale: float, ink: Colour | None = None) -> None:
        dice, mask = self.dice, self.dice.choice(self.stock.stamps)
        mask = rotated(with_height(mask, scale * len(mask)), dice.spread(dice.choice((4, 4, 25, 180))))
        if dice.chance(0.5):  # Rubber takes ink unevenly.
            mask = mottle(mask, dice, dice.uniform(0.1, 0.8), dice.choice((0, 1)))
        violet = colour(dice.uniform(0.6, 1.05), dice.uniform(0.4, 0.9), dice.uniform(0.4, 0.9))
        self.sheet.mark(
            mask, x - mask.shape[1] / 2, y - len(mask) / 2, ink or dice.choice((violet, print_colour(dice)))
        )

    def ground(self, left: float, top: float, right: float, bottom: float, strength: float, scale: float = 1) -> None:
        """Part of a pattern, over an area."""
        dice, pattern = self.dice, self.dice.choice(self.stock.patterns)
        height, width = (
            min(whole, math.ceil(side / scale))
            for whole, side in zip(pattern.shape, (bottom - top, right - left), strict=True)
        )
        y, x = dice.randint(0, len(pattern) - height), dice.randint(0, pattern.shape[1] - width)
        part = sized(pattern[y : y + max(1, height), x : x + max(1, width)], right - left, bottom - top)
        self.sheet.mark(part, left, top, paler(print_colour(dice), strength))

    def picture(self, left: float, top: float, right: float, bottom: float, strength: float) -> None:
        picture = sized(self.dice.choice(self.stock.pictures), right - left, bottom - top)
        self.sheet.mark(picture, left, top, paler(print_colour(self.dice), strength))

    def border(self, inset: float, breadth: float, bottom: float) -> None:
        """A frame of repeated symbols."""
        tile, right = sized(self.dice.choice(self.stock.symbols), breadth, breadth), self.sheet.width - inset
        across = np.tile(tile, (1, int((right - inset) // len(tile)) + 1))[:, : int(right - inset)]
        down = np.tile(tile, (int((bottom - inset) // len(tile)) + 1, 1))[: int(bottom - inset)]
        for mask, x, y in (
            (across, inset, inset),
            (across, inset, bottom - breadth),
            (down, inset, inset),
            (down, right - breadth, inset),
        ):
            self.put(mask, x, y)
