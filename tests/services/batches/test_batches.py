import csv
import io
import json

import pytest

from app.services.batches import clearing
from app.storage.queries import batch_items
from tests.rig.caller import codes, ok, refused
from tests.rig.signatures import clearing_cheque, forgery, genuine, zip_batch, zipped
from tests.rig.x9 import Cheque, cash_letter


@pytest.fixture
def system(branch):
    branch.teller.open("001", 1, [forgery(1, 9)])
    branch.run_jobs()
    return branch.system


def finished(branch, batch):
    branch.run_jobs()
    return branch.system.read(f"/batches/{batch['id']}"), list(
        branch.system.every(f"/batches/{batch['id']}/items", limit=3)
    )


def test_a_cash_letter_is_validated_item_by_item_and_a_bad_item_fails_alone(branch, system):
    cheques = [
        Cheque("001/042", 12345, clearing_cheque(1)),
        Cheque("001/43", 1, clearing_cheque()),
        Cheque("001/44", 1, clearing_cheque(2)),
        Cheque("404/1", 1, clearing_cheque(1)),
        Cheque("001/45", 1, b"not an image"),
        Cheque("001/46", 1, None),
    ]
    counter = branch.teller.validate("001", genuine(1, 10), transaction_id="42", amount="123.45", currency="USD")
    batch, items = finished(branch, system.submit(cash_letter(cheques, "cp037")))
    assert [batch[name] for name in ("status", "total", "accept", "reject", "failed")] == ["done", 6, 1, 2, 3]
    assert [item["return_reason"] for item in items] == [None, "K", "L", None, None, None]
    assert (items[3]["code"], items[3]["record"]) == ("account_not_found", "record 19, sequence 000000000000004")
    validation = system.read(f"/validations/{items[0]['validation_id']}")
    assert (validation["batch_id"], items[0]["re_presented"]) == (batch["id"], counter["id"])
    assert branch.counts()["batch_uploads"] == 0


def test_doubtful_items_land_in_the_review_queue_and_the_exports_follow_their_resolution(branch, system):
    images = genuine(1, 10), genuine(1, 0), forgery(1, 9)
    manifest = "account;image;transaction_id\n" + "".join(f"001;{n}.png;=T{n}\n" for n in range(3))
    data = zipped({"manifest.csv": manifest} | {f"{n}.png": image for n, image in enumerate(images)})
    batch, _ = finished(branch, system.submit(data))
    [review] = branch.supervisor.read("/reviews", batch_id=batch["id"], reason="replay")["items"]
    resolution = {"resolution": "reject", "note": "Pasted."}
    ok(branch.supervisor.post(f"/reviews/{review['validation_id']}/resolution", resolution))

    rows = list(csv.DictReader(io.StringIO(system.get(f"/batches/{batch['id']}/export").content.decode("utf-8-sig"))))
    assert [(r["transaction_id"], r["outcome"], r["return_reason"]) for r in rows] == [
        ("'=T0", "accept", ""),
        ("'=T1", "review", "L"),
        ("'=T2", "reject", "Z"),
    ]
    lines = system.get(f"/batches/{batch['id']}/export", format="jsonl").text.splitlines()
    assert [json.loads(line) for line in lines] == system.read(f"/batches/{batch['id']}/items")["items"]


def test_a_file_sent_twice_or_a_job_run_twice_is_processed_once(branch, system):
    data = zip_batch([("001", genuine(1, number)) for number in (10, 11)])
    batch = system.submit(data)
    assert branch.supervisor.submit(data)["id"] == batch["id"]
    clearing.clear(branch.bank.ledger, branch.bank.validate, branch.bank.rehearse, batch["id"], 1)
    assert not batch["repeated"]
    assert finished(branch, batch)[0] | {"repeated": True} == system.submit(data)
    assert branch.counts()["validations"] == 2
    assert [event["action"] for event in system.every("/events")].count("batch.finished") == 1


def test_cancelling_keeps_what_is_done_drops_the_rest_and_the_same_file_resumes_it(branch, system, monkeypatch):
    monkeypatch.setattr(clearing, "CHUNK", 1)
    data = zip_batch([("001", genuine(1, number)) for number in (10, 11, 12)])
    batch = system.submit(data)
    branch.run_jobs(most=2)
    assert ok(system.post(f"/batches/{batch['id']}/cancellation"))["processed"] == 1
    assert [item["outcome"] for item in finished(branch, batch)[1]] == ["accept", "cancelled", "cancelled"]
    assert branch.counts()["batch_uploads"] == 0
    again, items = finished(branch, system.submit(data))
    assert (again["id"], again["status"], again["accept"], branch.counts()["validations"]) == (
        batch["id"],
        "done",
        3,
        3,
    )
    assert [item["outcome"] for item in items] == ["accept"] * 3
    assert refused(system.post(f"/batches/{again['id']}/cancellation")) == (409, "batch_finished")


@pytest.mark.parametrize("sent_again", [True, False])
def test_a_file_cut_off_while_being_stored_is_resumed_or_in_time_given_up(branch, system, monkeypatch, sent_again):
    data, store = zip_batch([("404", b"x")] * 150), batch_items.add

    def first_chunk_only(connection, batch_id, cipher, risk, chunk):
        if 1 not in chunk:
            raise OSError("No space left on device")
        store(connection, batch_id, cipher, risk, chunk)

    with monkeypatch.context() as patch:
        patch.setattr(batch_items, "add", first_chunk_only)
        assert refused(system.upload("/batches", {"file": [data]})) == (503, "storage_unavailable")
    if sent_again:
        system.submit(data)
    branch.wait(hours=7)
    branch.upkeep()
    [batch] = system.read("/batches")["items"]
    assert (batch["status"], batch["processed"]) == (("done", 150) if sent_again else ("failed", 0))
    assert branch.counts()["batch_uploads"] == 0


def test_too_few_signatures_are_returned_as_missing(branch, system):
    mandate = {"signatories": ["P1", *branch.teller.enrol(2)], "bands": [{"rules": [{"signatories": "all"}]}]}
    ok(system.post("/accounts", {"account_id": "002", "mandate": mandate}))
    cheques = [Cheque("002/1", 1, clearing_cheque(1)), Cheque("002/2", 1, clearing_cheque(1, 7, number=11))]
    assert [item["return_reason"] for item in finished(branch, system.submit(cash_letter(cheques)))[1]] == ["K", "L"]


def test_a_broken_file_is_refused_whole_and_wrong_totals_are_reported(branch, system):
    letter, before = cash_letter([Cheque("404/", 500, None)]), branch.counts()
    for data, code in [
        (b"hello", "unknown_batch_format"),
        (letter[:-84], "truncated_file"),
        (zipped({"a.png": b""}), "no_manifest"),
        (zip_batch([("001", b"x")])[:-9], "damaged_file"),
    ]:
        assert refused(system.upload("/batches", {"file": [data]})) == (422, code)
    assert branch.counts() == before
    batch, _ = finished(branch, system.submit(letter.replace(b"700001", b"700002")))
    assert (batch["status"], codes(batch, "findings")) == ("done", ["control_total"])


def test_a_file_that_failed_for_a_mistyped_setting_is_cleared_once_that_is_right(start):
    data, seen = cash_letter([Cheque("1/101", 5000, clearing_cheque(1))]), []
    start().teller.open("1", 1)
    for number in ("999999992", "999999992", "123456780"):
        branch = start(routing_numbers=[number])
        sent = branch.system.submit(data)
        batch, [item] = finished(branch, sent)
        seen.append((item["code"], batch["failed"], batch["accept"]))
    assert seen == [("other_bank", 1, 0), ("other_bank", 1, 0), ("match", 0, 1)]
