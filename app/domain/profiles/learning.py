"""Continuous learning and forgetting (Wojcik and Comte, 9.4 to 10): which signatures come, and which go."""

from collections.abc import Mapping
from datetime import datetime

from app.domain.policy import Learning
from app.domain.profiles.profile import FOUNDING, Profile, template_of
from app.domain.profiles.specimen import Specimen
from app.domain.validations.verdict import judge
from app.matching import strokes
from app.matching.calibration import Calibration

_CONFIDENCE = 5  # A signature is learned at a false-accept rate this many times lower than it is accepted at.


def worth_learning(specimen: Specimen, profile: Profile, calibration: Calibration) -> bool:
    """It must be a confident match today, and no stranger to the references that people vouched for.

    Without that anchor, a patient forger could walk the profile away one accepted step at a time.
    """
    if (
        judge(specimen, profile, "strokes", calibration, calibration.false_accept_rate / _CONFIDENCE).decision
        != "accept"
    ):
        return False
    if specimen.original_among([reference.specimen for reference in profile.references]) is not None:
        return False
    vouched = [index for index in profile.counted if profile.references[index].origin != "learned"]
    if not vouched:
        return False
    anchors = template_of(profile.references, vouched, profile.forgeries)
    return strokes.weigh(specimen.strokes, anchors, calibration).score >= calibration.thresholds(len(vouched)).reject


def least_useful(profile: Profile, last_useful: Mapping[str, datetime], rules: Learning) -> list[str]:
    """The references to retire from a working set that is too large: those that were nearest longest ago."""
    by_use = sorted(profile.references, key=lambda reference: last_useful[reference.id])
    founders = [reference for reference in by_use if reference in profile.founders]
    # The last contest is the newest anchor, and its mistake would be made again without it.
    anchors = founders[-rules.keep_witnessed :] + [r for r in profile.references if r.origin == "contest"][-1:]
    spare = sorted((r for r in by_use if r not in anchors), key=lambda reference: reference.origin in FOUNDING)
    return [reference.id for reference in spare[: max(len(by_use) - rules.working_set, 0)]]
