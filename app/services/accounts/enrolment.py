"""Enrol a signatory from their signature card."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from pydantic import BaseModel, Field

from app.domain.errors import Conflict, Invalid
from app.domain.profiles.profile import MOST_AT_OPENING, Profile, Sample, derive, fix
from app.domain.profiles.specimen import Specimen
from app.domain.reasons import Reason
from app.domain.roles import Actor
from app.imaging.ink import Reading
from app.matching.calibration import Calibration
from app.services.examiner import Examiner
from app.services.images.reading import read_samples
from app.services.profiles.look_alikes import link_look_alikes
from app.services.profiles.revision import NewSample, saving
from app.services.retries import OnCommit, nothing_more
from app.storage.database import Connection
from app.storage.ids import new_id
from app.storage.ledger import Effect, Ledger
from app.storage.profiles.store import Enrolled
from app.storage.queries import images, signatories
from app.storage.vault import Cipher

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Card:
    references: Sequence[bytes]
    forgeries: Sequence[bytes] = ()
    readings: Sequence[Reading] = (Reading(),)  # One for each signature in every file.
    signatory_id: str | None = None
    name: str | None = None
    forged_by: str | None = None


class CardCheck(BaseModel):
    warnings: list[Reason] = Field(description="`subject_id` is the reference's place, such as `references[2]`.")


class Enrolment(NamedTuple):
    enrolled: Enrolled
    effect: Effect


def read_card(actor: Actor, card: Card) -> list[NewSample]:
    found = []
    for field, files in (("references", card.references), ("forgeries", card.forgeries)):
        _check_count(len(files) * len(card.readings), field)
        specimens: list[Specimen] = []
        for (index, data), reading in product(enumerate(files), card.readings):
            specimens += read_samples(data, reading, f"{field}[{index}]")
            _check_count(len(specimens), field)
        if field == "references":
            found += [NewSample(specimen, "genuine", "witnessed", actor.person) for specimen in specimens]
        else:
            forger = card.forged_by or actor.person
            found += [NewSample(s, "forged", "clerk_forgery", actor.person, made_by=forger) for s in specimens]
    return found


def check_card(calibration: Calibration, actor: Actor, card: Card) -> CardCheck:
    profile = _first_profile(calibration, [new.as_sample() for new in read_card(actor, card)])
    places = {reference.id: f"references[{index}]" for index, reference in enumerate(profile.references)}
    warnings = profile.warnings["strokes"]
    return CardCheck(warnings=[w.model_copy(update={"subject_id": places.get(w.subject_id or "")}) for w in warnings])


def enrolling(
    ledger: Ledger,
    examiner: Examiner,
    actor: Actor,
    signatory_id: str | None,
    name: str | None,
    found: Sequence[NewSample],
) -> Enrolment:
    added = {new.as_sample(): new for new in found}
    enrolled = Enrolled(signatory_id or new_id("sig"), 1, Cipher(), _first_profile(examiner.calibration, list(added)))
    save = saving(ledger, examiner, actor, enrolled, "enrolment", {s: added[s] for s in enrolled.profile.samples})
    newest = max(new.added_at or ledger.now() for new in found if new.label == "genuine")
    row = {"id": enrolled.id, "name": name, "enrolled_at": ledger.now(), "newest_reference_at": newest}

    def effect(connection: Connection) -> None:
        if not signatories.add(connection, **row, profile_version=1, image_recipe=images.RECIPE):
            erased = signatories.find(connection, enrolled.id).erased_at
            state = "was erased, and an id is used once" if erased else "is already enrolled. Name them in the mandate"
            raise Conflict("signatory_exists", f"{enrolled.id} {state}.", "signatory_id")
        ledger.vault.keep(connection, enrolled.id, enrolled.cipher)
        save(connection)

    return Enrolment(enrolled, effect)


def enrol_signatory(
    ledger: Ledger, examiner: Examiner, actor: Actor, card: Card, on_commit: OnCommit[str] = nothing_more
) -> str:
    enrolled, effect = enrolling(ledger, examiner, actor, card.signatory_id, card.name, read_card(actor, card))
    with ledger.write() as connection:
        effect(connection)
        on_commit(connection, enrolled.id)
    after_enrolment(ledger, examiner, enrolled)
    return enrolled.id


def after_enrolment(ledger: Ledger, examiner: Examiner, enrolled: Enrolled) -> None:
    """Look for look-alikes at once, as the first cheque may come before the job that would. The job is the fallback."""
    examiner.profiles.remember(enrolled)
    try:
        link_look_alikes(ledger, examiner, enrolled, wait=False)
    except Exception as error:  # They are enrolled, and the answer must say so.
        _log.warning("the search for look-alikes is left to its job", extra={"cause": type(error).__name__})


def _check_count(count: int, field: str) -> None:
    if count > MOST_AT_OPENING:
        raise Invalid("too_many_samples", f"There are {count}; the most is {MOST_AT_OPENING}.", field)


def _first_profile(calibration: Calibration, samples: Sequence[Sample]) -> Profile:
    if not any(sample.label == "genuine" for sample in samples):
        raise Invalid("too_few_references", "At least one reference signature is needed.", "references")
    try:
        return derive(fix([], samples), calibration)
    except Conflict as conflict:
        raise Invalid(conflict.code, "A forgery is a copy of one of the references.", "forgeries") from None
