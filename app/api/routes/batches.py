import io
from typing import Annotated, Any, Literal, get_args

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse
from starlette.datastructures import UploadFile

from app.api.access import BatchReader, BatchRunner, Id, TheBank, TheLedger
from app.api.forms import FILE_SCHEMA
from app.api.uploads import limited, multipart
from app.domain.batches import Batch, BatchItem, ItemFilter
from app.domain.errors import Invalid
from app.domain.paging import Page, Paging
from app.imaging.ink import Document
from app.services.batches import ending, results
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
    },
}


@router.post(
    "",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}},
)
async def submit_batch(bank: TheBank, actor: BatchRunner, request: Request) -> Batch:
    """Once this answers, every item is stored and will be validated. The same file again gives the same batch."""
    async with multipart(request, limited(request, MOST_BYTES + (1 << 20)), MOST_BYTES, in_memory=False) as parts:
        file, document = parts.get("file"), parts.get("document") or "signature"
        if not isinstance(file, UploadFile) or len(parts.getlist("file")) > 1:
            raise Invalid("invalid_request", "Send one file.", "file")
        if unknown := parts.keys() - _FORM["properties"].keys():
            raise Invalid("invalid_request", "There is no such field.", min(unknown)[:200])
        if (kind := next((one for one in get_args(Document) if one == document), None)) is None:
            raise Invalid("invalid_request", "It is `signature`, `cheque` or `card`.", "document")
        # In threads of their own: a long file would hold one that a teller needs.
        source, limiter = io.BufferedReader(file.file, 1 << 16), request.app.state.batch_readers  # type: ignore[type-var]
        return await to_thread.run_sync(bank.submit_batch, actor, source, kind, limiter=limiter)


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
    """In the file's order."""
    return results.list_items(ledger, actor, batch_id, wanted)


@router.get(
    "/{batch_id}/export",
    response_class=StreamingResponse,
    responses={200: {"content": {kind: {"schema": {"type": "string"}} for kind in _EXPORTS.values()}}},
)
def export_batch(
    ledger: TheLedger, actor: BatchReader, batch_id: Id, format: Literal["csv", "jsonl"] = "csv"
) -> StreamingResponse:
    """Every item, with its suggested return reason."""
    headers = {"content-disposition": f'attachment; filename="{batch_id}.{format}"'}
    return StreamingResponse(
        results.export_items(ledger, actor, batch_id, format), headers=headers, media_type=_EXPORTS[format]
    )


@router.post("/{batch_id}/cancellation")
def cancel_batch(ledger: TheLedger, actor: BatchRunner, batch_id: Id) -> Batch:
    """Items already validated stay so.

    409: `batch_finished`.
    """
    return ending.cancel_batch(ledger, actor, batch_id)
