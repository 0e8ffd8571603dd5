import asyncio
from typing import Literal

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from app.api.access import Reader, TheLedger

router = APIRouter(tags=["Operations"])
_READY_SECONDS = 3


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def check_liveness() -> Health:
    """The process answers. It asks nothing of the database."""
    return Health()


@router.get("/readyz")
async def check_readiness(ledger: TheLedger) -> Health:
    """The kernels are warm and the database answers. Load alone never makes it fail."""
    # Not in the requests' threads, which may all be waiting for that database.
    await asyncio.wait_for(asyncio.to_thread(ledger.database.check), _READY_SECONDS)
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request, _: Reader) -> PlainTextResponse:
    """For Prometheus."""
    return PlainTextResponse(request.app.state.metrics.text(), media_type=CONTENT_TYPE_LATEST)
