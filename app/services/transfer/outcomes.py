"""The signatures that the bank's own people have labelled, for `countersign calibrate --outcomes`."""

from collections.abc import Iterator

from sqlalchemy import Connection, func, select

from app.imaging.ink import Ink
from app.services.installation.bank import Bank
from app.services.validation.history import ResultRecord
from app.storage.paging import page_of
from app.storage.queries.images import open_bitmap
from app.storage.tables import images, proposals, results, reviews, samples, signatories
from app.storage.vault import Cipher

_MOST = 24  # Of each label for one person, so that a busy account does not outweigh the rest.
_VOUCHED = ("witnessed", "imported", "contest", "clerk_forgery")  # What the service assumed by itself is no evidence.


def confirmed_outcomes(bank: Bank) -> Iterator[tuple[str, list[Ink], list[Ink]]]:
    """Each signatory's genuine signatures, the references first, and their forgeries."""
    cursor: str | None = ""
    while cursor is not None:
        with bank.database.read() as connection:
            rows, cursor = page_of(connection, select(signatories.c.id), signatories.c.id, cursor, 100)
        for (name,) in rows:
            with bank.database.read() as connection:
                cipher = bank.vault.find(connection, name)
                inks = _labelled(connection, cipher, name) if cipher else None
            if inks:
                yield name, inks["genuine"][:_MOST], inks["forged"][:_MOST]


def _labelled(connection: Connection, cipher: Cipher, signatory_id: str) -> dict[str, list[Ink]]:
    inks: dict[str, list[Ink]] = {"genuine": [], "forged": []}
    live = select(samples.c.label, images).join(images).where(samples.c.signatory_id == signatory_id)
    live = live.where(samples.c.retired_at.is_(None), samples.c.origin.in_(_VOUCHED))
    for row in connection.execute(live.order_by(samples.c.id)):
        if not (ink := open_bitmap(cipher, row.id, row.bitmap)).mixed_with_print:
            inks[row.label].append(ink)

    # A reviewer's word counts where it was about the hand itself, on a document with one signature, and uncontested.
    others = results.alias()
    reviewed = (
        select(reviews.c.resolution, results.c.detail, images)
        .join_from(images, results, results.c.id == images.c.id)
        .join(reviews, reviews.c.id == results.c.validation_id)
        .where(images.c.signatory_id == signatory_id, reviews.c.resolution.is_not(None))
        .where(images.c.original_id == reviews.c.id)
        .where(select(func.count()).where(others.c.validation_id == reviews.c.id).scalar_subquery() == 1)
        .where(~select(proposals).filter_by(validation_id=reviews.c.id, status="approved").exists())
    )
    for row in connection.execute(reviewed.order_by(images.c.ordinal.desc()).limit(2 * _MOST)):
        result = ResultRecord.model_validate_json(row.detail)
        if result.has("doubtful") and result.learnable:
            inks["genuine" if row.resolution == "accept" else "forged"].append(open_bitmap(cipher, row.id, row.bitmap))
    return inks
