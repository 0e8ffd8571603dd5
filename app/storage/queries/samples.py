"""Labelled samples: the truth that profiles are derived from."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from app.domain.paging import Page, Paging
from app.domain.profiles.profile import WITNESSED, Sample
from app.domain.terms import Label, Origin
from app.storage.rows import page_of, row_of, typed
from app.storage.tables import images, profiles, samples, signatories

_USEFUL = update(samples).where(samples.c.id == bindparam("row")).values(usefulness=samples.c.usefulness + 1)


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


class OwnedSample(StoredSample):
    """With what the API does not show."""

    signatory_id: str
    source_id: str | None
    rival_distance: int | None


def find(connection: Connection, sample_id: str) -> OwnedSample:
    return typed(OwnedSample, row_of(connection, samples, "sample", sample_id))


def among(connection: Connection, sample_ids: Collection[str]) -> dict[str, OwnedSample]:
    return {
        row.id: typed(OwnedSample, row)
        for row in connection.execute(select(samples).where(samples.c.id.in_(sample_ids)))
    }


def in_use(connection: Connection, *signatory_ids: str) -> list[OwnedSample]:
    """Those that are not retired, oldest first."""
    query = select(samples).where(samples.c.signatory_id.in_(signatory_ids), samples.c.retired_at.is_(None))
    return [typed(OwnedSample, row) for row in connection.execute(query.order_by(samples.c.id))]


def page(connection: Connection, signatory_id: str, paging: Paging) -> Page[StoredSample]:
    rows = page_of(
        connection, select(samples).filter_by(signatory_id=signatory_id), samples.c.id, paging.cursor, paging.limit
    )
    return rows.map(lambda row: typed(StoredSample, row))


def last_learned_at(connection: Connection, signatory_id: str) -> datetime | None:
    last: datetime | None = connection.scalar(
        select(func.max(samples.c.added_at)).filter_by(signatory_id=signatory_id, origin="learned")
    )
    return last


def learned_from(connection: Connection, signatory_id: str, validation_id: str | None) -> Sequence[str]:
    """The results of this validation that became references by themselves."""
    own = select(samples.c.source_id).filter_by(signatory_id=signatory_id, origin="learned")
    return connection.scalars(own.join(images).where(images.c.original_id == validation_id)).all()


def taken_from(connection: Connection, signatory_id: str, source_id: str) -> list[str]:
    """The samples that came from this source, and all that was learned after: they may have let it in."""
    own = select(samples.c.id).filter_by(signatory_id=signatory_id)
    taken = connection.execute(own.add_columns(samples.c.label).filter_by(source_id=source_id)).all()
    genuine = [row.id for row in taken if row.label == "genuine"]
    later = own.filter_by(origin="learned").where(samples.c.id > min(genuine, default=""))
    return [*(row.id for row in taken), *(connection.scalars(later) if genuine else ())]


def add(connection: Connection, new: Sequence[dict[str, Any]]) -> None:
    connection.execute(insert(samples), [{name: row[name] for name in row if name in samples.c} for row in new])


def confirm(connection: Connection, sample_id: str, person: str) -> None:
    connection.execute(update(samples).filter_by(id=sample_id), {"confirmed_by": person})


def count_use(connection: Connection, sample_id: str, now: datetime) -> None:
    connection.execute(_USEFUL, {"row": sample_id, "last_useful_at": now})


def retire(connection: Connection, sample: Sample, now: datetime) -> None:
    connection.execute(update(samples).filter_by(id=sample.id), {"retired_at": now, "radius": None})
    if sample.origin not in WITNESSED:  # Years of learning must not lengthen the search for copies.
        connection.execute(update(images).filter_by(id=sample.id), {"remembered_as": None, "landmarks": None})


def holders_of(connection: Connection, ex_customer_ids: Sequence[str]) -> Sequence[str]:
    """The signatories whose profiles hold one of these people's signatures as a forgery."""
    lent = select(samples.c.signatory_id).where(
        samples.c.source_id.in_(ex_customer_ids), samples.c.retired_at.is_(None)
    )
    return connection.scalars(lent.distinct()).all()


def withdraw(connection: Connection, ex_customer_id: str) -> list[str]:
    """Delete their signatures from others' profiles, which are derived again when next read. Returns those others."""
    lent = delete(samples).filter_by(source_id=ex_customer_id, origin="ex_customer")
    rows = connection.execute(lent.returning(samples.c.id, samples.c.signatory_id)).all()
    connection.execute(delete(images).where(images.c.id.in_([row.id for row in rows])))
    for holder_id in (holder_ids := sorted({row.signatory_id for row in rows})):
        newer = update(signatories).filter_by(id=holder_id).values(profile_version=signatories.c.profile_version + 1)
        connection.execute(newer)
        connection.execute(update(profiles).filter_by(signatory_id=holder_id), {"derived": b"", "recipe": ""})
    return holder_ids
