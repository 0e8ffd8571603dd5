"""The default method: the paper's set distance, on stroke points that know their surroundings."""

from app.matching.strokes.cues import MEASURES
from app.matching.strokes.evidence import Evidence, weigh
from app.matching.strokes.features import Strokes, describe
from app.matching.strokes.template import Siblings, Template, build_template

VERSION = "strokes-3"  # Raise it when the features, the vocabulary or the measures change.

__all__ = ["MEASURES", "VERSION", "Evidence", "Siblings", "Strokes", "Template", "build_template", "describe", "weigh"]
