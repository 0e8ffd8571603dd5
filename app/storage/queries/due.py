"""The signatories to whom each chore of upkeep is due."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, func, or_, select

from app.domain.terms import Decision
from app.domain.validations.validation import Result
from app.storage.queries.accounts import lasts_past
from app.storage.queries.images import RECIPE
from app.storage.records import RESULT
from app.storage.rows import AnyRow, Query
from app.storage.tables import authorities, images, profiles, results, reviews, samples, signatories, validations

_LIVING = select(signatories.c.id).filter_by(erased_at=None)
_SIGNED = (
    select(signatories.c.id, images.c.ordinal, images.c.original_id, results.c.validation_id, results.c.detail)
    .add_columns(validations.c.decision, validations.c.created_at, reviews.c.resolution)
    .join_from(signatories, images, images.c.signatory_id == signatories.c.id)
    .join(results, results.c.id == images.c.id)
    .join(validations, validations.c.id == results.c.validation_id)
    .outerjoin(reviews, reviews.c.id == validations.c.id)
)


class Due(NamedTuple):
    query: Query

    def after(self, connection: Connection, signatory_id: str, most: int) -> Sequence[str]:
        later = self.query.where(signatories.c.id > signatory_id).order_by(signatories.c.id)
        return connection.scalars(later.limit(most)).all()

    def includes(self, connection: Connection, signatory_id: str) -> bool:
        return connection.scalar(self.query.where(signatories.c.id == signatory_id)) is not None


class Unconsidered(NamedTuple):
    """A signature that learning, or the scale, has not looked at yet."""

    ordinal: int
    result: Result
    validation_id: str
    is_new_ink: bool
    decision: Decision
    paid: bool  # Accepted, by the service or by a reviewer.
    signed_at: datetime


EVERYONE = Due(_LIVING)
OLD_IMAGES = Due(_LIVING.where(signatories.c.image_recipe != RECIPE))


def old_profiles(recipe: str) -> Due:
    return Due(select(signatories.c.id).join(profiles).where(profiles.c.recipe != recipe))


def past_retention(left_before: datetime, unused_since: datetime) -> Due:
    theirs = exists().where(authorities.c.signatory_id == signatories.c.id)
    gone = ~theirs.where(lasts_past(left_before)), or_(theirs, signatories.c.enrolled_at <= unused_since)
    return Due(_LIVING.filter_by(legal_hold=False).where(*gone))


def more_references_than(most: int) -> Due:
    own = (
        select(func.count())
        .select_from(samples)
        .filter_by(signatory_id=signatories.c.id, label="genuine", retired_at=None)
    )
    return Due(select(signatories.c.id).where(own.scalar_subquery() > most))


def undisputed(signed_before: datetime) -> Due:
    return _next_after(signatories.c.learned_through, signed_before)


def next_undisputed(connection: Connection, signatory_id: str, signed_before: datetime) -> Unconsidered | None:
    row = connection.execute(undisputed(signed_before).query.where(signatories.c.id == signatory_id)).first()
    return None if row is None else _unconsidered(row)


def to_scale(signed_before: datetime) -> Due:
    return _next_after(signatories.c.scaled_through, signed_before)


def next_to_scale(connection: Connection, signatory_id: str, signed_before: datetime, most: int) -> list[Unconsidered]:
    later = _SIGNED.where(signatories.c.id == signatory_id, images.c.ordinal > signatories.c.scaled_through)
    rows = connection.execute(
        later.where(validations.c.created_at <= signed_before).order_by(images.c.ordinal).limit(most)
    )
    return list(map(_unconsidered, rows))


def _next_after(ordinal: ColumnElement[int], signed_before: datetime) -> Due:
    following = signatories.c.presented > ordinal, images.c.ordinal == ordinal + 1
    return Due(_SIGNED.where(*following, validations.c.created_at <= signed_before))


def _unconsidered(row: AnyRow) -> Unconsidered:
    is_new, paid = row.original_id == row.validation_id, "accept" in (row.decision, row.resolution)
    return Unconsidered(
        row.ordinal, RESULT.read(row.detail), row.validation_id, is_new, row.decision, paid, row.created_at
    )
