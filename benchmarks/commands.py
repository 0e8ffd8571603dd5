"""Every command, as a whole process, on a small input and on a larger one."""

from app.storage.vault import new_key
from benchmarks.bench import read, row, table, timed
from tests.rig.processes import run, worker
from tests.rig.signatures import zip_batch

SIZES = (10, 40)  # Writers.
RATES = "--false-accept-rate=0.03", "--false-reject-rate=0.03"  # So few writers cannot vouch for the default ones.


def seconds(settings, *arguments):
    return timed(run, settings, *arguments) / 1000


def sized(site, writers):
    settings = site.installation()
    folder = settings["data_dir"]
    for number, writer in enumerate(writers):
        for kind, paths in (("genuine", writer.genuine), ("forged", writer.forged)):
            for place, chosen in (("corpus", paths[:12]), ("cards", paths[:4] if kind == "genuine" else [])):
                for path in chosen:
                    (folder / place / str(number) / kind).mkdir(parents=True, exist_ok=True)
                    (folder / place / str(number) / kind / path.name).write_bytes(path.read_bytes())
    items = [(number, image) for number, writer in enumerate(writers) for image in read(writer.genuine[4:9])]
    (folder / "batch.zip").write_bytes(zip_batch(items))
    calibrate = "calibrate", folder / "corpus", f"--output={folder / 'calibration.json'}", *RATES
    return {
        "`import --dry-run`, 4 references each": seconds(settings, "import", folder / "cards", "--dry-run"),
        "`import`": seconds(settings, "import", folder / "cards"),
        "`batch`, 5 items each": seconds(settings, "batch", folder / "batch.zip"),
        "`export`": seconds(settings, "export", folder / "export.zip"),
        "`audit verify`": seconds(settings, "audit", "verify"),
        "`encryption rotate`": seconds(settings | {"new_encryption_key": new_key()}, "encryption", "rotate"),
        "`calibrate`, 24 images each": seconds(settings, *calibrate) if len(writers) >= 20 else "too few writers",
        "`evaluate`, 24 images each": seconds(settings, "evaluate", folder / "corpus", "--output", folder / "report"),
    }


def measure(site, writers, database):
    settings = site.installation()
    table(f"Commands on {database}", "Command", "Seconds")
    row("`--help`", min(seconds(settings, "--help") for _ in range(3)))
    for command in ("encryption new", "warm-up", "demo", "demo --fill", "keys create --role teller x", "keys list"):
        row(f"`{command}`", seconds(settings, *command.split()))
    row("`keys revoke`", seconds(settings, "keys", "revoke", run(settings, "keys", "list").split()[0]))
    row("`audit checkpoint`", seconds(settings, "audit", "checkpoint"))
    if site.postgres:
        row("`worker`, until ready", timed(site.enter_context, process := worker(settings, site.log())) / 1000)
        process.stop()
    columns = [sized(site, writers[:: max(len(writers) // size, 1)][:size]) for size in SIZES]
    table("Seconds, by the size of the input", "Command", *(f"{size} writers" for size in SIZES))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))
