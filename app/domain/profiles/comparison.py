"""Signatures compared with one another, with no account (Wojcik and Comte, section 3 and figure 1)."""

from collections.abc import Sequence
from itertools import combinations

from pydantic import BaseModel, Field

from app.matching.manhattan import directed
from app.matching.pattern import Pattern


class Point(BaseModel):
    """In pixels at 300 dpi from the signature's centre of mass; y grows downwards."""

    x: int
    y: int


class DirectedDistance(BaseModel):
    distance: int
    source: Point = Field(description="The ink pixel that is farthest from the other signature.")
    target: Point = Field(description="The other signature's pixel nearest to it.")


class Pair(BaseModel):
    first: int = Field(description="Images are counted from 0, in the order sent.")
    second: int
    forward: DirectedDistance
    backward: DirectedDistance
    maximum: int = Field(description="D, by formula 3.3.")
    sum: int = Field(description="By formula 3.4.")


def compare(patterns: Sequence[Pattern]) -> list[Pair]:
    pairs = []
    for (i, first), (j, second) in combinations(enumerate(patterns), 2):
        forward, backward = _directed(first, second), _directed(second, first)
        both = forward.distance, backward.distance
        pairs.append(Pair(first=i, second=j, forward=forward, backward=backward, maximum=max(both), sum=sum(both)))
    return pairs


def odd_one_out(pairs: Sequence[Pair]) -> int | None:
    """The image farthest from the rest. Of three, that is the one left over by the nearest pair. None on a tie."""
    totals: dict[int, int] = {}
    for pair in pairs:
        for image in (pair.first, pair.second):
            totals[image] = totals.get(image, 0) + pair.maximum
    farthest = [image for image, total in totals.items() if total == max(totals.values())]
    return farthest[0] if len(farthest) == 1 else None


def _directed(source: Pattern, target: Pattern) -> DirectedDistance:
    distance, *ends = directed(source, target)
    start, end = (Point(x=x, y=y) for x, y in ends)
    return DirectedDistance(distance=distance, source=start, target=end)
