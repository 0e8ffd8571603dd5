"""Cash letters of generated cheques, on PostgreSQL with real workers.

uv run python -m benchmarks.batches [ITEMS]
"""

import io
import itertools
import sys
import time
from contextlib import ExitStack

import cv2
import numpy as np
from PIL import Image

from app.synthetic.cheques import CLEARING_DPI, cheque, cheque_with_boxes, clearing_image
from app.synthetic.signatures import DPI, Signer
from benchmarks.bench import Site, median, percentile, row, table, timed, wait_for_jobs, watching_memory
from tests.rig.caller import ok
from tests.rig.processes import worker
from tests.rig.signatures import genuine
from tests.rig.x9 import Cheque, framed, records

ACCOUNTS, DESIGNS, SMALL = 500, 12, 1000


class Chequebook:
    """Filled-in forms are drawn once, and each cheque gets a new signature."""

    def __init__(self):
        self._numbers = itertools.count()
        self._forms = [np.asarray(Image.open(io.BytesIO(clearing_image(cheque([], seed))))) for seed in range(DESIGNS)]
        self._boxes = [cheque_with_boxes([Signer(3).genuine(0)], seed)[1][0] for seed in range(DESIGNS)]

    def sign(self):
        number = next(self._numbers)
        signer, design = number % ACCOUNTS, number % DESIGNS
        x, y, width, height = (side * CLEARING_DPI // DPI for side in self._boxes[design])
        ink = Signer(signer).genuine(10 + number // ACCOUNTS).astype(np.float32)
        fit = min(1.3 * width / ink.shape[1], height / ink.shape[0])
        ink = cv2.resize(ink, None, fx=fit, fy=fit, interpolation=cv2.INTER_AREA) > 0.3
        page, left = self._forms[design].copy(), x + (width - ink.shape[1]) // 2
        page[y : y + ink.shape[0], left : left + ink.shape[1]] &= ~ink
        buffer = io.BytesIO()
        Image.fromarray(page).save(buffer, "TIFF", compression="group4", dpi=(CLEARING_DPI, CLEARING_DPI))
        return Cheque(f"{signer}/{number + 1}", 100 + number, buffer.getvalue())

    def letter(self, path, count):
        with path.open("wb") as file:
            file.writelines(framed(records(self.sign() for _ in range(count))))
        return path


def clear(site, server, caller, letter, workers, meanwhile=lambda: time.sleep(0.2)):
    """Milliseconds an item, upload included; the peak megabytes of a worker and of the server; and the batch."""
    with ExitStack() as stack:
        processes = [stack.enter_context(worker(server.settings | {"workers": 1}, site.log())) for _ in range(workers)]
        with watching_memory(*processes) as working, watching_memory(server) as serving, letter.open("rb") as file:
            start = time.perf_counter()
            batch = ok(caller.post("/batches", files={"file": file}))
            while batch["status"] == "running":
                meanwhile()
                batch = caller.read(f"/batches/{batch['id']}")
            each = 1000 * (time.perf_counter() - start) / batch["total"]
        for process in processes:
            process.stop()
    return each, max(working), max(serving), batch


def main(count):
    with Site("postgresql") as site:
        server = site.serve(site.installation(server_runs_jobs=False))
        caller, book, numbers = server.caller(), Chequebook(), itertools.count(1000)
        with worker(server.settings, site.log()) as screening:
            for signer in range(ACCOUNTS):
                caller.open(str(signer), signer)
            wait_for_jobs(caller)
            screening.stop()

        def at_the_counter(times):
            time.sleep(0.1)
            number = next(numbers)
            times.append(timed(caller.validate, str(number % ACCOUNTS), genuine(number % ACCOUNTS, number)))

        cheques = (book.sign() for _ in range(300))
        calls = [timed(caller.validate, c.on_us.partition("/")[0], c.front, document="cheque") for c in cheques]
        idle, busy = [], []
        for _ in range(150):
            at_the_counter(idle)
        runs = {
            (items, workers): clear(site, server, caller, book.letter(site.folder / "letter", items), workers)
            for items, workers in ((SMALL, 1), (SMALL, 2), (count, 2))
        }
        clear(site, server, caller, book.letter(site.folder / "letter", SMALL), 2, lambda: at_the_counter(busy))

    table("Cash letters", "Items", "One-core workers", "ms an item", "Worker's peak, MB", "Server's peak, MB", "Failed")
    for (items, workers), (*figures, batch) in runs.items():
        row(items, workers, *figures, batch["failed"])
    one, two, large = runs.values()
    table("Against the targets", "Comparison", "Ratio", "Target")
    row(f"An item on one worker, to an API call ({np.mean(calls):.1f} ms)", one[0] / np.mean(calls), "≤ 1")
    row(f"Two workers' speed on {count:,} items, to one's on {SMALL:,}", one[0] / large[0], "≥ 1.5")
    row(f"Peak memory for {count:,} items, to {SMALL:,}", max(large[1] / two[1], large[2] / two[2]), "≤ 1.2")
    meanwhile = f"A teller's p95 meanwhile ({percentile(busy, 95):.1f} ms, median {median(busy):.1f}), to idle"
    row(meanwhile, percentile(busy, 95) / percentile(idle, 95), "≤ 3")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
