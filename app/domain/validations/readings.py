"""Two names with a wide space between them look like two signatures. Only the references can tell."""

from collections.abc import Sequence

from app.domain.profiles.evidence import weigh
from app.domain.profiles.profile import Profile
from app.domain.profiles.specimen import Specimen
from app.imaging.ink import Extraction, FoundSignature
from app.matching.calibration import Calibration


def likelier_reading(
    page: Extraction, profiles: Sequence[Profile], calibration: Calibration
) -> Sequence[FoundSignature]:
    """The whole line as one signature, if that is more like somebody's than any of its parts is."""
    if page.as_one is None:
        return page.signatures

    def likeness(found: FoundSignature) -> float:
        specimen = Specimen.of(found.ink)
        return max(weigh(specimen, profile, calibration).score for profile in profiles)

    return [page.as_one] if likeness(page.as_one) > max(map(likeness, page.signatures), default=0) else page.signatures
