"""Which accepted signatures a profile may learn by itself (Wojcik and Comte, section 10)."""

from app.domain.profiles.profile import Profile, template_of
from app.domain.profiles.specimen import Specimen
from app.domain.validations.verdict import judge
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
    return calibration.weigh(specimen.strokes, anchors).score >= calibration.thresholds(len(vouched)).reject
