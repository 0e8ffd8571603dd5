"""What lies around each stroke point: the directions of the ink's edges, on a grid of cells, in three views."""

from typing import NamedTuple

import numpy as np
from numba import njit, uint64

from app.imaging.ink import Bitmap
from app.matching.strokes import skeleton
from app.matching.strokes.levelling import levelled
from app.matching.strokes.skeleton import SPREAD, Floats, Grey


class View(NamedTuple):
    halvings: int  # A cell is 4 standard pixels wide, doubled this many times.
    gap: float  # Between points. Finer detail changes faster along a stroke.
    levelled: bool
    place_weight: float  # What a shift of one spread adds to the cost of a match.


# The grid spans a turn of the pen, part of a letter, and a letter or two. Slant and proportion are a writer's habit,
# so two views keep them; the levelled one speaks for a customer who had to sign on a slope or in a narrow box.
VIEWS = (View(0, 4.2, False, 0.04), View(1, 6.0, True, 0.04), View(2, 8.0, False, 0.06))
GRID = 4
DIRECTIONS = 12
LENGTH = GRID * GRID * DIRECTIONS
MOST_POINTS = 640  # In each view. It bounds the work on a dense scribble.
_BORDER = 4  # Blank lattice nodes all round: the reach of a grid, and of the smoothing.


class Surroundings(NamedTuple):
    centre: Floats  # x and y in the image of standard size.
    places: list[Floats]  # For each view, (points, 2): x and y from the centre, in spreads.
    histograms: list[Floats]  # For each view, (points, LENGTH).


def survey(pixels: Bitmap) -> Surroundings:
    grey = skeleton.standard_size(pixels)
    line = skeleton.centre_line(grey)
    as_written = skeleton.standard_pen(grey, line), skeleton.line_points(line)
    frames = [(_lattice(skeleton.blurred(ink)), path) for ink, path in (as_written, levelled(*as_written))]
    found = Surroundings(as_written[1].mean(axis=0), [], [])
    for view in VIEWS:
        (lattice, path), gap = frames[view.levelled], view.gap
        for _ in range(view.halvings):
            lattice = _halved(lattice)
        while len(points := skeleton.spaced(path, gap)) > MOST_POINTS:
            gap *= 1.2
        found.places.append((points - path.mean(axis=0)) / np.float32(SPREAD))
        found.histograms.append(_histograms(lattice, points, 2 << view.halvings))
    return found


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _lattice(grey: Grey) -> Floats:
    """(rows, columns, DIRECTIONS): the strength of the edges in each square of two pixels."""
    height, width = grey.shape
    lattice = np.zeros((height // 2 + 2 * _BORDER + 1, width // 2 + 2 * _BORDER + 1, DIRECTIONS), np.float32)
    turns, strengths = np.empty(width - 2, np.float32), np.empty(width - 2, np.float32)
    for y in range(1, height - 1):
        above, below, left, right = grey[y - 1, 1:], grey[y + 1, 1:], grey[y], grey[y, 2:]
        for x in range(width - 2):
            dx, dy = np.float32(right[x]) - np.float32(left[x]), np.float32(below[x]) - np.float32(above[x])
            # A cubic for the arctangent, true to a third of a degree: unlike atan2, it is vectorised.
            ratio = (abs(dy) - abs(dx)) / (abs(dy) + abs(dx) + np.float32(1e-6))
            turn = np.float32(1 / 8) + ratio * (np.float32(5 / 32) - np.float32(1 / 32) * ratio * ratio)
            turn = np.float32(0.5) - turn if dx < 0 else turn
            turns[x] = (np.float32(1) - turn if dy < 0 else turn) * np.float32(DIRECTIONS)
            strengths[x] = np.sqrt(dx * dx + dy * dy)
        row = lattice[y // 2 + _BORDER]
        for x in range(width - 2):
            if strengths[x] > 4:
                direction, column = uint64(turns[x]), uint64((x + 1) // 2 + _BORDER)
                beyond = strengths[x] * (turns[x] - np.float32(direction))
                row[column, direction % uint64(DIRECTIONS)] += strengths[x] - beyond
                row[column, (direction + uint64(1)) % uint64(DIRECTIONS)] += beyond
    return lattice


@njit(cache=True, nogil=True, fastmath=True)
def _halved(lattice: Floats) -> Floats:
    height, width = lattice.shape[0] - 2 * _BORDER, lattice.shape[1] - 2 * _BORDER
    coarser = np.zeros((height // 2 + 2 * _BORDER + 1, width // 2 + 2 * _BORDER + 1, DIRECTIONS), np.float32)
    for y in range(height):
        source, target = lattice[y + _BORDER, _BORDER:], coarser[y // 2 + _BORDER, _BORDER:]
        for x in range(width):
            for direction in range(DIRECTIONS):
                target[x >> 1, direction] += source[x, direction]
    return coarser


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _histograms(lattice: Floats, points: Floats, pitch: int) -> Floats:
    """Each cell is a weighted sum of 4 × 4 nodes: smoothing by 1, 2, 1, and interpolation to the point's place."""
    nodes, down = lattice.reshape(-1), lattice.shape[1] * DIRECTIONS
    histograms = np.empty((len(points), LENGTH), np.float32)
    strip = np.empty((2 * GRID + 2) * DIRECTIONS, np.float32)
    for point in range(len(points)):
        x = (points[point, 0] + 0.5) / pitch - 0.5 + _BORDER - GRID
        y = (points[point, 1] + 0.5) / pitch - 0.5 + _BORDER - GRID
        histogram = histograms[point]
        for row in range(GRID):
            _blend(nodes, (int(y) + 2 * row) * down + int(x) * DIRECTIONS, down, y - int(y), strip, 0, len(strip))
            for column in range(GRID):
                cell = (row * GRID + column) * DIRECTIONS
                _blend(strip, 2 * column * DIRECTIONS, DIRECTIONS, x - int(x), histogram, cell, DIRECTIONS)
        # The fourth root lets a faint side stroke count beside a heavy one.
        total = np.float32(1e-6)
        for index in range(LENGTH):
            histogram[index] = np.sqrt(max(histogram[index], np.float32(0)))
            total += histogram[index]
        for index in range(LENGTH):
            histogram[index] = np.sqrt(histogram[index] / total)
    return histograms


@njit(inline="always")
def _blend(source: Floats, start: int, step: int, beyond: float, target: Floats, at: int, count: int) -> None:
    a, b, c, d = np.float32(1 - beyond), np.float32(2 - beyond), np.float32(1 + beyond), np.float32(beyond)
    for index in range(count):
        # Unsigned, or Numba would check each index for a negative one and not vectorise the loop.
        near = a * source[uint64(start + index)] + b * source[uint64(start + step + index)]
        far = c * source[uint64(start + 2 * step + index)] + d * source[uint64(start + 3 * step + index)]
        target[uint64(at + index)] = near + far
