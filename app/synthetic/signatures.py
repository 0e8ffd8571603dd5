"""Seeded, plausible signatures for tests, benchmarks and the demo. Never quote accuracy from them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from app.imaging.ink import Bitmap

DPI = 300
Path = NDArray[np.float64]  # (points, 2): x to the right, y upwards, in heights of a small letter.

# The pen's turning points for the shapes that cursive writing is made of.
_SHAPES = [
    np.array(points)
    for points in (
        [(0, 0), (0.8, 1.2), (0.8, 2.6), (0.2, 2.3), (0.3, 0), (0.9, 0)],  # Ascending loop
        [(0, 0), (0.6, 1.1), (0.7, -1), (0.3, -1.9), (-0.2, -1.3), (1.0, 0.2)],  # Descending loop
        [(0, 0), (0.3, 1.2), (0.3, -0.2), (0.6, 1.2), (1.0, 1), (1.0, -0.1)],  # Arch
        [(0, 0.2), (0.3, 1.3), (0.2, -0.2), (0.8, 0), (0.9, 1.3), (1.0, -0.1)],  # Cup
        [(0.9, 1), (0.1, 1.1), (0, -0.2), (0.8, 0), (0.9, 1.3), (1.1, -0.1)],  # Oval
        [(0, 0), (0.9, 0.7), (0.5, 1.3), (0, 0.6), (0.4, -0.2), (1.0, 0.1)],  # Small loop
        [(0, 0), (0.5, 1.3), (1.0, 0.2), (0.2, -0.2), (0.5, 0), (1.2, 0.2)],  # Hook
    )
]
_NATURAL_VARIATION = 0.07
_FORGER_ERROR = 0.25
_MOST_WARP = 0.3  # More could flatten the writing to a line.


@dataclass(frozen=True)
class Signer:
    """One imaginary person. The same seed and arguments always give the same pixels."""

    seed: int

    def genuine(self, number: int, drift: float = 0.0) -> Bitmap:
        """Their `number`th signature. At a drift of 1 their hand has changed as much as a forger's differs."""
        rng = np.random.default_rng([self.seed, 1, number])
        ageing = np.random.default_rng([self.seed, 2])
        habit = _disturbed(self._habit, ageing, drift * _FORGER_ERROR)
        return _drawn(_disturbed(habit, rng, _NATURAL_VARIATION), self._letter_height, rng, tremor=0.0)

    def genuine_curves(self, number: int) -> list[Path]:
        """The pen's course in another of their signatures, stroke by stroke."""
        rng = np.random.default_rng([self.seed, 9, number])
        return [_smoothed(path) for path in _disturbed(self._habit, rng, _NATURAL_VARIATION)]

    def forgery(self, number: int, error: float = 1.0, forger: int = 0) -> Bitmap:
        """An imitation. Each forger misreads the shape in their own way, and more so with a larger `error`."""
        rng = np.random.default_rng([self.seed, 3, forger, number])
        misreading = np.random.default_rng([self.seed, 4, forger])
        habit = _disturbed(self._habit, misreading, error * _FORGER_ERROR)
        paths = _disturbed(habit, rng, _NATURAL_VARIATION * (1 + error))
        return _drawn(paths, self._letter_height, rng, tremor=0.5 * min(error, 1.0))

    @cached_property
    def _letter_height(self) -> float:
        return float(np.random.default_rng([self.seed, 5]).uniform(34, 46))

    @cached_property
    def _habit(self) -> list[Path]:
        rng = np.random.default_rng([self.seed, 0])
        paths: list[Path] = []
        x, spacing = 0.0, rng.uniform(0.9, 1.4)
        for _ in range(rng.integers(1, 3)):
            capital = rng.uniform((0, -0.8), (2.4, 3.4), (rng.integers(5, 9), 2))
            capital[0, 1], capital[2, 1] = -0.3, 3.4  # It spans the line's height, whatever else it does.
            paths.append(capital + np.array([x, 0]))
            x += 2.2
            letters = []
            for shape in rng.integers(len(_SHAPES), size=rng.integers(3, 6)):
                points = _SHAPES[shape] * (spacing, rng.uniform(0.8, 1.3)) + rng.normal(0, 0.13, (6, 2))
                letters.append(points + np.array([x, 0]))
                x += spacing * rng.uniform(1.0, 1.3)
            paths.append(np.concatenate(letters))
            x += 0.5
        if rng.random() < 0.5:
            flourish = np.array([(x, 0), (x * 0.7, -1.0), (x * 0.3, -0.7), (0, -1.6)])
            paths.append(flourish + rng.normal(0, 0.25, (4, 2)))
        lean = np.array([[1, rng.uniform(-0.03, 0.15)], [rng.uniform(-0.15, 0.55), 1]])
        return [path @ lean for path in paths]


def _disturbed(paths: list[Path], rng: np.random.Generator, amount: float) -> list[Path]:
    """Each turning point misses a little, the misses add up along the line, and size and slant wander."""
    sizes = [len(path) for path in paths]
    misses = rng.normal(0, amount, (sum(sizes), 2))
    wander = np.cumsum(rng.normal(0, amount, misses.shape), axis=0) * (0.4, 0.15)
    warp = np.eye(2) + np.clip(rng.normal(0, amount, (2, 2)) * [[0.5, 0.25], [0.6, 0.6]], -_MOST_WARP, _MOST_WARP)
    return np.split((np.concatenate(paths) + misses + wander) @ warp, np.cumsum(sizes)[:-1])


def _drawn(paths: list[Path], letter_height: float, rng: np.random.Generator, tremor: float) -> Bitmap:
    curves = [_smoothed(path) * (letter_height, -letter_height) for path in paths]
    curves = [curve + rng.normal(0, tremor, curve.shape) for curve in curves]
    every_point = np.concatenate(curves)
    corner = every_point.min(axis=0) - 8
    width, height = (every_point.max(axis=0) - corner + 8).astype(int)
    page = np.zeros((height, width), np.uint8)
    sixteenths = [np.rint((curve - corner) * 16).astype(np.int32) for curve in curves]
    cv2.polylines(page, sixteenths, False, (255,), thickness=2, lineType=cv2.LINE_AA, shift=4)
    ink = (page > 100).astype(np.uint8)
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + height, x : x + width].astype(np.bool_)


def _smoothed(path: Path) -> Path:
    """Chaikin's corner cutting, which tends to a quadratic spline."""
    for _ in range(3):
        cuts = np.stack([0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]], axis=1)
        path = np.concatenate([path[:1], cuts.reshape(-1, 2), path[-1:]])
    return path
