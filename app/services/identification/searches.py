"""Three ways to find the signer among all customers."""

from typing import NamedTuple

import numpy as np

from app.domain.errors import Conflict
from app.domain.profiles.specimen import Specimen
from app.matching.manhattan import UNLIMITED, distance
from app.matching.pattern import Pattern
from app.matching.search.directed import MOST_REFERENCES, Enumeration, Measure, Plan
from app.matching.search.thumbnail import thumbnail
from app.services.examiner import Examiner
from app.storage.profiles.store import Enrolled

SHORTLIST = 48
CANDIDATES = 5
_AT_A_TIME = 8
_STRANGERS_STOPPED = 0.01  # The share of references that lie under the stopping threshold of another person's.


class Hit(NamedTuple):
    signatory_id: str
    score: float
    sample_id: str
    distance: float
    inside_ball: bool | None = None


class Found(NamedTuple):
    hits: list[Hit]  # Best first.
    checked: int
    references: int
    threshold: float | None = None  # What the first needs, where the scores are those of `strokes`.


def by_shortlist(examiner: Examiner, specimen: Specimen) -> Found:
    """Down the shortlist, a few people at a time, until somebody matches beyond doubt."""
    with examiner.gallery.current() as index:
        ids, people, references = index.shortlist(specimen.sketch, SHORTLIST), len(index), index.references
    hits: list[Hit] = []
    checked, matching = 0, examiner.calibration.identification
    for enrolled in examiner.profiles.each(ids):
        profile = enrolled.profile
        evidence = examiner.calibration.weigh(specimen.strokes, profile.template)
        nearest = profile.references[profile.counted[evidence.nearest]]
        hits.append(Hit(enrolled.id, evidence.score, nearest.id, evidence.distances[evidence.nearest]))
        hits.sort(key=lambda hit: -hit.score)
        checked += len(profile.counted)
        if len(hits) % _AT_A_TIME == 0 and hits[0].score >= matching.certain(people):
            break
    threshold = matching.threshold(people, hits[1].score if len(hits) > 1 else None)
    return Found(hits[:CANDIDATES], checked, references, threshold)


def by_hausdorff(
    examiner: Examiner, pattern: Pattern, count: int = 3, besides: str | None = None, wait: bool = False
) -> Found:
    """Exactly the nearest people. Each is looked at only while their lower bound could still beat those found."""
    with examiner.gallery.current(wait) as index:
        floors, references = index.floors(pattern), index.references
    hits: list[Hit] = []
    checked, seen = 0, {besides, None}
    for row in np.argsort(floors.floors, kind="stable"):
        limit = int(hits[-1].distance) if len(hits) == count else UNLIMITED
        if floors.floors[row] >= limit:
            break
        if (owner := index.owner(int(floors.owners[row]))) is None or owner in seen:
            continue
        seen.add(owner)
        for enrolled in examiner.profiles.each([owner]):
            hits = sorted([*hits, *_nearest_reference(enrolled, pattern, limit)], key=lambda hit: hit.distance)[:count]
            checked += len(enrolled.profile.references)
    return Found(hits, checked, references)


def by_enumeration(examiner: Examiner, specimen: Specimen, measure: Measure) -> Found:
    with examiner.gallery.current() as index:
        ids, references, built = index.owners(), index.references, examiner.gallery.derived
    if references > MOST_REFERENCES:
        message = (
            f"`directed` takes up to {MOST_REFERENCES:,} references, and there are {references:,}. Use `shortlist`."
        )
        raise Conflict("gallery_too_large", message, "search")
    if not ids:
        return Found([], 0, 0)
    if measure not in built:
        built[measure] = _enumeration(examiner, ids, measure)
    enumeration, owners, threshold = built[measure]
    rng = np.random.default_rng(int.from_bytes(specimen.digest[:8]))  # The same image gets the same answer.
    search = enumeration.search(thumbnail(specimen.ink.pixels), threshold, rng, Plan())
    hits: dict[str, Hit] = {}
    for reference, rho in zip(search.checked.tolist(), search.distances.tolist(), strict=True):
        signatory_id, sample_id = owners[reference]
        hits.setdefault(signatory_id, Hit(signatory_id, -rho, sample_id, rho))
    return Found(list(hits.values())[:CANDIDATES], len(search.checked), references)


def _nearest_reference(enrolled: Enrolled, pattern: Pattern, limit: int) -> list[Hit]:
    profile = enrolled.profile
    distances = [distance(pattern, reference.specimen.pattern, limit) for reference in profile.references]
    if (least := min(distances)) > limit:
        return []
    index = distances.index(least)
    # Any of the person's balls may hold it, not only the nearest reference's.
    inside = any(
        (known if known <= limit else distance(pattern, reference.specimen.pattern, ball.radius)) <= ball.radius
        for known, reference, ball in zip(distances, profile.references, profile.balls, strict=True)
    )
    return [Hit(enrolled.id, -float(least), profile.references[index].id, least, inside)]


def _enumeration(
    examiner: Examiner, ids: list[str], measure: Measure
) -> tuple[Enumeration, list[tuple[str, str]], float]:
    """The stopping threshold comes from the gallery itself: how near the nearest other person usually is."""
    owners, thumbnails = [], []
    for enrolled in examiner.profiles.each(ids):
        for reference in enrolled.profile.references:
            owners.append((enrolled.id, reference.id))
            thumbnails.append(thumbnail(reference.specimen.ink.pixels))
    enumeration = Enumeration(np.stack(thumbnails[:MOST_REFERENCES]), measure)
    people = np.unique([owner for owner, _ in owners], return_inverse=True)[1][:MOST_REFERENCES]
    if not people.any():  # One person: there is nobody to confuse them with, so their own spread must do.
        return enumeration, owners, float(enumeration.matrix.max())
    rivals = [row[people != person].min() for person, row in zip(people, enumeration.matrix, strict=True)]
    return enumeration, owners, float(np.quantile(rivals, _STRANGERS_STOPPED))
