"""One trace as the method sees it: the pen at even steps of time, and again at even steps along its path."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.imaging.ink import Trace
from app.matching.strokes.skeleton import Floats

STEP = 15.0  # Milliseconds: about what a browser sends by default.
MOST_STEPS = 400  # A slower signature is sampled less often, which bounds the work.
_FEWEST_INSTANTS, _BRIEFEST = 8, 100  # Fewer distinct times, or milliseconds, are a placeholder and no clock's.
_FEWEST_PRESSURES = 5  # A finger or a mouse gives one or two.
_AT_REST = 0.03  # Of the signature's extent. A browser drops the points of a pen that rests at a stroke's end.
_POINTS_AN_EXTENT, _FEWEST_POINTS, _MOST_POINTS = 10, 60, 300
# x and y, velocity, acceleration, speed, direction and its change. All but direction are first standardised.
_WEIGHTS = np.array([0.8, 0.8, 1, 1, 0.8, 0.8, 1, 1.4, 1.4, 0.8, 0.8], np.float32)
_DIRECTION, _SPEED, _PRESSURE = slice(7, 9), 6, 11
_PRESSURE_WEIGHT = 1.8


@dataclass(frozen=True, eq=False)
class Motion:
    in_time: Floats  # (channels, steps). The last channel is the pressure, if the pad sensed any.
    on_path: Floats  # (channels, points): place, direction and its change.
    speed: Floats  # (points,): along the path, in extents a second.
    pen_down: float  # Seconds.
    pen_up: float
    hesitation: float  # How much the speed changes from one step to the next, as a share of it.

    @property
    def has_pressure(self) -> bool:
        return len(self.in_time) > _PRESSURE

    @property
    def without_pressure(self) -> Floats:
        return self.in_time[:_PRESSURE]


def describe(trace: Trace) -> Motion | None:
    """None for strokes with no time. Nothing in it depends on the pad's size, or on where on it they signed."""
    times, ends = trace.points[:, 2], np.append(trace.starts[1:], len(trace.points))
    ticks = np.diff(times, prepend=np.float32(-1)) > 0
    if ticks.sum() < _FEWEST_INSTANTS or (times[ends - 1] - times[trace.starts]).sum() < _BRIEFEST:
        return None
    # A coarse clock gives several points one time. They are spread between its ticks.
    ticks[trace.starts] = ticks[ends - 1] = True
    points = trace.points.astype(np.float64)
    points[:, 2] = np.interp(np.arange(len(times)), np.flatnonzero(ticks), times[ticks])
    points[:, :2] /= trace.extent
    steps, pen_down, step = _sampled(points, trace.starts, ends)
    steps = np.ascontiguousarray(steps[:, :: 1 + steps.shape[1] // (2 * MOST_STEPS)])

    in_time = _standard(steps)
    in_time[_DIRECTION] = steps[_DIRECTION]
    in_time *= np.append(_WEIGHTS, _PRESSURE_WEIGHT)[:, None]
    speed = steps[_SPEED] + 1e-6
    travelled = np.cumsum(speed)
    count = int(np.clip(_POINTS_AN_EXTENT * travelled[-1], _FEWEST_POINTS, _MOST_POINTS))
    marks = np.linspace(travelled[0], travelled[-1], count)
    along = np.array([np.interp(marks, travelled, row) for row in (*steps[:2], *steps[_DIRECTION], speed)])
    on_path = np.vstack(
        [0.7 * _standard(along[:2]), 1.4 * along[2:4], 0.5 * _standard(np.gradient(along[2:4], axis=1))]
    )
    return Motion(
        in_time[: _PRESSURE + (len(np.unique(trace.points[:, 3])) >= _FEWEST_PRESSURES)].astype(np.float32),
        on_path.astype(np.float32),
        (along[4] * 1000 / step).astype(np.float32),
        pen_down / 1000,
        float(times[-1] - pen_down) / 1000,
        float(np.abs(np.diff(speed)).mean() / speed.mean()),
    )


def _standard(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((rows - rows.mean(axis=1, keepdims=True)) / (rows.std(axis=1, keepdims=True) + 1e-6))


@njit(cache=True, nogil=True)
def _sampled(
    points: NDArray[np.float64], starts: NDArray[np.int32], ends: NDArray[np.int64]
) -> tuple[NDArray[np.float64], float, float]:
    """(channels, steps), each stroke on its own; then the milliseconds of pen-down time, and of one step."""
    lasts, pen_down = ends - 1, 0.0
    for stroke, start in enumerate(starts):
        x, y = points[lasts[stroke], :2]
        while (
            lasts[stroke] > start
            and np.hypot(points[lasts[stroke] - 1, 0] - x, points[lasts[stroke] - 1, 1] - y) < _AT_REST
        ):
            lasts[stroke] -= 1
        pen_down += points[lasts[stroke], 2] - points[start, 2]
    step = max(STEP, pen_down / MOST_STEPS)
    counts = np.array([2 + int((points[lasts[n], 2] - points[starts[n], 2]) / step) for n in range(len(starts))])
    steps, at = np.empty((_PRESSURE + 1, counts.sum())), 0
    for stroke, start in enumerate(starts):
        own, out = points[start : lasts[stroke] + 1], steps[:, at : at + counts[stroke]]
        instants = own[0, 2] + step * np.arange(counts[stroke])
        for row, column in ((0, 0), (1, 1), (_PRESSURE, 3)):
            out[row] = _filtered(np.interp(instants, own[:, 2], own[:, column]), 0.25, 0.5, 0.25)
        for axis in range(2):
            out[2 + axis] = _filtered(out[axis], -0.5, 0, 0.5)
            out[4 + axis] = _filtered(out[2 + axis], -0.5, 0, 0.5)
        out[_SPEED] = np.hypot(out[2], out[3])
        for axis in range(2):
            out[7 + axis] = out[2 + axis] / (out[_SPEED] + 0.003)
            out[9 + axis] = _filtered(out[7 + axis], -0.5, 0, 0.5)
        at += counts[stroke]
    return steps, pen_down, step


@njit(cache=True, nogil=True)
def _filtered(values: NDArray[np.float64], before: float, own: float, after: float) -> NDArray[np.float64]:
    last, filtered = len(values) - 1, np.empty(len(values))
    for i in range(len(values)):
        filtered[i] = before * values[max(i - 1, 0)] + own * values[i] + after * values[min(i + 1, last)]
    return filtered
