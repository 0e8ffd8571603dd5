"""Four eyes: whatever one person proposes takes effect when another approves it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import Connection, delete, select, update

from app.domain.errors import Conflict, Forbidden, NotFound, Stale
from app.domain.roles import Actor
from app.domain.terms import Identifier, Note, Strict
from app.services.installation.bank import Bank
from app.services.profiles.revision import Effect
from app.services.retries import until_fresh
from app.storage.database import AnyRow
from app.storage.paging import Paging, matching, page_of
from app.storage.tables import images, new_id, proposals

Status = Literal["pending", "approved", "declined", "reversed"]
ChangeKind = Literal["add_reference", "confirm_reference", "retire_reference", "reverse_contest", "mandate", "policy"]
Family = Literal["contest", "change"]
Prepare = Callable[[Bank, Actor, AnyRow], Effect]


class Remark(Strict):
    note: Note | None = None


class Proposal(BaseModel):
    id: str
    status: Status
    account_id: str | None
    signatory_id: str | None
    note: str | None
    proposed_by: str
    proposed_at: datetime
    decided_by: str | None
    decided_at: datetime | None
    decision_note: str | None


class ProposalFilter(Paging):
    status: Status | None = None
    account_id: Identifier | None = None
    signatory_id: Identifier | None = None
    validation_id: Identifier | None = None


def propose(
    bank: Bank, connection: Connection, actor: Actor, kind: str, content: dict[str, Any], **columns: str | None
) -> AnyRow:
    """Store a proposal. Where a live one is already about the same `exclusive` thing, that one is returned."""
    family = _family(kind)
    row = {"id": new_id("con" if family == "contest" else "chg"), "kind": kind, "status": "pending", "content": content}
    unless_taken = bank.database.upsert(proposals).on_conflict_do_nothing().returning(proposals)
    made = connection.execute(unless_taken, {**row, **columns, "proposed_by": actor.person, "proposed_at": bank.now()})
    if (proposal := made.first()) is None:
        if (earlier := connection.execute(select(proposals).filter_by(exclusive=columns["exclusive"])).first()) is None:
            raise Stale
        return earlier
    _record(bank, connection, actor, "proposed", proposal)
    return proposal


def proposal_row(connection: Connection, family: Family, proposal_id: str) -> AnyRow:
    row = connection.execute(select(proposals).filter_by(id=proposal_id)).first()
    if row is None or _family(row.kind) != family:
        raise NotFound(family, proposal_id)
    return row


def read_proposal(bank: Bank, family: Family, proposal_id: str) -> AnyRow:
    with bank.database.read() as connection:
        return proposal_row(connection, family, proposal_id)


def list_proposals(bank: Bank, family: Family, wanted: ProposalFilter) -> tuple[list[AnyRow], str | None]:
    query = matching(select(proposals), **wanted.model_dump(exclude={"cursor", "limit"}))
    # The two families' ids begin differently, so one family is one range of the index.
    query = query.where(proposals.c.id > "con" if family == "contest" else proposals.c.id < "con")
    with bank.database.read() as connection:
        rows, cursor = page_of(connection, query, proposals.c.id, wanted.cursor, wanted.limit, newest_first=True)
    return list(rows), cursor


def approve(bank: Bank, actor: Actor, family: Family, proposal_id: str, prepare: Prepare) -> AnyRow:
    """However often, and however many at once, it is applied once."""

    def attempt() -> AnyRow:
        proposal = read_proposal(bank, family, proposal_id)
        if actor.is_same_person(proposal.proposed_by):
            raise Forbidden("own_proposal", "You proposed this, so another person must approve it.")
        if proposal.status == "approved":
            return proposal
        _check_pending(proposal)
        try:
            effect = prepare(bank, actor, proposal)
            with bank.database.write() as connection:
                effect(connection)
                return _settle(bank, connection, actor, proposal, "approved", None)
        except (Conflict, NotFound):
            if read_proposal(bank, family, proposal_id).status != "pending":  # It tripped over its own twin.
                raise Stale from None
            raise

    return until_fresh(attempt)


def decline(bank: Bank, actor: Actor, family: Family, proposal_id: str, note: str | None) -> AnyRow:
    def attempt() -> AnyRow:
        with bank.database.write() as connection:
            proposal = proposal_row(connection, family, proposal_id)
            if proposal.status == "declined":
                return proposal
            _check_pending(proposal)
            return _settle(bank, connection, actor, proposal, "declined", note)

    return until_fresh(attempt)


def decline_all(bank: Bank, connection: Connection, actor: Actor, signatory_id: str, note: str) -> None:
    pending = select(proposals).filter_by(signatory_id=signatory_id, status="pending").with_for_update()
    for proposal in connection.execute(pending).all():
        _settle(bank, connection, actor, proposal, "declined", note)


def _check_pending(proposal: AnyRow) -> None:
    if proposal.status != "pending":
        raise Conflict("already_decided", f"This {_family(proposal.kind)} is already {proposal.status}.")


def _settle(
    bank: Bank, connection: Connection, actor: Actor, proposal: AnyRow, status: Status, note: str | None
) -> AnyRow:
    news = {"status": status, "decided_by": actor.person, "decided_at": bank.now(), "decision_note": note}
    if status == "declined":
        news["exclusive"] = None
    pending = update(proposals).filter_by(id=proposal.id, status="pending").returning(proposals)
    if (settled := connection.execute(pending, news).first()) is None:
        raise Stale
    if status == "approved":  # Its reference has its own row by now. A declined one stays: it could still be pasted.
        connection.execute(delete(images).filter_by(id=proposal.id))
    _record(bank, connection, actor, status, settled)
    return settled


def _record(bank: Bank, connection: Connection, actor: Actor, outcome: str, proposal: AnyRow) -> None:
    bank.record(
        connection,
        actor,
        f"{_family(proposal.kind)}.{outcome}",
        proposal.account_id,
        proposal.id,
        kind=proposal.kind,
        signatory_id=proposal.signatory_id,
        validation_id=proposal.validation_id,
        content=proposal.content,
        tally=proposal.content.get("error") if outcome == "approved" else None,
    )


def _family(kind: str) -> Family:
    return "contest" if kind == "contest" else "change"
