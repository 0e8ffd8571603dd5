"""Write what a release stores, for later versions to open. Run it in that release's checkout:

python -m tests.release.write_fixtures tests/release/VERSION
"""

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from app.matching.calibration import SHIPPED
from app.settings import Settings
from tests.conftest import KEY
from tests.rig.branch import open_branch
from tests.rig.caller import ok
from tests.rig.postgres import binaries, running_postgres
from tests.rig.processes import run
from tests.rig.signatures import forgery, genuine, zip_batch, zipped

SIGNATURES = {
    "reference": genuine(1, 0),
    "paid": genuine(1, 10),
    "cleared": genuine(2, 21),
    "forged": forgery(1, error=1),
    "new-1": genuine(1, 11),
    "new-2": genuine(2, 11),
}
LISTS = "accounts signatories contests changes reviews reviews?status=resolved batches keys policy audit events"


def fill(branch):
    teller, supervisor, admin = branch.teller, branch.supervisor, branch.admin
    teller.open("sole", 1, references=3, name="First customer")
    teller.open("second", 2, [forgery(2)], references=3, name="Second customer")
    teller.open("former", 3, references=1, name="Former customer")
    bands = [{"up_to": "1000.00", "rules": [{"signatories": 1}]}, {"rules": [{"signatories": "all"}]}]
    mandate = {"signatories": ["P1", "P2"], "bands": bands, "currency": "USD"}
    ok(teller.post("/accounts", {"account_id": "joint", "mandate": mandate}))
    branch.adopt(
        amounts={"USD": {"review_above": "90000", "stricter": [{"above": "9000", "false_accept_rate": 0.001}]}}
    )
    ok(admin.request("PUT", "/signatories/P2/legal-hold"))

    branch.system.validate("sole", SIGNATURES["paid"], key="paid", transaction_id="7", amount="10.00", currency="USD")
    teller.validate("joint", genuine(1, 12), genuine(2, 12), amount="5000.00", currency="USD")
    branch.teach(teller.validate("sole", SIGNATURES["forged"]), "forged", note="The customer disowns it.")
    teller.validate("sole", genuine(1, 1))
    resolved = teller.validate("second", genuine(2, 1))
    ok(supervisor.post(f"/reviews/{resolved['id']}/resolution", {"resolution": "reject", "note": "Pasted."}))
    ok(teller.upload("/signatories/P1/references", {"image": [genuine(1, 13)]}))

    teller.validate("former", genuine(3, 10))
    for number in range(5):
        teller.validate("former", forgery(3, number))
    ok(supervisor.post("/accounts/former/closure"))
    ok(admin.post("/signatories/P3/erasure"))
    ok(teller.post("/accounts", {"account_id": "locked", "mandate": mandate | {"signatories": teller.enrol(4)}}))
    for number in range(5):
        teller.validate("locked", forgery(4, number))
    branch.run_jobs()

    branch.system.submit(
        zip_batch([("second", genuine(2, 20 + n)) if n % 4 == 1 else ("404", b"x") for n in range(42)])
    )
    branch.run_jobs(most=2)  # One job shares the batch out, and the next does its first part.


def everything_read(branch):
    admin = branch.admin
    paths = [f"/{name}" for name in LISTS.split()]
    for account in admin.every("/accounts"):
        paths += [f"/accounts/{account['account_id']}{part}" for part in ("", "/profile", "/validations")]
    for person in admin.every("/signatories"):
        paths += [f"/signatories/{person['id']}{part}" for part in ("", "/samples")]
    paths += [f"/batches/{batch['id']}/items" for batch in admin.every("/batches")]
    return {
        "written_at": branch.bank.ledger.now().isoformat(),
        "keys": {role: branch.caller(role).key for role in ("system", "teller", "supervisor", "admin")},
        "checkpoint": admin.read("/audit/checkpoint")["checkpoint"],
        "answers": {path: ok(admin.request("GET", path)) for path in paths},
    }


def write(folder, kind, settings):
    with open_branch(Settings(**settings)) as branch:
        fill(branch)
        (folder / f"{kind}.json.gz").write_bytes(gzip.compress(json.dumps(everything_read(branch)).encode()))
        (folder / "openapi.json").write_bytes(branch.http.get("/openapi.json").content)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "signatures.zip").write_bytes(zipped({f"{name}.png": data for name, data in SIGNATURES.items()}))
    shutil.copy(SHIPPED, folder)
    with tempfile.TemporaryDirectory() as scratch, running_postgres() as server:
        embedded, copy = {"data_dir": Path(scratch, "data"), "encryption_key": KEY}, Path(scratch, "copy.db")
        write(folder, "sqlite", embedded)
        with closing(sqlite3.connect(Path(scratch, "data", "countersign.db"))) as connection:
            connection.execute("VACUUM INTO ?", [str(copy)])
        (folder / "sqlite.db.gz").write_bytes(gzip.compress(copy.read_bytes()))
        run(embedded, "export", folder / "export.zip")

        url = server.url(server.create())
        write(folder, "postgresql", embedded | {"database_url": url})
        subprocess.run([binaries() / "pg_dump", "-Fc", "-Z9", "-f", folder / "postgresql.dump", url], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
