"""Open accounts in bulk from the cards that a bank already has."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import select

from app.domain.accounts.mandate import Mandate
from app.domain.errors import Conflict, Invalid, Refusal, Stale
from app.domain.profiles.profile import MOST_AT_OPENING
from app.domain.profiles.specimen import Specimen
from app.domain.roles import Actor
from app.domain.terms import Method
from app.formats.archive import Archive
from app.formats.cards import AccountCard, CardHolder, CardImage, Entry, exported_ink, read_cards
from app.imaging.ink import Reading
from app.services.accounts.authority import check_enough_references
from app.services.accounts.enrolment import enrolling, opening
from app.services.images.reading import read_sample
from app.services.installation.bank import Bank
from app.services.profiles.revision import NewSample
from app.services.profiles.screening import make_exclusive, make_room_for
from app.services.retention.erasure import hold
from app.services.retries import until_fresh
from app.storage.tables import accounts, authorities, signatories


class Imported(BaseModel):
    account: str
    outcome: Literal["opened", "weak", "already_there", "failed"]
    code: str | None = None
    message: str | None = None


@dataclass(frozen=True)
class Importer:
    """Each account is one transaction, and those already there are passed over, so a run can simply be repeated."""

    bank: Bank
    actor: Actor
    archive: Archive
    method: Method = "strokes"
    reading: Reading = Reading()  # noqa: RUF009 (frozen)
    dry_run: bool = False

    def run(self) -> Iterator[Imported]:
        workers = self.bank.settings.workers
        with ThreadPoolExecutor(workers) as pool:
            ahead: deque[Future[Imported]] = deque()
            for entry in read_cards(self.archive):
                ahead.append(pool.submit(self._one, entry))
                if len(ahead) > 2 * workers:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)

    def _one(self, entry: Entry) -> Imported:
        name, card = entry
        try:
            if isinstance(card, Invalid):
                raise card
            return until_fresh(lambda: self._open(card))
        except Refusal as refusal:
            return Imported(account=name, outcome="failed", code=refusal.code, message=str(refusal))

    def _open(self, card: AccountCard) -> Imported:
        bank, method = self.bank, card.method or self.method
        named = select(signatories.c.id).where(signatories.c.id.in_([h.id for h in card.signatories if h.id]))
        with bank.database.read() as connection:
            if connection.scalar(select(accounts.c.id).filter_by(id=card.account_id)):
                return Imported(account=card.account_id, outcome="already_there")
            known = set(connection.scalars(named))
        people, enrolments = [], []
        for holder in card.signatories:
            found = self._samples(holder)
            if holder.id and holder.id in known:
                people.append(enrolled := bank.profiles.get(holder.id))
                # Two banks' ids may clash, and then the account would go to a stranger.
                on_file = [sample.specimen for sample in enrolled.profile.samples]
                if found and all(new.specimen.original_among(on_file) is None for new in found):
                    raise Conflict("signatory_differs", f"{holder.id} is already enrolled, with other signatures.")
            else:
                enrolled, enrol = enrolling(bank, self.actor, holder.id, holder.name, found)
                people.append(enrolled)
                enrolments.append(enrol)
            check_enough_references(enrolled, method, "references")
        new = [enrolled for enrolled in people if enrolled.id not in known]
        mandates = card.mandates or [Mandate.any_one(people[0].id)]
        create, authorise = opening(bank, self.actor, card.account_id, method, mandates, new)
        if not self.dry_run:
            try:
                with bank.database.write() as connection:
                    for effect in (create, *enrolments, authorise):
                        effect(connection)
                    for holder, enrolled in zip(card.signatories, people, strict=True):
                        if holder.legal_hold:
                            hold(bank, connection, self.actor, enrolled.id, True)
            except Conflict:  # Another thread enrolled the same person first.
                raise Stale from None
        if warnings := [warning for enrolled in people for warning in enrolled.profile.warnings[method]]:
            codes, messages = " ".join(w.code for w in warnings), " ".join(w.message for w in warnings)
            return Imported(account=card.account_id, outcome="weak", code=codes, message=messages)
        return Imported(account=card.account_id, outcome="opened")

    def _samples(self, holder: CardHolder) -> list[NewSample]:
        for label in ("genuine", "forged"):
            if (count := sum(s.label == label and not s.provenance for s in holder.samples)) > MOST_AT_OPENING:
                raise Invalid("too_many_samples", f"There are {count} {label} images; the most is {MOST_AT_OPENING}.")
        return [self._sample(image) for image in holder.samples]

    def _sample(self, image: CardImage) -> NewSample:
        data = self.archive.read(image.image)
        if image.provenance:
            facts = image.provenance.model_dump(exclude={"dpi", "dpi_assumed", "mixed_with_print"})
            return NewSample(Specimen.of(exported_ink(data, image.provenance)), image.label, **facts)
        specimen = read_sample(data, self.reading, image.image)
        return NewSample(
            specimen, image.label, "imported" if image.label == "genuine" else "clerk_forgery", self.actor.person
        )


def exclude_one_another(bank: Bank, account_ids: list[str]) -> Iterator[str]:
    """The paper's conversion: no ball on these accounts overlaps another customer's. Yields after each step."""
    people: dict[str, None] = {}
    with bank.database.read() as connection:
        for account_id in account_ids:
            people |= dict.fromkeys(
                connection.scalars(select(authorities.c.signatory_id).filter_by(account_id=account_id))
            )
    for step in (make_exclusive, make_room_for):  # In this order, few balls are left for the second step to shrink.
        for name in people:
            try:
                step(bank, name)
            except Conflict:  # Erased.
                continue
            yield name
