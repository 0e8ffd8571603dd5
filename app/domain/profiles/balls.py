"""The radius of each reference's ball (Wojcik and Comte, section 9), from Manhattan distances alone."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

Distances = Sequence[Sequence[int]]


class Ball(NamedTuple):
    radius: int
    redundant: bool  # It lies inside another ball (9.4). It is kept, as that ball may shrink.


def sibling_radii(between: Distances, witnessed: Sequence[int]) -> list[int]:
    """Formula 9.1 among the distinct references that the bank witnessed or imported.

    Any other reference takes their median: it was added because it was unusual, and its own nearest sibling would
    give the strangest signature the largest ball.
    """
    own = {i: min((between[i][j] for j in witnessed if j != i), default=0) for i in witnessed}
    usual = statistics.median_low(own.values()) if own else 0
    return [own.get(i, usual) for i in range(len(between))]


def fit_balls(
    between: Distances, siblings: Sequence[int], factor: float, to_forgeries: Distances, rivals: Sequence[int | None]
) -> list[Ball]:
    """Each ball is as large as its ceiling allows, short of every forgery and of half-way to another customer."""
    radii = []
    for sibling, forgeries, rival in zip(siblings, to_forgeries, rivals, strict=True):
        bounds = [int(factor * sibling), *(distance - 1 for distance in forgeries)]
        if rival is not None:
            bounds.append((rival - 1) // 2)
        radii.append(max(min(bounds), 0))

    def inside(j: int, i: int) -> bool:
        return between[i][j] <= radii[i] - radii[j] and (radii[i] > radii[j] or i < j)

    return [Ball(radius, any(inside(j, i) for i in range(len(radii)))) for j, radius in enumerate(radii)]


def ball_score(distance: int, radius: int) -> float:
    """Not negative inside the ball, and near 1 at its centre."""
    return (radius - distance) / (radius + 1)
