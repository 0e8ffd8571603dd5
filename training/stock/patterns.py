"""What lies behind a cheque's print: guilloches, screens, wallpaper and pictures, at 200 dpi."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage import data

from training.dice import Dice
from training.stock.masks import Mask, rotated, sized, with_height

HEIGHT, WIDTH = 560, 1200
# Photographs that scikit-image carries, all in the public domain or under CC0.
PHOTOGRAPHS = ("astronaut", "camera", "chelsea", "coffee", "rocket", "brick", "grass", "gravel", "coins")


def pattern(labels: list[Mask], symbols: list[Mask], dice: Dice) -> Mask:
    kind = dice.random()
    if kind < 0.5:
        return _engraved(dice.choice((_waves, _ribbon, _ribbon, _rosette))(dice), dice)
    if kind < 0.72:
        return _screen(dice)
    if kind < 0.86:
        return _tiled(with_height(dice.choice(labels), dice.scale(7, 45)), dice)
    side = dice.scale(10, 90)
    return _tiled(np.pad(sized(dice.choice(symbols), side, side), int(side * dice.uniform(0, 0.4))), dice)


def pictures(dice: Dice, count: int) -> list[Mask]:
    """Parts of photographs, and the faces in scikit-image's small sample of Labeled Faces in the Wild."""
    photographs = [getattr(data, name)() for name in PHOTOGRAPHS]
    parts = []
    for _ in range(count):
        photograph = dice.choice(photographs)
        grey = photograph if photograph.ndim == 2 else photograph[..., dice.randrange(3)]
        height, width = (int(side * dice.uniform(0.3, 1)) for side in grey.shape)
        top, left = dice.randint(0, len(grey) - height), dice.randint(0, grey.shape[1] - width)
        parts.append(255 - grey[top : top + height, left : left + width])
    faces = (255 - 255 * data.lfw_subset()[: count // 3]).astype(np.uint8)
    return parts + [cv2.resize(face, (200, 240), interpolation=cv2.INTER_CUBIC) for face in faces]


def _engraved(curves: list[NDArray[np.float64]], dice: Dice) -> Mask:
    mask, fine = np.zeros((2 * HEIGHT, 2 * WIDTH), np.uint8), [(32 * curve).astype(np.int32) for curve in curves]
    cv2.polylines(mask, fine, False, (255,), dice.choice((1, 1, 2, 2, 3)), cv2.LINE_AA, 4)
    return sized(mask, WIDTH, HEIGHT)


def _waves(dice: Dice) -> list[NDArray[np.float64]]:
    x, period, swing, drift = np.arange(0, WIDTH + 5.0, 4), dice.scale(5, 150), dice.scale(3, 70), dice.spread(0.05)
    shape = (lambda t: np.arcsin(np.sin(t))) if dice.chance(0.25) else np.sin
    return [
        np.column_stack([x, row + side * min(swing, 2 * period) * shape(x / period + drift * row)])
        for row in np.arange(-80, HEIGHT + 80, dice.scale(6, 30))
        for side in (1, -1)[: 1 + (period % 1 < 0.4)]
    ]


def _ribbon(dice: Dice) -> list[NDArray[np.float64]]:
    """Curves that blend from one into another, and so cross and crowd together."""
    x, curves = np.arange(0, WIDTH + 9.0, 8), []
    for _ in range(dice.randint(1, 3)):
        row, period, count = dice.uniform(0, HEIGHT), dice.uniform(80, 400), dice.randint(12, 50)
        first, last = (
            row + dice.spread(120) + dice.uniform(40, 220) * np.sin(x / period + dice.spread(3)) for _ in "ab"
        )
        curves += [np.column_stack([x, first + (last - first) * share]) for share in np.linspace(0, 1, count)]
    return curves


def _rosette(dice: Dice) -> list[NDArray[np.float64]]:
    turn, curves = np.linspace(0, 2 * math.pi, 600), []
    for _ in range(dice.randint(2, 5)):
        middle, size = (dice.uniform(0, WIDTH), dice.uniform(0, HEIGHT)), dice.uniform(80, 400)
        petals, depth = dice.randint(4, 24), dice.uniform(0.1, 0.45)
        for phase in np.linspace(0, 2 * math.pi, dice.randint(4, 14), endpoint=False):
            radius = size * (1 - depth + depth * np.sin(petals * turn + phase))
            curves.append(middle + radius[:, None] * np.column_stack([np.cos(turn), np.sin(turn)]))
    return curves


def _screen(dice: Dice) -> Mask:
    """Dots, lines or grain, heavier in some places than in others."""
    y, x = np.indices((HEIGHT, WIDTH), np.float32) * (2 * math.pi / dice.scale(3.2, 12))
    angle, rng = dice.choice((0, math.pi / 4, dice.uniform(0, math.pi))), dice.arrays()
    u, v = x * math.cos(angle) + y * math.sin(angle), y * math.cos(angle) - x * math.sin(angle)
    grain = 3 * cv2.GaussianBlur(rng.standard_normal(u.shape, np.float32), (0, 0), dice.uniform(0.7, 2))
    wave = dice.choice((np.cos(u) + np.cos(v), np.cos(u) + np.cos(v), 2 * np.cos(u), grain))
    tone = cv2.resize(rng.uniform(0.6, 2, (3, 6)).astype(np.float32), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    return np.asarray((255 * (wave - tone + 0.5)).clip(0, 255), np.uint8)


def _tiled(tile: Mask, dice: Dice) -> Mask:
    wall = np.tile(tile, (1400 // tile.shape[0] + 1, 1400 // tile.shape[1] + 1))[:1400, :1400]
    wall = rotated(wall, dice.choice((0, 0, 45, dice.spread(40))))
    top, left = (wall.shape[0] - HEIGHT) // 2, (wall.shape[1] - WIDTH) // 2
    return wall[top : top + HEIGHT, left : left + WIDTH].copy()
