"""Printed lines, and those of a cheque in particular."""

from dataclasses import dataclass

import numpy as np

from app.imaging.bitmaps import crop, transposed
from app.imaging.erasing import erase_line
from app.imaging.ink import Bitmap, Box
from app.imaging.lines import Line, trace_lines

# Distances from a straight line or an arc, in pixels. Rounding to whole pixels alone gives up to 0.29.
RULER_STRAIGHT = 0.32
NEARLY_STRAIGHT = 0.6
PARALLEL = 0.02  # In slope: about a degree.
SHORTEST = 30  # Pixels.
SHORTEST_FIELD = 0.17  # Of a cheque's width. A word's headline or a dash is shorter than a line to sign on.


@dataclass(frozen=True)
class Rules:
    level: list[Line]
    upright: list[Line]

    @classmethod
    def distinct(cls, level: list[Line], upright: list[Line]) -> "Rules":
        """A line whose thickness varies is traced several times. Its fullest trace is kept."""
        return cls(_distinct(level), _distinct(upright))

    def __len__(self) -> int:
        return len(self.level) + len(self.upright)

    @property
    def skew(self) -> float:
        """The slope of the print on the page."""
        return max(self.level, key=lambda line: line.length).slope if self.level else 0.0

    def erased_from(self, marks: Bitmap) -> Bitmap:
        if not self:
            return marks
        rest = marks.copy()
        for line in self.level:
            erase_line(rest, line)
        if not self.upright:
            return rest
        rest = transposed(rest)
        for line in self.upright:
            erase_line(rest, line)
        rest = transposed(rest)
        for line in self.level:  # Again, for the corners: there the upright sides looked like crossing strokes.
            erase_line(rest, line)
        return rest


def _distinct(lines: list[Line]) -> list[Line]:
    kept: list[Line] = []
    for line in sorted(lines, key=lambda line: -line.seen * line.length):
        if not any(other.covers(line) and line.thickness < other.thickness + 1 for other in kept):
            kept.append(line)
    return kept


def smooth_lines(marks: Bitmap, shortest: int, thickest: int) -> list[Line]:
    """Solid or dashed. A line that is often broken and often covered is the foot of a row of letters."""
    return [
        line
        for line in trace_lines(marks, shortest, thickest)
        if line.wobble <= NEARLY_STRAIGHT + line.length / 2500 and min(line.broken, 1 - line.seen - line.broken) < 0.15
    ]


def is_headline(line: Line, marks: Bitmap) -> bool:
    """Letters hang from it all along, and little is above it. Some writers do draw it with a ruler."""
    return line.hanging >= max(2, line.length / (45 * line.thickness)) and _ink_beside(line, marks, 1) > _ink_beside(
        line, marks, -1
    )


def _ink_beside(line: Line, marks: Bitmap, side: int) -> float:
    """The inked share of a strip just below (1) or above (-1) the line."""
    depth, clear = int(8 * line.thickness), line.thickness + 1
    row = line.middle.max() + clear if side > 0 else line.middle.min() - clear - depth
    strip = crop(marks, Box(line.start, max(int(row), -depth), line.length, depth))
    return int(np.count_nonzero(strip)) / (depth * line.length)


def find_cheque_rules(marks: Bitmap) -> Rules:
    """A cheque's rules may be short, but all lie square with the longest."""
    width = marks.shape[1]
    thickest = 4 + width // 200
    level = smooth_lines(marks, max(SHORTEST, width // 16), thickest)
    long = [line for line in level if line.length > 0.4 * width]
    skew = Rules(level, []).skew
    # Microprint, a worn scanner or a camera make all of a cheque's lines less true.
    ragged = max([RULER_STRAIGHT] + [1.3 * line.wobble for line in long])
    slack = 0.004 if abs(skew) < 0.003 and ragged == RULER_STRAIGHT else 0.01
    upright = [
        line
        for line in smooth_lines(transposed(marks), max(SHORTEST, width // 40), thickest)
        if line.wobble <= ragged and abs(line.slope + skew) <= PARALLEL
    ]

    def is_printed(line: Line) -> bool:
        askew = abs(line.slope - skew)
        if line.length < SHORTEST_FIELD * width:
            return askew <= slack and line.bend <= ragged and _ink_beside(line, marks, 1) < 0.04
        true = line.bend <= ragged + line.length / 2000 or line.length > 0.3 * width
        return askew <= 0.01 and true and (line.bend < RULER_STRAIGHT / 2 or not is_headline(line, marks))

    level = [line for line in level if line in long or is_printed(line)]
    return Rules.distinct(level, [line for line in upright if line.length > 0.15 * width or _joins(line, level)])


def _joins(line: Line, across: list[Line]) -> bool:
    """Whether both its ends are at rules, or one end is at a rule's end."""
    reach = 0.2 * line.length
    at_rule = [
        any(rule.start - reach <= x <= rule.end + reach and abs(rule.row_at(x) - y) <= reach for rule in across)
        for y, x in line.ends
    ]
    return all(at_rule) or any(
        np.hypot(x - u, y - v) <= reach for y, x in line.ends for rule in across for u, v in rule.ends
    )
