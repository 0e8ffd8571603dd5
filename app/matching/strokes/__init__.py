"""The default method: the paper's set distance, on stroke points that know their surroundings."""

from app.matching.strokes.evidence import Cue, Evidence, weigh
from app.matching.strokes.features import Strokes, describe
from app.matching.strokes.template import Siblings, Template, build_template

VERSION = "strokes-3"  # Raise it when the features, the vocabulary or the measures change.

__all__ = ["VERSION", "Cue", "Evidence", "Siblings", "Strokes", "Template", "build_template", "describe", "weigh"]
