"""Try Countersign on generated signatures."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from app.cli.session import fail, opened


def demo(
    fill: Annotated[bool, typer.Option("--fill", help="Fill this empty installation, to try the console.")] = False,
) -> None:
    """Tell the whole story in a throwaway installation: open, accept, catch a forgery, contest, learn."""
    from app.demo.filling import fill_installation
    from app.demo.story import tell_story
    from app.services.accounts.viewing import AccountFilter, list_accounts
    from app.settings import Settings

    if not fill:
        with tempfile.TemporaryDirectory() as scratch:
            # Not read from the environment, which may name a real database.
            with opened(Settings.model_construct(data_dir=Path(scratch), lockout_failures=0)) as bank:
                for line in tell_story(bank):
                    typer.echo(line)
            typer.echo("\nThese signatures are generated, so they say nothing about accuracy on real ones.")
        return
    with opened() as bank:
        if list_accounts(bank.ledger, bank.lockout_rule, AccountFilter(limit=1)).items:
            fail("This installation has accounts. --fill only fills an empty one.")
        folder = bank.settings.data_dir / "demo"
        keys = fill_installation(bank, folder)
    typer.echo(f"Filled with generated customers. Files to try are in {folder}. Keys, good for a week:")
    for role, key in keys.items():
        typer.echo(f"  {role:11}{key}")
