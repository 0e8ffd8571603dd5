"""A derived profile as bytes, so that an account in no cache costs one row and no image work."""

import struct
import zlib
from itertools import accumulate, pairwise

import numpy as np
from pydantic import BaseModel

from app.domain.profiles.balls import Ball
from app.domain.profiles.profile import Profile, Sample, Templates, templates_of
from app.domain.profiles.specimen import Specimen
from app.domain.reasons import Reason
from app.domain.terms import Label, Method, Origin
from app.matching import dynamics, strokes
from app.matching.calibration import Calibration
from app.matching.pattern import Pattern
from app.matching.strokes.edges import Edges

_CODES = 1  # Raise it when the sketch or the pivots change.
_LAYOUT = 3  # Raise it when this file, or the rules for deriving a profile, change.
_LENGTH = struct.Struct("<I")


class _Entry(BaseModel):
    id: str
    label: Label
    origin: Origin
    rival_distance: int | None
    on_card: bool
    confirmed: bool
    edges: Edges | None
    place: tuple[int, int, int]  # The pattern's columns, left and top.


class _Contents(BaseModel):
    samples: list[_Entry]
    balls: tuple[Ball, ...]
    counted: tuple[int, ...]
    odd: tuple[int, ...]
    without_print: list[int]
    warnings: dict[Method, list[Reason]]
    sizes: list[int]


def recipe(calibration: Calibration) -> str:
    """Names everything, apart from the samples, that a stored profile depends on."""
    methods = f"{strokes.VERSION}/{dynamics.VERSION}"
    return f"{_CODES}/{_LAYOUT}/{methods}/{calibration.version}/{calibration.alpha}/{calibration.kappa}"


def encode_profile(profile: Profile) -> bytes:
    entries, parts = [], profile.templates.baselines
    for sample in profile.samples:
        specimen, (words, left, top) = sample.specimen, sample.specimen.pattern
        entries.append(
            _Entry.model_validate({**vars(sample), "edges": specimen.edges, "place": (len(words), left, top)})
        )
        packed_words = zlib.compress(words.data, 1)
        parts += [specimen.bitmap, specimen.digest, specimen.sketch, packed_words, specimen.strokes.to_bytes()]
    parts += [left.to_bytes() for left in profile.without_print.values()]
    contents = _Contents(
        samples=entries,
        balls=profile.balls,
        counted=profile.counted,
        odd=profile.odd,
        without_print=list(profile.without_print),
        warnings=profile.warnings,
        sizes=[len(part) for part in parts],
    )
    header = contents.model_dump_json().encode()
    return b"".join([_LENGTH.pack(len(header)), header, *parts])


def decode_profile(data: bytes) -> Profile:
    start = _LENGTH.size + _LENGTH.unpack_from(data)[0]
    contents = _Contents.model_validate_json(data[_LENGTH.size : start])
    parts = (data[a:b] for a, b in pairwise(accumulate(contents.sizes, initial=start)))
    baselines = [next(parts) for _ in Templates._fields]
    samples = []
    for entry in contents.samples:
        bitmap, digest, sketch, packed_words, features = (next(parts) for _ in range(5))
        columns, left, top = entry.place
        words = np.frombuffer(bytearray(zlib.decompress(packed_words)), np.uint64).reshape(columns, -1)
        specimen = Specimen(
            bitmap, digest, sketch, Pattern(words, left, top), strokes.Strokes.from_bytes(features), entry.edges
        )
        samples.append(Sample(specimen=specimen, **entry.model_dump(exclude={"place", "edges"})))
    references, forgeries = tuple(samples[: len(contents.balls)]), tuple(samples[len(contents.balls) :])
    without_print = {index: strokes.Strokes.from_bytes(next(parts)) for index in contents.without_print}
    templates = templates_of(references, contents.counted, without_print, forgeries, baselines)
    return Profile(
        references,
        forgeries,
        contents.balls,
        contents.counted,
        contents.odd,
        without_print,
        templates,
        contents.warnings,
    )
