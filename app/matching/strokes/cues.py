"""What is measured between a signature and a set of others. Every cue is a difference: lower is more alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from app.matching.strokes.features import Strokes
from app.matching.strokes.pairing import Indices, Pairing
from app.matching.strokes.skeleton import Floats

Values = NDArray[np.float64]


class Meaning(NamedTuple):
    name: str
    agrees: str
    differs: str


CUES = (
    Meaning("pen_detail", "Small hooks and turns of the pen are this signatory's.", "Small hooks and turns differ."),
    Meaning("distinctive_strokes", "The unusual strokes are there.", "The unusual strokes are not the signatory's."),
    Meaning("letter_shapes", "The letters have their usual shapes.", "The letters are shaped differently."),
    Meaning("completeness", "Nothing of the references is missing.", "Parts of the references are missing."),
    Meaning("stroke_order", "The strokes pair off one to one.", "The strokes do not pair off one to one."),
)


def measure(questioned: Strokes, others: Sequence[Strokes], pairings: Sequence[Pairing]) -> Values:
    """The logarithm of each of CUES."""
    best = np.min([pairing.forward.cost for pairing in pairings], axis=0)
    gain = np.maximum(questioned.rarity - best, 0).mean(axis=1)
    each = [
        _of_pair(questioned.places, other.places, other.rarity, *pairing.forward, *pairing.backward)
        for other, pairing in zip(others, pairings, strict=True)
    ]
    return np.concatenate([-np.log(gain[:2] + 0.01), np.log(np.array(each) + 1e-4).mean(axis=0)])


def stroke_distance(pairing: Pairing) -> float:
    return float(pairing.forward.cost.mean() + pairing.backward.cost.mean()) / 2


@njit(cache=True, nogil=True, fastmath=True)
def _of_pair(
    places: Floats, other: Floats, rarity: Floats, index: Indices, cost: Floats, back_index: Indices, back_cost: Floats
) -> tuple[float, float, float]:
    shapes = (cost[2].mean() + back_cost[2].mean()) / 2
    missing = (back_cost[2] / (back_cost[2] + rarity[2])).mean()
    strays = (_strays(places, index[1], back_index[1]) + _strays(other, back_index[1], index[1])) / 2
    return float(shapes), float(missing), strays


@njit(cache=True, nogil=True, fastmath=True)
def _strays(places: Floats, there: Indices, back: Indices) -> float:
    """The share of points whose partner's partner is somewhere else."""
    total = 0.0
    for i in range(len(places)):
        j = back[there[i]]
        gap = (places[i, 0] - places[j, 0]) ** 2 + (places[i, 1] - places[j, 1]) ** 2
        total += gap / (gap + 0.02)
    return total / len(places)
