"""Fit the stroke vocabulary: a linear projection of the histograms, and the strokes that are common."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from sklearn.cluster import MiniBatchKMeans

from app.domain.errors import Invalid
from app.evaluation.fitting.sharpening import QUESTIONED, REFERENCES, Hand, Points, sharpened
from app.evaluation.writers import Writer
from app.matching.fusion import Values
from app.matching.strokes.pairing import nearest
from app.matching.strokes.skeleton import Floats
from app.matching.strokes.surroundings import LENGTH, VIEWS, survey
from app.matching.strokes.vocabulary import Vocabulary, project

DESCRIPTOR_SIZE = 64
COMMON_STROKES = 512
_GENUINE, _FORGED = 10, 6  # Signatures of each writer. More would take memory and add little.
_SHRINKAGE = 0.1  # Or directions in which nobody's strokes vary would be magnified without limit.
_PLACE_WEIGHT = 0.1
_STRIDE = 4  # Neighbouring points say much the same.
_POINTS_A_CENTRE = 20  # At the least, so that a centre is an average and not one person's stroke.


class Sample(NamedTuple):
    set: str
    hands: list[Hand]  # One for each view.


def sample_strokes(writer: Writer) -> Sample:
    sides = writer.genuine[:_GENUINE], writer.forged[:_FORGED]
    surveys = [[survey(signature.specimen.ink.pixels) for signature in side] for side in sides]
    hands = [
        Hand(*([Points(one.places[view], one.histograms[view]) for one in side] for side in surveys))
        for view in range(len(VIEWS))
    ]
    return Sample(writer.set, hands)


def fit_vocabulary(samples: Sequence[Sample]) -> Vocabulary:
    views = [_fit_view(samples, view) for view in range(len(VIEWS))]
    # Rounded as the file is, so that what is measured with it now is what the service will load.
    return Vocabulary(*(np.array(arrays, np.float16).astype(np.float32) for arrays in zip(*views, strict=True)))


def _fit_view(samples: Sequence[Sample], view: int) -> tuple[Floats, Floats, Floats]:
    hands = [sample.hands[view] for sample in samples]
    strokes = [one.histograms[::_STRIDE] for hand in hands for one in hand.genuine]
    if sum(map(len, strokes)) < _POINTS_A_CENTRE * COMMON_STROKES:
        raise Invalid("too_little_data", "There are too few strokes for a vocabulary. It takes about 300 signatures.")
    histograms = np.concatenate(strokes)
    mean, projection = histograms.mean(axis=0), _projection(histograms, _variation(hands))
    sets: dict[str, list[Hand]] = {}
    for sample, hand in zip(samples, hands, strict=True):
        if len(hand.genuine) >= REFERENCES + QUESTIONED and hand.forged:
            sets.setdefault(sample.set, []).append(hand)
    if sets:
        common = _common(histograms, mean, projection)
        projection = sharpened(projection, mean, common, list(sets.values()), VIEWS[view].place_weight)
    origin = mean @ projection
    return projection, origin, project(_common(histograms, mean, projection), projection, origin).T


def _variation(hands: Sequence[Hand]) -> Values:
    """(LENGTH, LENGTH): how the same stroke differs from one signature to the next."""
    pairs = [pair for hand in hands for pair in pairwise(hand.genuine[: REFERENCES + 1])]
    variation = np.zeros((LENGTH, LENGTH))
    for (places, ours), (other_places, theirs) in pairs:
        partners = nearest(ours @ theirs.T, 1.0, places, other_places, _PLACE_WEIGHT).forward.number
        differences = ours - theirs[partners]
        variation += differences.T @ differences / len(ours)
    return variation / len(pairs)


def _common(histograms: Floats, mean: Floats, projection: Floats) -> Floats:
    """The mean histogram of each cluster of descriptors."""
    clusters = MiniBatchKMeans(COMMON_STROKES, init="random", n_init=1, batch_size=4096, max_iter=8, random_state=0)
    labels = clusters.fit_predict(project(histograms, projection, mean @ projection))
    # A cluster that is too small to be an average gives its place to a large one.
    sizes = np.bincount(labels, minlength=COMMON_STROKES)
    kept = np.where(sizes >= _POINTS_A_CENTRE, np.arange(COMMON_STROKES), sizes.argmax())
    return np.array([histograms[labels == label].mean(axis=0) for label in kept])


def _projection(histograms: Floats, variation: Values) -> Floats:
    """Fisher's discriminants: the directions in which strokes differ most, next to how one stroke varies."""
    steadied = variation + _SHRINKAGE * np.trace(variation) / LENGTH * np.eye(LENGTH)
    directions: Values = eigh(np.cov(histograms.T), steadied)[1][:, -DESCRIPTOR_SIZE:]
    return np.array(directions / np.abs(directions).max(), np.float32)
