"""Find the customers who sign as this one does. Often they are one person under two ids."""

from collections.abc import Sequence

from app.domain.profiles.specimen import Specimen
from app.domain.roles import SCHEDULER
from app.services.examiner import Examiner
from app.storage.ledger import Ledger
from app.storage.profiles.store import Enrolled
from app.storage.queries import signatories

_SHORTLIST = 8
_MISSES = 2  # After this many who sign otherwise, the rest of the shortlist will too.
_ALIKE = 0.5  # Of the reject threshold: a link made in error costs only a longer search for copies.


def find_look_alikes(examiner: Examiner, specimens: Sequence[Specimen], besides: str, wait: bool) -> dict[str, bool]:
    """Each other signatory who might have made these signatures, and whether the likeness is worth telling people."""
    if not examiner.compares_customers:
        return {}
    with examiner.gallery.current(wait) as index:
        shortlist, people = index.shortlist(specimens[0].sketch, _SHORTLIST), len(index)
    found, misses, calibration = {}, 0, examiner.calibration
    for other in examiner.profiles.each(other_id for other_id in shortlist if other_id != besides):
        score = max(calibration.weigh(specimen.strokes, other.profile.template).score for specimen in specimens)
        if score >= _ALIKE * calibration.thresholds(len(other.profile.counted)).reject:
            found[other.id] = score >= calibration.identification.certain(people)
        elif (misses := misses + 1) == _MISSES:
            break
    return found


def link_look_alikes(ledger: Ledger, examiner: Examiner, enrolled: Enrolled, wait: bool) -> None:
    """From now on a copy is looked for among their signatures too, in both directions."""
    references = enrolled.profile.references
    newest_and_oldest = [reference.specimen for reference in dict.fromkeys([references[-1], references[0]])]
    if not (found := find_look_alikes(examiner, newest_and_oldest, enrolled.id, wait)):
        return
    with ledger.write() as connection:
        people = signatories.among(connection, [enrolled.id, *found], lock=True)
        if people[enrolled.id].erased_at or not (others := [one for one in found if not people[one].erased_at]):
            return
        signatories.link(connection, enrolled.id, others)
        if (likest := next(filter(found.get, others), None)) and not people[enrolled.id].resembles:
            signatories.change(connection, enrolled.id, resembles=likest)
            ledger.record(connection, SCHEDULER, "signatory.flagged", None, enrolled.id, resembles=likest)
