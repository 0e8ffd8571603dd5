"""Every error as an RFC 9457 problem that names its cause."""

import json
import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.domain import errors
from app.storage.database import is_outage

MEDIA_TYPE = "application/problem+json"
_log = logging.getLogger(__name__)
_STATUSES: dict[type[errors.Refusal], int] = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    errors.Busy: 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
# Spelt out, as Python renamed some statuses in 3.13.
_CODES = {408: "request_timeout", 413: "request_too_large", 422: "invalid_request"}
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}
HANDLED = (errors.Refusal, RequestValidationError, HTTPException)


class FieldFault(BaseModel):
    field: str
    message: str


class Problem(BaseModel):
    type: str = Field(examples=["urn:countersign:problem:account_not_found"])
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    code: str = Field(description="Stable, for programs.", examples=["account_not_found"])
    detail: str = Field(description="For people.", examples=["There is no account '12345678'."])
    errors: list[FieldFault] = Field(description="The fields at fault, if any.")


async def answer_error(request: Request, error: Exception) -> Response:
    return problem_for(error)


def problem_for(error: Exception) -> Response:
    if isinstance(error, errors.Refusal):
        faults = [FieldFault(field=error.field, message=error.message)] if error.field else []
        return _problem(_STATUSES[type(error)], error.code, str(error), faults)
    if isinstance(error, RequestValidationError):
        faults = [_fault(fault) for fault in error.errors()[:20]]
        return _problem(422, "invalid_request", "; ".join(f"{f.field}: {f.message}" for f in faults), faults)
    if isinstance(error, HTTPException):
        status = 422 if error.status_code == 400 else error.status_code  # A body that is not text.
        return _problem(
            status, _CODES.get(status, HTTPStatus(status).name.lower()), error.detail, headers=error.headers
        )
    if isinstance(error, ClientDisconnect):
        return _problem(422, "incomplete_request", "The connection closed before the whole body arrived.")
    if isinstance(error, errors.Misconfigured):
        _log.error(str(error))
        return _problem(
            503, "misconfigured", "This server's encryption key is out of date. An operator must restart it."
        )
    if is_outage(error):
        _log.error("storage is unavailable", extra={"cause": str(getattr(error, "orig", error))})
        detail = "The database is away or busy, or the disk is full. Retry later, with the same Idempotency-Key."
        return _problem(503, "storage_unavailable", detail)
    _log.error("a request failed", exc_info=error)
    return _problem(500, "internal_error", "The service failed. Quote the X-Request-ID header when reporting it.")


def _fault(fault: Mapping[str, Any]) -> FieldFault:
    """Never the input itself, which may be an image."""
    place = list(fault["loc"])
    place = place[1:] if place[:1] in (["body"], ["query"], ["path"], ["header"]) else place
    if fault["type"] == "json_invalid" and not any(isinstance(part, str) for part in place):
        return FieldFault(field="body", message=f"It is not valid JSON: {fault['ctx']['error']}")
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    return FieldFault(field=field[:200] or "body", message=fault["msg"].removeprefix("Value error, "))


def _problem(
    status: int, code: str, detail: str, faults: Sequence[FieldFault] = (), headers: Mapping[str, str] | None = None
) -> Response:
    problem = Problem.model_construct(
        type=f"urn:countersign:problem:{code}",
        title=_TITLES.get(status, HTTPStatus(status).phrase),
        status=status,
        code=code,
        detail=detail,
        errors=list(faults),
    )
    return Response(json.dumps(problem.model_dump()), status, headers or _HEADERS.get(status), MEDIA_TYPE)
