"""The CPU that a clearing cheque and a pad's timing add to reading and judging a signature, with 4 references.

uv run python -m benchmarks.channels SIGNATURES PADS
"""

import json
import sys
import time
from collections import defaultdict

import numpy as np
from PIL import Image

from app.domain.profiles.profile import Sample, derive
from app.domain.profiles.specimen import Specimen
from app.domain.validations.verdict import judge
from app.imaging.ink import Reading
from app.imaging.pipeline import extract
from app.matching.calibration import load_calibration
from app.synthetic.cheques import cheque, clearing_image
from benchmarks.bench import median, read, row, table, writers_in

WRITERS = 40
CALIBRATION = load_calibration()


def profile_of(writer):
    specimens = (Specimen.of(extract(data, Reading()).signatures[0].ink) for data in read(writer.genuine[:4]))
    return derive([Sample(str(n), "genuine", "witnessed", one) for n, one in enumerate(specimens)], CALIBRATION)


def milliseconds(data, profile, document="signature"):
    """The second time, as a server's profile is in its cache."""
    for _ in range(2):
        start = time.process_time()
        for found in extract(data, Reading(document)).signatures:
            judge(Specimen.of(found.ink), profile, "strokes", CALIBRATION)
    return 1000 * (time.process_time() - start)


def untimed(data):
    return json.dumps([[{"x": p["x"], "y": p["y"]} for p in stroke["points"]] for stroke in json.loads(data)]).encode()


def some(folder):
    writers = [writer for writer in writers_in(folder) if len(writer.genuine) > 4]
    return writers[:: max(1, len(writers) // WRITERS)]


if __name__ == "__main__":
    times = defaultdict(list)
    for number, writer in enumerate(some(sys.argv[1])):
        profile, path = profile_of(writer), writer.genuine[4]
        on_cheque = clearing_image(cheque([np.asarray(Image.open(path).convert("L")) < 128], number))
        times["A clearing cheque, to the bare signature"].append(
            (milliseconds(path.read_bytes(), profile), milliseconds(on_cheque, profile, "cheque"))
        )
    for writer in some(sys.argv[2]):
        profile, data = profile_of(writer), writer.genuine[4].read_bytes()
        times["A timed trace, to its strokes alone"].append(
            (milliseconds(untimed(data), profile), milliseconds(data, profile))
        )
    table("Median ms of CPU", "Comparison", "Without", "With", "Added", "Ratio")
    for name, pairs in times.items():
        without, having = map(median, zip(*pairs, strict=True))
        row(name, without, having, median([more - less for less, more in pairs]), having / without)
