"""Forgetting (Wojcik and Comte, 9.4 to 10): which references go when there are too many."""

from collections.abc import Mapping
from datetime import datetime

from app.domain.policy import Learning
from app.domain.profiles.profile import WITNESSED, Profile


def least_useful(profile: Profile, last_useful: Mapping[str, datetime], rules: Learning) -> list[str]:
    """The references to retire from a working set that is too large: those that were nearest longest ago."""
    by_use = sorted(profile.references, key=lambda reference: last_useful[reference.id])
    witnessed = [reference for reference in by_use if reference in profile.witnessed]
    # The last contest is the newest anchor, and its mistake would be made again without it.
    anchors = witnessed[-rules.keep_witnessed :] + [r for r in profile.references if r.origin == "contest"][-1:]
    spare = sorted((r for r in by_use if r not in anchors), key=lambda reference: reference.origin in WITNESSED)
    return [reference.id for reference in spare[: max(len(by_use) - rules.working_set, 0)]]
