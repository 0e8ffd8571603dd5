"""The first paper's own search (section 8.2), one pixel at a time, compiled. Kept only to be timed."""

import numpy as np
from numba import njit


@njit(cache=True)
def ring_distance(a, b):
    return max(_directed(a, b), _directed(b, a))


@njit(cache=True)
def _directed(source, target):
    edge, left, top, right, bottom = _edge(target)
    # Zones: a pixel outside the rectangle is projected onto it, and each projection is searched from once.
    known = np.full(source.shape, -1, np.int32)
    farthest = 0
    for y in range(source.shape[0]):
        for x in range(source.shape[1]):
            if source[y, x] and not target[y, x]:
                px, py = min(max(x, left), right), min(max(y, top), bottom)
                if known[py, px] < 0:
                    radius, ax, ay = _rings(edge, px, py, left, top, right, bottom)
                    # Figure 12: the same pixel is nearest throughout the rectangle between the two.
                    for ry in range(min(py, ay), max(py, ay) + 1):
                        for rx in range(min(px, ax), max(px, ax) + 1):
                            known[ry, rx] = abs(rx - ax) + abs(ry - ay)
                    known[py, px] = radius
                farthest = max(farthest, known[py, px] + abs(x - px) + abs(y - py))
    return farthest


@njit(cache=True)
def _edge(pixels):
    height, width = pixels.shape
    edge = np.zeros_like(pixels)
    left, top, right, bottom = width, height, 0, 0
    for y in range(height):
        for x in range(width):
            if pixels[y, x]:
                left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
                inner = 0 < x < width - 1 and 0 < y < height - 1
                edge[y, x] = not (inner and pixels[y - 1, x] & pixels[y + 1, x] & pixels[y, x - 1] & pixels[y, x + 1])
    return edge, left, top, right, bottom


@njit(cache=True)
def _rings(edge, x, y, left, top, right, bottom):
    radius = 0
    while True:
        for row in range(max(y - radius, top), min(y + radius, bottom) + 1):
            reach = radius - abs(row - y)
            if x - reach >= left and edge[row, x - reach]:
                return radius, x - reach, row
            if x + reach <= right and edge[row, x + reach]:
                return radius, x + reach, row
        radius += 1
