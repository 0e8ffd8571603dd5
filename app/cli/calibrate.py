"""Fit the score and its thresholds to labelled signatures."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.evaluate import FOLDER_HELP
from app.cli.session import fail, opened, progress
from app.domain.errors import Refusal

_OUTCOMES = "confirmed outcomes"  # The name of their set.


def calibrate(
    roots: Annotated[
        list[Path] | None, typer.Argument(exists=True, file_okay=False, metavar="DIR...", help=FOLDER_HELP)
    ] = None,
    outcomes: Annotated[
        bool, typer.Option("--outcomes", help="Use the signatures that this bank's staff confirmed, with DIR or alone.")
    ] = False,
    output: Annotated[Path, typer.Option(dir_okay=False, help="The calibration file.")] = Path("calibration.json"),
    false_accept_rate: Annotated[
        float, typer.Option(min=1e-6, max=0.2, help="The share of skilled forgeries that may be accepted.")
    ] = 0.01,
    false_reject_rate: Annotated[
        float, typer.Option(min=1e-6, max=0.2, help="The share of genuine signatures that may be rejected.")
    ] = 0.005,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="A JSON file for the leave-one-set-out figures.")
    ] = None,
    vocabulary: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="For developers: fit a new stroke vocabulary too, into this file."),
    ] = None,
    unseen_scripts: Annotated[
        bool,
        typer.Option(
            "--unseen-scripts", help="Also measure each set with a vocabulary that never saw it, and allow for that."
        ),
    ] = False,
) -> None:
    """Fit the score, its thresholds, α and κ, and write a file for COUNTERSIGN_CALIBRATION_FILE."""
    from pydantic import TypeAdapter

    from app.evaluation.fitting import calibrating
    from app.evaluation.fitting.thresholds import Rates
    from app.evaluation.tables import summary_lines
    from app.evaluation.writers import Writer, find_writers, read_writer
    from app.services.transfer.outcomes import confirmed_outcomes

    if not (roots or outcomes):
        fail("Name a folder of labelled signatures, or give --outcomes, or both.")
    for path in (output, report, vocabulary):
        if path and not path.parent.is_dir():
            fail(f"{path} cannot be written: there is no folder {path.parent}.")
    try:
        folders, writers = [folder for root in roots or () for folder in find_writers(root)], []
        if outcomes:
            with opened(create=False) as bank, progress() as bar:
                confirmed = bar.track(confirmed_outcomes(bank.ledger), description="Reading outcomes")
                writers += [Writer.of(_OUTCOMES, *signatory) for signatory in confirmed]
        with progress() as bar:
            writers += [read_writer(path) for path in bar.track(folders, description="Reading writers")]
            for file in (file for writer in writers for file in writer.unusable):
                typer.echo(f"Left out: {file.file}: {file.cause}", err=True)
            rates = Rates(false_accept_rate, false_reject_rate)
            fitted = calibrating.calibrate(writers, rates, bool(vocabulary), unseen_scripts, bar.track)
        calibration = fitted.calibration
        output.write_text(calibration.model_dump_json(indent=1) + "\n", encoding="utf-8")
        if vocabulary:
            fitted.vocabulary.save(vocabulary)
        if report:
            report.write_bytes(TypeAdapter(list[calibrating.HeldOut]).dump_json(fitted.held_out, indent=2))
    except (Refusal, OSError) as error:
        fail(str(error))

    if fitted.held_out:
        typer.echo("Leave one set out: each set is tried on a calibration fitted to the others.")
    else:
        typer.echo("No set can be left out. Check the result with `countersign evaluate` on other writers.")
    for summary in fitted.held_out:
        typer.echo(f"\nChannel {summary.channel}" + "\n".join(summary_lines(summary)))
    for shortage in fitted.kept:
        typer.echo(f"The shipped calibration stands in for {shortage}.")
    typer.echo("\nchannel   references  accept from  reject below")
    for channel, ladder in [("paper", calibration), *calibration.channels.items()]:
        for tier in ladder.tiers:
            typer.echo(f"{channel:10}{tier.references:10}{tier.accept:13.2f}{tier.reject:14.2f}")
    typer.echo(f"α {calibration.alpha}, κ {calibration.kappa}. Wrote calibration {calibration.version} to {output}.")
