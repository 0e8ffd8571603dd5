"""Assemble the HTTP application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter
from fastapi import FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from app.api import openapi
from app.api.gate import Gate
from app.api.metrics import Metrics
from app.api.problems import HANDLED, answer_error
from app.api.uploads import MemoryBudget
from app.services.installation import background
from app.services.installation.bank import Bank

_GROUPS = "accounts validations proposals reviews signatories images batches oversight keys health"  # As in the docs.
ROUTERS = [import_module(f"app.api.routes.{name}").router for name in _GROUPS.split()]
_BATCHES_READ_AT_ONCE = 4
_CONSOLE = Path(__file__).parents[1] / "console"
_DESCRIPTION = """Handwritten-signature verification for banks.

Press **Authorize** and paste a key. Then open an account with a few reference signatures, validate a signature
against it, and contest a wrong verdict so that the service learns. Every error is an RFC 9457 problem."""


def create_app(bank: Bank) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # One core is left to the tellers. SQLite has no separate workers, so its server always runs the jobs.
        runs_jobs = bank.settings.server_runs_jobs or bank.settings.self_contained
        with background.running(bank, max(bank.settings.workers - 1, 1) if runs_jobs else 0, load_gallery=True):
            yield

    app = FastAPIOffline(
        title="Countersign",
        version=version("countersign"),
        description=_DESCRIPTION,
        redoc_url=None,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
        redirect_slashes=False,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True, "defaultModelsExpandDepth": 0},
        exception_handlers=dict.fromkeys(HANDLED, answer_error),
    )
    app.state.bank, app.state.metrics = bank, Metrics(bank)
    app.state.budget = MemoryBudget(bank.settings.upload_memory_mb << 20)
    app.state.batch_readers = CapacityLimiter(_BATCHES_READ_AT_ONCE)
    for router in ROUTERS:
        app.include_router(router)
    _complete_openapi(app)

    @app.get("/", include_in_schema=False)
    async def console() -> Response:
        return FileResponse(_CONSOLE / "index.html")

    app.mount("/console", StaticFiles(directory=_CONSOLE), "console")
    app.add_middleware(Gate, bank=bank, metrics=app.state.metrics)
    if bank.settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=bank.settings.cors_origins,
            allow_methods=["GET", "POST", "PUT", "DELETE"],
            allow_headers=["Authorization", "Idempotency-Key", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID", "Content-Disposition"],
        )
    return app


def _complete_openapi(app: FastAPI) -> None:
    generated = app.openapi

    def completed() -> dict[str, Any]:
        document = generated()
        if "Problem" not in document["components"]["schemas"]:
            openapi.complete(document, [route for r in ROUTERS for route in r.routes if isinstance(route, APIRoute)])
        return document

    app.openapi = completed  # type: ignore[method-assign]
