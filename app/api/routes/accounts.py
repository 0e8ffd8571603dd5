from typing import Annotated

from fastapi import APIRouter, Depends, Query

from app.api.access import Id, Opener, Proposer, Reader, Supervisor, TheBank
from app.api.forms import AccountForm, FacsimileForm
from app.api.idempotency import IdempotencyKey, run_once
from app.api.uploads import Upload
from app.domain.accounts.arrangements import Limit
from app.domain.paging import Page
from app.domain.proposals import Change
from app.services.accounts import authority, opening, viewing
from app.services.accounts.viewing import Account, AccountFilter, AccountProfile, AccountSummary
from app.services.approvals import arrangements, mandates
from app.services.approvals.arrangements import RemoteRule
from app.services.approvals.mandates import MandateProposal
from app.services.retries import OnCommit
from app.services.validation import lockouts

router = APIRouter(prefix="/v1/accounts", tags=["Accounts"])


@router.post("", status_code=201)
async def open_account(
    bank: TheBank, actor: Opener, form: Annotated[AccountForm, Depends(Upload(AccountForm))], key: IdempotencyKey = None
) -> Account:
    """Enrol a signatory from `references` and open their account; or name enrolled people in a `mandate`.

    409: `account_exists`, `signatory_exists`.
    """

    def work(on_commit: OnCommit[str]) -> Account:
        opening.open_account(
            bank.ledger, bank.examiner, actor, form.account_id, form.card(), form.method, form.mandate, on_commit
        )
        return bank.read_account(form.account_id)

    return await run_once(bank, actor, key, "", form, work, bank.read_account)


@router.get("")
def list_accounts(bank: TheBank, _: Reader, wanted: Annotated[AccountFilter, Query()]) -> Page[AccountSummary]:
    """In order of id."""
    return viewing.list_accounts(bank.ledger, bank.lockout_rule, wanted)


@router.get("/{account_id}")
def get_account(bank: TheBank, _: Reader, account_id: Id) -> Account:
    """Its signatories, mandates and warnings."""
    return bank.read_account(account_id)


@router.get("/{account_id}/profile")
def get_account_profile(bank: TheBank, _: Reader, account_id: Id) -> AccountProfile:
    """Each signatory's references, with their radii and usefulness, and known forgeries."""
    return viewing.profile_of(bank.ledger, bank.profiles, bank.read_account(account_id))


@router.post("/{account_id}/mandates", status_code=201)
def propose_mandate(bank: TheBank, actor: Proposer, account_id: Id, request: MandateProposal) -> Change:
    """This is also how signatories join and leave. It takes effect when another person approves the change.

    409: `account_closed`, `signatory_erased`.
    """
    return mandates.propose_mandate(bank.ledger, bank.profiles, actor, account_id, request)


@router.post("/{account_id}/facsimiles", status_code=201)
async def propose_facsimile(
    bank: TheBank, actor: Proposer, account_id: Id, form: Annotated[FacsimileForm, Depends(Upload(FacsimileForm))]
) -> Change:
    """A stamp that may sign up to an amount, once another person approves the change.

    409: `account_closed`, `known_forgery`, `too_many_facsimiles`, `too_many_proposals`.
    """
    stamp = form.signatory_id, Limit(up_to=form.up_to, currency=form.currency), form.image, form.reading(), form.note
    return await bank.pool.run(arrangements.propose_facsimile, bank.ledger, bank.examiner, actor, account_id, *stamp)


@router.delete("/{account_id}/facsimiles/{facsimile_id}")
def withdraw_facsimile(bank: TheBank, actor: Supervisor, account_id: Id, facsimile_id: Id) -> Account:
    """At once. From now on the stamp is a `replay`."""
    arrangements.withdraw_facsimile(bank.ledger, actor, account_id, facsimile_id)
    return bank.read_account(account_id)


@router.post("/{account_id}/remotely-created", status_code=201)
def propose_remote_rule(bank: TheBank, actor: Proposer, account_id: Id, request: RemoteRule) -> Change:
    """Pay remotely created cheques up to an amount, or hold them all, once another person approves the change.

    409: `account_closed`.
    """
    return arrangements.propose_remote_rule(bank.ledger, actor, account_id, request)


@router.delete("/{account_id}/lockout")
def lift_lockout(bank: TheBank, actor: Supervisor, account_id: Id) -> Account:
    """Allow automatic acceptance again, and forget the recent failures."""
    lockouts.lift_lockout(bank.ledger, actor, account_id)
    return bank.read_account(account_id)


@router.post("/{account_id}/closure")
def close_account(bank: TheBank, actor: Supervisor, account_id: Id) -> Account:
    """For good. Its history stays, and the retention period starts for whoever has no other account."""
    authority.close_account(bank.ledger, actor, account_id)
    return bank.read_account(account_id)
