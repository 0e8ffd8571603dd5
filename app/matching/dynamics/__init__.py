"""The second channel of evidence: how the pen moved, wherever a pad recorded it on both sides."""

from app.matching.dynamics.cues import MEASURES, compare
from app.matching.dynamics.evidence import Measured
from app.matching.dynamics.motion import Motion, describe
from app.matching.dynamics.template import Template, build_template

VERSION = "dynamics-1"  # Raise it when the motion or the measures change.

__all__ = ["MEASURES", "VERSION", "Measured", "Motion", "Template", "build_template", "compare", "describe"]
