"""Every route, on a small installation and on a large one, in turns."""

import re
from collections import defaultdict
from contextlib import contextmanager

from app.imaging.files.pad import write_strokes
from app.matching.calibration import SHIPPED
from app.synthetic.pads import signed
from app.synthetic.signatures import Signer
from benchmarks.bench import bank_of, median, read, row, table, wait_for_jobs
from benchmarks.population import add_accounts, add_validations
from tests.rig.caller import ok
from tests.rig.signatures import genuine, zip_batch

SIZES = {"small": (100, 60), "large": (100_000, 10_000)}  # Accounts, and validations on one. Both fill a page.
ROUNDS = 15


def visit(maker, checker, number, writer):
    """A customer's whole life with the bank, which takes in every route."""
    name, references = f"visit-{number}", {"references": read(writer.genuine[:4])}
    image, other = writer.genuine[4].read_bytes(), genuine(2, number)
    ok(maker.upload("/signatories/checks", references))
    ok(maker.upload("/accounts", references, account_id=name, signatory_id=name))
    wait_for_jobs(maker)
    maker.enrol(1000 + number)
    wait_for_jobs(maker)
    ok(maker.upload("/extractions", {"image": [image]}))
    ok(maker.upload("/comparisons", {"images": [image, other]}))
    maker.identify(image)
    validation = maker.validate("busy", genuine(1, 100 + number))
    result = validation["results"][0]["id"]
    ok(checker.post(f"/contests/{maker.contest(validation, 'forged')['id']}/decline"))

    with maker.http.untimed():
        pasted, forged = (maker.validate(name, data) for data in read([writer.genuine[0], writer.forged[0]]))
    review = f"/reviews/{pasted['id']}"
    for method in ("PUT", "DELETE"):
        ok(checker.request(method, f"{review}/claim"))
        ok(checker.request(method, f"/signatories/{name}/legal-hold"))
    maker.read("/reviews", limit=1)
    ok(checker.post(f"{review}/resolution", {"resolution": "reject", "note": "Pasted."}))
    contest = checker.approve(maker.contest(forged, "forged"))
    wait_for_jobs(maker)
    change = checker.approve(ok(maker.upload(f"/signatories/{name}/references", {"image": [other]})))
    wait_for_jobs(maker)
    mandate = {"signatories": [name], "bands": [{"rules": [{"signatories": 1}]}]}
    for path, body in [
        (f"/contests/{contest['id']}/reversal", None),
        (f"/samples/{pasted['results'][0]['nearest_sample_id']}/retirement", None),
        (f"/accounts/{name}/mandates", {"mandate": mandate}),
        (f"/accounts/{name}/remotely-created", {"limit": None}),
        ("/policy", {"policy": {}}),
    ]:
        ok(checker.post(f"/changes/{ok(maker.post(path, body))['id']}/decline"))
    with maker.http.untimed():
        card = {"references": [*read(writer.genuine[2:5]), genuine(2, 1000 + number)]}
        odd = ok(maker.upload("/signatories", card))["references"][-1]["id"]
    maker.post(f"/samples/{odd}/confirmation")
    batch = maker.submit(zip_batch([("nobody", image)] * 50))["id"]
    maker.post(f"/batches/{batch}/cancellation")
    with maker.http.untimed():
        small = maker.submit(zip_batch([(name, writer.genuine[1].read_bytes())]))["id"]
        proposed = {"file": [zip_batch([(name, image)])], "calibration": [SHIPPED.read_bytes()]}
        shadow = ok(maker.upload("/batches", proposed, shadow="true"))["id"]
        wait_for_jobs(maker)
        [held] = maker.read(f"/batches/{small}/items")["items"]
        ok(checker.post(f"/reviews/{held['review_id']}/resolution", {"resolution": "reject", "note": "Pasted."}))
        hand = Signer(2000 + number)
        ok(maker.upload("/accounts", {"references": [write_strokes(signed(hand, 0))]}, account_id=f"pad-{number}"))
        timed = maker.validate(f"pad-{number}", write_strokes(signed(hand, 1)))["results"][0]["id"]
    ok(maker.post(f"/batches/{small}/retry"))
    limit = {"up_to": "100", "currency": "USD"}
    checker.approve(ok(maker.upload(f"/accounts/{name}/facsimiles", {"image": [genuine(3, number)]}, **limit)))
    ok(maker.request("DELETE", f"/accounts/{name}/facsimiles/{maker.read(f'/accounts/{name}')['facsimiles'][0]['id']}"))
    ok(maker.request("DELETE", f"/keys/{ok(maker.post('/keys', {'person': name, 'role': 'teller'}))['id']}"))
    ok(maker.request("DELETE", "/accounts/busy/lockout"))
    wait_for_jobs(maker)

    paths = f"""me keys policy overview events audit audit/checkpoint audit/export?account_id={name} contests changes
        accounts accounts/busy accounts/busy/profile accounts/busy/validations signatories signatories/P1
        signatories/P1/samples validations/{validation["id"]} validations/{validation["id"]}/dispute {review[1:]}
        images/{result} images/{result}/overlay contests/{contest["id"]} changes/{change["id"]}
        batches batches/{batch} batches/{batch}/items batches/{batch}/export ../healthz ../readyz
        batches/{small}/totals batches/{small}/forecast batches/{small}/final batches/{shadow}/changes
        reviews/{held["review_id"]}/images/front images/{timed}/speed"""
    for path in paths.split():
        maker.request("GET", f"/{path}").raise_for_status()
    ok(maker.post(f"/accounts/{name}/closure"))
    ok(maker.post(f"/signatories/{name}/erasure"))


class Stopwatch:
    """Stands in for the HTTP client, and files each request's time under its operation."""

    def __init__(self, http):
        self._http, self._running, self.times = http, True, defaultdict(list)
        paths = http.get("/openapi.json").json()["paths"]
        self.operations = {
            operation["operationId"]: re.compile(f"{method.upper()} " + re.sub(r"{\w+}", "[^/]+", path))
            for path, methods in paths.items()
            for method, operation in methods.items()
        }

    def request(self, method, path, **options):
        reply = self._http.request(method, path, **options)
        if self._running:
            name = next(name for name, p in self.operations.items() if p.fullmatch(f"{method} {reply.url.path}"))
            self.times[name].append(1000 * reply.elapsed.total_seconds())
        return reply

    def get(self, path, **options):
        return self.request("GET", path, **options)

    @contextmanager
    def untimed(self):
        self._running = False
        yield
        self._running = True


def measure(site, writers, database):
    pairs = []
    for accounts, validations in SIZES.values():
        server = site.serve(site.installation())
        maker = server.caller("admin", "maker")
        maker.open("busy", 1)
        first = maker.validate("busy", genuine(1, 10))
        with bank_of(server.settings) as bank:
            add_accounts(bank, "busy", accounts)
            add_validations(bank, first["id"], validations, signer=1)
        maker.http = Stopwatch(server.http)
        pairs.append((maker, maker.issue("admin", "checker")))
    for number, writer in enumerate(writers[:: max(len(writers) // ROUNDS, 1)][:ROUNDS]):
        for maker, checker in pairs:
            visit(maker, checker, number, writer)
    small, large = (maker.http for maker, _ in pairs)
    table(f"Routes on {database}, median ms", "Operation", "Small", "Large", "Ratio")
    for name in sorted(small.operations, key=lambda name: -median(large.times[name])):
        row(
            name,
            median(small.times[name]),
            median(large.times[name]),
            median(large.times[name]) / median(small.times[name]),
        )
