"""Run a batch from a file."""

import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.session import fail, opened, operator, private_file, progress


def batch(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="An X9 cash letter, or a ZIP.")],
    output: Annotated[Path | None, typer.Option(dir_okay=False, help="For the results: .csv or .jsonl.")] = None,
    document: Annotated[Literal["signature", "cheque"], typer.Option(help="What a ZIP's images show.")] = "signature",
) -> None:
    """Validate every item of a file. Interrupted, it goes on where it was when it is run again."""
    from app.services.batches.results import export_items, read_batch
    from app.services.installation import background

    if output and (output.suffix not in (".csv", ".jsonl") or not output.parent.is_dir()):
        fail("--output must end in .csv or .jsonl, in a folder that exists.")
    with opened(create=False) as bank, file.open("rb") as source:
        state = bank.submit_batch(operator(), source, document)
        with progress() as bar, background.running(bank, bank.settings.workers):
            task = bar.add_task("Validating", total=state.total, completed=state.processed)
            while state.status == "running":
                time.sleep(0.1)
                state = read_batch(bank.ledger, state.id)
                bar.update(task, completed=state.processed)
        if output:
            with private_file(output) as results:
                lines = export_items(bank.ledger, operator(), state.id, "csv" if output.suffix == ".csv" else "jsonl")
                results.writelines(line.encode() for line in lines)
    typer.echo(
        f"Batch {state.id} is {state.status}: {state.total} items, {state.accept} accepted, {state.review} for review, "
        f"{state.reject} rejected, {state.failed} failed."
    )
    for finding in state.findings:
        typer.echo(finding.message)
    if state.status != "done":
        raise typer.Exit(1)
