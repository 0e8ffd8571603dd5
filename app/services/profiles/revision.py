"""Every change to a profile: derived outside any transaction, then written only if nobody got there first."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, insert, update

from app.domain.errors import Stale
from app.domain.profiles.profile import FOUNDING, Sample, derive, fix
from app.domain.profiles.specimen import Specimen
from app.domain.roles import Actor
from app.domain.terms import Label, Origin
from app.services.installation.bank import Bank
from app.storage.profiles.gallery import PROFILE_CHANGED
from app.storage.profiles.store import Enrolled
from app.storage.queries.images import Shelf, image_row
from app.storage.tables import images, new_id, samples, signatories

Effect = Callable[[Connection], None]  # The writing half of a change, for the caller's transaction.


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
        on_card, confirmed = self.origin in FOUNDING and self.approved_by is None, self.confirmed_by is not None
        return Sample(new_id("smp"), self.label, self.origin, self.specimen, self.rival_distance, on_card, confirmed)


def revise(
    bank: Bank,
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
    after = before._replace(version=before.version + 1, profile=derive(kept, bank.calibration))
    save = saving(bank, actor, after, cause, added, retired)
    news: dict[str, object] = {"profile_version": after.version}
    if any(new.label == "genuine" for new in add):
        news["newest_reference_at"] = bank.now()

    def effect(connection: Connection) -> None:
        unchanged = update(signatories).filter_by(id=before.id, profile_version=before.version)
        if not connection.execute(unchanged, news).rowcount:
            raise Stale
        if confirm:
            connection.execute(update(samples).filter_by(id=confirm), {"confirmed_by": actor.person})
        save(connection)

    return after, effect


def saving(
    bank: Bank, actor: Actor, after: Enrolled, cause: str, added: Mapping[Sample, NewSample], retired: Sequence[Sample]
) -> Effect:
    """Encrypt now; the effect writes the samples, the derived profile and the audit event."""
    profile_row = bank.profiles.sealed(after)
    image_rows, sample_rows = [], []
    for sample, new in added.items():
        original_id = (new.original_id or sample.id) if new.label == "genuine" else None
        shelf: Shelf | None = "reference" if original_id else None
        image_rows.append(image_row(bank.cipher, after.cipher, sample.id, after.id, new.specimen, original_id, shelf))
        columns = {name: value for name, value in vars(new).items() if name in samples.c}
        sample_rows.append(
            {**columns, "id": sample.id, "signatory_id": after.id, "added_at": new.added_at or bank.now()}
        )

    def effect(connection: Connection) -> None:
        if added:
            connection.execute(insert(images), image_rows)
            connection.execute(insert(samples), sample_rows)
        for sample in retired:
            connection.execute(update(samples).filter_by(id=sample.id), {"retired_at": bank.now(), "radius": None})
            if sample.origin not in FOUNDING:  # Years of learning must not lengthen the search for copies.
                connection.execute(update(images).filter_by(id=sample.id), {"shelf": None, "landmarks": None})
        bank.profiles.save(connection, profile_row, after.profile)
        bank.record(
            connection,
            actor,
            PROFILE_CHANGED,
            subject_id=after.id,
            version=after.version,
            cause=cause,
            added=[sample.id for sample in added],
            retired=[sample.id for sample in retired],
        )

    return effect
