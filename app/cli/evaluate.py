"""Measure error rates on labelled signatures."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.session import fail, progress
from app.domain.errors import Refusal

FOLDER_HELP = "Holds <writer>/genuine and <writer>/forged, or sets of such writers."
_USUAL_REFERENCES = (1, 2, 4, 7)


def evaluate(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, metavar="DIR", help=FOLDER_HELP)],
    output: Annotated[
        Path, typer.Option(file_okay=False, help="The folder for evaluation.json and evaluation.html.")
    ] = Path("evaluation"),
    references: Annotated[
        list[int] | None,
        typer.Option(
            min=1, max=24, help="References a profile; repeat for several.  [default: 1, 2, 4, 7; `night` 1, 4]"
        ),
    ] = None,
    forgeries: Annotated[int, typer.Option(min=0, max=12, help="Clerk forgeries given with the references.")] = 0,
    method: Literal["strokes", "hausdorff"] | None = None,
    protocol: Annotated[
        Literal["service", "night", "paper"],
        typer.Option(
            help="`night` clears them as cheques under review budgets. `paper` rebuilds Wojcik and Comte's tables."
        ),
    ] = "service",
    calibration_file: Annotated[
        Path | None,
        typer.Option("--calibration", envvar="COUNTERSIGN_CALIBRATION_FILE", help="Instead of the shipped one."),
    ] = None,
) -> None:
    """Measure error rates on labelled signatures, and write them as JSON and as an HTML report."""
    from app.domain.profiles.profile import FEWEST_REFERENCES
    from app.evaluation.evaluation import Evaluation, check_references, run
    from app.evaluation.night import measure_nights
    from app.evaluation.paper import paper_tables
    from app.evaluation.report import html_report
    from app.evaluation.tables import night_lines, paper_lines, summary_lines
    from app.evaluation.trials import can_try
    from app.evaluation.writers import find_writers, read_writer
    from app.matching.calibration import BadCalibration, load_calibration

    if protocol == "paper" and (references or forgeries or method == "strokes"):
        fail("--protocol paper sets its own references, forgeries and method. Leave those options out.")
    if protocol == "night" and (forgeries or method == "hausdorff"):
        fail("--protocol night is for `strokes`, with no clerk forgeries. Leave those options out.")
    method = "hausdorff" if protocol == "paper" else method or "strokes"
    try:
        calibration, folders = load_calibration(calibration_file), find_writers(folder)
        for count in references or ():
            check_references(count, method)
        output.mkdir(parents=True, exist_ok=True)
        with progress() as bar:
            writers = [read_writer(path) for path in bar.track(folders, description="Reading writers")]
            evaluation = Evaluation.on(writers, method, calibration)
            for file, cause in evaluation.unusable.items():
                typer.echo(f"Unusable: {file}: {cause}", err=True)
            if protocol == "paper":
                evaluation.paper = paper_tables(writers, bar.track)
            elif protocol == "night":
                evaluation.nights = measure_nights(writers, sorted(set(references or (1, 4))), calibration, bar.track)
            else:
                usual = [count for count in _USUAL_REFERENCES if count >= FEWEST_REFERENCES[method]]
                possible = [count for count in usual if any(can_try(w, count, forgeries) for w in writers)]
                for count in sorted(set(references or possible or usual)):
                    evaluation.runs.append(run(writers, count, forgeries, method, calibration, bar.track))
        (output / "evaluation.json").write_text(evaluation.model_dump_json(indent=2) + "\n", encoding="utf-8")
        (output / "evaluation.html").write_text(html_report(evaluation), encoding="utf-8")
    except (Refusal, BadCalibration, OSError) as error:
        fail(str(error))
    for lines in [paper_lines(evaluation.paper)] if evaluation.paper else map(summary_lines, evaluation.runs):
        typer.echo("\n".join(lines))
    for lines in map(night_lines, evaluation.nights):
        typer.echo("\n".join(lines))
    typer.echo(f"\nWrote {output / 'evaluation.json'} and {output / 'evaluation.html'}.")
