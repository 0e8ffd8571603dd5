"""Enrol a signatory, and open an account."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app.domain.accounts.mandate import Mandate
from app.domain.errors import Conflict, Invalid
from app.domain.profiles.profile import FEWEST_REFERENCES, MOST_AT_OPENING, Profile, Sample, derive, fix
from app.domain.roles import Actor, Permission
from app.domain.terms import Method, Reason
from app.imaging.ink import Reading
from app.services.accounts.authority import authorising, check_enough_references, check_not_ended
from app.services.accounts.signatories import SignatoryProfile, read_signatory, signatory_row
from app.services.accounts.viewing import Account, read_account
from app.services.images.reading import read_sample
from app.services.installation.bank import Bank
from app.services.profiles.look_alikes import link_look_alikes
from app.services.profiles.revision import Effect, NewSample, saving
from app.services.retries import OnCommit, nothing_more, until_fresh
from app.storage.profiles.store import Enrolled
from app.storage.queries.images import RECIPE
from app.storage.tables import accounts, new_id, signatories
from app.storage.vault import Cipher

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Card:
    """A new signatory's signature card."""

    references: Sequence[bytes]
    forgeries: Sequence[bytes] = ()
    readings: Sequence[Reading] = (Reading(),)  # One for each signature in every file.
    signatory_id: str | None = None
    name: str | None = None
    forged_by: str | None = None


def read_card(actor: Actor, card: Card) -> list[NewSample]:
    found = []
    for field, files in (("references", card.references), ("forgeries", card.forgeries)):
        if (count := len(files) * len(card.readings)) > MOST_AT_OPENING:
            raise Invalid("too_many_samples", f"There are {count}; the most is {MOST_AT_OPENING}.", field)
        specimens = [read_sample(data, r, f"{field}[{i}]") for i, data in enumerate(files) for r in card.readings]
        if field == "references":
            found += [NewSample(specimen, "genuine", "witnessed", actor.person) for specimen in specimens]
        else:
            forger = card.forged_by or actor.person
            found += [NewSample(s, "forged", "clerk_forgery", actor.person, made_by=forger) for s in specimens]
    return found


class CardCheck(BaseModel):
    warnings: list[Reason] = Field(description="`subject_id` is the reference's place, such as `references[2]`.")


def check_card(bank: Bank, actor: Actor, card: Card) -> CardCheck:
    profile = _first_profile(bank, [new.as_sample() for new in read_card(actor, card)])
    places = {reference.id: f"references[{index}]" for index, reference in enumerate(profile.references)}
    warnings = profile.warnings["strokes"]
    return CardCheck(warnings=[w.model_copy(update={"subject_id": places.get(w.subject_id or "")}) for w in warnings])


def _first_profile(bank: Bank, samples: Sequence[Sample]) -> Profile:
    if not any(sample.label == "genuine" for sample in samples):
        raise Invalid("too_few_references", "At least one reference signature is needed.", "references")
    try:
        return derive(fix([], samples), bank.calibration)
    except Conflict as conflict:
        raise Invalid(conflict.code, "A forgery is a copy of one of the references.", "forgeries") from None


def enrolling(
    bank: Bank, actor: Actor, signatory_id: str | None, name: str | None, found: Sequence[NewSample]
) -> tuple[Enrolled, Effect]:
    added = {new.as_sample(): new for new in found}
    enrolled = Enrolled(signatory_id or new_id("sig"), 1, Cipher(), _first_profile(bank, list(added)))
    save = saving(
        bank, actor, enrolled, "enrolment", {sample: added[sample] for sample in enrolled.profile.samples}, []
    )
    newest = max(new.added_at or bank.now() for new in found if new.label == "genuine")
    row = {"id": enrolled.id, "name": name, "enrolled_at": bank.now(), "newest_reference_at": newest}

    def effect(connection: Connection) -> None:
        unless_taken = bank.database.upsert(signatories).on_conflict_do_nothing().returning(signatories.c.id)
        if connection.execute(unless_taken, {**row, "profile_version": 1, "image_recipe": RECIPE}).first() is None:
            erased = signatory_row(connection, enrolled.id).erased_at
            state = "was erased, and an id is used once" if erased else "is already enrolled. Name them in the mandate"
            raise Conflict("signatory_exists", f"{enrolled.id} {state}.", "signatory_id")
        bank.vault.keep(connection, enrolled.id, enrolled.cipher)
        save(connection)
        bank.jobs.enqueue(connection, "screen", signatory_id=enrolled.id)

    return enrolled, effect


def enrol_signatory(bank: Bank, actor: Actor, card: Card, on_commit: OnCommit[str] = nothing_more) -> SignatoryProfile:
    enrolled, effect = enrolling(bank, actor, card.signatory_id, card.name, read_card(actor, card))
    with bank.database.write() as connection:
        effect(connection)
        on_commit(connection, enrolled.id)
    _welcome(bank, enrolled)
    return read_signatory(bank, enrolled.id)


def _welcome(bank: Bank, enrolled: Enrolled) -> None:
    """Look for look-alikes at once, as the first cheque may come before the job that would. The job is the fallback."""
    bank.profiles.remember(enrolled)
    try:
        link_look_alikes(bank, enrolled, wait=False)
    except Exception as error:  # They are enrolled, and the answer must say so.
        _log.warning("the search for look-alikes is left to its job", extra={"cause": type(error).__name__})


def opening(
    bank: Bank, actor: Actor, account_id: str, method: Method, mandates: Sequence[Mandate], new: Sequence[Enrolled]
) -> tuple[Effect, Effect]:
    """The account's row, and its people's authority. The `new` among them are written between the two."""
    grants = [authorising(bank, account_id, method, mandate, new) for mandate in mandates]
    row = {
        "id": account_id,
        "method": method,
        "mandates": [mandate.model_dump(mode="json") for mandate in mandates],
        "opened_at": bank.now(),
        "opened_by": actor.person,
    }

    def create(connection: Connection) -> None:
        unless_taken = bank.database.upsert(accounts).on_conflict_do_nothing().returning(accounts.c.id)
        if connection.execute(unless_taken, row).first() is None:
            raise Conflict("account_exists", f"The account {account_id} already exists.", "account_id")

    def authorise(connection: Connection) -> None:
        for grant in grants:
            grant(connection)
        bank.record(connection, actor, "account.opened", account_id, method=method, mandates=row["mandates"])

    return create, authorise


def open_account(
    bank: Bank,
    actor: Actor,
    account_id: str,
    card: Card,
    method: Method = "strokes",
    mandate: Mandate | None = None,
    on_commit: OnCommit[str] = nothing_more,
) -> Account:
    """With references, a new signatory is enrolled and joins the mandate. Without, it names enrolled people."""
    if method != "strokes":
        actor.require(Permission.supervise)
    new, enrolments = [], []
    if card.references or card.forgeries or card.name or mandate is None:
        if len(card.references) * len(card.readings) < FEWEST_REFERENCES[method]:
            message = f"{method} needs {FEWEST_REFERENCES[method]} to {MOST_AT_OPENING} reference signatures."
            raise Invalid("too_few_references", message, "references")
        enrolled, enrol = enrolling(bank, actor, card.signatory_id, card.name, read_card(actor, card))
        check_enough_references(enrolled, method, "references")
        new, enrolments = [enrolled], [enrol]
    check_not_ended(bank, mandate := mandate or Mandate.any_one())
    joining = [enrolled.id for enrolled in new if enrolled.id not in mandate.signatories]
    terms = mandate.model_copy(update={"signatories": [*joining, *mandate.signatories]})

    def attempt() -> None:
        create, authorise = opening(bank, actor, account_id, method, [terms], new)
        with bank.database.write() as connection:
            for effect in (create, *enrolments, authorise):
                effect(connection)
            on_commit(connection, account_id)

    until_fresh(attempt)
    for enrolled in new:
        _welcome(bank, enrolled)
    return read_account(bank, account_id)
