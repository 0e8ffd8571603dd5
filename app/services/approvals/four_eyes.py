"""Four eyes: whatever one person proposes takes effect when another approves it."""

from collections.abc import Callable
from typing import Any

from pydantic_core import to_jsonable_python

from app.domain.errors import Conflict, Forbidden, NotFound, Stale
from app.domain.paging import Page
from app.domain.proposals import Change, ChangeKind, Family, Proposal, ProposalFilter, Status
from app.domain.roles import Actor
from app.services.dispositions.following import follow_contests, lock_item
from app.services.retries import until_fresh
from app.storage.database import Connection
from app.storage.ids import new_id
from app.storage.ledger import Effect, Ledger
from app.storage.queries import images, proposals


def propose(
    ledger: Ledger, connection: Connection, actor: Actor, kind: str, content: dict[str, Any], **about: str | None
) -> Proposal:
    """Store a proposal. Where a live one is already about the same `exclusive` thing, that one is returned."""
    made = {
        "id": new_id("con" if kind == "contest" else "chg"),
        "proposed_by": actor.person,
        "proposed_at": ledger.now(),
    }
    if proposal := proposals.add(connection, content, kind=kind, **made, **about):
        _record(ledger, connection, actor, "proposed", proposal)
        _follow(ledger, connection, actor, proposal)
    elif (proposal := proposals.about(connection, about["exclusive"] or "")) is None:
        raise Stale
    return proposal


@until_fresh
def propose_change(
    ledger: Ledger, actor: Actor, kind: ChangeKind, content: dict[str, Any], **about: str | None
) -> Change:
    with ledger.write() as connection:
        return propose(ledger, connection, actor, kind, content, **about).as_change()


def read_proposal(ledger: Ledger, family: Family, proposal_id: str) -> Proposal:
    with ledger.read() as connection:
        return proposals.find(connection, family, proposal_id)


def list_proposals(ledger: Ledger, family: Family, wanted: ProposalFilter) -> Page[Proposal]:
    with ledger.read() as connection:
        return proposals.page(connection, family, wanted)


@until_fresh
def approve(
    ledger: Ledger, actor: Actor, family: Family, proposal_id: str, prepare: Callable[[Proposal], Effect]
) -> Proposal:
    """However often, and however many at once, it is applied once."""
    proposal = read_proposal(ledger, family, proposal_id)
    if actor.is_same_person(proposal.proposed_by):
        raise Forbidden("own_proposal", "You proposed this, so another person must approve it.")
    if proposal.status == "approved":
        return proposal
    _check_pending(proposal)
    try:
        effect = prepare(proposal)
        with ledger.write() as connection:
            _lock(ledger, connection, proposal)
            effect(connection)
            return settle(ledger, connection, actor, proposal, "approved", None)
    except Conflict, NotFound:
        if read_proposal(ledger, family, proposal_id).status != "pending":  # Somebody else has just decided it.
            raise Stale from None
        raise


@until_fresh
def decline(ledger: Ledger, actor: Actor, family: Family, proposal_id: str, note: str | None) -> Proposal:
    with ledger.write() as connection:
        if (proposal := proposals.find(connection, family, proposal_id)).status == "declined":
            return proposal
        _check_pending(proposal)
        return settle(ledger, connection, actor, proposal, "declined", note)


def settle(
    ledger: Ledger, connection: Connection, actor: Actor, proposal: Proposal, status: Status, note: str | None
) -> Proposal:
    _lock(ledger, connection, proposal)
    decided = {"decided_by": actor.person, "decided_at": ledger.now(), "decision_note": note}
    if (settled := proposals.move(connection, proposal.id, "pending", status, **decided)) is None:
        raise Stale
    if status == "approved":  # Its reference has its own image by now. A declined one stays: it could still be pasted.
        images.remove(connection, proposal.id)
    _record(ledger, connection, actor, status, settled)
    _follow(ledger, connection, actor, settled)
    return settled


def check_replaces(change: Proposal, version: int) -> None:
    if change.content["replaces"] != version:
        message = f"The {change.kind} has changed since this was proposed. Decline it, and propose again."
        raise Conflict("superseded", message)


def _check_pending(proposal: Proposal) -> None:
    if proposal.status != "pending":
        raise Conflict("already_decided", f"This {proposal.family} is already {proposal.status}.")


def _lock(ledger: Ledger, connection: Connection, proposal: Proposal) -> None:
    if proposal.validation_id:
        lock_item(ledger, connection, proposal.validation_id)


def _follow(ledger: Ledger, connection: Connection, actor: Actor, proposal: Proposal) -> None:
    if proposal.validation_id:
        follow_contests(ledger, connection, actor, proposal.validation_id)


def _record(ledger: Ledger, connection: Connection, actor: Actor, outcome: str, proposal: Proposal) -> None:
    ledger.record(
        connection,
        actor,
        f"{proposal.family}.{outcome}",
        proposal.account_id,
        proposal.id,
        kind=proposal.kind,
        signatory_id=proposal.signatory_id,
        validation_id=proposal.validation_id,
        content=to_jsonable_python(proposal.content),
        tally=proposal.content.get("error") if outcome == "approved" else None,
    )
