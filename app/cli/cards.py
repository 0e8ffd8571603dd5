"""Import and export accounts."""

import shutil
import tempfile
import zipfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.session import fail, opened, operator, private_file, progress


def import_accounts(
    source: Annotated[Path, typer.Argument(exists=True, help="A folder or ZIP: cards, or an export.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check everything and store nothing.")] = False,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="A CSV of every account's outcome.")] = None,
    method: Literal["strokes", "hausdorff"] = "strokes",
    dpi: Annotated[float | None, typer.Option(min=10, max=10_000, help="The scans' true resolution.")] = None,
    exclusive_balls: Annotated[
        bool, typer.Option("--exclusive-balls", help="Let no two customers' balls overlap.")
    ] = False,
) -> None:
    """Open accounts in bulk. Run it again to resume. Exits with 1 if any account failed."""
    from app.formats.archive import Folder, Zip
    from app.formats.spreadsheet import csv_lines
    from app.imaging.ink import Reading
    from app.services.transfer.importing import Imported, Importer, exclude_one_another

    if report and report.resolve().is_relative_to(source.resolve()):
        fail("Put --report outside the source, or the next run would take it for a manifest.")
    with opened() as bank, ExitStack() as stack:
        archive = Folder(source) if source.is_dir() else Zip(stack.enter_context(source.open("rb")))
        report_file = report and stack.enter_context(private_file(report))
        with progress() as bar:
            importer = Importer(bank.ledger, bank.examiner, operator(), archive, method, Reading(dpi=dpi), dry_run)
            outcomes = list(bar.track(importer.run(bank.settings.workers), description="Importing"))
            if exclusive_balls and not dry_run:
                steps = exclude_one_another(
                    bank.ledger, bank.examiner, [one.account for one in outcomes if one.outcome != "failed"]
                )
                for _ in bar.track(steps, description="Parting the balls"):
                    pass
        if report_file:
            report_file.writelines(
                line.encode() for line in csv_lines(list(Imported.model_fields), map(dict, outcomes))
            )
    if not outcomes:
        fail(f"{source} has no signature cards.")
    for one in outcomes:
        if one.message:
            typer.echo(f"{one.account}: {one.outcome}: {one.message}")
    counts = Counter(one.outcome for one in outcomes)
    typer.echo(
        f"{counts['opened'] + counts['weak']} accounts {'would be ' * dry_run}opened ({counts['weak']} weak), "
        f"{counts['already_there']} already there, {counts['failed']} failed."
    )
    if counts["failed"]:
        raise typer.Exit(1)


def export_accounts(
    target: Annotated[Path, typer.Argument(help="A new folder, or a new file ending in .zip.")],
) -> None:
    """Write the open accounts' mandates and labelled samples, unencrypted, for `import` elsewhere."""
    from app.formats.archive import MOST_ENTRIES
    from app.formats.cards import EXPORT_INDEX
    from app.services.transfer.exporting import export_cards

    if target.exists():
        fail(f"{target} already exists.")
    # Built beside the target and then moved, so that half an export never passes for a whole one.
    with opened(create=False) as bank, tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        folder, count = Path(scratch, "export"), 0
        folder.mkdir(mode=0o700)
        (folder / "images").mkdir()

        def write_image(name: str, data: bytes) -> None:
            (folder / name).write_bytes(data)

        with progress() as bar, (folder / EXPORT_INDEX).open("w", encoding="utf-8") as index:
            for card in bar.track(export_cards(bank.ledger, operator(), write_image), description="Exporting"):
                index.write(card.model_dump_json() + "\n")
                count += 1
        made = folder
        if target.suffix.lower() == ".zip":
            made, paths = Path(scratch, "export.zip"), sorted(folder.rglob("*.*"))
            if len(paths) > MOST_ENTRIES:
                fail(f"`import` reads ZIPs of up to {MOST_ENTRIES:,} files. Export to a folder instead.")
            with private_file(made) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                for path in paths:
                    archive.write(path, path.relative_to(folder))
        shutil.move(made, target)
    typer.echo(f"{count} accounts exported to {target}.")
