"""The installation's encryption key."""

import os

import typer

from app.cli.session import opened, operator

cli = typer.Typer(help="Make or replace the encryption key.", no_args_is_help=True)


@cli.command()
def new() -> None:
    """Print a random key for COUNTERSIGN_ENCRYPTION_KEY."""
    from app.storage.vault import new_key

    typer.echo(new_key())


@cli.command()
def rotate() -> None:
    """Move to the key in COUNTERSIGN_NEW_ENCRYPTION_KEY, or to a generated one if the key is in the data folder."""
    from app.services.installation.encryption import rotate_key

    with opened(create=False) as bank:
        count = rotate_key(
            bank.ledger, bank.settings, operator(), os.environ.get("COUNTERSIGN_NEW_ENCRYPTION_KEY") or None
        )
    typer.echo(f"{count} data keys are under the new key. Restart every server and worker with it.")
