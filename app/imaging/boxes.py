"""The rules and box round one signature, told apart from a signer's underline and a Hindi or Bengali headline."""

import math
from dataclasses import dataclass

import numpy as np

from app.imaging.bitmaps import pen_width, transposed
from app.imaging.ink import Bitmap
from app.imaging.lines import Line
from app.imaging.rules import PARALLEL, RULER_STRAIGHT, SHORTEST, Rules, is_headline, smooth_lines

SPANNING = 0.9  # Of all the ink on the page. A hand's lines rarely reach from end to end.
RIM = 0.06  # Of the page. A hand's straight lines mostly run through the writing, and a box's lie outside it.
MAX_SKEW = 0.05  # Three degrees. A steeper line must be exactly straight, or part of a box.
DASHED = 0.25  # The share of a line that is missing. A pen that skips loses less.


@dataclass(frozen=True, eq=False)
class _Suspect:
    """A straight line, and how it lies against the other ink."""

    line: Line
    upright: bool
    span: float  # Its share of the page's length.
    rim: int  # -1 along the top or left, 1 along the bottom or right, else 0.
    overhang: float  # The share of it that reaches past the writing.
    distance: float  # From the writing, in lengths of the writing's shorter side.
    low: bool  # Whether most of the writing is above it.
    like_pen: bool
    headline: bool

    @property
    def tilt(self) -> float:
        return -self.line.slope if self.upright else self.line.slope

    @property
    def slenderness(self) -> float:
        return self.line.length / self.line.thickness

    @property
    def true(self) -> bool:
        """As straight as print is once a sheet feeder has pulled it through."""
        return self.line.bend <= RULER_STRAIGHT + self.line.length / 1500


def find_box_rules(marks: Bitmap) -> Rules:
    """In marks that are cropped tight."""
    height, width = marks.shape
    thickest = 8 + max(height, width) // 150
    level = smooth_lines(marks, max(SHORTEST, width // 10), thickest)
    upright = smooth_lines(transposed(marks), max(SHORTEST, height // 5), thickest)
    lines = Rules(_long_or_at_rim(level, width, height), _long_or_at_rim(upright, height, width))
    if not lines:
        return lines
    suspects = _suspects(marks, lines)
    sure = [one for one in suspects if _is_rule(one) or any(_form_a_box(one, other) for other in suspects)]
    rules = [one for one in suspects if one in sure or any(_goes_with(one, rule) for rule in sure)]
    return Rules.distinct([one.line for one in rules if not one.upright], [one.line for one in rules if one.upright])


def _rim(line: Line, breadth: int) -> int:
    (_, first), (_, last) = line.ends
    reach = RIM * breadth + line.thickness
    return int(max(first, last) > breadth - reach) - int(min(first, last) < reach)


def _long_or_at_rim(lines: list[Line], extent: int, breadth: int) -> list[Line]:
    return [line for line in lines if line.length >= min(extent / 2, 60 * line.thickness) or _rim(line, breadth)]


def _suspects(marks: Bitmap, lines: Rules) -> list[_Suspect]:
    writing = lines.erased_from(marks)
    pen, (rows, columns) = pen_width(writing), (_inked_range(writing, axis) for axis in (1, 0))
    shorter_side = max(1, min(rows[1] - rows[0], columns[1] - columns[0]))

    def suspect(line: Line, upright: bool) -> _Suspect:
        along, across = (rows, columns) if upright else (columns, rows)
        breadth, extent = marks.shape[::-1] if upright else marks.shape
        beside = max(0, min(line.end, along[1]) - max(line.start, along[0]))
        distance = max(across[0] - line.row, line.row - across[1]) / shorter_side
        like_pen = 0.62 * pen < line.thickness < 1.6 * pen
        return _Suspect(
            line,
            upright,
            span=line.length / extent,
            rim=_rim(line, breadth),
            overhang=1 - beside / line.length,
            distance=distance,
            low=line.row > sum(across) / 2,
            like_pen=like_pen,
            headline=like_pen and not upright and is_headline(line, marks),
        )

    return [suspect(line, False) for line in lines.level] + [suspect(line, True) for line in lines.upright]


def _inked_range(writing: Bitmap, axis: int) -> tuple[int, int]:
    """Where nearly all the ink is: dust and the corners of a box do not count."""
    total = np.cumsum(writing.sum(axis=axis, dtype=np.int32))
    first, last = np.searchsorted(total, (0.01 * total[-1], 0.99 * total[-1]))
    return int(first), int(last)


def _is_rule(one: _Suspect) -> bool:
    """Whether no hand would draw it, by its own evidence."""
    line, slenderness = one.line, one.slenderness
    exact, alone = line.bend <= RULER_STRAIGHT, one.rim != 0 and line.seen + line.broken > 0.97
    outside = one.true and abs(line.slope) < MAX_SKEW and (one.low or one.rim != 0)
    if one.headline:
        return outside and one.overhang > 0.3 and slenderness > 110
    dashed = line.broken > DASHED and line.breaks >= 6 and line.seen > 0.6 * (1 - line.broken)
    if dashed and one.true and one.span > 0.6:
        return True
    if outside and alone and (one.distance > 0.4 or one.overhang > 0.3):
        return exact or slenderness >= 60
    if outside and line.bend <= 0.7 * RULER_STRAIGHT and min(one.span, line.seen) > 0.6 and slenderness >= 55:
        return True  # A line to sign on, with its label beside it.
    if one.span >= SPANNING and not one.like_pen:
        return slenderness >= 40
    if one.span >= SPANNING:
        return (exact and slenderness >= (35 if alone else 70)) or (
            outside and one.overhang > 0.25 and slenderness > 110
        )
    return exact and slenderness >= (130 if one.like_pen else 30 if alone else 90)


def _form_a_box(one: _Suspect, other: _Suspect) -> bool:
    """Whether they are opposite sides of a box, or two sides that meet at a corner."""
    slenderness, askew = one.slenderness + other.slenderness, abs(one.tilt - other.tilt)
    if (one.headline and not one.rim) or min(one.span, other.span) < 0.5 or askew > 3 * PARALLEL:
        return False
    if not all(side.rim or side.distance > 0 or side.slenderness > 60 for side in (one, other)):
        return False  # The stem of a letter that stands on a rule.
    square = one.true and other.true and askew <= 0.7 * PARALLEL
    if one.upright == other.upright:
        return square and one.rim * other.rim < 0 and slenderness >= 70
    reach = 0.16 * min(one.line.length, other.line.length) + 6 * one.line.thickness  # Corners are rounded or lost.
    meet = _meet(one.line, other.line, reach)
    return (meet and slenderness >= 130) or (square and slenderness >= (80 if one.rim and other.rim else 180))


def _meet(line: Line, across: Line, reach: float) -> bool:
    return any(math.hypot(x - u, y - v) <= reach for x, y in line.ends for v, u in across.ends)


def _goes_with(one: _Suspect, rule: _Suspect) -> bool:
    """Whether it was printed with a sure rule: less evidence will do then."""
    line, askew = one.line, abs(one.tilt - rule.tilt)
    if askew > PARALLEL or (one.headline and not one.rim):
        return False
    if one.upright == rule.upright and abs(rule.line.row_at(line.start) - line.middle[0]) <= 3:
        return True
    if one.upright != rule.upright and line.bend <= RULER_STRAIGHT and _meet(line, rule.line, 2 * line.thickness):
        return True
    if one.true and one.rim and (one.distance > 0 or one.span > 0.5 or one.slenderness > 40):
        return True
    if line.bend <= RULER_STRAIGHT and (one.distance > 0 or (one.low and not one.upright)) and one.span > 0.7:
        return True
    alike = abs(line.thickness - rule.line.thickness) <= 0.5 + 0.3 * rule.line.thickness
    unlike_a_hand = one.span >= SPANNING or (line.bend <= RULER_STRAIGHT and not one.like_pen)
    return alike and unlike_a_hand and one.slenderness >= 45
