"""What every request passes through: an id, a key, a size limit, safe headers, a log line and a timing."""

import asyncio
import logging
import re
import secrets
import time

import structlog
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.metrics import Metrics
from app.api.problems import problem_for
from app.domain.errors import Unauthenticated
from app.domain.roles import Actor
from app.services.access.keys import authenticate
from app.services.installation.bank import Bank
from app.workers import pool

MOST_JSON_BYTES = 1 << 20  # Routes that take files set their own limit.
STALL_SECONDS = 15  # With no byte of the body, or it would hold its share of the memory for ever.
_log = logging.getLogger(__name__)
_REQUEST_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_SAFE_HEADERS = {
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
_CLOSE = {"connection": "close"}
_OWN_ORIGIN = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)
_SWAGGER_UI = _OWN_ORIGIN.replace("'self'", "'self' 'unsafe-inline'", 1)  # Its page has an inline script.


class Gate:
    def __init__(self, app: ASGIApp, bank: Bank, metrics: Metrics) -> None:
        self._app, self._bank, self._metrics = app, bank, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, headers, state = time.perf_counter(), Headers(scope=scope), scope.setdefault("state", {})
        given = headers.get("x-request-id", "")
        request_id = given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8)
        structlog.contextvars.bind_contextvars(request_id=request_id)
        status, received, more = 0, 0, True

        async def metered() -> Message:
            nonlocal received, more
            try:
                # After the body, a streamed answer listens here for the client's leaving.
                async with asyncio.timeout(STALL_SECONDS if more and not status else None):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, f"Nothing of the body came for {STALL_SECONDS} seconds.", _CLOSE) from None
            more = message.get("more_body", False)
            received += len(message.get("body", b""))
            if received > MOST_JSON_BYTES and not state.get("takes_files"):
                raise HTTPException(413, f"The body is over {MOST_JSON_BYTES:,} bytes, the limit for this route.")
            return message

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, answer = message["status"], MutableHeaders(scope=message)
                policy = _SWAGGER_UI if scope["path"] == "/docs" else _OWN_ORIGIN
                for name, value in {
                    **_SAFE_HEADERS,
                    "content-security-policy": policy,
                    "x-request-id": request_id,
                }.items():
                    answer.setdefault(name, value)
            await send(message)

        try:
            # Here rather than in each route, so that no body is read for a stranger.
            if scope["path"].startswith(("/v1", "/metrics")):
                state["actor"] = await self._actor(headers)
                pool.caller.set(state["actor"].key_id)
                pool.is_slow.set(False)
            await self._app(scope, metered, stamped)
        except Exception as error:
            if status:
                raise
            await problem_for(error)(scope, receive, stamped)
        finally:
            seconds, route = time.perf_counter() - started, getattr(scope.get("route"), "name", "other")
            self._metrics.observe(route, status, seconds)
            key_id = state["actor"].key_id if "actor" in state else None
            _log.info(
                "request", extra={"route": route, "status": status, "ms": round(1000 * seconds, 1), "key_id": key_id}
            )

    async def _actor(self, headers: Headers) -> Actor:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not key.strip():
            raise Unauthenticated("key_required", "Send a key in the header `Authorization: Bearer <key>`.")
        return await run_in_threadpool(authenticate, self._bank.ledger, key.strip())
