"""Validation and opening over HTTP, beside the floor. Requests alternate, so that both meet the same noise."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
from PIL import Image, ImageOps

from app.imaging.ink import Reading
from app.imaging.pipeline import extract
from app.synthetic.cheques import cheque, clearing_image
from benchmarks import floor
from benchmarks.bench import idle_megabytes, median, megabytes, percentile, read, row, table, timed, wait_for_jobs
from tests.rig.caller import Caller, ok


def photo(data, rng):
    """12 megapixels: the signature on tinted paper, under uneven light, with a sensor's noise."""
    page = ImageOps.pad(ImageOps.expand(Image.open(io.BytesIO(data)).convert("L"), 150, 255), (4000, 3000), color=255)
    lit = np.asarray(ImageOps.colorize(page, "#283a8c", "#e8e2d2")) * np.linspace(1, 0.7, 4000, dtype="f4")[:, None]
    buffer = io.BytesIO()
    noisy = lit + 3 * rng.standard_normal((3000, 4000, 1), np.float32)
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(buffer, "JPEG", quality=88)
    return buffer.getvalue()


def throughput(server, caller, work):
    """Requests a second from 8 clients, and the cores that the server used."""
    process = psutil.Process(server.popen.pid)
    process.cpu_percent()
    with ThreadPoolExecutor(8) as pool:
        elapsed = timed(lambda: list(pool.map(lambda item: caller.validate(*item), work)))
    return 1000 * len(work) / elapsed, process.cpu_percent() / 100


def measure(site, writers, database):
    server, bare = site.serve(site.installation()), site.serve(site.installation(), floor.COMMAND)
    service, baseline, rng = server.caller(), Caller(bare.http, "none"), np.random.default_rng(0)
    accounts = {str(number): writer for number, writer in enumerate(writers) if len(writer.genuine) >= 12}
    idle = megabytes(server)

    def beside_floor(work):
        pairs = [(timed(service.validate, *item), timed(baseline.validate, *item)) for item in work]
        return zip(*pairs, strict=True)

    def open_account(name, references):
        ok(service.upload("/accounts", {"references": references}, account_id=name))

    opening = [timed(open_account, name, read(writer.genuine[:4])) for name, writer in accounts.items()]
    wait_for_jobs(service)
    server.stop()
    restart = timed(server.start) / 1000
    cold, cold_floor = beside_floor((name, writer.genuine[4].read_bytes()) for name, writer in accounts.items())
    later = ((name, image) for name, w in accounts.items() for image in read([*w.genuine[5:8], w.forged[0]]))
    warm, warm_floor = beside_floor(later)
    one = median(warm)

    work = [(name, w.genuine[number].read_bytes()) for number in (8, 9, 10) for name, w in accounts.items()]
    (rate, cores), (floor_rate, _) = throughput(server, service, work), throughput(bare, baseline, work)

    cheques, photos, decodes = [], [], []
    for number, (name, writer) in enumerate(list(accounts.items())[::6]):
        ink = extract(writer.genuine[11].read_bytes(), Reading()).signatures[0].ink
        cheques.append(timed(service.validate, name, clearing_image(cheque([ink.pixels], number)), document="cheque"))
        if number % 4 == 0:
            data = photo(writer.forged[1].read_bytes(), rng)
            photos.append(timed(service.validate, name, data))
            decodes.append(timed(Image.open(io.BytesIO(data)).load))

    def compared(work, ours, theirs, what, target):
        row(work, ours, f"{what}, {theirs:,.1f}", ours / theirs, target)

    table(f"Validation on {database}, {len(accounts)} accounts", "Work", "ms", "Beside", "Ratio", "Target")
    compared("A signature against 4 references, median", one, median(warm_floor), "the floor", "≤ 5")
    compared("Its 99th percentile", percentile(warm, 99), one, "its median", "≤ 3")
    compared("An account in no cache", median(cold), median(cold_floor), "the floor", "≤ 7")
    compared("The first request after a restart", cold[0], one, "a validation", "no compiling")
    compared(f"8 clients, requests a second, on {cores:.1f} cores", rate, floor_rate, "the floor", "≥ 0.2")
    compared("A 200 dpi clearing cheque", median(cheques), one, "a validation", "≤ 3")
    compared("A 12-megapixel photo", median(photos), median(decodes), "Pillow's decode", "≤ 2")
    compared("Opening an account with 4 references", median(opening), one, "a validation", "≤ 5")
    row("Restart to ready, seconds", restart, "", "", "≤ 3")
    row(
        "Idle memory, MB: before and after all this",
        f"{idle:.0f}, {idle_megabytes(server):.0f}",
        "",
        "",
        "≤ 400",
    )
