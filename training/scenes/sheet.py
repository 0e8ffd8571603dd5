"""A sheet of paper that remembers what kind of mark lies where."""

import colorsys
from enum import IntEnum

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.page.upright import Pixels
from training.dice import Dice
from training.stock.masks import Mask

Colour = tuple[float, float, float]  # The share of red, green and blue light that it takes away.
_LUMA = (0.299, 0.587, 0.114)


class Layer(IntEnum):
    """In the order of the locator's outputs."""

    SIGNATURE = 0
    WRITING = 1
    PRINT = 2
    CORE = 3
    FRONT = 4


class Sheet:
    def __init__(self, width: float, height: float, paper: Colour = (0, 0, 0), *, coloured: bool = False) -> None:
        self.width, self.height, self.coloured = round(width), round(height), coloured
        self.pixels = np.empty((self.height, self.width, 3 if coloured else 1), np.uint8)
        self.pixels[0] = 255 * (1 - self._taken(paper))
        self.pixels[1:] = self.pixels[0]
        self.layers = np.zeros((len(Layer), self.height, self.width), np.uint8)

    def mark(self, mask: Mask, left: float, top: float, colour: Colour, layer: Layer = Layer.PRINT) -> None:
        """A pen's layer records how much it covers, and print's how dark it is, since pale print hides nothing."""
        weight = float(np.dot(colour, _LUMA)) if layer is Layer.PRINT else 1.0
        mask, taken = np.ascontiguousarray(mask), self._taken(colour)
        _lay(self.pixels, self.layers[layer], mask, round(left), round(top), taken, weight)

    def area(self, left: float, top: float, right: float, bottom: float) -> tuple[slice, slice]:
        return np.s_[max(0, round(top)) : max(0, round(bottom)), max(0, round(left)) : max(0, round(right))]

    def tint(self, left: float, top: float, right: float, bottom: float, colour: Colour) -> None:
        self.pixels[self.area(left, top, right, bottom)] = 255 * (1 - self._taken(colour))

    def place(self, other: Sheet, left: float, top: float) -> None:
        """Lay another sheet on this one, within its edges."""
        rows, columns = self.area(left, top, round(left) + other.width, round(top) + other.height)
        height, width = self.pixels[rows, columns].shape[:2]
        self.pixels[rows, columns] = other.pixels[:height, :width]
        self.layers[:, rows, columns] = other.layers[:, :height, :width]

    def _taken(self, colour: Colour) -> NDArray[np.float32]:
        return np.array(colour if self.coloured else [sum(c * w for c, w in zip(colour, _LUMA, strict=True))], "f")


@njit(cache=True)
def _lay(
    pixels: Pixels, layer: Mask, mask: Mask, left: int, top: int, taken: NDArray[np.float32], weight: float
) -> None:
    for y in range(max(0, top), min(len(pixels), top + len(mask))):
        for x in range(max(0, left), min(pixels.shape[1], left + mask.shape[1])):
            cover = mask[y - top, x - left]
            if cover:
                layer[y, x] = max(layer[y, x], int(cover * weight))
                for channel in range(len(taken)):
                    pixels[y, x, channel] = pixels[y, x, channel] * (1 - taken[channel] * cover / 255)


def colour(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(hue % 1, saturation, value)
    return 1 - red, 1 - green, 1 - blue


def paler(ink: Colour, share: float) -> Colour:
    return ink[0] * share, ink[1] * share, ink[2] * share


def paper_colour(dice: Dice) -> Colour:
    return (0, 0, 0) if dice.chance(0.3) else colour(dice.random(), dice.scale(0.02, 0.35), dice.uniform(0.8, 1))


def pen_colour(dice: Dice) -> Colour:
    kind = dice.random()
    if kind < 0.36:
        return colour(dice.random(), dice.uniform(0, 0.3), dice.scale(0.03, 0.4))
    hue = dice.uniform(0.58, 0.74) if kind < 0.88 else dice.random()
    return colour(hue, dice.uniform(0.4, 0.95), dice.uniform(0.2, 0.85))


def print_colour(dice: Dice) -> Colour:
    if dice.chance(0.65):
        return colour(dice.random(), dice.uniform(0, 0.15), dice.scale(0.02, 0.5))
    return pen_colour(dice) if dice.chance(0.5) else colour(dice.random(), dice.uniform(0.4, 1), dice.uniform(0.2, 0.9))
