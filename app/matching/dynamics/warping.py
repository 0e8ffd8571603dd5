"""Dynamic time warping: which step of one signature answers to which of another."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.matching.strokes.skeleton import Floats

BAND = 0.25  # Of the longer signature: how far a step's partner may be from its own place.
_UNREACHED = np.float32(1e9)


@njit(cache=True, nogil=True, fastmath=True)
def warped(first: Floats, second: Floats, penalty: float) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The steps of each, paired off in order at the least Manhattan cost. To repeat a step costs `penalty`."""
    rows, columns, extra = first.shape[1], second.shape[1], np.float32(penalty)
    totals, reach = np.full((rows + 1, columns + 1), _UNREACHED), int(BAND * max(rows, columns)) + columns // rows + 2
    totals[0, 0], costs = 0, np.empty(columns, np.float32)
    for i in range(rows):
        start, end = max(0, i * columns // rows - reach), min(columns, i * columns // rows + reach + 1)
        band, above, here = costs[start:end], totals[i, start:], totals[i + 1, start:]
        band[:] = 0
        for channel in range(len(first)):
            value, others = first[channel, i], second[channel, start:end]
            for j in range(len(band)):
                band[j] += abs(value - others[j])
        for j in range(len(band)):
            here[j + 1] = band[j] + min(min(above[j], above[j + 1] + extra), here[j] + extra)
    ours, theirs, count = np.empty(rows + columns, np.int32), np.empty(rows + columns, np.int32), 0
    while rows and columns:
        ours[count], theirs[count], count = rows - 1, columns - 1, count + 1
        both, up, left = (
            totals[rows - 1, columns - 1],
            totals[rows - 1, columns] + extra,
            totals[rows, columns - 1] + extra,
        )
        rows, columns = rows - (both <= left or up <= left), columns - (both <= up or left < up)
    return ours[:count][::-1], theirs[:count][::-1]


@njit(cache=True, nogil=True, fastmath=True)
def differences(
    first: Floats, second: Floats, ours: NDArray[np.int32], theirs: NDArray[np.int32]
) -> NDArray[np.float64]:
    """(channels,): summed over the pairs, and shared among the steps of both."""
    sums = np.zeros(len(first))
    for channel in range(len(first)):
        for pair in range(len(ours)):
            sums[channel] += abs(first[channel, ours[pair]] - second[channel, theirs[pair]])
    sums /= first.shape[1] + second.shape[1]
    return sums
