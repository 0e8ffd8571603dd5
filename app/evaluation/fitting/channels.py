"""The trials of each channel but paper, as measures of which the first is the score of the shape."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from app.domain.profiles.specimen import Specimen
from app.evaluation.fitting.measurements import Rows, row_type
from app.evaluation.fitting.regression import scores_of
from app.evaluation.writers import Signature, Writer
from app.imaging.files.pad import write_strokes
from app.imaging.ink import Ink, Reading, UnusableImage
from app.imaging.pipeline import extract
from app.matching.ladder import Ladder
from app.synthetic.browsers import throttled
from app.synthetic.scans import coarsely

_COARSE_GENUINE, _COARSE_FORGED = 20, 12  # Of each writer's. More would add little but time.
_WIDTHS = 250, 700  # Of a signature on a phone and on a large screen, in pixels.


def on_shape(shape: Rows, paper: Ladder, motion: Rows | None = None) -> Rows:
    scores = np.empty(len(shape))
    for count in np.unique(shape["references"]).tolist():
        chosen = shape["references"] == count
        scores[chosen] = scores_of(shape[chosen], paper.tier(count).fusion)
    source = shape if motion is None else motion
    rows = np.zeros(len(shape), row_type(1 if motion is None else 1 + motion["measures"].shape[1]))
    for field in ("set", "writer", "kind", "references", "draw", "complexity"):
        rows[field] = source[field]
    rows["measures"][:, 0], rows["like_forgeries"], rows["smoother"] = -scores, np.nan, np.nan
    if motion is not None:
        rows["measures"][:, 1:], rows["usual"][:, 1:] = motion["measures"], motion["usual"]
        rows["like_forgeries"] = motion["like_forgeries"]
    return np.compress(~np.isnan(rows["measures"]).any(axis=1), rows)


def in_clearing(writer: Writer) -> Writer:
    """Their first signatures as clearing images and faxes."""
    rng = _own_chance(writer)
    shorter = replace(writer, genuine=writer.genuine[:_COARSE_GENUINE], forged=writer.forged[:_COARSE_FORGED])
    return _changed(shorter, lambda ink: coarsely(ink, rng))


def in_a_browser(writer: Writer) -> Writer:
    """Their signatures as signature_pad sends them by default, on screens of several sizes."""
    rng = _own_chance(writer)

    def sent(ink: Ink) -> Ink:
        assert ink.trace
        try:
            return extract(write_strokes(throttled(ink.trace, rng.uniform(*_WIDTHS))), Reading()).signatures[0].ink
        except UnusableImage:
            return ink

    return _changed(writer, sent)


def _changed(writer: Writer, change: Callable[[Ink], Ink]) -> Writer:
    def each(signatures: Sequence[Signature]) -> list[Signature]:
        return [Signature(Specimen.of(change(one.specimen.ink))) for one in signatures]

    return replace(writer, genuine=each(writer.genuine), forged=each(writer.forged))


def _own_chance(writer: Writer) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(f"{writer.set}/{writer.name}".encode()))
