"""The audit chain."""

from typing import Annotated

import typer

from app.cli.session import fail, opened

cli = typer.Typer(help="Verify the audit log.", no_args_is_help=True)


@cli.command("checkpoint")
def print_checkpoint() -> None:
    """Print the end of the chain. Keep it outside the database."""
    from app.services.audit.events import checkpoint

    with opened(create=False) as bank:
        typer.echo(checkpoint(bank.ledger))


@cli.command()
def verify(
    checkpoint: Annotated[str | None, typer.Option(help="An earlier one, to detect a cut tail.")] = None,
) -> None:
    """Find edited and removed entries. Exits with 1 if there are any."""
    from app.services.audit import events
    from app.storage.audit_log import Checkpoint

    try:
        earlier = None if checkpoint is None else Checkpoint.parse(checkpoint)
    except ValueError:
        fail("The checkpoint must be as `countersign audit checkpoint` printed it.")
    with opened(create=False) as bank:
        count = 0
        for fault in bank.ledger.audit_log.faults(earlier):
            typer.echo(fault)
            count += 1
        if count:
            fail(f"The audit log has been tampered with: {count} findings.")
        typer.echo(f"The audit log is intact. Checkpoint: {events.checkpoint(bank.ledger)}")
