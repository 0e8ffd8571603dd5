"""Put every writer through every trial that a calibration needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.evaluation.fitting.channels import in_a_browser, in_clearing
from app.evaluation.fitting.measurements import Measurements, Rows, draws, motion_rows, redescribed, shape_rows
from app.evaluation.fitting.vocabulary import fit_vocabulary, sample_strokes
from app.evaluation.progress import Track
from app.evaluation.writers import Writer, by_set
from app.matching.strokes.vocabulary import Vocabulary, shipped_vocabulary


class OnPaper(NamedTuple):
    vocabulary: Vocabulary
    clean: Measurements
    coarse: Measurements  # Clearing images and faxes, against clean references.


class OnPads(NamedTuple):
    """Row for row."""

    shape: Rows
    timing: Rows
    pressure: Rows


def measure_paper(writers: Sequence[Writer], new_vocabulary: bool, unseen_scripts: bool, track: Track) -> OnPaper:
    sets, samples = by_set(writers), []
    if new_vocabulary or unseen_scripts:
        samples = [
            sample_strokes(one) for one in track(writers, description="Sampling strokes") if len(one.genuine) > 1
        ]
    vocabulary = fit_vocabulary(samples) if new_vocabulary else shipped_vocabulary()
    familiar, unfamiliar = [], []
    for name, members in sets.items():
        familiar += _paper_rows(members, vocabulary if new_vocabulary else None, track, f"Matching {name}")
        if samples and len(sets) > 1:
            without = fit_vocabulary([one for one in samples if one.set != name])
            unfamiliar += _paper_rows(members, without, track, f"Matching {name}, held out")
    sides = (zip(*rows, strict=True) for rows in (familiar, unfamiliar or familiar))
    clean, coarse = (Measurements(*map(np.concatenate, both)) for both in zip(*sides, strict=True))
    return OnPaper(vocabulary, clean, coarse)


def measure_pads(writers: Sequence[Writer], track: Track) -> OnPads:
    """Half of the writers present their signatures from a browser with its default settings."""
    rows = []
    for name, members in by_set(writers).items():
        for number, writer in enumerate(track(members, description=f"Matching {name}")):
            drawn = list(draws(writer, members, in_a_browser(writer) if number % 2 else None))
            rows.append(
                (shape_rows(writer, drawn), motion_rows(writer, drawn, False), motion_rows(writer, drawn, True))
            )
    return OnPads(*map(np.concatenate, zip(*rows, strict=True)))


def _paper_rows(
    members: list[Writer], vocabulary: Vocabulary | None, track: Track, note: str
) -> list[tuple[Rows, Rows]]:
    if vocabulary:
        members = [redescribed(writer, vocabulary) for writer in members]
    rows = []
    for writer in track(members, description=note):
        coarse = redescribed(in_clearing(writer), vocabulary) if vocabulary else in_clearing(writer)
        first_draws = [draw for draw in draws(writer, [writer], coarse) if not draw.number]
        rows.append((shape_rows(writer, list(draws(writer, members))), shape_rows(writer, first_draws)))
    return rows
