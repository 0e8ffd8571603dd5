"""Read signatories, their profiles and their samples."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from app.domain.paging import Page, Paging
from app.domain.reasons import Reason
from app.domain.terms import Label, Method
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.profiles.store import ProfileStore
from app.storage.queries import accounts, samples, signatories
from app.storage.queries.samples import StoredSample
from app.storage.queries.signatories import Flag, StoredSignatory

FLAG_MESSAGES: dict[Flag, str] = {
    "stale": "The newest reference is old. Take fresh ones when the customer next calls.",
    "often_in_review": "Many recent signatures were doubtful. More references would help.",
    "resembles_another": "This signature resembles another customer's. Check that they are two people.",
}


class Signatory(BaseModel):
    id: str
    name: str | None
    enrolled_at: datetime
    erased_at: datetime | None
    legal_hold: bool
    profile_version: int
    flags: list[Flag]
    resembles: str | None = Field(description="Another signatory who signs alike.")


class SignatoryProfile(Signatory):
    account_ids: list[str] = Field(description="Where this person may sign, now or under a coming mandate.")
    references: list[StoredSample]
    forgeries: list[StoredSample]
    warnings: list[Reason]


class SignatoryFilter(Paging):
    flag: Flag | None = None


def stale_before(ledger: Ledger, connection: Connection) -> datetime:
    return ledger.now() - timedelta(days=ledger.policies.current(connection).policy.stale_after_days)


def with_flags(stored: StoredSignatory, stale_before: datetime) -> Signatory:
    raised: Iterable[object] = stored.newest_reference_at < stale_before, stored.often_in_review, stored.resembles
    flags = [flag for flag, up in zip(FLAG_MESSAGES, raised, strict=True) if up and not stored.erased_at]
    return Signatory(**dict(stored), flags=flags)


def warnings_of(profiles: ProfileStore, signatory: Signatory, method: Method) -> list[Reason]:
    if signatory.erased_at:
        return []
    flagged = [Reason(code=flag, message=FLAG_MESSAGES[flag], subject_id=signatory.id) for flag in signatory.flags]
    return profiles.get(signatory.id, signatory.profile_version).profile.warnings[method] + flagged


def profiles_of(
    ledger: Ledger, profiles: ProfileStore, people: Sequence[Signatory], method: Method
) -> list[SignatoryProfile]:
    ids = [person.id for person in people]
    with ledger.read() as connection:
        in_use, account_ids = samples.in_use(connection, *ids), accounts.of_signatories(connection, ids, ledger.now())

    def labelled(person: Signatory, label: Label) -> list[StoredSample]:
        return [sample for sample in in_use if (sample.signatory_id, sample.label) == (person.id, label)]

    return [
        SignatoryProfile(
            **dict(person),
            account_ids=account_ids[person.id],
            references=labelled(person, "genuine"),
            forgeries=labelled(person, "forged"),
            warnings=warnings_of(profiles, person, method),
        )
        for person in people
    ]


def read_signatory(ledger: Ledger, profiles: ProfileStore, signatory_id: str) -> SignatoryProfile:
    with ledger.read() as connection:
        person = with_flags(signatories.find(connection, signatory_id), stale_before(ledger, connection))
    return profiles_of(ledger, profiles, [person], "strokes")[0]


def list_signatories(ledger: Ledger, wanted: SignatoryFilter) -> Page[Signatory]:
    with ledger.read() as connection:
        cutoff = stale_before(ledger, connection)
        return signatories.page(connection, wanted, wanted.flag, cutoff).map(lambda stored: with_flags(stored, cutoff))


def list_samples(ledger: Ledger, signatory_id: str, paging: Paging) -> Page[StoredSample]:
    with ledger.read() as connection:
        signatories.find(connection, signatory_id)
        return samples.page(connection, signatory_id, paging)
