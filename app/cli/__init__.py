"""The `countersign` command. Each command imports what it needs, so that `--help` is quick."""

import gc
import os
import warnings

import typer

from app.cli import audit, batch, calibrate, cards, demo, encryption, evaluate, keys, serve
from app.cli.scratch import find_writable_folders

cli = typer.Typer(
    help="Handwritten-signature verification for banks. Settings come from COUNTERSIGN_* environment variables.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They would print local variables, keys among them.
)
cli.command()(serve.serve)
cli.command()(serve.worker)
cli.command()(serve.warm_up)
cli.command()(demo.demo)
cli.command()(batch.batch)
cli.command("import")(cards.import_accounts)
cli.command("export")(cards.export_accounts)
cli.command()(evaluate.evaluate)
cli.command()(calibrate.calibrate)
cli.add_typer(keys.cli, name="keys")
cli.add_typer(audit.cli, name="audit")
cli.add_typer(encryption.cli, name="encryption")


def main() -> None:
    # Work is spread over the cores a signature at a time, so the libraries must not spread it again.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    find_writable_folders()
    gc.set_threshold(20_000)  # At the default, a fifth of the start goes on collecting among objects that all stay.
    warnings.filterwarnings("ignore", module="PIL")  # It has one for each odd tag, so a file could flood the log.
    cli()
