"""What a release stored opens whole today. `write_fixtures.py` made each folder here, in that release's checkout."""

import gzip
import io
import json
import subprocess
import zipfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import pytest
from PIL import Image
from sqlalchemy import select

from app.domain.roles import SCHEDULER
from app.matching.calibration import load_calibration
from app.services.dispositions.following import follow_contests
from app.settings import Settings
from app.storage.audit_log import Checkpoint
from app.storage.queries.images import RECIPE
from app.storage.tables import images
from tests.conftest import KEY
from tests.rig.branch import open_branch
from tests.rig.caller import Caller, codes, ok
from tests.rig.postgres import binaries
from tests.rig.processes import run

RELEASE = Path(__file__).with_name("0.1.0")


def signature(name):
    with zipfile.ZipFile(RELEASE / "signatures.zip") as archive:
        return archive.read(f"{name}.png")


def rescanned(data):
    image, buffer = Image.open(io.BytesIO(data)).convert("L"), io.BytesIO()
    image.resize((image.width * 2 // 3, image.height * 2 // 3), Image.Resampling.LANCZOS).save(buffer, "JPEG")
    return buffer.getvalue()


def as_it_was(now, then):
    """Today's answer, less the fields that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_it_was(now[name], value) for name, value in then.items() if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_it_was, now, then, strict=True))
    return now


@pytest.fixture
def released(database):
    return json.loads(gzip.decompress((RELEASE / f"{database}.json.gz").read_bytes()))


@pytest.fixture
def installation(request, database, tmp_path):
    settings = {"data_dir": tmp_path, "workers": 2, "encryption_key": KEY}
    if database == "sqlite":
        (tmp_path / "countersign.db").write_bytes(gzip.decompress((RELEASE / "sqlite.db.gz").read_bytes()))
        return settings
    server = request.getfixturevalue("postgres")
    url = server.url(server.create())
    subprocess.run([binaries() / "pg_restore", "--no-owner", "--dbname", url, RELEASE / "postgresql.dump"], check=True)
    return settings | {"database_url": url}


@pytest.fixture
def branch(start, released):
    """On the day that it was written, with the keys of that day."""
    branch = start()
    branch.ahead = datetime.fromisoformat(released["written_at"]) - datetime.now(UTC)
    branch.caller = lambda role: Caller(branch.http, released["keys"][role])
    return branch


def test_every_record_reads_as_it_did_and_the_audit_chain_verifies(branch, released):
    for path, then in released["answers"].items():
        now = branch.admin.request("GET", "/reviews?order=deadline" if path == "/reviews" else path)
        assert as_it_was(ok(now), then) == then, path
    for validation in branch.admin.every("/accounts/sole/validations"):
        assert branch.admin.get(f"/validations/{validation['id']}/dispute").text.count("data:image/png") == 5
    branch.upkeep()
    assert list(branch.bank.ledger.audit_log.faults(Checkpoint.parse(released["checkpoint"]))) == []


def test_the_work_in_hand_is_finished(branch):
    [batch], [review] = branch.system.every("/batches"), branch.admin.every("/reviews", account_id="sole")
    assert (batch["status"], batch["processed"]) == ("running", 25)
    branch.run_jobs()
    done = branch.system.read(f"/batches/{batch['id']}")
    assert (done["status"], done["failed"], done["reject"], done["accept"] + done["review"]) == ("done", 31, 0, 11)
    ok(branch.supervisor.post(f"/reviews/{review['validation_id']}/resolution", {"resolution": "reject", "note": "."}))
    [reference] = branch.admin.every("/changes", status="pending")
    branch.supervisor.approve(reference)
    assert len(branch.admin.read("/signatories/P1")["references"]) == 4
    [contest] = branch.admin.every("/contests")
    branch.supervisor.approve(ok(branch.teller.post(f"/contests/{contest['id']}/reversal")))
    assert branch.admin.read("/signatories/P1")["forgeries"] == []


@pytest.mark.parametrize("copied", [bytes, rescanned])
@pytest.mark.parametrize("after_upkeep", [False, True])
def test_old_signatures_are_remembered_and_new_ones_accepted(branch, copied, after_upkeep):
    if after_upkeep:
        branch.upkeep()
        assert branch.rows(select(images.c.recipe).distinct()) == [(RECIPE,)]
    teller = branch.teller
    both = signature("new-1"), signature("new-2")
    assert teller.validate("joint", *both, amount="2000", currency="USD")["decision"] == "accept"
    for account, name, code in [
        ("sole", "reference", "replay"),
        ("sole", "paid", "replay"),
        ("second", "cleared", "replay"),
        ("sole", "forged", "known_forgery"),
    ]:
        answer = teller.validate(account, copied(signature(name)), amount="5", currency="USD")
        assert (answer["decision"] != "accept", codes(answer)[0]) == (True, code), name


def test_a_retry_gets_its_stored_answer_and_a_lockout_still_holds(branch):
    cheque = {"transaction_id": "7", "amount": "10.00", "currency": "USD"}
    retried = branch.system.validate("sole", signature("paid"), key="paid", **cheque)
    assert retried == list(branch.system.every("/accounts/sole/validations"))[-1]
    assert codes(branch.teller.validate("sole", rescanned(signature("paid")), **cheque)) == ["match", "re_presented"]
    assert "lockout" in codes(branch.teller.validate("locked", signature("new-1")))


def test_the_export_is_imported(new_installation, database):
    with new_installation(database) as settings:
        assert "4 accounts opened" in run(settings, "import", RELEASE / "export.zip")
        with open_branch(Settings(**settings)) as branch:
            assert branch.teller.validate("joint", signature("new-1"), signature("new-2"))["decision"] == "accept"
            assert codes(branch.teller.validate("sole", signature("forged")))[0] == "known_forgery"
            assert codes(branch.teller.validate("sole", rescanned(signature("reference"))))[0] == "replay"


def test_the_calibration_file_keeps_its_thresholds_and_takes_the_shipped_ones_for_pads():
    calibration = load_calibration(RELEASE / "calibration.json")
    assert calibration.ladder("coarse") is calibration
    assert calibration.ladder("timing") == load_calibration().ladder("timing")
    assert (calibration.tier(4).usual_score, calibration.tier(4).fusion.smoothness_weight) == (None, 0)
    assert calibration.thresholds(4) == pytest.approx((2.83, -4.86), abs=0.01)


def test_what_was_decided_gets_its_disposition_and_the_feed_hears_nothing_of_it(branch):
    heard = list(branch.admin.every("/events"))
    branch.upkeep()
    accounts = [account["account_id"] for account in branch.admin.every("/accounts")]
    validations = [one for account in accounts for one in branch.admin.every(f"/accounts/{account}/validations")]
    for one in validations:
        with branch.bank.ledger.write() as connection:
            follow_contests(branch.bank.ledger, connection, SCHEDULER, one["id"])
        assert branch.admin.read(f"/validations/{one['id']}")["disposition"] == one["disposition"]
        assert one["disposition_cause"] != "contest" or one["disposed_by"]
    days, dispositions = branch.admin.read("/overview")["days"], Counter(one["disposition"] for one in validations)
    dispositions["held"] += sum(not review["validation_id"] for review in branch.admin.every("/reviews"))
    assert {name: sum(day[name] for day in days) for name in ("pay", "held", "return")} == dispositions
    assert "disposition.changed" not in {event["action"] for event in list(branch.admin.every("/events"))[len(heard) :]}
