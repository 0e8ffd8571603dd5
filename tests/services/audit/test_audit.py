import csv
import io

import pytest
from sqlalchemy import delete, select, update

from app.storage.audit_log import Checkpoint
from app.storage.tables import audit_events, audit_head
from tests.rig.caller import ok
from tests.rig.signatures import forgery, genuine

HOSTILE = "=1+1<script>alert(1)</script>"


@pytest.fixture
def validation(branch):
    branch.teller.open("A", 1)
    return branch.teller.validate("A", genuine(1, 10), transaction_id=HOSTILE)


def test_changes_decisions_and_views_of_images_are_logged_with_their_actor(branch, validation):
    result = validation["results"][0]["id"]
    branch.auditor.get(f"/images/{result}")
    branch.teller.get(f"/images/{result}/overlay")
    branch.teach(validation, "forged")
    assert [(event["action"], event["actor"]) for event in branch.auditor.every("/audit", account_id="A", limit=2)] == [
        ("account.opened", "teller"),
        ("validation.decided", "teller"),
        ("image.viewed", "auditor"),
        ("image.viewed", "teller"),
        ("contest.proposed", "teller"),
        ("disposition.changed", "teller"),
        ("contest.approved", "supervisor"),
        ("disposition.changed", "supervisor"),
    ]
    assert "image.viewed" not in {event["action"] for event in branch.system.every("/events")}


def test_a_decision_whose_audit_event_cannot_be_written_is_not_stored(branch, validation, monkeypatch):
    before = branch.counts()
    monkeypatch.setattr(branch.bank.ledger.audit_log, "append", lambda *_: 1 / 0)
    assert branch.teller.upload("/accounts/A/validations", {"image": [genuine(1, 11)]}).status_code == 500
    assert branch.counts() == before


@pytest.mark.parametrize(
    ("tampering", "finding"),
    [
        (update(audit_events).filter_by(sequence=3).values(actor="somebody else"), "Entry 3 was edited"),
        (delete(audit_events).filter_by(sequence=2), "Entries 2 to 2 were removed"),
        (update(audit_events).filter_by(sequence=3).values(chain=b"x"), "Entry 3 does not follow"),
        (delete(audit_events).where(audit_events.c.sequence > 3), "it was cut"),
        (update(audit_head).values(sequence=1), "where the log ends"),
    ],
    ids=["edited", "removed", "rechained", "cut", "head"],
)
def test_tampering_with_the_log_is_found(branch, validation, tampering, finding):
    checkpoint = Checkpoint.parse(branch.auditor.read("/audit/checkpoint")["checkpoint"])
    assert list(branch.bank.ledger.audit_log.faults(checkpoint)) == []
    branch.execute(tampering)
    assert finding in next(branch.bank.ledger.audit_log.faults())


@pytest.mark.parametrize("head_too", [False, True])
def test_the_sealer_cannot_be_made_to_close_the_chain_over_a_removed_entry(branch, validation, head_too):
    branch.auditor.read("/audit")
    branch.execute(delete(audit_events).filter_by(sequence=2))
    branch.execute(update(audit_events).where(audit_events.c.sequence > 2).values(sequence=None, chain=None))
    if head_too:
        branch.execute(delete(audit_head))
    assert "were removed" in next(branch.bank.ledger.audit_log.faults())


def test_a_log_put_back_to_an_earlier_state_is_found_by_the_checkpoint(branch, validation):
    branch.auditor.read("/audit")
    [earlier] = branch.rows(select(audit_head))
    branch.teller.validate("A", genuine(1, 12))
    checkpoint = Checkpoint.parse(branch.auditor.read("/audit/checkpoint")["checkpoint"])
    branch.execute(delete(audit_events).where(audit_events.c.sequence > earlier.sequence))
    branch.execute(update(audit_head).values(earlier._asdict()))
    assert list(branch.bank.ledger.audit_log.faults()) == []
    assert "it was cut" in next(branch.bank.ledger.audit_log.faults(checkpoint))
    branch.teller.validate("A", genuine(1, 11))
    assert "not the one that the checkpoint was taken of" in next(branch.bank.ledger.audit_log.faults(checkpoint))


def test_the_csv_export_is_safe_in_a_spreadsheet(branch):
    branch.caller("teller", HOSTILE).open("A", 1)
    text = branch.auditor.get("/audit/export", action="account.opened").content.decode("utf-8-sig")
    assert [row["actor"] for row in csv.DictReader(io.StringIO(text))] == [f"'{HOSTILE}"]


def test_a_dispute_page_holds_the_whole_evidence_with_users_text_as_text(branch, validation):
    contest = branch.teach(validation, "forged", note=HOSTILE)
    page = branch.auditor.get(f"/validations/{validation['id']}/dispute").text
    assert page.count('src="data:image/png') == 6  # The signature, its overlay and four references.
    for fact in (validation["file_digests"][0], contest["id"], "contest.approved", "&lt;script&gt;"):
        assert fact in page
    assert "<script" not in page


def test_the_overview_and_the_metrics_count_decisions_and_confirmed_errors(branch, validation):
    branch.teller.validate("A", forgery(1))
    branch.teller.validate("A", genuine(1, 0))
    branch.teach(validation, "forged")
    overview = branch.supervisor.read("/overview", days=2)
    totals = {name: sum(day[name] for day in overview["days"]) for name in overview["days"][0].keys() - {"day"}}
    assert {name: total for name, total in totals.items() if total} == {
        "accept": 1,
        "review": 1,
        "reject": 1,
        "false_accept": 1,
        "held": 1,
        "return": 2,
    }
    metrics = branch.http.get("/metrics", headers={"Authorization": f"Bearer {branch.system.key}"}).text
    assert 'countersign_decisions_total{decision="reject"} 1.0' in metrics
    assert 'countersign_queue_depth{queue="reviews"} 1.0' in metrics
    assert 'countersign_request_seconds_count{route="validate_signature",status="201"} 3.0' in metrics


def test_a_reversal_takes_the_error_off_the_day_that_counted_it_and_the_dispute_page_names_the_reverser(
    branch, validation
):
    contest = branch.teach(validation, "forged")
    branch.wait(days=2)
    branch.admin.approve(ok(branch.teller.post(f"/contests/{contest['id']}/reversal")))
    assert {day["false_accept"] for day in branch.supervisor.read("/overview", days=4)["days"]} == {0}
    page = branch.auditor.get(f"/validations/{validation['id']}/dispute").text
    assert "Approved by supervisor" in page
    assert "Reversed by admin" in page
