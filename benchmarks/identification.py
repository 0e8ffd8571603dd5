"""The three searches on real writers, alone and among generated signatories; and the index at 250,000.

    uv run python -m benchmarks.identification DIR [GENERATED]

DIR holds <writer>/{genuine,forged}/ folders, at any depth. Every fifth writer is a stranger.
"""

import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sqlalchemy import delete

from app.domain.profiles.specimen import Specimen
from app.domain.roles import SCHEDULER
from app.imaging.ink import Ink
from app.matching.pattern import Pattern
from app.matching.search.index import Index, codes_of
from app.matching.search.sketch import sketch
from app.services.accounts.enrolment import enrolling
from app.services.identification.searches import SHORTLIST
from app.services.profiles.revision import NewSample
from app.storage.ids import new_id
from app.storage.tables import jobs
from app.synthetic.signatures import DPI, Signer
from benchmarks.bench import Site, bank_of, idle_megabytes, median, read, row, table, timed, wait_for_jobs, writers_in
from benchmarks.population import add_to_gallery
from tests.rig.caller import ok
from tests.rig.signatures import genuine

INDEXED = 250_000


def enrol_generated(settings, count):
    with bank_of(settings) as bank, ThreadPoolExecutor(bank.settings.workers) as pool:

        def enrol(seed):
            signer = Signer(seed)
            specimens = [Specimen.of(Ink(signer.genuine(number), DPI)) for number in range(4)]
            found = [NewSample(specimen, "genuine", "imported", "benchmark") for specimen in specimens]
            _, effect = enrolling(bank.ledger, bank.examiner, SCHEDULER, None, None, found)
            with bank.ledger.database.write() as connection:
                effect(connection)
                connection.execute(delete(jobs))  # Nobody needs the look-alikes among these.

        list(pool.map(enrol, range(count)))


def search(caller, customers, strangers, gallery, validation, **fields):
    answers, times = [], []
    questions = [(name, image) for name, writer in customers.items() for image in read(writer.genuine[4:8])]
    questions += [(None, image) for writer in strangers for image in read(writer.genuine[:8])]
    for name, image in questions[:: 8 if fields["search"] == "hausdorff" and gallery > 1000 else 1]:
        start = time.perf_counter()
        answer = caller.identify(image, **fields)
        times.append(1000 * (time.perf_counter() - start))
        first = name in answer["candidates"][0]["account_ids"]
        answers.append(
            (name is None, first, answer["matched"], answer["references_checked"] / answer["references_total"])
        )
    stranger, first, matched, checked = np.array(answers).T
    known = stranger == 0
    shares = first[known], (first * matched)[known], matched[~known], checked
    ms = median(times)
    row(f"{gallery:,}", " ".join(fields.values()), len(answers), *(100 * s.mean() for s in shares), ms, ms / validation)


def wait_for_gallery(caller):
    """`directed` is the one search that, on a gallery this large, answers without reading a profile."""
    while caller.upload("/identifications", {"image": [genuine(1, 0)]}, search="directed").status_code == 503:
        time.sleep(0.5)


def many_codes(count):
    """Those of 500 generated signers, jittered so that no two are alike."""
    rng, own = np.random.default_rng(0), []
    for seed in range(500):
        cards = [Signer(seed).genuine(number) for number in range(4)]
        codes = codes_of([sketch(c) for c in cards], [Pattern.centred(c) for c in cards], [20] * 4)
        own.append(np.frombuffer(codes, np.uint8))
    return [(own[number % 500] ^ rng.integers(0, 16, len(own[0]), np.uint8)).tobytes() for number in range(count)]


def index_alone(site, validation):
    codes, index = many_codes(INDEXED), Index()
    tracemalloc.start()
    for code in codes:
        index.put(new_id("sig"), code)
    each = tracemalloc.get_traced_memory()[0] / INDEXED
    tracemalloc.stop()
    ms = median([timed(index.shortlist, sketch(Signer(seed).genuine(9)), SHORTLIST) for seed in range(50)])

    server = site.serve(site.installation())
    caller, before = server.caller(), idle_megabytes(server)
    server.stop()
    empty = timed(server.start)
    server.stop()
    with bank_of(server.settings) as bank:
        add_to_gallery(bank, codes)
    ready = timed(server.start)
    loaded = timed(wait_for_gallery, caller)
    table(f"The index alone, {INDEXED:,} signatories with 4 references", "Measure", "Figure", "Target")
    row(f"A shortlist ({ms:.1f} ms), in validations", ms / validation, "≤ 3")
    row("Bytes a signatory, as allocated", each, "≤ 1,000")
    row("Bytes a signatory, by the server's resident memory", (idle_megabytes(server) - before) * 2**20 / INDEXED, "")
    row(f"Start to ready ({ready / 1000:.1f} s), to that of an empty installation", ready / empty, "about 1")
    row("Seconds more until it is loaded", loaded / 1000, "")


def main(folder, generated):
    writers = writers_in(folder)
    strangers, customers = writers[::5], {str(number): w for number, w in enumerate(writers) if number % 5}
    with Site("sqlite") as site:
        server = site.serve(site.installation())
        caller = server.caller()
        for name, writer in customers.items():
            ok(caller.upload("/accounts", {"references": read(writer.genuine[:4])}, account_id=name))
        wait_for_jobs(caller)
        validation = median([timed(caller.validate, name, w.genuine[-1].read_bytes()) for name, w in customers.items()])
        columns = "Right first, %", "And matched, %", "Strangers matched, %", "References checked, %", "Median ms"
        table(f"A validation takes {validation:.1f} ms", "Gallery", "Search", "Queries", *columns, "In validations")
        for fields in ({"search": "shortlist"}, {"search": "hausdorff"}):
            search(caller, customers, strangers, len(customers), validation, **fields)
        for measure in ("l1", "kl"):
            search(caller, customers, strangers, len(customers), validation, search="directed", measure=measure)
        server.stop()
        enrol_generated(server.settings, generated)
        server.start()
        wait_for_gallery(caller)
        for name in ("shortlist", "hausdorff"):
            search(caller, customers, strangers, len(customers) + generated, validation, search=name)
        server.stop()
        index_alone(site, validation)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 10_000)
