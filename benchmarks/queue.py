"""The review queue's first page with few and with many open items, and a large batch's reports."""

from benchmarks.bench import bank_of, median, row, table, timed, wait_for_jobs
from benchmarks.population import add_held_items
from tests.rig.signatures import zip_batch

SIZES = 100, 100_000
ROUNDS = 25
PAGES = {
    "By risk": {},
    "Of one batch": {"batch_id": None},
    "Of one reason": {"reason": "account_not_found"},
    "From an amount": {"min_amount": "100"},
    "By deadline": {"order": "deadline"},
}


def measure(site, _, database):
    readers = []
    for count in SIZES:
        server = site.serve(site.installation())
        admin = server.caller("admin", "reader")
        batch_id = admin.submit(zip_batch([("nobody", b"x")]))["id"]
        wait_for_jobs(admin)
        with bank_of(server.settings) as bank:
            add_held_items(bank, count)
        readers.append((admin, batch_id))
    table(f"The queue's first page on {database}, median ms", "Page", *(f"{size:,} open" for size in SIZES), "Ratio")
    for name, filters in PAGES.items():
        rounds = [
            [
                timed(admin.read, "/reviews", limit=25, **{k: v or batch_id for k, v in filters.items()})
                for admin, batch_id in readers
            ]
            for _ in range(ROUNDS)
        ]
        few, many = map(median, zip(*rounds, strict=True))
        row(name, few, many, many / few)
    admin, batch_id = readers[-1]
    table(f"A batch of {SIZES[-1]:,} on {database}", "Report", "ms")
    for report in ("totals", "forecast", "items?order=risk", "export"):
        row(report, timed(admin.request, "GET", f"/batches/{batch_id}/{report}"))
