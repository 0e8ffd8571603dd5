import json

import pytest

from app.matching.calibration import SHIPPED
from tests.rig.caller import codes, ok, refused
from tests.rig.signatures import clearing_cheque, forgery, genuine, zip_batch, zipped
from tests.rig.x9 import Cheque, cash_letter

pytestmark = pytest.mark.usefixtures("accounts")
JUDGED = "outcome", "code", "score", "risk", "disposition", "disposition_cause", "return_reason"


def judged(items):
    return [[item[name] for name in JUDGED] for item in items]


def test_a_shadow_leaves_nothing_and_says_what_the_live_batch_then_says(branch, doubting):
    branch.adopt(**doubting, review_budget={"items": 0})
    images = {"good": genuine(1, 10), "bad": forgery(1), "other": genuine(1, 11), "doubtful": genuine(2, 10)}
    lines = [
        "1,good,5,USD,1",
        "1,bad,5,USD,2",
        "1,other,5,USD,1",
        "1,good,5,USD,3",
        "404,good,5,USD,4",
        "2,doubtful,101,USD,5",
    ]
    data = zipped(images | {"manifest.csv": "\n".join(["account,image,amount,currency,transaction_id", *lines])})
    before = branch.counts(), list(branch.system.every("/events")), branch.teller.read("/accounts/1/profile")
    shadow_id, shadow = branch.clear(data, shadow="true")
    assert {name for name, count in branch.counts().items() if count != before[0][name]} <= {
        "batches",
        "batch_items",
        "audit_events",
        "tallies",
        "api_keys",
        "jobs",
    }
    assert (list(branch.system.every("/events")), branch.teller.read("/accounts/1/profile")) == before[1:]
    assert branch.auditor.read("/overview")["days"][-1]["held"] == 0
    assert refused(branch.system.get(f"/batches/{shadow_id}/final")) == (409, "shadow_batch")

    live = branch.system.submit(data)
    assert (live["shadow"], live["repeated"]) == (False, False)
    branch.run_jobs()
    assert [item["code"] for item in shadow] == [
        "match",
        "mismatch",
        "duplicate",
        "replay",
        "account_not_found",
        "doubtful",
    ]
    assert judged(branch.items(live["id"])) == judged(shadow)
    again_id, again = branch.clear(data, shadow="true")
    assert (again_id != shadow_id, judged(again)) == (True, judged(shadow))


def test_a_shadow_reports_what_a_proposed_policy_or_calibration_would_change(branch, doubting, doubtful):
    data = zip_batch([*doubtful("101.00", "9000000000.00"), ("2", genuine(2, 10))])
    change = ok(branch.admin.post("/policy", {"policy": doubting | {"review_budget": {"items": 1}}}))
    assert refused(branch.system.upload("/batches", {"file": [data]}, shadow="true", policy=change["id"]))[0] == 403
    assert refused(branch.admin.upload("/batches", {"file": [data]}, policy=change["id"])) == (422, "shadow_needed")
    batch_id, _ = branch.clear(data, "supervisor", shadow="true", policy=change["id"])
    report = branch.supervisor.read(f"/batches/{batch_id}/changes")
    assert [
        (one["outcome_in_force"], one["outcome"], one["disposition"], one["items"]) for one in report["changes"]
    ] == [("accept", "review", "held", 1), ("accept", "review", "pay", 1)]
    assert (report["in_force"]["items_held"], report["proposed"]["items_held"]) == (0, 1)

    strict = json.loads(SHIPPED.read_text())
    for tier in strict["tiers"]:
        tier["accept"] = 99
    sent = ok(
        branch.supervisor.upload("/batches", {"file": [data], "calibration": [json.dumps(strict)]}, shadow="true")
    )
    branch.run_jobs()
    assert [(item["outcome_in_force"], item["outcome"]) for item in branch.items(sent["id"])] == [
        ("accept", "review")
    ] * 3
    assert refused(branch.supervisor.upload("/batches", {"file": [data], "calibration": [b"{}"]}, shadow="true")) == (
        422,
        "bad_calibration",
    )


def test_a_test_file_or_a_shadow_asked_for_wrongly_never_goes_live(branch):
    test = branch.system.submit(cash_letter([Cheque("1/101", 1, clearing_cheque(1))], test=True), shadow="false")
    data = {"file": [zip_batch([("1", genuine(1, 10))])]}
    for path, fields in (("?shadow=true", {}), ("", {"shadow": ["true", "false"]}), ("", {"shadwo": "true"})):
        assert refused(branch.system.upload(f"/batches{path}", data, **fields)) == (422, "invalid_request")
    branch.run_jobs()
    assert (test["shadow"], codes(test, "findings")) == (True, ["test_file"])
    assert (branch.items(test["id"])[0]["outcome"], branch.counts()["validations"]) == ("accept", 0)
