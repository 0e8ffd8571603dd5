"""What the commands share: the installation, the operator, progress bars and plain errors."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, NoReturn

import typer

from app.domain.errors import Misconfigured, Refusal
from app.domain.roles import Actor

if TYPE_CHECKING:
    from rich.progress import Progress

    from app.services.installation.bank import Bank
    from app.settings import Settings


def fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(1)


@contextmanager
def opened(settings: Settings | None = None, create: bool = True) -> Iterator[Bank]:
    """The installation. Without `create`, a mistyped folder is an error rather than a new, empty bank."""
    from app.services.installation.bank import Bank
    from app.settings import read_settings
    from app.storage.database import ERRORS

    try:
        settings = settings or read_settings()
        bank = Bank(settings, create=create)
        try:
            yield bank
        finally:
            bank.close()
    except ERRORS as error:
        fail(f"The database cannot be used: {getattr(error, 'orig', error)}")
    except (Misconfigured, Refusal, OSError) as error:
        fail(str(error))


def operator() -> Actor:
    """Whoever has the database and its key can do anything; the audit log at least says who they were."""
    try:
        return Actor(f"cli:{getpass.getuser()}", "admin")
    except KeyError, OSError:  # A container's user may have no name.
        return Actor("cli", "admin")


def progress() -> Progress:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    return Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True))


def private_file(path: Path) -> IO[bytes]:
    """Readable by its owner alone."""
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))
