"""Find the customers who sign as this one does. Often they are one person under two ids."""

from collections.abc import Sequence

from sqlalchemy import Connection, select, update

from app.domain.profiles.specimen import Specimen
from app.domain.roles import SCHEDULER
from app.matching import strokes
from app.services.installation.bank import Bank
from app.storage.profiles.store import Enrolled
from app.storage.tables import look_alikes, signatories

_SHORTLIST = 8
_MISSES = 2  # After this many who sign otherwise, the rest of the shortlist will too.
_ALIKE = 0.5  # Of the reject threshold: a link made in error costs only a longer search for copies.


def find_look_alikes(bank: Bank, specimens: Sequence[Specimen], besides: str, wait: bool) -> dict[str, bool]:
    """Each other signatory who might have made these signatures, and whether the likeness is worth telling people."""
    if not bank.settings.copies_across_customers:
        return {}
    with bank.gallery.current(wait) as index:
        names, people = index.shortlist(specimens[0].sketch, _SHORTLIST), len(index)
    found, misses = {}, 0
    for other in bank.profiles.each(name for name in names if name != besides):
        template = other.profile.template
        score = max(strokes.weigh(specimen.strokes, template, bank.calibration).score for specimen in specimens)
        if score >= _ALIKE * bank.calibration.thresholds(len(template.references)).reject:
            found[other.id] = score >= bank.calibration.identification.certain(people)
        elif (misses := misses + 1) == _MISSES:
            break
    return found


def link_look_alikes(bank: Bank, enrolled: Enrolled, wait: bool) -> None:
    """From now on a copy is looked for among their signatures too, in both directions."""
    references = enrolled.profile.references
    newest_and_oldest = [reference.specimen for reference in dict.fromkeys([references[-1], references[0]])]
    if not (found := find_look_alikes(bank, newest_and_oldest, enrolled.id, wait)):
        return
    with bank.database.write() as connection:
        living = _locked_and_living(connection, [enrolled.id, *found])
        if enrolled.id not in living or not (others := [name for name in found if name in living]):
            return
        pairs = [pair for name in others for pair in ((enrolled.id, name), (name, enrolled.id))]
        links = [{"signatory_id": one, "other_id": other} for one, other in pairs]
        connection.execute(bank.database.upsert(look_alikes).on_conflict_do_nothing(), links)
        unflagged = update(signatories).filter_by(id=enrolled.id, resembles=None)
        if (twin := next(filter(found.get, others), None)) and connection.execute(
            unflagged, {"resembles": twin}
        ).rowcount:
            bank.record(connection, SCHEDULER, "signatory.flagged", None, enrolled.id, resembles=twin)


def linked_to(connection: Connection, signatory_id: str) -> list[str]:
    return list(connection.scalars(select(look_alikes.c.other_id).filter_by(signatory_id=signatory_id)))


def _locked_and_living(connection: Connection, names: list[str]) -> set[str]:
    query = select(signatories.c.id).where(signatories.c.id.in_(names)).filter_by(erased_at=None)
    return set(connection.scalars(query.order_by(signatories.c.id).with_for_update(key_share=True)))
