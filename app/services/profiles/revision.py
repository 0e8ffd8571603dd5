"""Every change to a profile: derived outside any transaction, then written only if nobody got there first."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from app.domain.errors import Stale
from app.domain.profiles.profile import WITNESSED, Sample, derive, fix
from app.domain.profiles.specimen import Specimen
from app.domain.roles import Actor
from app.domain.terms import Label, Origin
from app.services.examiner import Examiner
from app.storage.database import Connection
from app.storage.ids import new_id
from app.storage.ledger import Effect, Ledger
from app.storage.profiles.gallery import PROFILE_CHANGED
from app.storage.profiles.store import Enrolled
from app.storage.queries import images, samples, signatories
from app.storage.queries.images import NewImage, Owner


@dataclass(frozen=True)
class NewSample:
    specimen: Specimen
    label: Label
    origin: Origin
    vouched_by: str
    approved_by: str | None = None
    confirmed_by: str | None = None
    made_by: str | None = None
    source_id: str | None = None
    original_id: str | None = None  # Where this ink was first seen, if before now.
    added_at: datetime | None = None
    rival_distance: int | None = None

    def as_sample(self) -> Sample:
        on_card, confirmed = self.origin in WITNESSED and self.approved_by is None, self.confirmed_by is not None
        return Sample(new_id("smp"), self.label, self.origin, self.specimen, self.rival_distance, on_card, confirmed)


def revise(
    ledger: Ledger,
    examiner: Examiner,
    actor: Actor,
    before: Enrolled,
    cause: str,
    add: Sequence[NewSample] = (),
    retire: Collection[str] = (),
    rivals: Mapping[str, int] | None = None,
    confirm: str | None = None,
) -> tuple[Enrolled, Effect]:
    added = {new.as_sample(): new for new in add}
    kept = fix(before.profile.samples, list(added), retire)
    retired = [sample for sample in before.profile.samples if sample not in kept]
    kept = [replace(s, rival_distance=rivals[s.id]) if rivals and s.id in rivals else s for s in kept]
    kept = [replace(s, confirmed=True) if s.id == confirm else s for s in kept]
    after = before._replace(version=before.version + 1, profile=derive(kept, examiner.calibration))
    save = saving(ledger, examiner, actor, after, cause, added, retired, confirm)
    news = {"newest_reference_at": ledger.now()} if any(new.label == "genuine" for new in add) else {}

    def effect(connection: Connection) -> None:
        unchanged = {"profile_version": before.version}
        if not signatories.change_if(connection, before.id, unchanged, profile_version=after.version, **news):
            raise Stale
        # Scores against other references, or among which a forgery has turned up, no longer show their scale.
        if any(new.origin not in ("learned", "ex_customer") for new in add):
            signatories.restart_scale(connection, before.id)
        save(connection)

    return after, effect


def saving(
    ledger: Ledger,
    examiner: Examiner,
    actor: Actor,
    after: Enrolled,
    cause: str,
    added: Mapping[Sample, NewSample],
    retired: Sequence[Sample] = (),
    confirm: str | None = None,
) -> Effect:
    """The effect writes the samples, the derived profile and the audit event, and has the new profile screened."""
    sealed, new_images, new_samples = examiner.profiles.sealed(after), [], []
    for sample, new in added.items():
        original_id = (
            (new.original_id or sample.id) if new.label == "genuine" or new.origin == "clerk_forgery" else None
        )
        new_images.append(NewImage(sample.id, new.specimen, original_id, "reference" if original_id else None))
        new_samples.append(
            vars(new) | {"id": sample.id, "signatory_id": after.id, "added_at": new.added_at or ledger.now()}
        )
    changed = {"added": [sample.id for sample in added], "retired": [sample.id for sample in retired]}

    def effect(connection: Connection) -> None:
        if added:
            images.add(connection, Owner(after.id, after.cipher, ledger.cipher), *new_images)
            samples.add(connection, new_samples)
        if confirm:
            samples.confirm(connection, confirm, actor.person)
        for sample in retired:
            samples.retire(connection, sample, ledger.now())
        examiner.profiles.save(connection, sealed, after.profile)
        ledger.record(connection, actor, PROFILE_CHANGED, None, after.id, version=after.version, cause=cause, **changed)
        # Screening's own changes, to radii and ex-customers' samples, need no screening.
        if confirm or any(sample.origin != "ex_customer" for sample in (*added, *retired)):
            ledger.jobs.enqueue(connection, "screen", signatory_id=after.id)

    return effect
