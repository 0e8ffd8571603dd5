"""The two long-running processes, and what they do before they are ready."""

import gc
import logging
import os
import signal
import socket
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.session import fail, opened, operator

if TYPE_CHECKING:
    from app.services.installation.bank import Bank

_log = logging.getLogger(__name__)


def serve(
    host: Annotated[str, typer.Option(help="Keep to loopback, or put a TLS proxy in front.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Serve the API, Swagger UI and the teller console."""
    import uvicorn

    from app.api.application import create_app

    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        fail(f"Cannot listen on {host} port {port}: {error.strerror}")
    with listener, opened() as bank:
        app = create_app(bank)
        _get_ready(bank)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        typer.echo(f"Countersign is at {address} (console) and {address}/docs (API).")
        _first_key(bank)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=30
        )
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn drains first, then raises it again.
        uvicorn.Server(config).run([listener])


def worker() -> None:
    """Run batches and periodic jobs from PostgreSQL. Start any number, on any machines."""
    from app.services.installation import background

    with opened(create="COUNTERSIGN_DATABASE_URL" in os.environ) as bank:  # It may start before the first server.
        if bank.settings.self_contained:
            fail("On SQLite the server runs the jobs. Set COUNTERSIGN_DATABASE_URL to use workers.")
        _get_ready(bank)
        if hasattr(os, "nice"):
            os.nice(10)  # On a shared machine, tellers go first.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: bank.stopping.set())
        with background.running(bank, bank.settings.workers):
            typer.echo("The worker is ready.")
            while not bank.stopping.wait(0.5):  # A signal that reaches another thread does not end a wait.
                pass


def warm_up() -> None:
    """Compile the kernels into their cache, so that the first start is quick too."""
    from app.matching.calibration import load_calibration
    from app.services.installation import warm_up

    warm_up.warm_up(load_calibration())


def _get_ready(bank: Bank) -> None:
    from app.logs import configure_logs
    from app.services.installation.warm_up import warm_up

    configure_logs(bank.settings.log_level)
    _log.info("warming up; the very first start compiles the kernels, which can take a minute")
    warm_up(bank.examiner.calibration)
    gc.freeze()  # Or each full collection walks every imported module, and some request waits for that.


def _first_key(bank: Bank) -> None:
    from app.domain.paging import Paging
    from app.services.access.keys import NewKey, create_key, list_keys

    if list_keys(bank.ledger, Paging(limit=1)).items:
        return
    if bank.settings.self_contained:
        issued = create_key(bank.ledger, operator(), NewKey(person="admin", role="admin"))
        typer.echo(f"The admin key, shown only this once: {issued.key}")
    else:  # In production this output is a log, and logs hold no keys.
        typer.echo("There is no key yet. Make one: countersign keys create --role admin NAME")
