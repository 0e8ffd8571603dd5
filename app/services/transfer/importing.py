"""Open accounts in bulk from the cards that a bank already has."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from app.domain.accounts.account import Account
from app.domain.accounts.arrangements import Arrangements, Facsimile
from app.domain.accounts.mandate import Mandate
from app.domain.errors import Conflict, Invalid, Refusal, Stale
from app.domain.profiles.profile import MOST_AT_OPENING
from app.domain.profiles.specimen import Specimen
from app.domain.roles import Actor
from app.domain.terms import Method
from app.formats.archive import Archive
from app.formats.cards import AccountCard, CardFacsimile, CardHolder, CardImage, Entry, exported_ink, read_cards
from app.imaging.ink import Reading
from app.services.accounts.authority import check_enough_references
from app.services.accounts.enrolment import enrolling
from app.services.accounts.opening import opening
from app.services.accounts.stamps import storing_stamp
from app.services.examiner import Examiner
from app.services.images.reading import read_sample
from app.services.profiles.revision import NewSample
from app.services.profiles.screening import make_exclusive, shrink_others_balls
from app.services.retention.erasure import set_legal_hold
from app.services.retries import until_fresh
from app.storage.ids import new_id
from app.storage.ledger import Effect, Ledger
from app.storage.profiles.store import Enrolled
from app.storage.queries import accounts, signatories


class Imported(BaseModel):
    account: str
    outcome: Literal["opened", "weak", "already_there", "failed"]
    code: str | None = None
    message: str | None = None


@dataclass(frozen=True)
class Importer:
    """Each account is one transaction, and those already there are passed over, so a run can simply be repeated."""

    ledger: Ledger
    examiner: Examiner
    actor: Actor
    archive: Archive
    method: Method = "strokes"
    reading: Reading = Reading()  # noqa: RUF009 (frozen)
    dry_run: bool = False

    def run(self, workers: int) -> Iterator[Imported]:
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
            return self._open(card)
        except Refusal as refusal:
            return Imported(account=name, outcome="failed", code=refusal.code, message=str(refusal))

    @until_fresh
    def _open(self, card: AccountCard) -> Imported:
        ledger, profiles, method = self.ledger, self.examiner.profiles, card.method or self.method
        with ledger.read() as connection:
            if accounts.exists(connection, card.account_id):
                return Imported(account=card.account_id, outcome="already_there")
            known = signatories.among(connection, [holder.id for holder in card.signatories if holder.id])
        people, new = [], []
        for holder in card.signatories:
            found = self._samples(holder)
            if holder.id and holder.id in known:
                people.append(profiles.get(holder.id))
                # Two banks' ids may clash, and then the account would go to a stranger.
                on_file = [sample.specimen for sample in people[-1].profile.samples]
                if found and all(one.specimen.original_among(on_file) is None for one in found):
                    raise Conflict("signatory_differs", f"{holder.id} is already enrolled, with other signatures.")
            else:
                new.append(enrolling(ledger, self.examiner, self.actor, holder.id, holder.name, found))
                people.append(new[-1].enrolled)
            check_enough_references(people[-1], method, "references")
        mandates = card.mandates or [Mandate.any_one(people[0].id)]
        stamps = dict(self._stamp(one, people) for one in card.facsimiles)
        arrangements = Arrangements(facsimiles=tuple(stamps), remotely_created=card.remotely_created)
        account = Account(card.account_id, method, mandates, ledger.now(), self.actor.person, arrangements=arrangements)
        effect = opening(ledger, profiles, self.actor, account, new)
        if not self.dry_run:
            try:
                with ledger.write() as connection:
                    for step in (effect, *stamps.values()):
                        step(connection)
                    for holder, enrolled in zip(card.signatories, people, strict=True):
                        if holder.legal_hold:
                            set_legal_hold(ledger, connection, self.actor, enrolled.id, True)
            except Conflict:  # Another thread enrolled the same person first.
                raise Stale from None
        if warnings := [warning for enrolled in people for warning in enrolled.profile.warnings[method]]:
            codes, messages = " ".join(w.code for w in warnings), " ".join(w.message for w in warnings)
            return Imported(account=card.account_id, outcome="weak", code=codes, message=messages)
        return Imported(account=card.account_id, outcome="opened")

    def _stamp(self, card: CardFacsimile, people: list[Enrolled]) -> tuple[Facsimile, Effect]:
        owner, facts = next((one for one in people if one.id == card.signatory_id), None), card.provenance
        if owner is None or not facts.approved_by:
            raise Invalid(
                "bad_card", "A facsimile needs one of the account's signatories, and an approver.", "facsimiles"
            )
        facsimile = Facsimile(
            id=new_id("fac"),
            signatory_id=owner.id,
            limit=card.limit,
            proposed_by=facts.vouched_by,
            approved_by=facts.approved_by,
            approved_at=facts.added_at,
        )
        stamp = Specimen.of(exported_ink(self.archive.read(card.image), facts, None))
        return facsimile, storing_stamp(self.ledger, owner, facsimile.id, stamp)

    def _samples(self, holder: CardHolder) -> list[NewSample]:
        for label in ("genuine", "forged"):
            if (count := sum(s.label == label and not s.provenance for s in holder.samples)) > MOST_AT_OPENING:
                raise Invalid("too_many_samples", f"There are {count} {label} images; the most is {MOST_AT_OPENING}.")
        return [self._sample(image) for image in holder.samples]

    def _sample(self, image: CardImage) -> NewSample:
        data = self.archive.read(image.image)
        if image.provenance:
            facts = image.provenance.model_dump(exclude={"dpi", "dpi_assumed", "mixed_with_print", "scan"})
            strokes = self.archive.read(image.trace) if image.trace else None
            return NewSample(Specimen.of(exported_ink(data, image.provenance, strokes)), image.label, **facts)
        specimen = read_sample(data, self.reading, image.image)
        return NewSample(
            specimen, image.label, "imported" if image.label == "genuine" else "clerk_forgery", self.actor.person
        )


def exclude_one_another(ledger: Ledger, examiner: Examiner, account_ids: list[str]) -> Iterator[str]:
    """The paper's conversion: no ball on these accounts overlaps another customer's. Yields after each step."""
    with ledger.read() as connection:
        people = dict.fromkeys(one for account in account_ids for one in accounts.signatories_ever(connection, account))
    for step in (
        make_exclusive,
        shrink_others_balls,
    ):  # In this order, few balls are left for the second step to shrink.
        for signatory_id in people:
            with suppress(Conflict):  # Erased.
                step(ledger, examiner, signatory_id)
                yield signatory_id
