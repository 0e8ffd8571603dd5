"""Exact Manhattan D (Wojcik and Comte, 3.3): the ring search of section 8, for all pixels at once.

The target grows until it covers the source. A ball of radius r, moved k pixels in the four directions, is the ball
of radius r + k, so the radius is found in strides and then by halving, rather than one ring at a time.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from app.matching.pattern import Pattern, Words

UNLIMITED = 1 << 30
_LONGEST_STRIDE = 63  # A shift within one word. As many blank rows part the columns of a canvas.


class Gap(NamedTuple):
    """A directed distance, and the pair of pixels (x, y) that attains it."""

    distance: int
    source: tuple[int, int]
    target: tuple[int, int]


def distance(a: Pattern, b: Pattern, limit: int = UNLIMITED) -> int:
    """D(a, b), or limit + 1 as soon as it is known to be larger than `limit`."""
    return _distance(*a, *b, limit)


def directed(source: Pattern, target: Pattern) -> Gap:
    """Δ(source, target) of formula 3.2."""
    radius, word, x, y = _farthest(*source, *target)
    if radius == 0:
        x, y = source.points()[0].tolist()
    else:
        x += (int(word) & -int(word)).bit_length() - 1
    points = target.points()
    nearest_x, nearest_y = points[np.abs(points - (x, y)).sum(axis=1).argmin()].tolist()
    return Gap(radius, (x, y), (nearest_x, nearest_y))


@njit(cache=True, nogil=True)
def _distance(a: Words, a_left: int, a_top: int, b: Words, b_left: int, b_top: int, limit: int) -> int:
    first, second, height, _, _ = _canvases(a, a_left, a_top, b, b_left, b_top)
    there, _ = _cover(first, second, height, 0, limit)
    if there > limit:
        return there
    # The way back matters only where it is longer.
    return _cover(second, first, height, there, limit)[0]


@njit(cache=True, nogil=True)
def _farthest(a: Words, a_left: int, a_top: int, b: Words, b_left: int, b_top: int) -> tuple[int, int, int, int]:
    """The directed distance, and a word of the pixels that are so far, with its x and y."""
    source, target, height, left, top = _canvases(a, a_left, a_top, b, b_left, b_top)
    radius, almost = _cover(source, target, height, 0, UNLIMITED)
    uncovered = source & ~almost
    index = int(uncovered.argmax())
    column, row = divmod(index, height + _LONGEST_STRIDE)
    return radius, uncovered[index], 64 * (left + column - 1), top + row


@njit(cache=True, nogil=True)
def _canvases(
    a: Words, a_left: int, a_top: int, b: Words, b_left: int, b_top: int
) -> tuple[Words, Words, int, int, int]:
    """Both patterns on their common rectangle, which holds every shortest Manhattan path between them.

    A canvas is flat, column after column, with a blank column at each end.
    """
    left, top = min(a_left, b_left), min(a_top, b_top)
    width = max(a_left + a.shape[0], b_left + b.shape[0]) - left
    height = max(a_top + a.shape[1], b_top + b.shape[1]) - top
    pitch = height + _LONGEST_STRIDE
    first, second = np.zeros((width + 2) * pitch, np.uint64), np.zeros((width + 2) * pitch, np.uint64)
    for canvas, words, x, y in ((first, a, a_left, a_top), (second, b, b_left, b_top)):
        for column in range(words.shape[0]):
            place, values = canvas[(x - left + column + 1) * pitch + y - top :], words[column]
            for row in range(len(values)):
                place[row] = values[row]
    return first, second, height, left, top


@njit(cache=True, nogil=True)
def _cover(source: Words, target: Words, height: int, least: int, limit: int) -> tuple[int, Words]:
    """The smallest radius from `least` up at which the target covers the source, and the target one short of it."""
    grown, trial = target.copy(), np.zeros_like(target)
    if not (source & ~target).any():
        return least, grown
    radius, enough = 0, limit + 1  # Too small, and large enough.
    while enough - radius > 1:
        # A stride past half the radius would need pixels outside the rectangle.
        stride = min(radius // 2 + 1, _LONGEST_STRIDE, max((enough - radius) // 2, 1))
        if radius < least:
            stride = min(stride, least - radius)
        if not _grow(grown, trial, source, height, stride):
            grown, trial = trial, grown
            radius += stride
        elif radius + stride <= least:
            return least, grown
        else:
            enough = radius + stride
    return enough, grown


@njit(cache=True, nogil=True)
def _grow(old: Words, new: Words, source: Words, height: int, stride: int) -> bool:
    """Write `old` grown by `stride` to `new`, and say whether that covers the source."""
    pitch = height + _LONGEST_STRIDE
    shift, carry = np.uint64(stride), np.uint64(64 - stride)
    uncovered = np.uint64(0)
    for start in range(pitch, len(old) - pitch, pitch):
        # Slices with one index let the compiler use vector instructions.
        here, above, below = old[start:], old[start - stride :], old[start + stride :]
        west, east, wanted, out = old[start - pitch :], old[start + pitch :], source[start:], new[start:]
        for y in range(height):
            word = here[y]
            word |= word << shift | word >> shift | west[y] >> carry | east[y] << carry | above[y] | below[y]
            out[y] = word
            uncovered |= wanted[y] & ~word
    return bool(uncovered == 0)
