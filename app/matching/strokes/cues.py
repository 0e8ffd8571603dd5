"""What is measured between a signature and a set of others. Every cue is a difference: lower is more alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from app.matching.fusion import Values
from app.matching.strokes.features import Strokes
from app.matching.strokes.pairing import Indices, Pairing, pair
from app.matching.strokes.skeleton import Floats
from app.matching.strokes.surroundings import VIEWS


class Meaning(NamedTuple):
    name: str
    agrees: str
    differs: str


CUES = (
    Meaning(
        "distinctive_strokes",
        "It has strokes that are peculiar to this signatory.",
        "Few of its strokes are peculiar to this signatory.",
    ),
    Meaning(
        "missing_strokes",
        "The references' own hooks, loops and turns are all there.",
        "Hooks, loops or turns that the references have are missing.",
    ),
    Meaning(
        "foreign_strokes",
        "Its strokes are more like the references' than like other people's writing.",
        "It has strokes that the references do not.",
    ),
    Meaning(
        "arrangement",
        "Its parts pair off with the references', each in its own place.",
        "Its parts do not pair off with the references': some are out of place.",
    ),
    Meaning(
        "shape",
        "The letters have their usual shapes, slant and proportions.",
        "The letters' shapes, slant or proportions differ from the references'.",
    ),
)
MEASURES = len(CUES) * len(VIEWS)

_CLEARLY = 0.07  # How much nearer than any common stroke a partner must be to count as peculiar to the writer.
_DILUTION = 1.5  # However many references differ, the likeness of a confirmed signature to itself must still tell.
_FAR = 0.2  # In spreads squared: a round trip that ends this far from its start counts as half lost.


class Comparison(NamedTuple):
    """A signature against one other."""

    costs: Floats  # Of its points in all views, one view after another.
    measures: Values  # (cues − 1, views): logarithms of all but the first cue, which takes all references together.

    @property
    def distance(self) -> float:
        return float(np.exp(self.measures[-1].mean()))


def compare(questioned: Strokes, other: Strokes, pairing: Pairing | None = None) -> Comparison:
    pairing = pairing or pair(questioned, other)
    measures = [
        _of_pair(ours.places, ours.rarity, *forward, theirs.places, theirs.rarity, *backward)
        for ours, theirs, (forward, backward) in zip(questioned.layers, other.layers, pairing, strict=True)
    ]
    return Comparison(np.concatenate([match.forward.cost for match in pairing]), np.log(measures).T)


def measure(questioned: Strokes, comparisons: Sequence[Comparison]) -> Values:
    """(MEASURES,): the logarithm of each cue in each view."""
    peculiar = _excess(questioned, _rarity(questioned) - _CLEARLY, _least(comparisons))
    each = np.array([comparison.measures for comparison in comparisons])
    return np.append(-np.log(peculiar + 0.005), np.minimum(each.mean(axis=0), each.min(axis=0) + _DILUTION))


def forgers_strokes(questioned: Strokes, references: Sequence[Comparison], forgeries: Sequence[Comparison]) -> float:
    """How much better the known forgeries explain its strokes than the references and common strokes do.

    A forgery that is unlike the signature explains nothing, and one more forgery can only raise the value.
    """
    otherwise = np.minimum(_rarity(questioned), _least(references))
    return float(np.log(_excess(questioned, otherwise, _least(forgeries)) + 0.002).mean())


def complexity(references: Sequence[Strokes]) -> Values:
    """Logarithms of the pen's path length, and of the rarity of its finest and its coarsest strokes."""
    views = [(strokes.layers[0].rarity, strokes.layers[-1].rarity) for strokes in references]
    each: Values = np.log(np.array([(len(fine), fine.mean(), coarse.mean()) for fine, coarse in views], float)).mean(0)
    return each


def _rarity(strokes: Strokes) -> Floats:
    return np.concatenate([layer.rarity for layer in strokes.layers])


def _least(comparisons: Sequence[Comparison]) -> Floats:
    least: Floats = np.array([comparison.costs for comparison in comparisons]).min(axis=0)
    return least


def _excess(strokes: Strokes, first: Floats, second: Floats) -> Values:
    """(views,): the mean over the points of how far the first exceeds the second, where it does."""
    counts = np.array([len(layer.rarity) for layer in strokes.layers])
    means: Values = np.add.reduceat(np.maximum(first - second, 0), np.cumsum(counts) - counts) / counts
    return means


@njit(cache=True, nogil=True, fastmath=True)
def _of_pair(
    places: Floats,
    rarity: Floats,
    partners: Indices,
    costs: Floats,
    other_places: Floats,
    other_rarity: Floats,
    other_partners: Indices,
    other_costs: Floats,
) -> tuple[float, float, float, float]:
    """The small constants keep the logarithms finite for a copy, and for a pair with nothing in common."""
    missing = 1 / (np.maximum(other_rarity - other_costs, 0).mean() + 0.01)
    foreign = (costs / (costs + rarity)).mean() + 0.001
    lost = (_lost(places, partners, other_partners) + _lost(other_places, other_partners, partners)) / 2 + 0.001
    return missing, foreign, lost, float(costs.mean() + other_costs.mean()) / 2 + 0.001


@njit(cache=True, nogil=True, fastmath=True)
def _lost(places: Floats, there: Indices, back: Indices) -> float:
    """The share of points whose partner's partner is somewhere else: none, if the match is one to one."""
    total = 0.0
    for start in range(len(places)):
        end = back[there[start]]
        gap = (places[start, 0] - places[end, 0]) ** 2 + (places[start, 1] - places[end, 1]) ** 2
        total += gap / (gap + _FAR)
    return total / len(places)
