import io
from typing import Annotated, Any, Literal, get_args

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile

from app.api.access import BatchReader, BatchRunner, Id, Overseer, TheBank, TheLedger
from app.api.forms import FILE_SCHEMA
from app.api.uploads import limited, multipart
from app.domain.batches.batch import Batch, BatchItem, ItemFilter, Submitted
from app.domain.errors import Invalid, TooLarge
from app.domain.paging import Page, Paging
from app.domain.terms import Identifier, Strict
from app.imaging.ink import Document
from app.services.batches import ending, forecasting, results, retrying, settling
from app.services.batches.forecasting import Budgets, Forecast, WhatWouldChange
from app.services.batches.settling import FinalFile, Totals
from app.services.batches.shadows import Proposed
from app.services.batches.submitting import MOST_BYTES

router = APIRouter(prefix="/v1/batches", tags=["Batches"])
_EXPORTS = {"csv": "text/csv", "jsonl": "application/x-ndjson"}
_FORM: dict[str, Any] = {
    "title": "BatchForm",
    "type": "object",
    "required": ["file"],
    "properties": {
        "file": {**FILE_SCHEMA, "description": "An X9.100-187 cash letter, or a ZIP with a CSV manifest."},
        "document": {"type": "string", "enum": list(get_args(Document)), "default": "signature"}
        | {"description": "What a ZIP's images show, where its manifest has no `document` column."},
        "shadow": {"type": "boolean", "default": False}
        | {"description": "Give results and a forecast, and leave nothing else. The file can go live afterwards."},
        "policy": {"type": "string", "description": "For a shadow: the id of a change that proposes a policy."},
        "calibration": {**FILE_SCHEMA, "description": "For a shadow: a file from `countersign calibrate`."},
    },
}
_LARGEST_CALIBRATION = 1 << 20


class _Options(Strict):
    document: Document = "signature"
    shadow: bool = False
    policy: Identifier | None = None


@router.post(
    "",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}},
)
async def submit_batch(bank: TheBank, actor: BatchRunner, request: Request) -> Submitted:
    """Once this answers, every item is stored and will be validated. The same file again gives the same batch."""
    async with multipart(request, limited(request, MOST_BYTES + (2 << 20)), MOST_BYTES, in_memory=False) as parts:
        if not isinstance(file := parts.get("file"), UploadFile) or len(parts.getlist("file")) > 1:
            raise Invalid("invalid_request", "Send one file.", "file")
        options = _options(parts)
        proposed = Proposed(options.policy, await _calibration(parts.get("calibration")))
        # In threads of their own: a long file would hold one that a teller needs.
        source, limiter = io.BufferedReader(file.file, 1 << 16), request.app.state.batch_readers  # type: ignore[type-var]
        return await to_thread.run_sync(
            bank.submit_batch, actor, source, options.document, options.shadow, proposed, limiter=limiter
        )


def _options(parts: FormData) -> _Options:
    """Strictly, as a `shadow` that was passed over would send the file live."""
    given = {name: value for name, value in parts.items() if name not in ("file", "calibration") and value != ""}
    for name in (name for name in parts if len(parts.getlist(name)) > 1):
        raise Invalid("invalid_request", "It is given twice.", name[:200])
    try:
        return _Options.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        message = "There is no such field." if first["type"] == "extra_forbidden" else f"{first['msg']}."
        raise Invalid("invalid_request", message, str(first["loc"][0])[:200]) from None


async def _calibration(part: UploadFile | str | None) -> bytes | None:
    data = await part.read(_LARGEST_CALIBRATION + 1) if isinstance(part, UploadFile) else (part or "").encode()
    if len(data) > _LARGEST_CALIBRATION:
        raise TooLarge("file_too_large", f"A calibration has up to {_LARGEST_CALIBRATION:,} bytes.", "calibration")
    return data or None


@router.get("")
def list_batches(ledger: TheLedger, _: BatchReader, paging: Annotated[Paging, Query()]) -> Page[Batch]:
    """Newest first."""
    return results.list_batches(ledger, paging)


@router.get("/{batch_id}")
def get_batch(ledger: TheLedger, _: BatchReader, batch_id: Id) -> Batch:
    """Its progress."""
    return results.read_batch(ledger, batch_id)


@router.get("/{batch_id}/items")
def list_batch_items(
    ledger: TheLedger, actor: BatchReader, batch_id: Id, wanted: Annotated[ItemFilter, Query()]
) -> Page[BatchItem]:
    """In the file's order, or by risk."""
    return results.list_items(ledger, actor, batch_id, wanted)


@router.get(
    "/{batch_id}/export",
    response_class=StreamingResponse,
    responses={200: {"content": {kind: {"schema": {"type": "string"}} for kind in _EXPORTS.values()}}},
)
def export_batch(
    ledger: TheLedger, actor: BatchReader, batch_id: Id, format: Literal["csv", "jsonl"] = "csv"
) -> StreamingResponse:
    """Every item, with its disposition now."""
    headers = {"content-disposition": f'attachment; filename="{batch_id}.{format}"'}
    return StreamingResponse(
        results.export_items(ledger, actor, batch_id, format), headers=headers, media_type=_EXPORTS[format]
    )


@router.get("/{batch_id}/totals")
def get_batch_totals(ledger: TheLedger, _: BatchReader, batch_id: Id) -> Totals:
    """Counts and exact sums by disposition and currency."""
    return settling.read_totals(ledger, batch_id)


@router.get(
    "/{batch_id}/final",
    response_class=StreamingResponse,
    responses={200: {"model": FinalFile, "content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def get_final_file(
    ledger: TheLedger, actor: BatchReader, batch_id: Id, format: Literal["csv", "json"] = "csv"
) -> StreamingResponse:
    """What to pay and what to return, once nothing is held.

    409: `batch_not_done`, `still_held`, `shadow_batch`.
    """
    headers = {"content-disposition": f'attachment; filename="{batch_id}-final.{format}"'}
    kind = "text/csv" if format == "csv" else "application/json"
    return StreamingResponse(settling.final_file(ledger, actor, batch_id, format), headers=headers, media_type=kind)


@router.get("/{batch_id}/forecast")
def get_forecast(ledger: TheLedger, _: BatchReader, batch_id: Id, wanted: Annotated[Budgets, Query()]) -> Forecast:
    """For each review budget, the items and money held and the loss to expect. By default, from none to all."""
    return forecasting.forecast(ledger, batch_id, wanted)


@router.get("/{batch_id}/changes")
def get_shadow_changes(ledger: TheLedger, _: Overseer, batch_id: Id) -> WhatWouldChange:
    """What a shadow's proposed policy or calibration would change.

    409: `nothing_proposed`.
    """
    return forecasting.what_would_change(ledger, batch_id)


@router.post("/{batch_id}/retry", status_code=202)
def retry_batch(ledger: TheLedger, actor: BatchRunner, batch_id: Id) -> Batch:
    """Try again the failed items that nobody has decided, as when their account has been opened since.

    409: `batch_not_done`, `shadow_batch`.
    """
    return retrying.retry_failed(ledger, actor, batch_id)


@router.post("/{batch_id}/cancellation")
def cancel_batch(ledger: TheLedger, actor: BatchRunner, batch_id: Id) -> Batch:
    """Items already validated stay so.

    409: `batch_finished`.
    """
    return ending.cancel_batch(ledger, actor, batch_id)
