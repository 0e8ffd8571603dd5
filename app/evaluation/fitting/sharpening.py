"""Adjust one view's linear projection, by gradient descent, until it parts genuine signatures from forgeries best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from app.matching.strokes.pairing import nearest
from app.matching.strokes.skeleton import Floats
from app.matching.strokes.vocabulary import unit

REFERENCES, QUESTIONED = 4, 3  # Of one writer in each step. As many forgeries as genuine signatures are questioned.
_STEPS = 1000
_POINTS = 64  # Of each questioned signature.
_RATE = 0.01  # Of the projection's own size, at each step.
_SOFTNESS = 0.05  # Rounds the corner at which a partner becomes nearer than any common stroke.
_STEEPNESS = 8.0


class Points(NamedTuple):
    places: Floats
    histograms: Floats


class Hand(NamedTuple):
    genuine: Sequence[Points]
    forged: Sequence[Points]


def sharpened(
    projection: Floats, mean: Floats, common: Floats, sets: Sequence[Sequence[Hand]], place_weight: float
) -> Floats:
    """`common` holds the histograms of the common strokes. The sets take turns, so that each counts equally."""
    rng, projection = np.random.default_rng(0), projection.copy()
    size, momentum, energy = np.sqrt((projection**2).mean()), np.zeros_like(projection), 0.0
    for step in range(_STEPS):
        hands = sets[step % len(sets)]
        slope = _slope(projection, mean, common, hands[int(rng.integers(len(hands)))], place_weight, rng)
        momentum, energy = 0.9 * momentum + 0.1 * slope, 0.99 * energy + 0.01 * float((slope**2).mean())
        rate = _RATE * size * min(1, 2 * (1 - step / _STEPS))
        projection -= np.float32(rate / np.sqrt(energy / (1 - 0.99 ** (step + 1)) + 1e-12)) * momentum
    return projection


def _slope(
    projection: Floats, mean: Floats, common: Floats, hand: Hand, place_weight: float, rng: np.random.Generator
) -> Floats:
    """The gradient of a logistic loss on each forgery's distinctive strokes against each genuine signature's."""
    genuine, forged = ([side[i] for i in rng.permutation(len(side))] for side in hand)
    questioned = [*genuine[REFERENCES:][:QUESTIONED], *forged[:QUESTIONED]]
    picks = [(one, rng.integers(len(one.places), size=_POINTS)) for one in questioned]
    asked = Points(*(np.concatenate([one[field][pick] for one, pick in picks]) for field in range(2)))
    known = Points(*map(np.concatenate, zip(*genuine[:REFERENCES], strict=True)))
    histograms = np.concatenate([asked.histograms, known.histograms, common]) - mean
    projected = histograms @ projection
    descriptors = unit(projected)
    count, start = len(asked.places), len(asked.places) + len(known.places)
    ours = descriptors[:count]

    partners, costs = nearest(ours @ descriptors[count:start].T, 1.0, asked.places, known.places, place_weight).forward
    partners, rivals = partners + count, (ours @ descriptors[start:].T).argmax(axis=1) + start
    margins = (1 - (ours * descriptors[rivals]).sum(axis=1) - costs) / _SOFTNESS
    peculiar = _SOFTNESS * np.logaddexp(0, margins).reshape(-1, _POINTS).mean(axis=1) + 0.01
    scores = np.log(peculiar)
    wrong = expit(1 - _STEEPNESS * (scores[:QUESTIONED, None] - scores[QUESTIONED:]))
    by_signature = np.concatenate([-wrong.sum(axis=1), wrong.sum(axis=0)]) / peculiar
    by_margin = (np.repeat(by_signature, _POINTS) * expit(margins)).astype(np.float32)[:, None]

    rows = np.concatenate([np.arange(count), partners, rivals])
    pulls = np.concatenate([descriptors[partners] - descriptors[rivals], ours, -ours]) * np.tile(by_margin, (3, 1))
    pulls -= descriptors[rows] * (pulls * descriptors[rows]).sum(axis=1, keepdims=True)  # Lengths stay at 1.
    slope: Floats = histograms[rows].T @ (pulls / np.linalg.norm(projected[rows], axis=1, keepdims=True))
    return slope
