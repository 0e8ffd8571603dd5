"""Fit the stroke vocabulary: a linear projection of the histograms, and the strokes that are common."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from sklearn.cluster import MiniBatchKMeans

from app.domain.errors import Invalid
from app.evaluation.writers import Writer
from app.matching.strokes.cues import Values
from app.matching.strokes.pairing import nearest
from app.matching.strokes.skeleton import Floats
from app.matching.strokes.surroundings import LENGTH, VIEWS, survey
from app.matching.strokes.vocabulary import Vocabulary, project, unit

DESCRIPTOR_SIZE = 64
COMMON_STROKES = 512
_SIGNATURES = 5  # Genuine ones of each writer.
_SHRINKAGE = 0.1  # Or directions in which nobody's strokes vary would be magnified without limit.
_PLACE_WEIGHT = 0.1
_POINTS_A_CENTRE = 20  # At the least, so that a centre is an average and not one person's stroke.


class Strokes(NamedTuple):
    """What one writer adds to the vocabulary. Each list has an entry for every view."""

    set: str
    histograms: list[Floats]  # A sample of them.
    variation: list[Values]  # (LENGTH, LENGTH): how the same stroke differs from one signature to the next.


def sample_strokes(writer: Writer) -> Strokes:
    surveys = [survey(signature.specimen.ink.pixels) for signature in writer.genuine[:_SIGNATURES]]
    sample = Strokes(writer.set, [], [])
    for view in range(len(VIEWS)):
        layers = [(one.places[view], one.histograms[view]) for one in surveys]
        variation = np.zeros((LENGTH, LENGTH))
        for (places, ours), (other_places, theirs) in pairwise(layers):
            partners = nearest(ours @ theirs.T, 1.0, places, other_places, _PLACE_WEIGHT).forward.number
            differences = ours - theirs[partners]
            variation += differences.T @ differences / len(ours) / (len(layers) - 1)
        sample.histograms.append(np.concatenate([histograms[::2] for _, histograms in layers]))
        sample.variation.append(variation)
    return sample


def fit_vocabulary(samples: Sequence[Strokes]) -> Vocabulary:
    if sum(len(sample.histograms[-1]) for sample in samples) < _POINTS_A_CENTRE * COMMON_STROKES:
        raise Invalid("too_little_data", "There are too few strokes to fit a vocabulary. It takes about 30 writers.")
    views = []
    for view in range(len(VIEWS)):
        histograms = np.concatenate([sample.histograms[view] for sample in samples])
        projection = _projection(histograms, np.mean([sample.variation[view] for sample in samples], axis=0))
        origin = histograms.mean(axis=0) @ projection
        clusters = MiniBatchKMeans(COMMON_STROKES, init="random", n_init=1, batch_size=4096, max_iter=8, random_state=0)
        centres = clusters.fit(project(histograms, projection, origin)).cluster_centers_
        views.append((projection, origin, unit(centres).T))
    # Rounded as the file is, so that what is measured with it now is what the service will load.
    return Vocabulary(*(np.array(arrays, np.float16).astype(np.float32) for arrays in zip(*views, strict=True)))


def _projection(histograms: Floats, variation: Values) -> Floats:
    """Fisher's discriminants: the directions in which strokes differ most, next to how one stroke varies."""
    steadied = variation + _SHRINKAGE * np.trace(variation) / LENGTH * np.eye(LENGTH)
    directions: Values = eigh(np.cov(histograms.T), steadied)[1][:, -DESCRIPTOR_SIZE:]
    return np.array(directions / np.abs(directions).max(), np.float32)
