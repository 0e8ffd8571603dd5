"""What lies around each stroke point: the directions of the ink's edges, on a grid of cells, at three scales."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from app.imaging.ink import Bitmap
from app.matching.strokes.skeleton import SPREAD, Floats, Grey, centre_line, spaced_points, standard_size

CELLS = (4, 10, 20)  # A cell's side in standard pixels: part of a stroke, part of a letter, a letter.
GRID = 4
DIRECTIONS = 12
LENGTH = GRID * GRID * DIRECTIONS
MOST_POINTS = 512  # Bounds the work on a dense scribble. A usual signature has about 200.
_GAP = 7


class Surroundings(NamedTuple):
    places: Floats  # (points, 2): x and y from their centre, in spreads.
    histograms: Floats  # (scales, points, LENGTH), each of unit length.


def survey(pixels: Bitmap) -> Surroundings:
    grey = cv2.GaussianBlur(standard_size(pixels), (5, 5), 0.8).astype(np.uint8, copy=False)
    line, gap = centre_line(grey), _GAP
    while len(points := spaced_points(line, gap)) > MOST_POINTS:
        gap += 2
    histograms = np.empty((len(CELLS), len(points), LENGTH), np.float32)
    edges = _edge_directions(grey)
    for scale, cell in enumerate(CELLS):
        _pool(edges, points, cell, histograms[scale])
    return Surroundings((points - points.mean(axis=0)) / np.float32(SPREAD), histograms)


@njit(cache=True, nogil=True, fastmath=True)
def _edge_directions(grey: Grey) -> Floats:
    """(edge pixels, 4): x, y, the gradient's strength, and its direction from 0 to DIRECTIONS."""
    edges, count = np.empty((grey.size, 4), np.float32), 0
    for y in range(1, grey.shape[0] - 1):
        for x in range(1, grey.shape[1] - 1):
            dx = np.float32(grey[y, x + 1]) - np.float32(grey[y, x - 1])
            dy = np.float32(grey[y + 1, x]) - np.float32(grey[y - 1, x])
            if dx * dx + dy * dy > 16:
                edges[count, 0], edges[count, 1], edges[count, 2] = x, y, math.sqrt(dx * dx + dy * dy)
                edges[count, 3] = (math.atan2(dy, dx) / (2 * math.pi) + 0.5) * DIRECTIONS
                count += 1
    return edges[:count]


@njit(cache=True, nogil=True, fastmath=True)
def _pool(edges: Floats, points: Floats, cell: int, histograms: Floats) -> None:
    """Sum the edges on a lattice of half cells, smooth it, and read each point's grid from it."""
    per_pixel, border = np.float32(2 / cell), GRID + 1
    width = int(max(points[:, 0].max(), edges[:, 0].max()) * per_pixel) + 2 * border + 2
    height = int(max(points[:, 1].max(), edges[:, 1].max()) * per_pixel) + 2 * border + 2
    across, down = DIRECTIONS, width * DIRECTIONS
    lattice = np.zeros(height * down, np.float32)
    for edge in range(len(edges)):
        x, y, turn = edges[edge, 0] * per_pixel + border, edges[edge, 1] * per_pixel + border, edges[edge, 3]
        right, below, beyond = x - int(x), y - int(y), turn - int(turn)
        for step in range(2):
            share = edges[edge, 2] * (beyond if step else 1 - beyond)
            at = int(y) * down + int(x) * across + (int(turn) + step) % DIRECTIONS
            lattice[at] += share * (1 - right) * (1 - below)
            lattice[at + across] += share * right * (1 - below)
            lattice[at + down] += share * (1 - right) * below
            lattice[at + down + across] += share * right * below
    _smooth(lattice, across)
    _smooth(lattice, down)
    one = np.float32(1)
    for point in range(len(points)):
        # Smoothing moved the lattice back by one step.
        x, y = points[point, 0] * per_pixel + border - GRID, points[point, 1] * per_pixel + border - GRID
        u, v, histogram = np.float32(x - int(x)), np.float32(y - int(y)), histograms[point]
        for place in range(GRID * GRID):
            start = np.uint64((int(y) + 2 * (place // GRID)) * down + (int(x) + 2 * (place % GRID)) * across)
            for direction in range(DIRECTIONS):
                upper = start + np.uint64(direction)
                lower = upper + np.uint64(down)
                top = lattice[upper] * (one - u) + lattice[upper + np.uint64(across)] * u
                bottom = lattice[lower] * (one - u) + lattice[lower + np.uint64(across)] * u
                histogram[place * DIRECTIONS + direction] = top * (one - v) + bottom * v
        # The square root keeps one heavy stroke from drowning the rest.
        total = np.float32(1e-6)
        for index in range(LENGTH):
            total += histogram[index]
        for index in range(LENGTH):
            histogram[index] = np.sqrt(max(histogram[index], np.float32(0)) / total)


@njit(cache=True, nogil=True, fastmath=True)
def _smooth(lattice: Floats, step: int) -> None:
    """Weights of 1, 2, 1, in place and in runs that do not overlap, so that the loop is vectorised."""
    smoothed = lattice[: -2 * step] + np.float32(2) * lattice[step:-step] + lattice[2 * step :]
    for index in range(len(smoothed)):
        lattice[index] = smoothed[index]
