"""Run a batch from a file."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.session import fail, opened, operator, private_file, progress

if TYPE_CHECKING:
    from app.domain.batches.batch import Batch
    from app.storage.ledger import Ledger


def batch(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="An X9 cash letter, or a ZIP.")],
    output: Annotated[Path | None, typer.Option(dir_okay=False, help="For the results: .csv or .jsonl.")] = None,
    document: Annotated[Literal["signature", "cheque"], typer.Option(help="What a ZIP's images show.")] = "signature",
    final: Annotated[
        Path | None, typer.Option(dir_okay=False, help="For the final file, once nothing is held: .csv or .json.")
    ] = None,
    shadow: Annotated[
        bool, typer.Option("--shadow", help="Give results and a forecast, and leave nothing else.")
    ] = False,
    policy: Annotated[str | None, typer.Option(help="For a shadow: the id of a change that proposes a policy.")] = None,
    calibration: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="For a shadow: a calibration to try.")
    ] = None,
) -> None:
    """Validate every item of a file. Interrupted, it goes on where it was when it is run again."""
    from app.services.batches.results import export_items, read_batch
    from app.services.batches.settling import final_file
    from app.services.batches.shadows import Proposed
    from app.services.installation import background

    for option, path, other in (("--output", output, ".jsonl"), ("--final", final, ".json")):
        if path and (path.suffix not in (".csv", other) or not path.parent.is_dir()):
            fail(f"{option} must end in .csv or {other}, in a folder that exists.")
    with opened(create=False) as bank, file.open("rb") as source:
        proposed = Proposed(policy, calibration.read_bytes() if calibration else None)
        sent = bank.submit_batch(operator(), source, document, shadow, proposed)
        if sent.repeated:
            typer.echo("This file has been sent before.")
        state: Batch = sent
        with progress() as bar, background.running(bank, bank.settings.workers):
            task = bar.add_task("Validating", total=state.total, completed=state.processed)
            while state.status == "running":
                time.sleep(0.1)
                state = read_batch(bank.ledger, state.id)
                bar.update(task, completed=state.processed)
        if output:
            _write(
                output, export_items(bank.ledger, operator(), state.id, "csv" if output.suffix == ".csv" else "jsonl")
            )
        _report(bank.ledger, state)
        if final:
            _write(final, final_file(bank.ledger, operator(), state.id, "csv" if final.suffix == ".csv" else "json"))
    if state.status != "done":
        raise typer.Exit(1)


def _write(path: Path, lines: Iterable[str]) -> None:
    with private_file(path) as file:
        file.writelines(line.encode() for line in lines)


def _report(ledger: Ledger, state: Batch) -> None:
    from app.services.batches.forecasting import Budgets, forecast, what_would_change
    from app.services.batches.settling import read_totals

    typer.echo(
        f"{'Shadow batch' if state.shadow else 'Batch'} {state.id} is {state.status}: {state.total} items, "
        f"{state.accept} accepted, {state.review} for review, {state.reject} rejected, {state.failed} failed."
    )
    for finding in state.findings:
        typer.echo(finding.message)
    typer.echo("\ndisposition      items                amount")
    for total in read_totals(ledger, state.id).totals:
        typer.echo(f"{total.disposition:11}{total.items:11}{total.amount:>22} {total.currency or ''}")
    typer.echo("\n     budget       held            money held   expected loss")
    for one in forecast(ledger, state.id, Budgets()).budgets:
        typer.echo(f"{one.budget:11}{one.items_held:11}{one.money_held:22,.2f}{one.expected_loss:16,.2f}")
    if state.proposed_policy or state.proposed_calibration:
        changed = what_would_change(ledger, state.id)
        typer.echo(
            f"\nThe proposal holds {changed.proposed.items_held} items instead of {changed.in_force.items_held}, and "
            f"expects a loss of {changed.proposed.expected_loss:,.2f} instead of {changed.in_force.expected_loss:,.2f}."
        )
        for shift in changed.changes:
            before, after = (
                f"{shift.outcome_in_force}, {shift.disposition_in_force}",
                f"{shift.outcome}, {shift.disposition}",
            )
            typer.echo(f"{shift.items:11} from {before} to {after}")
