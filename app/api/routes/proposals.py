from typing import Annotated

from fastapi import APIRouter, Query

from app.api.access import Admin, Id, Overseer, Proposer, Reader, Supervisor, TheBank, TheLedger
from app.domain.paging import Page
from app.domain.proposals import Change, Contest, Proposal, ProposalFilter, Remark
from app.services.approvals import changes, contests, four_eyes, policies
from app.services.approvals.contests import Claim
from app.services.approvals.policies import PolicyProposal
from app.storage.queries.policies import PolicyVersion

router = APIRouter(prefix="/v1", tags=["Four eyes"])


@router.post("/validations/{validation_id}/contests", status_code=201)
def contest_validation(ledger: TheLedger, actor: Proposer, validation_id: Id, claim: Claim) -> Contest:
    """Say what the signature really was. The same claim made again returns the same contest.

    409: `already_contested`, `signatory_erased`.
    """
    return contests.contest(ledger, actor, validation_id, claim)


@router.get("/contests")
def list_contests(ledger: TheLedger, _: Reader, wanted: Annotated[ProposalFilter, Query()]) -> Page[Contest]:
    """Newest first."""
    return four_eyes.list_proposals(ledger, "contest", wanted).map(Proposal.as_contest)


@router.get("/contests/{contest_id}")
def get_contest(ledger: TheLedger, _: Reader, contest_id: Id) -> Contest:
    """Who claimed what, and who decided."""
    return four_eyes.read_proposal(ledger, "contest", contest_id).as_contest()


@router.post("/contests/{contest_id}/approval")
async def approve_contest(bank: TheBank, actor: Supervisor, contest_id: Id) -> Contest:
    """The profile learns the signature as a reference or a known forgery. Not for whoever proposed it.

    409: `already_decided`, `contradictory_labels`, `signatory_erased`.
    """
    return await bank.pool.run(
        contests.approve_contest, bank.ledger, bank.examiner, bank.lockout_rule, actor, contest_id
    )


@router.post("/contests/{contest_id}/decline")
def decline_contest(ledger: TheLedger, actor: Supervisor, contest_id: Id, remark: Remark | None = None) -> Contest:
    """409: `already_decided`."""
    return four_eyes.decline(ledger, actor, "contest", contest_id, remark.note if remark else None).as_contest()


@router.post("/contests/{contest_id}/reversal", status_code=201)
def propose_reversal(ledger: TheLedger, actor: Proposer, contest_id: Id, remark: Remark | None = None) -> Change:
    """Undo an approved contest, once another person approves the change.

    409: `not_approved`.
    """
    return contests.propose_reversal(ledger, actor, contest_id, remark or Remark())


@router.get("/changes")
def list_changes(ledger: TheLedger, actor: Reader, wanted: Annotated[ProposalFilter, Query()]) -> Page[Change]:
    """Proposed references, retirements, reversals, mandates and policies, newest first."""
    return four_eyes.list_proposals(ledger, "change", wanted).map(lambda one: one.as_change().shown_to(actor))


@router.get("/changes/{change_id}")
def get_change(ledger: TheLedger, actor: Reader, change_id: Id) -> Change:
    """Who proposed what, and who decided."""
    return four_eyes.read_proposal(ledger, "change", change_id).as_change().shown_to(actor)


@router.post("/changes/{change_id}/approval")
async def approve_change(bank: TheBank, actor: Supervisor, change_id: Id) -> Change:
    """Put it into effect. Not for whoever proposed it.

    409: `already_decided`, `superseded`, `contradictory_labels`, `too_few_references`, `account_closed`.
    """
    return await bank.pool.run(changes.approve_change, bank.ledger, bank.examiner, actor, change_id)


@router.post("/changes/{change_id}/decline")
def decline_change(ledger: TheLedger, actor: Supervisor, change_id: Id, remark: Remark | None = None) -> Change:
    """409: `already_decided`."""
    return four_eyes.decline(ledger, actor, "change", change_id, remark.note if remark else None).as_change()


@router.get("/policy")
def get_policy(ledger: TheLedger, _: Overseer) -> PolicyVersion:
    """The rules in force for risk, review, learning and retention."""
    return policies.read_policy(ledger)


@router.post("/policy", status_code=201)
def propose_policy(bank: TheBank, actor: Admin, request: PolicyProposal) -> Change:
    """It takes effect when another person approves the change."""
    return policies.propose_policy(bank.ledger, bank.examiner.calibration, actor, request)
