from typing import Annotated

from fastapi import APIRouter, Query

from app.api.access import Admin, Id, Overseer, Proposer, Reader, Supervisor, TheBank
from app.services.approvals import changes, contests, policies
from app.services.approvals.changes import Change, PolicyProposal
from app.services.approvals.contests import Claim, Contest
from app.services.approvals.four_eyes import ProposalFilter, Remark
from app.services.approvals.policies import PolicyVersion
from app.storage.paging import Page

router = APIRouter(prefix="/v1", tags=["Four eyes"])


@router.post("/validations/{validation_id}/contests", status_code=201)
def contest_validation(bank: TheBank, actor: Proposer, validation_id: Id, claim: Claim) -> Contest:
    """Say what the signature really was. The same claim made again returns the same contest.

    409: `already_contested`, `signatory_erased`.
    """
    return contests.contest(bank, actor, validation_id, claim)


@router.get("/contests")
def list_contests(bank: TheBank, _: Reader, wanted: Annotated[ProposalFilter, Query()]) -> Page[Contest]:
    """Newest first."""
    return contests.list_contests(bank, wanted)


@router.get("/contests/{contest_id}")
def get_contest(bank: TheBank, _: Reader, contest_id: Id) -> Contest:
    """Who claimed what, and who decided."""
    return contests.read_contest(bank, contest_id)


@router.post("/contests/{contest_id}/approval")
async def approve_contest(bank: TheBank, actor: Supervisor, contest_id: Id) -> Contest:
    """The profile learns the signature as a reference or a known forgery. Not for whoever proposed it.

    409: `already_decided`, `contradictory_labels`, `signatory_erased`.
    """
    return await bank.pool.run(contests.approve_contest, bank, actor, contest_id)


@router.post("/contests/{contest_id}/decline")
def decline_contest(bank: TheBank, actor: Supervisor, contest_id: Id, remark: Remark | None = None) -> Contest:
    """409: `already_decided`."""
    return contests.decline_contest(bank, actor, contest_id, remark or Remark())


@router.post("/contests/{contest_id}/reversal", status_code=201)
def propose_reversal(bank: TheBank, actor: Proposer, contest_id: Id, remark: Remark | None = None) -> Change:
    """Undo an approved contest, once another person approves the change.

    409: `not_approved`.
    """
    return changes.propose_reversal(bank, actor, contest_id, remark or Remark())


@router.get("/changes")
def list_changes(bank: TheBank, actor: Reader, wanted: Annotated[ProposalFilter, Query()]) -> Page[Change]:
    """Proposed references, retirements, reversals, mandates and policies, newest first."""
    return changes.list_changes(bank, actor, wanted)


@router.get("/changes/{change_id}")
def get_change(bank: TheBank, actor: Reader, change_id: Id) -> Change:
    """Who proposed what, and who decided."""
    return changes.read_change(bank, change_id).shown_to(actor)


@router.post("/changes/{change_id}/approval")
async def approve_change(bank: TheBank, actor: Supervisor, change_id: Id) -> Change:
    """Put it into effect. Not for whoever proposed it.

    409: `already_decided`, `superseded`, `contradictory_labels`, `too_few_references`, `account_closed`.
    """
    return await bank.pool.run(changes.approve_change, bank, actor, change_id)


@router.post("/changes/{change_id}/decline")
def decline_change(bank: TheBank, actor: Supervisor, change_id: Id, remark: Remark | None = None) -> Change:
    """409: `already_decided`."""
    return changes.decline_change(bank, actor, change_id, remark or Remark())


@router.get("/policy")
def get_policy(bank: TheBank, _: Overseer) -> PolicyVersion:
    """The rules in force for risk, review, learning and retention."""
    return policies.read_policy(bank)


@router.post("/policy", status_code=201)
def propose_policy(bank: TheBank, actor: Admin, request: PolicyProposal) -> Change:
    """It takes effect when another person approves the change."""
    return changes.propose_policy(bank, actor, request)
