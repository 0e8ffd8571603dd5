"""Read a body with files: within limits that are enforced while it streams, and within a memory budget."""

import time
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, get_origin

import pydantic_core
from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser

from app.api.spool import EncryptedSpool
from app.domain.errors import Busy, Invalid, TooLarge
from app.imaging.files.decode import may_take_long
from app.imaging.files.limits import MAX_FILE_BYTES, MAX_STROKE_POINTS
from app.workers import pool

MOST_REQUEST_BYTES = 128 << 20
MOST_FILES = 24
UPLOAD_SECONDS = 120
_MODEST, _RESERVE = 32, 4  # Fractions of the budget.
_JSON_OVERHEAD = 4  # The body, its text, and the decoded file with a copy made on the way.
_MOST_JSON_VALUES = 6 * MAX_STROKE_POINTS * 4  # Parsed, each takes far more than its few bytes.


class MemoryBudget:
    """Bytes of uploads in hand, by key. Only the event loop touches it."""

    def __init__(self, total: int) -> None:
        self.total, self.held = total, Counter[str | None]()

    def take(self, key_id: str | None, size: int) -> None:
        """A little more is kept for keys that hold next to nothing, so that a few large uploads shut nobody out."""
        modest = self.held[key_id] + size <= self.total // _MODEST
        if self.held.total() + size > self.total + modest * (self.total // _RESERVE):
            raise Busy("overloaded", "Too many large uploads are in hand. Send the request again shortly.")
        self.held[key_id] += size

    def give_back(self, key_id: str | None, size: int) -> None:
        self.held -= Counter({key_id: size})


class Upload[Form: BaseModel]:
    """A dependency that gives the route its form. Declare it after the permission, which is then checked first."""

    def __init__(self, form: type[Form]) -> None:
        self.form = form
        self._lists = {name for name, field in form.model_fields.items() if get_origin(field.annotation) is list}

    async def __call__(self, request: Request) -> AsyncIterator[Form]:
        request.app.state.bank.pool.check_room()  # Shed load before taking the upload.
        is_json = _media_type(request) == "application/json"
        budget, key_id, held = request.app.state.budget, request.state.actor.key_id, 0

        async def budgeted() -> AsyncGenerator[bytes]:
            nonlocal held
            received, deadline = 0, time.monotonic() + UPLOAD_SECONDS
            async for chunk in limited(request, MOST_REQUEST_BYTES):
                if time.monotonic() > deadline:
                    raise HTTPException(408, f"The upload took over {UPLOAD_SECONDS} seconds.", {"connection": "close"})
                received += len(chunk)
                wanted = min(received * (_JSON_OVERHEAD if is_json else 2), budget.total)
                budget.take(key_id, wanted - held)
                held = wanted
                yield chunk

        try:
            if is_json:
                form = await run_in_threadpool(self._from_json, b"".join([chunk async for chunk in budgeted()]))
            else:
                form = self._validated(await self._fields(request, budgeted()))
            pool.is_slow.set(await run_in_threadpool(_has_a_slow_file, form))
            yield form
        finally:
            budget.give_back(key_id, held)

    async def _fields(self, request: Request, stream: AsyncGenerator[bytes]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        async with multipart(request, stream, MAX_FILE_BYTES, in_memory=True) as parts:
            for name, part in parts.multi_items():
                # Forms send their empty fields too.
                if part == "" or (isinstance(part, UploadFile) and not part.filename and not part.size):
                    continue
                value = part.file.read() if isinstance(part, UploadFile) else part
                if name in self._lists:
                    fields.setdefault(name, []).append(value)
                elif fields.setdefault(name, value) is not value:
                    raise Invalid("repeated_field", "It was sent more than once.", name[:200])
        return fields

    def _from_json(self, body: bytes) -> Form:
        if body.count(b",") + body.count(b"[") > _MOST_JSON_VALUES:
            raise TooLarge("too_many_values", f"The JSON has more than {_MOST_JSON_VALUES:,} values.", "body")
        try:
            fields = pydantic_core.from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
        except ValueError as error:
            raise Invalid("invalid_request", f"It is not valid JSON: {error}", "body") from None
        return self._validated(fields)

    def _validated(self, fields: Any) -> Form:
        try:
            return self.form.model_validate(fields)
        except ValidationError as error:
            raise RequestValidationError(error.errors(include_input=False)) from None


async def limited(request: Request, most: int) -> AsyncGenerator[bytes]:
    for name in request.query_params:  # Ignoring an `amount` could select a laxer rule.
        raise Invalid("invalid_request", "Send it in the body, not in the URL.", name[:200])
    request.state.takes_files, received = True, 0
    too_large = TooLarge("request_too_large", f"The request is over the limit of {most:,} bytes.")
    if _declared(request) > most:
        raise too_large
    async for chunk in request.stream():
        if (received := received + len(chunk)) > most:
            raise too_large
        yield chunk


@asynccontextmanager
async def multipart(
    request: Request, stream: AsyncGenerator[bytes], most_file_bytes: int, in_memory: bool
) -> AsyncIterator[FormData]:
    if _media_type(request) != "multipart/form-data":
        raise HTTPException(
            415, "Send multipart/form-data" + (", or application/json with base64." if in_memory else ".")
        )
    parser = _Parser(request.headers, stream, max_files=MOST_FILES, max_fields=60, max_part_size=4 << 20)
    parser.most_file_bytes = most_file_bytes
    parser.spool_max_size, parser.in_memory = most_file_bytes, in_memory  # No signature touches the disk unencrypted.
    try:
        parts = await parser.parse()
    except MultiPartException as error:
        raise Invalid("bad_multipart", error.message, "body") from None
    try:
        if not parser.ended:  # Or a body cut short would pass for one with fewer fields.
            raise Invalid("bad_multipart", "It ends before its closing boundary.", "body")
        yield parts
    finally:
        await parts.close()


class _Parser(MultiPartParser):
    """Starlette limits the size of fields, but not of files."""

    most_file_bytes = 0
    in_memory = True
    ended = False
    _part_bytes = 0

    def on_part_begin(self) -> None:
        super().on_part_begin()
        self._part_bytes = 0

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        if (upload := self._current_part.file) and not self.in_memory:
            upload.file.close()
            upload.file = self._files_to_close_on_error[-1] = EncryptedSpool()  # type: ignore[assignment,call-overload]

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        self._part_bytes += end - start
        if self._part_bytes > self.most_file_bytes:
            message = f"The file is over the limit of {self.most_file_bytes:,} bytes."
            raise TooLarge("file_too_large", message, self._current_part.field_name[:200])
        super().on_part_data(data, start, end)

    def on_end(self) -> None:
        self.ended = True


def _has_a_slow_file(form: BaseModel) -> bool:
    values = (value for _, field in form for value in (field if isinstance(field, list) else [field]))
    return any(may_take_long(value) for value in values if isinstance(value, bytes))


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _declared(request: Request) -> int:
    return int(request.headers.get("content-length", 0))
