"""Long, nearly level, nearly straight lines, with the measures that tell a ruler's from a hand's."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from app.imaging.ink import Bitmap
from app.imaging.tracing import Floats, run_at, trace


@dataclass(frozen=True, eq=False)
class Line:
    """Runs along the rows of its bitmap. An upright line is one of the transposed bitmap."""

    start: int
    middle: Floats  # The row of its middle in each column from `start` on.
    slope: float
    thickness: float
    bend: float  # Root mean square distance from a straight line, in pixels.
    wobble: float  # The same from a smooth arc.
    seen: float  # The share of its length where it is alone: neither broken nor under other ink.
    broken: float  # The share where it is missing.
    breaks: int
    hanging: int  # Strokes that leave it downwards only, less those that leave it upwards only.

    @property
    def length(self) -> int:
        return len(self.middle)

    @property
    def end(self) -> int:
        return self.start + len(self.middle)

    @property
    def row(self) -> float:
        return float(self.middle[len(self.middle) // 2])

    @property
    def ends(self) -> tuple[tuple[float, float], ...]:
        return (self.start, float(self.middle[0])), (self.end, float(self.middle[-1]))

    def row_at(self, column: float) -> float:
        return self.row + self.slope * (column - (self.start + self.end) / 2)

    def covers(self, other: "Line") -> bool:
        shared = min(self.end, other.end) - max(self.start, other.start)
        return shared > 0.9 * other.length and all(abs(self.row_at(x) - y) <= 3 for x, y in other.ends)


def trace_lines(bitmap: Bitmap, shortest: int, thickest: int) -> list[Line]:
    lines = (Line(*_measure(bitmap, *traced)) for traced in trace(bitmap, shortest, thickest))
    return [line for line in lines if line.length >= shortest]


@njit(cache=True, nogil=True)
def _measure(
    bitmap: Bitmap, middles: Floats, thicknesses: Floats
) -> tuple[int, Floats, float, float, float, float, float, float, int, int]:
    """The fields of a `Line`, from its trace."""
    start, end = _true_extent(thicknesses)
    tally, broken, breaks, previous = np.zeros(int(thicknesses.max()) + 1), 0, 0, 1.0
    for thickness in thicknesses[start:end]:
        breaks, previous = breaks + (thickness == 0 and previous != 0), thickness
        tally[max(0, int(thickness))] += thickness > 0
        broken += thickness == 0
    # A stroke that grazes the line thickens it and shifts its middle, so those columns have no say.
    usual = int(tally.argmax())
    columns = np.array(
        [x for x in range(start, end) if thicknesses[x] > 0 and abs(thicknesses[x] - usual) <= 1 + usual // 8]
    )
    rows, centre = middles[columns], columns.mean()
    x, level = columns - centre, rows.mean()
    spread = max((x * x).sum(), 1.0)
    slope, lean = (x * rows).sum() / spread, (x * x * x).sum() / spread
    off_line = rows - level - slope * x
    arc = x * (x - lean) - spread / len(x)  # Orthogonal to the straight fit.
    bow = (arc * off_line).sum() / max((arc * arc).sum(), 1.0)
    along = np.arange(start, end) - centre
    middle = level + slope * along + bow * (along * (along - lean) - spread / len(x))
    bend, wobble = off_line.std(), (off_line - bow * arc).std()
    thickness, seen = thicknesses[columns].mean(), tally.sum() / len(middle)
    hanging = _hanging(bitmap, start, middle, usual)
    return start, middle, slope, thickness, bend, wobble, seen, broken / len(middle), breaks, hanging


@njit(cache=True, nogil=True)
def _true_extent(thicknesses: Floats) -> tuple[int, int]:
    """Past its end a trace may hop onto strokes and the feet of letters. Those stretches are short, and not alone."""
    stretches, begun, alone, most = [(0, 0, 0)][:0], 0, 0, 0
    for x in range(len(thicknesses) + 1):
        if x < len(thicknesses) and thicknesses[x] != 0:
            alone += thicknesses[x] > 0
            continue
        if alone:
            stretches.append((begun, x, alone))
        begun, alone, most = x + 1, 0, max(most, alone)
    start, end, long = len(thicknesses), 0, min(15 * thicknesses.max(), most / 3)
    for begun, ended, alone in stretches:
        is_dash = alone == ended - begun and alone >= min(10, most / 2)
        if is_dash or alone >= long:
            start, end = min(start, begun), ended
    return start, end


@njit(cache=True, nogil=True)
def _hanging(bitmap: Bitmap, start: int, middle: Floats, thickness: int) -> int:
    balance, up, down, reach = 0, False, False, 2 * thickness + 2
    for column, y in enumerate(middle):
        top, bottom = run_at(bitmap, start + column, y, reach)
        if bottom - top > thickness + 2:
            up, down = up or y - top >= reach - 1, down or bottom - y >= reach
        else:
            balance, up, down = balance + int(down) - int(up), False, False
    return balance
