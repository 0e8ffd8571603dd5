from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from app.api.access import Auditor, EventReader, Overseer, TheLedger
from app.services.audit import events, overview
from app.services.audit.events import AuditFilter, Events, FeedFilter
from app.services.audit.overview import Overview

router = APIRouter(prefix="/v1", tags=["Events and audit"])


class AuditCheckpoint(BaseModel):
    checkpoint: str = Field(description="Keep it outside the database, for `countersign audit verify --checkpoint`.")


@router.get("/events")
def list_events(ledger: TheLedger, actor: EventReader, wanted: Annotated[FeedFilter, Query()]) -> Events:
    """Outcomes for bank systems, in order. Following the cursor skips nothing, however many commit at once."""
    return events.read_feed(ledger, actor, wanted)


@router.get("/overview")
def get_overview(ledger: TheLedger, _: Overseer, days: Annotated[int, Query(ge=1, le=366)] = 30) -> Overview:
    """Decisions and confirmed errors by day (UTC), and what is waiting for people."""
    return overview.read_overview(ledger, days)


@router.get("/audit")
def list_audit_events(ledger: TheLedger, _: Auditor, wanted: Annotated[AuditFilter, Query()]) -> Events:
    """Every change, decision and view of an image, with its actor."""
    return events.read_audit(ledger, wanted)


@router.get(
    "/audit/export",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def export_audit_log(ledger: TheLedger, _: Auditor, wanted: Annotated[AuditFilter, Query()]) -> StreamingResponse:
    """All that matches, whatever `limit` says, as CSV that is safe in a spreadsheet."""
    headers = {"content-disposition": 'attachment; filename="audit.csv"'}
    return StreamingResponse(events.audit_csv(ledger, wanted), headers=headers, media_type="text/csv")


@router.get("/audit/checkpoint")
def get_audit_checkpoint(ledger: TheLedger, _: Auditor) -> AuditCheckpoint:
    """The end of the chain now. With it, a tail that is cut off later can be detected."""
    return AuditCheckpoint(checkpoint=events.checkpoint(ledger))
