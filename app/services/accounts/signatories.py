"""Read signatories, their profiles and their samples."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from app.domain.errors import NotFound
from app.domain.terms import Label, Method, Origin, Reason
from app.services.accounts.authority import lasts_past
from app.services.approvals.policies import current_policy
from app.services.installation.bank import Bank
from app.storage.database import AnyRow
from app.storage.paging import Page, Paging, page_of
from app.storage.tables import authorities, samples, signatories

Flag = Literal["stale", "often_in_review", "resembles_another"]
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


class StoredSample(BaseModel):
    id: str
    label: Label
    origin: Origin
    vouched_by: str
    approved_by: str | None
    confirmed_by: str | None = Field(description="Who confirmed a reference that is unlike the others.")
    made_by: str | None = Field(description="Who drew a clerk forgery.")
    added_at: datetime
    retired_at: datetime | None
    radius: int | None = Field(description="Of a reference's ball, in pixels at 300 dpi.")
    redundant: bool = Field(description="The ball lies inside another.")
    usefulness: int = Field(description="Accepted signatures that were nearest to this reference.")
    last_useful_at: datetime | None


class SignatoryProfile(Signatory):
    account_ids: list[str] = Field(description="Where this person may sign, now or under a coming mandate.")
    references: list[StoredSample]
    forgeries: list[StoredSample]
    warnings: list[Reason]


class SignatoryFilter(Paging):
    flag: Flag | None = None


def signatory_views(bank: Bank, connection: Connection, rows: Sequence[AnyRow]) -> list[Signatory]:
    stale_before = _stale_before(bank, connection)

    def flags(row: AnyRow) -> list[Flag]:
        raised = row.newest_reference_at < stale_before, row.often_in_review, row.resembles
        return [flag for flag, up in zip(FLAG_MESSAGES, raised, strict=True) if up and not row.erased_at]

    return [Signatory(**row._asdict(), flags=flags(row)) for row in rows]


def warnings_of(bank: Bank, signatory: Signatory, method: Method) -> list[Reason]:
    if signatory.erased_at:
        return []
    derived = bank.profiles.get(signatory.id, signatory.profile_version).profile.warnings[method]
    return derived + [
        Reason(code=flag, message=FLAG_MESSAGES[flag], subject_id=signatory.id) for flag in signatory.flags
    ]


def accounts_of(bank: Bank, connection: Connection, people: Sequence[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {name: [] for name in people}
    query = select(authorities).where(authorities.c.signatory_id.in_(people), lasts_past(bank.now()))
    for row in connection.execute(query.order_by(authorities.c.account_id)):
        found[row.signatory_id].append(row.account_id)
    return found


def profiles_of(bank: Bank, people: Sequence[Signatory], method: Method) -> list[SignatoryProfile]:
    names = [person.id for person in people]
    live = select(samples).where(samples.c.signatory_id.in_(names), samples.c.retired_at.is_(None))
    with bank.database.read() as connection:
        rows, accounts = connection.execute(live.order_by(samples.c.id)).all(), accounts_of(bank, connection, names)

    def labelled(person: Signatory, label: Label) -> list[StoredSample]:
        return [StoredSample(**row._asdict()) for row in rows if (row.signatory_id, row.label) == (person.id, label)]

    return [
        SignatoryProfile(
            **dict(person),
            account_ids=accounts[person.id],
            references=labelled(person, "genuine"),
            forgeries=labelled(person, "forged"),
            warnings=warnings_of(bank, person, method),
        )
        for person in people
    ]


def signatory_row(connection: Connection, signatory_id: str, lock: bool = False) -> AnyRow:
    query = select(signatories).filter_by(id=signatory_id)
    row = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
    if row is None:
        raise NotFound("signatory", signatory_id)
    return row


def read_signatory(bank: Bank, signatory_id: str) -> SignatoryProfile:
    with bank.database.read() as connection:
        people = signatory_views(bank, connection, [signatory_row(connection, signatory_id)])
    return profiles_of(bank, people, "strokes")[0]


def list_signatories(bank: Bank, wanted: SignatoryFilter) -> Page[Signatory]:
    with bank.database.read() as connection:
        query = select(signatories)
        if wanted.flag:
            flagged = {
                "stale": signatories.c.newest_reference_at < _stale_before(bank, connection),
                "often_in_review": signatories.c.often_in_review,
                "resembles_another": signatories.c.resembles > "",
            }
            query = query.where(flagged[wanted.flag], signatories.c.erased_at.is_(None))
        rows, cursor = page_of(connection, query, signatories.c.id, wanted.cursor, wanted.limit)
        return Page(items=signatory_views(bank, connection, rows), next_cursor=cursor)


def list_samples(bank: Bank, signatory_id: str, paging: Paging) -> Page[StoredSample]:
    with bank.database.read() as connection:
        signatory_row(connection, signatory_id)
        query = select(samples).filter_by(signatory_id=signatory_id)
        rows, cursor = page_of(connection, query, samples.c.id, paging.cursor, paging.limit)
    return Page(items=[StoredSample(**row._asdict()) for row in rows], next_cursor=cursor)


def _stale_before(bank: Bank, connection: Connection) -> datetime:
    return bank.now() - timedelta(days=current_policy(bank, connection).policy.stale_after_days)
