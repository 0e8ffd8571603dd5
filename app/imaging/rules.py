"""Ruled lines and the sides of boxes, told apart from a signer's underline and from a Hindi or Bengali headline."""

from dataclasses import dataclass

import numpy as np

from app.imaging.bitmaps import crop, outline_length, transposed
from app.imaging.ink import Bitmap, Box
from app.imaging.lines import Line, erase_line, trace_lines

# Distances from a straight line or an arc, in pixels. Rounding to whole pixels alone gives up to 0.29.
RULER_STRAIGHT = 0.32
NEARLY_STRAIGHT = 0.6
SPANNING = 0.9  # Of all the ink on the page. A hand's lines rarely reach from end to end.
PARALLEL = 0.02  # In slope: about a degree.
SHORTEST = 30  # Pixels.


@dataclass(frozen=True)
class Rules:
    level: list[Line]
    upright: list[Line]

    @property
    def skew(self) -> float:
        """The slope of the print on the page."""
        return max(self.level, key=lambda line: line.length).slope if self.level else 0.0

    def erased_from(self, marks: Bitmap) -> Bitmap:
        if not self.level and not self.upright:
            return marks
        rest = marks.copy()
        for line in self.level:
            erase_line(rest, line)
        rest = transposed(rest)
        for line in self.upright:
            erase_line(rest, line)
        rest = transposed(rest)
        for line in self.level:  # Again, for the corners: there the upright sides looked like crossing strokes.
            erase_line(rest, line)
        return rest


def find_rules(marks: Bitmap) -> Rules:
    """The rules round a single signature, in marks that are cropped tight."""
    height, width = marks.shape
    thickest = 8 + max(height, width) // 150
    level = _candidates(marks, max(SHORTEST, width // 8), thickest)
    upright = _candidates(transposed(marks), max(SHORTEST, height // 4, width // 12), thickest)
    if not level and not upright:
        return Rules([], [])
    pen = _pen_beside(marks, level + upright)
    level = [line for line in level if not (_is_headline(line, marks) and _same_width(line, pen))]
    sure = Rules(
        [line for line in level if _is_rule(line, width, height, pen) or _has_corner(line, width, upright, height)],
        [line for line in upright if _is_rule(line, height, width, pen) or _has_corner(line, height, level, width)],
    )
    return Rules(
        [line for line in level if _goes_with(line, width, pen, sure.level, sure.upright)],
        [line for line in upright if _goes_with(line, height, pen, sure.upright, sure.level)],
    )


def find_cheque_rules(marks: Bitmap) -> Rules:
    """A cheque's rules may be short, but all lie square with the longest."""
    width = marks.shape[1]
    thickest = 4 + width // 200
    level = _candidates(marks, max(SHORTEST, width // 16), thickest)
    long = [line for line in level if line.length > 0.4 * width]
    skew = Rules(level, []).skew
    # Microprint, a worn scanner or a camera make all of a cheque's lines less true.
    ragged = max([RULER_STRAIGHT] + [1.3 * line.wobble for line in long])
    slack = 0.004 if abs(skew) < 0.003 and ragged == RULER_STRAIGHT else 0.01
    level = [
        line
        for line in level
        if line in long
        or (
            line.wobble <= (NEARLY_STRAIGHT if line.length > 0.3 * width else ragged)
            and abs(line.slope - skew) <= slack
            and not _is_headline(line, marks)
        )
    ]
    upright = [
        line
        for line in _candidates(transposed(marks), max(SHORTEST, width // 40), thickest)
        if line.wobble <= ragged
        and abs(line.slope + skew) <= PARALLEL
        and (line.length > 0.15 * width or _joins(line, level))
    ]
    return Rules(level, upright)


def _candidates(marks: Bitmap, shortest: int, thickest: int) -> list[Line]:
    """Smooth lines, solid or dashed. One that is often broken and often covered is the foot of a row of letters."""
    return [
        line
        for line in trace_lines(marks, shortest, thickest)
        if line.wobble <= NEARLY_STRAIGHT and min(line.broken, 1 - line.seen - line.broken) < 0.15
    ]


def _pen_beside(marks: Bitmap, lines: list[Line]) -> float:
    """The pen's width, which the lines themselves would distort."""
    straight = [line for line in lines if line.wobble <= RULER_STRAIGHT or line.seen > 0.97]
    area = np.count_nonzero(marks) - sum(line.seen * line.length * line.thickness for line in straight)
    length = outline_length(marks) / 2 - sum(line.seen * line.length for line in straight) * np.pi / 4
    return float(max(area, 1) / max(length, 1))


def _same_width(line: Line, pen: float) -> bool:
    return 0.62 * pen < line.thickness < 1.6 * pen


def _is_headline(line: Line, marks: Bitmap) -> bool:
    """Letters hang from it all along, and little is above it. Some writers do draw it with a ruler."""
    if line.hanging < max(2, line.length / (45 * line.thickness)):
        return False
    top, bottom = int(line.middle.min() - line.thickness), int(line.middle.max() + line.thickness) + 1
    depth = int(8 * line.thickness)
    above, below = (crop(marks, Box(line.start, row, line.length, depth)) for row in (max(top, 0) - depth, bottom))
    return np.count_nonzero(below) > np.count_nonzero(above)


def _is_rule(line: Line, extent: int, breadth: int, pen: float) -> bool:
    slenderness, span = line.length / line.thickness, line.length / extent
    at_rim = min(line.middle.min(), breadth - line.middle.max()) < 0.04 * breadth + line.thickness
    alone = at_rim and line.seen + line.broken > 0.97
    if not _same_width(line, pen):
        if span >= SPANNING:
            return slenderness >= 40
        return line.bend <= RULER_STRAIGHT and slenderness >= (30 if alone else 90)
    if span >= SPANNING:
        return line.bend <= RULER_STRAIGHT and slenderness >= (35 if alone else 70)
    return line.bend <= RULER_STRAIGHT and slenderness >= 130


def _has_corner(line: Line, extent: int, across: list[Line], breadth: int) -> bool:
    """Whether it and another long line meet, end to end and square, as two sides of a box do."""
    reach = 0.08 * min(extent, breadth) + 3 * line.thickness  # Corners are often rounded or lost.
    return line.length >= 0.6 * extent and any(
        other.length >= 0.6 * breadth
        and line.length / line.thickness + other.length / other.thickness >= 130
        and abs(line.slope + other.slope) <= 3 * PARALLEL
        and any(np.hypot(x - u, y - v) <= 2 * reach for x, y in line.ends for v, u in other.ends)
        for other in across
    )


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


def _goes_with(line: Line, extent: int, pen: float, along: list[Line], across: list[Line]) -> bool:
    """Whether it is a sure rule, or was printed with one: less evidence will do then."""
    slopes = [(rule, rule.slope) for rule in along] + [(rule, -rule.slope) for rule in across]
    alike = [
        rule
        for rule, slope in slopes
        if abs(line.slope - slope) <= PARALLEL and abs(line.thickness - rule.thickness) <= 0.5 + 0.3 * rule.thickness
    ]
    if not alike:
        return False
    if line.length >= SPANNING * extent or (line.bend <= RULER_STRAIGHT and not _same_width(line, pen)):
        return True
    in_line = any(rule in along and abs(rule.row_at(line.start) - line.middle[0]) <= 2 for rule in alike)
    return line in along or in_line or (line.bend <= RULER_STRAIGHT and _joins(line, across))
