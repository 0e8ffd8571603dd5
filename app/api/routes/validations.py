from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import HTMLResponse

from app.api.access import Id, Overseer, Reader, TheBank, TheLedger, Validator
from app.api.forms import ValidationForm
from app.api.idempotency import IdempotencyKey, run_once
from app.api.schemas.validations import Validation, shown_to
from app.api.uploads import Upload
from app.domain.paging import Page
from app.domain.validations import validation as stored
from app.services.audit import evidence
from app.services.retries import OnCommit
from app.services.validation import history
from app.services.validation.history import ValidationFilter
from app.services.validation.judging import Presentation

router = APIRouter(prefix="/v1", tags=["Validations"])


@router.post("/accounts/{account_id}/validations", status_code=201)
async def validate_signature(
    bank: TheBank,
    actor: Validator,
    account_id: Id,
    form: Annotated[ValidationForm, Depends(Upload(ValidationForm))],
    key: IdempotencyKey = None,
) -> Validation:
    """Decide `accept`, `review` or `reject`, with the reasons. A retry without an Idempotency-Key is a `replay`.

    409: `account_closed`, `request_in_flight`.
    """
    cheque = form.transaction_id, form.amount, form.currency
    presentation = Presentation(account_id, form.image, form.reading(), *cheque, remotely_created=form.remotely_created)

    def work(on_commit: OnCommit[str]) -> stored.Validation:
        return bank.validate(actor, presentation, lambda connection, made: on_commit(connection, made.id))

    return shown_to(
        actor, await run_once(bank, actor, key, account_id, form, work, partial(history.read_validation, bank.ledger))
    )


@router.get("/accounts/{account_id}/validations")
def list_validations(
    ledger: TheLedger, actor: Reader, account_id: Id, wanted: Annotated[ValidationFilter, Query()]
) -> Page[Validation]:
    """Newest first."""
    return history.list_validations(ledger, account_id, wanted).map(partial(shown_to, actor))


@router.get("/validations/{validation_id}")
def get_validation(ledger: TheLedger, actor: Reader, validation_id: Id) -> Validation:
    """As it was answered, with its disposition now. Reviews and contests change nothing else."""
    return shown_to(actor, history.read_validation(ledger, validation_id))


@router.get("/validations/{validation_id}/dispute", response_class=HTMLResponse)
async def export_dispute(bank: TheBank, actor: Overseer, validation_id: Id) -> HTMLResponse:
    """The whole evidence as one printable page."""
    page = await bank.pool.run(evidence.dispute_page, bank.ledger, actor, validation_id)
    return HTMLResponse(
        page, headers={"content-security-policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'"}
    )
