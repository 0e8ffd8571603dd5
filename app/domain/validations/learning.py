"""Which accepted signatures a profile may learn by itself (Wojcik and Comte, section 10)."""

from app.domain.profiles.evidence import weigh
from app.domain.profiles.profile import Profile, derive
from app.domain.profiles.specimen import Specimen
from app.domain.validations.verdict import judge
from app.matching.calibration import Calibration

_CONFIDENCE = 5  # A signature is learned at a false-accept rate this many times lower than it is accepted at.


def worth_learning(specimen: Specimen, profile: Profile, calibration: Calibration) -> bool:
    """It must be a confident match today, new ink, and anchored."""
    verdict = judge(specimen, profile, "strokes", calibration, calibration.false_accept_rate / _CONFIDENCE)
    is_new = specimen.original_among([reference.specimen for reference in profile.references]) is None
    return verdict.decision == "accept" and is_new and is_anchored(specimen, profile, calibration)


def is_anchored(specimen: Specimen, profile: Profile, calibration: Calibration) -> bool:
    """The references that people vouched for do not reject it. Else a patient forger could walk the profile away."""
    vouched = [one for index in profile.counted if (one := profile.references[index]).origin != "learned"]
    if not vouched:
        return False
    anchors = profile if len(vouched) == len(profile.counted) else derive([*vouched, *profile.forgeries], calibration)
    weighed = weigh(specimen, anchors, calibration)
    return weighed.score >= weighed.thresholds.reject
