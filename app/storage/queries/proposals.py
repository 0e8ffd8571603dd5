"""Contests and changes."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select, update

from app.domain.errors import NotFound
from app.domain.paging import Page
from app.domain.proposals import Contest, Family, Proposal, ProposalFilter, Status
from app.storage.records import IN_PROPOSALS
from app.storage.rows import AnyRow, Query, insert_new, matching, page_of, row_of, typed
from app.storage.tables import images, proposals, results


def add(connection: Connection, content: dict[str, Any], **columns: Any) -> Proposal | None:
    """None if a live one is already about the same `exclusive` thing."""
    stored = {key: IN_PROPOSALS[key].as_json(value) if key in IN_PROPOSALS else value for key, value in content.items()}
    row = insert_new(connection, proposals, {**columns, "status": "pending", "content": stored})
    return _proposal(row) if row else None


def find(connection: Connection, family: Family, proposal_id: str) -> Proposal:
    if (proposal := _proposal(row_of(connection, proposals, family, proposal_id))).family != family:
        raise NotFound(family, proposal_id)
    return proposal


def about(connection: Connection, exclusive: str) -> Proposal | None:
    return next(iter(_each(connection, select(proposals).filter_by(exclusive=exclusive))), None)


def page(connection: Connection, family: Family, wanted: ProposalFilter) -> Page[Proposal]:
    query = matching(select(proposals), **wanted.model_dump(exclude={"cursor", "limit"}))
    # The two families' ids begin differently, so one family is one range of the index.
    query = query.where(proposals.c.id > "con" if family == "contest" else proposals.c.id < "con")
    return page_of(connection, query, proposals.c.id, wanted.cursor, wanted.limit, newest_first=True).map(_proposal)


def pending_for(connection: Connection, signatory_id: str) -> list[Proposal]:
    return _each(connection, select(proposals).filter_by(signatory_id=signatory_id, status="pending").with_for_update())


def pending_with_ink(connection: Connection, signatory_id: str, original_id: str) -> list[Proposal]:
    same_ink = select(images.c.id).filter_by(signatory_id=signatory_id, original_id=original_id)
    pending = select(proposals).filter_by(signatory_id=signatory_id, status="pending", kind="add_reference")
    return _each(connection, pending.where(proposals.c.id.in_(same_ink)))


def move(connection: Connection, proposal_id: str, old: Status, new: Status, **columns: Any) -> Proposal | None:
    """None unless it still has the old status. One that has come to nothing makes room for another."""
    news = {**columns, "status": new} | ({} if new == "approved" else {"exclusive": None})
    row = connection.execute(update(proposals).filter_by(id=proposal_id, status=old).returning(proposals), news).first()
    return _proposal(row) if row else None


def make_room(connection: Connection, proposal_id: str) -> None:
    connection.execute(update(proposals).filter_by(id=proposal_id), {"exclusive": None})


def is_contested(connection: Connection, signatory_id: str, validation_id: str) -> bool:
    """Whether it is, or any later validation that showed the same ink."""
    live = select(proposals.c.id).where(proposals.c.status != "declined")
    copies = live.filter_by(signatory_id=signatory_id).join(
        results, results.c.validation_id == proposals.c.validation_id
    )
    copies = copies.join(images, images.c.id == results.c.id).where(images.c.original_id == validation_id)
    return connection.scalar(live.filter_by(validation_id=validation_id).union_all(copies)) is not None


def contests_of(connection: Connection, validation_id: str) -> list[Contest]:
    theirs = select(proposals).filter_by(validation_id=validation_id, kind="contest").order_by(proposals.c.id)
    return [one.as_contest() for one in _each(connection, theirs)]


def disowned(connection: Connection, validation_ids: Sequence[str]) -> dict[str, str]:
    """For those that a pending or approved contest says are forged, that contest's id."""
    live = select(proposals).filter_by(kind="contest").where(proposals.c.status.in_(["pending", "approved"]))
    rows = connection.execute(live.where(proposals.c.validation_id.in_(validation_ids)))
    return {row.validation_id: row.id for row in rows if row.content["actual"] == "forged"}


def _each(connection: Connection, query: Query) -> list[Proposal]:
    return list(map(_proposal, connection.execute(query)))


def _proposal(row: AnyRow) -> Proposal:
    content = {
        key: IN_PROPOSALS[key].read(value) if key in IN_PROPOSALS else value for key, value in row.content.items()
    }
    return typed(Proposal, row, content=content)
