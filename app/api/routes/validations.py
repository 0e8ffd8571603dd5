from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import HTMLResponse

from app.api.access import Id, Overseer, Reader, TheBank, Validator
from app.api.forms import ValidationForm
from app.api.idempotency import IdempotencyKey, run_once
from app.api.uploads import Upload
from app.services.audit import evidence
from app.services.retries import OnCommit
from app.services.validation import history as validations
from app.services.validation.history import Validation, ValidationFilter, ValidationRecord, shown_to
from app.services.validation.judging import Presentation
from app.services.validation.validate import validate
from app.storage.paging import Page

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
    presentation = Presentation(account_id, form.image, form.reading(), form.transaction_id, form.amount, form.currency)

    def work(on_commit: OnCommit[str]) -> ValidationRecord:
        return validate(bank, actor, presentation, lambda connection, made: on_commit(connection, made.id))

    return shown_to(actor, await run_once(bank, actor, key, account_id, form, work, validations.read_validation))


@router.get("/accounts/{account_id}/validations")
def list_validations(
    bank: TheBank, actor: Reader, account_id: Id, wanted: Annotated[ValidationFilter, Query()]
) -> Page[Validation]:
    """Newest first."""
    return validations.list_validations(bank, actor, account_id, wanted)


@router.get("/validations/{validation_id}")
def get_validation(bank: TheBank, actor: Reader, validation_id: Id) -> Validation:
    """Exactly as it was answered. Reviews and contests never rewrite it."""
    return shown_to(actor, validations.read_validation(bank, validation_id))


@router.get("/validations/{validation_id}/dispute", response_class=HTMLResponse)
async def export_dispute(bank: TheBank, actor: Overseer, validation_id: Id) -> HTMLResponse:
    """The whole evidence as one printable page."""
    page = await bank.pool.run(evidence.dispute_page, bank, actor, validation_id)
    return HTMLResponse(
        page, headers={"content-security-policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'"}
    )
