from typing import Annotated

from fastapi import APIRouter, Depends, Query

from app.api.access import Admin, Id, Opener, Proposer, Reader, TheBank, TheLedger
from app.api.forms import CardForm, ReferenceForm
from app.api.idempotency import IdempotencyKey, run_once
from app.api.uploads import Upload
from app.domain.paging import Page, Paging
from app.domain.proposals import Change, Remark
from app.services.accounts import enrolment, signatories
from app.services.accounts.signatories import Signatory, SignatoryFilter, SignatoryProfile
from app.services.approvals import references
from app.services.approvals.four_eyes import read_proposal
from app.services.retention import erasure
from app.services.retries import OnCommit
from app.storage.queries.samples import StoredSample

router = APIRouter(prefix="/v1", tags=["Signatories"])


@router.post("/signatories", status_code=201)
async def enrol_signatory(
    bank: TheBank, actor: Opener, form: Annotated[CardForm, Depends(Upload(CardForm))], key: IdempotencyKey = None
) -> SignatoryProfile:
    """A person who can sign nothing until a mandate names them.

    409: `signatory_exists`.
    """

    def work(on_commit: OnCommit[str]) -> SignatoryProfile:
        return bank.read_signatory(enrolment.enrol_signatory(bank.ledger, bank.examiner, actor, form.card(), on_commit))

    return await run_once(bank, actor, key, "", form, work, bank.read_signatory)


@router.post("/signatories/checks")
async def check_card(
    bank: TheBank, actor: Opener, form: Annotated[CardForm, Depends(Upload(CardForm))]
) -> enrolment.CardCheck:
    """The warnings that enrolling these signatures would give, while the customer is still there. Stores nothing."""
    return await bank.pool.run(enrolment.check_card, bank.examiner.calibration, actor, form.card())


@router.get("/signatories")
def list_signatories(ledger: TheLedger, _: Reader, wanted: Annotated[SignatoryFilter, Query()]) -> Page[Signatory]:
    """All, or those with a flag: stale, often in review, or resembling another customer."""
    return signatories.list_signatories(ledger, wanted)


@router.get("/signatories/{signatory_id}")
def get_signatory(bank: TheBank, _: Reader, signatory_id: Id) -> SignatoryProfile:
    """Their profile and their accounts."""
    return bank.read_signatory(signatory_id)


@router.get("/signatories/{signatory_id}/samples")
def list_samples(
    ledger: TheLedger, _: Reader, signatory_id: Id, paging: Annotated[Paging, Query()]
) -> Page[StoredSample]:
    """Oldest first, retired ones too."""
    return signatories.list_samples(ledger, signatory_id, paging)


@router.post("/signatories/{signatory_id}/references", status_code=201)
async def propose_reference(
    bank: TheBank,
    actor: Proposer,
    signatory_id: Id,
    form: Annotated[ReferenceForm, Depends(Upload(ReferenceForm))],
    key: IdempotencyKey = None,
) -> Change:
    """A newly witnessed signature. It counts once another person approves the change.

    409: `duplicate_sample`, `too_many_proposals`, `signatory_erased`.
    """

    def work(on_commit: OnCommit[str]) -> Change:
        return references.propose_reference(
            bank.ledger, bank.examiner, actor, signatory_id, form.image, form.reading(), form.note, on_commit
        )

    return await run_once(
        bank, actor, key, signatory_id, form, work, lambda made: read_proposal(bank.ledger, "change", made).as_change()
    )


@router.post("/samples/{sample_id}/confirmation", status_code=201)
async def propose_confirmation(bank: TheBank, actor: Proposer, sample_id: Id, remark: Remark | None = None) -> Change:
    """Say that a reference which is unlike the others is this person's. It counts once another person approves.

    409: `nothing_to_confirm`.
    """
    return await bank.pool.run(
        references.propose_confirmation, bank.ledger, bank.examiner, actor, sample_id, remark or Remark()
    )


@router.post("/samples/{sample_id}/retirement", status_code=201)
async def propose_retirement(bank: TheBank, actor: Proposer, sample_id: Id, remark: Remark | None = None) -> Change:
    """Take a reference, or a clerk forgery, out of the profile once another person approves the change.

    409: `too_few_references`, `already_retired`, `reverse_the_contest`.
    """
    return await bank.pool.run(
        references.propose_retirement, bank.ledger, bank.examiner, actor, sample_id, remark or Remark()
    )


@router.put("/signatories/{signatory_id}/legal-hold")
def place_legal_hold(bank: TheBank, actor: Admin, signatory_id: Id) -> SignatoryProfile:
    """Nothing of theirs is erased until it is lifted.

    409: `signatory_erased`.
    """
    erasure.hold(bank.ledger, actor, signatory_id, True)
    return bank.read_signatory(signatory_id)


@router.delete("/signatories/{signatory_id}/legal-hold")
def lift_legal_hold(bank: TheBank, actor: Admin, signatory_id: Id) -> SignatoryProfile:
    """409: `signatory_erased`."""
    erasure.hold(bank.ledger, actor, signatory_id, False)
    return bank.read_signatory(signatory_id)


@router.post("/signatories/{signatory_id}/erasure")
def erase_signatory(bank: TheBank, actor: Admin, signatory_id: Id) -> SignatoryProfile:
    """Destroy their name, images and features now, without waiting out the retention period. It cannot be undone.

    409: `legal_hold`, `still_a_signatory`.
    """
    erasure.erase(bank.ledger, bank.examiner.gallery, actor, signatory_id)
    return bank.read_signatory(signatory_id)
