"""Compile or load every kernel before the service is ready, so that no request pays for it."""

from dataclasses import replace

import cv2
import numpy as np

from app.domain.profiles.comparison import compare
from app.domain.profiles.profile import Sample, derive
from app.domain.profiles.specimen import Specimen
from app.domain.validations.verdict import judge
from app.imaging import pipeline
from app.imaging.files.pad import write_strokes
from app.imaging.files.png import to_png
from app.imaging.ink import Reading, Trace
from app.matching import copies
from app.matching.calibration import Calibration
from app.matching.overlay import overlay
from app.matching.search.directed import discriminations
from app.matching.search.index import Index
from app.matching.search.thumbnail import thumbnail
from app.storage.profiles.codec import decode_profile, encode_profile
from app.storage.profiles.store import profile_codes


def warm_up(calibration: Calibration) -> None:
    pipeline.warm_up()
    first, second, forged, questioned = (_loops(turns) for turns in (7, 8, 9, 10))
    samples = [Sample("1", "genuine", "witnessed", first), Sample("2", "genuine", "witnessed", second)]
    fresh = derive([*samples, Sample("3", "forged", "clerk_forgery", forged)], calibration)
    for profile in (fresh, decode_profile(encode_profile(fresh))):
        judge(questioned, profile, "strokes", calibration)
    index = Index()
    index.put("1", profile_codes(fresh))
    index.shortlist(questioned.sketch, 1)
    index.floors(questioned.pattern)
    compare([first.pattern, second.pattern])
    copies.find_original(first.strokes, first.ink, [copies.Earlier(first.landmarks, lambda: first.ink)])
    copies.without_shared_print([first.ink.pixels] * 2, [first.strokes] * 2)
    on_pad, again = (_loops(turns, on_pad=True) for turns in (7, 8))
    judge(again, derive([Sample("1", "genuine", "witnessed", on_pad)], calibration), "strokes", calibration)
    on_pad.original_among([replace(on_pad, digest=b"")])
    overlay(first.ink.pixels, second.ink.pixels)
    thumbnails = thumbnail(first.ink.pixels)[None]
    discriminations(thumbnails, thumbnails, "l1")


def _loops(turns: int, on_pad: bool = False) -> Specimen:
    angle = np.linspace(0, 2 * np.pi * turns, 400)
    points = np.stack(
        [60 + angle * 60 / turns + 30 * np.cos(angle), 90 + 60 * np.sin(angle) * np.cos(angle / 9)], axis=1
    )
    if on_pad:
        strokes = write_strokes(Trace.of([np.column_stack([points, 100 * angle, np.sin(angle) ** 2])]))
        return Specimen.of(pipeline.extract(strokes, Reading()).signatures[0].ink)
    page = np.zeros((180, 500), np.uint8)
    cv2.polylines(page, [points.astype(np.int32)], False, (1,), 2)
    return Specimen.of(pipeline.extract(to_png(page > 0, 400), Reading()).signatures[0].ink)
