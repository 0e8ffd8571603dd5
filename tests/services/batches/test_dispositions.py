import csv
import io
import math
import re
from decimal import Decimal
from unittest.mock import DEFAULT, Mock

import pytest
from PIL import Image
from sqlalchemy import select

from app.services.batches import budgeting
from app.services.dispositions import releasing
from app.storage.tables import kept_cheques
from tests.rig.caller import ok, refused
from tests.rig.signatures import clearing_cheque, forgery, genuine, zip_batch, zipped
from tests.rig.x9 import Cheque, cash_letter

pytestmark = pytest.mark.usefixtures("accounts")


def rows(reply):
    assert reply.is_success, reply.text
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


def shown_everywhere(branch, batch_id, position):
    """The one disposition that the item, its export, its validation, its review, the feed and the evidence all show."""
    item = branch.items(batch_id)[position - 1]
    subject = item["validation_id"] or item["review_id"]
    events = [e["detail"] for e in branch.system.every("/events") if e["subject_id"] == subject]
    seen = {item["disposition"], rows(branch.system.get(f"/batches/{batch_id}/export"))[position - 1]["disposition"]}
    seen.add([event["disposition"] for event in events if "disposition" in event][-1])
    if item["review_id"]:
        seen.add(branch.system.read(f"/reviews/{subject}")["disposition"])
    if item["validation_id"]:
        seen.add(branch.system.read(f"/validations/{subject}")["disposition"])
        seen.add(re.search(r"Disposition<td>(\w+)", branch.auditor.get(f"/validations/{subject}/dispute").text)[1])
    [disposition] = seen
    return disposition


def overview(branch):
    days = branch.auditor.read("/overview")["days"]
    return [sum(day[name] for day in days) for name in ("pay", "held", "return")]


def test_only_an_accept_is_paid_and_people_decide_the_rest_before_the_file_is_final(branch):
    items = [
        ("1", genuine(1, 10), "10.10"),
        ("1", forgery(1), "200.00"),
        ("2", forgery(2), "0.01"),
        ("404", genuine(3, 0), "5000.00"),
    ]
    batch_id, cleared = branch.clear(zip_batch(items))
    assert [shown_everywhere(branch, batch_id, at) for at in (1, 2, 3, 4)] == ["pay", "held", "held", "held"]
    queue = branch.supervisor.read("/reviews")["items"]
    assert [(one["position"], one["amount"]) for one in queue] == [(4, "5000.00"), (2, "200.00"), (3, "0.01")]
    assert (queue[0]["validation_id"], queue[0]["risk"], queue[0]["reason"]) == (None, 5000, "account_not_found")
    assert [one["position"] for one in branch.items(batch_id, order="risk", limit=1)][:2] == [4, 2]
    assert refused(branch.system.get(f"/batches/{batch_id}/final")) == (409, "still_held")

    branch.wait(days=3)
    branch.upkeep()
    assert overview(branch) == [1, 3, 0]
    for item, resolution in zip(cleared[1:], ("accept", "reject", "reject"), strict=True):
        ok(branch.resolve(item["review_id"], resolution))
    assert [shown_everywhere(branch, batch_id, at) for at in (1, 2, 3, 4)] == ["pay", "pay", "return", "return"]
    assert overview(branch) == [2, 0, 2]
    final = rows(branch.system.get(f"/batches/{batch_id}/final"))
    assert [(row["return_reason"], row["disposed_by"]) for row in final] == [
        ("", ""),
        ("", "supervisor"),
        ("L", "supervisor"),
        ("E", "supervisor"),
    ]
    totals = branch.system.read(f"/batches/{batch_id}/final", format="json")["totals"]
    assert totals == branch.system.read(f"/batches/{batch_id}/totals")["totals"]
    assert [(one["disposition"], one["items"], one["amount"]) for one in totals] == [
        ("pay", 2, "210.10"),
        ("return", 2, "5000.01"),
    ]
    assert sum(Decimal(row["amount"]) for row in final) == sum(Decimal(amount) for *_, amount in items)


def test_risk_is_the_amount_times_the_chance_of_forgery_or_all_of_it_for_another_doubt(branch):
    branch.adopt(risk={"forged_share": 0.2, "exchange_rates": {"USD": 2}})
    _, [good, copy] = branch.clear(zip_batch([("1", genuine(1, 10), "100.00"), ("1", genuine(1, 0), "30.00")]))
    assert good["risk"] == pytest.approx(200 / (1 + 4 * math.exp(good["score"])))
    assert (copy["code"], copy["risk"]) == ("replay", 60)
    assert branch.teller.validate("2", genuine(2, 0))["risk"] == 1000


def test_the_queue_filters_by_amount_reason_and_batch_and_pages_in_order_of_risk(branch):
    batch_id, _ = branch.clear(zip_batch([("404", b"x", f"{amount}.00") for amount in (5, 900, 70, 70, 70)]))
    branch.teller.validate("1", genuine(1, 0), amount="80", currency="USD")

    def amounts(**filters):
        return [float(one["amount"]) for one in branch.auditor.every("/reviews", limit=2, **filters)]

    assert amounts() == [900, 80, 70, 70, 70, 5]
    assert amounts(min_amount="70.01") == [900, 80]
    assert amounts(max_amount="70", batch_id=batch_id) == [70, 70, 70, 5]
    assert amounts(reason="replay") == [80]
    assert amounts(order="deadline") == [5, 900, 70, 70, 70, 80]


def test_contests_move_a_disposition_and_a_reversal_moves_it_back(branch):
    branch.adopt(confirm_returns=False)
    batch_id, items = branch.clear(zip_batch([("1", genuine(1, 10)), ("1", genuine(5, 0))]))
    assert [(item["disposition"], item["review_id"]) for item in items] == [("pay", None), ("return", None)]
    paid, returned = ({"id": item["validation_id"]} for item in items)
    disowned = branch.teller.contest(paid, "forged")
    assert shown_everywhere(branch, batch_id, 1) == "held"
    ok(branch.supervisor.post(f"/contests/{disowned['id']}/decline"))
    assert shown_everywhere(branch, batch_id, 1) == "pay"
    branch.teach(paid, "forged")
    overturned = branch.teach(returned, "genuine")
    assert [shown_everywhere(branch, batch_id, at) for at in (1, 2)] == ["return", "pay"]
    assert [item["return_reason"] for item in branch.items(batch_id)] == ["Z", None]
    branch.supervisor.approve(ok(branch.teller.post(f"/contests/{overturned['id']}/reversal")))
    assert (shown_everywhere(branch, batch_id, 2), overview(branch)) == ("return", [0, 0, 2])


def test_a_genuine_signature_does_not_pay_what_the_mandate_or_a_duplicate_forbids(branch):
    mandate = {"signatories": ["P1"], "currency": "USD", "bands": [{"up_to": "100", "rules": [{"signatories": 1}]}]}
    ok(branch.system.post("/accounts", {"account_id": "3", "mandate": mandate}))
    large = branch.teller.validate("3", genuine(1, 10), amount="101", currency="USD")
    assert (large["disposition"], large["return_reason"], large["risk"]) == ("return", "P", 101)
    branch.teach(large, "genuine")
    assert branch.teller.read(f"/validations/{large['id']}")["disposition"] == "return"
    branch.clear(zip_batch([("2", genuine(2, 10))]))
    batch_id, [twice] = branch.clear(zip_batch([("2", genuine(2, 11))]))
    branch.teach({"id": twice["validation_id"]}, "genuine")
    assert (twice["code"], shown_everywhere(branch, batch_id, 1)) == ("duplicate", "held")
    assert ok(branch.resolve(twice["review_id"], "reject"))["return_reason"] == "Y"


def test_a_budget_holds_the_riskiest_pays_the_merely_doubtful_and_samples_them(branch, doubting, doubtful):
    branch.adopt(
        **doubting, review_budget={"share": 0.3, "sample_share": 0.3}, learning={"enabled": True, "dispute_days": 0}
    )
    data = zip_batch(
        [*doubtful("101.00", "9000000000.00", "102.00", "103.00"), ("2", genuine(2, 0), "0.01"), ("2", genuine(2, 10))]
    )
    batch_id, items = branch.clear(data)
    assert [item["outcome"] for item in items] == ["review"] * 5 + ["accept"]
    assert [shown_everywhere(branch, batch_id, at) for at in range(1, 7)] == [
        "pay",
        "held",
        "pay",
        "pay",
        "held",
        "pay",
    ]
    assert [item["disposition_cause"] for item in items].count("budget") == 3
    [forecast] = branch.system.read(f"/batches/{batch_id}/forecast", share=0.3)["budgets"]
    assert (forecast["items_held"], forecast["money_held"]) == (2, 9000000000.01)
    assert forecast["expected_loss"] == pytest.approx(
        sum(item["risk"] for item in items if item["disposition"] == "pay")
    )

    [drawn] = branch.supervisor.read("/reviews", sampled=True)["items"]
    assert (drawn["disposition"], drawn["sides"], branch.counts()["kept_cheques"]) == ("pay", ["front"], 3)
    assert ok(branch.resolve(drawn["id"], "reject"))["disposition"] == "return"
    assert branch.system.read(f"/batches/{batch_id}/totals")["sample"] == {"drawn": 1, "reviewed": 1, "returned": 1}
    branch.wait(days=1)
    branch.upkeep()
    assert len(branch.teller.read("/signatories/P1")["references"]) == 4


def test_a_budget_job_that_dies_half_way_pays_each_item_once(branch, doubting, doubtful, monkeypatch):
    branch.adopt(**doubting, review_budget={"items": 1, "sample_share": 0})
    batch_id = branch.system.submit(zip_batch(doubtful("101.00", "102.00", "9000000000.00")))["id"]
    with monkeypatch.context() as patch, pytest.raises(OSError, match="killed"):
        patch.setattr(releasing, "_AT_ONCE", 1)
        patch.setattr(releasing, "follow", Mock(wraps=releasing.follow, side_effect=[DEFAULT, OSError("killed")]))
        branch.run_jobs()
    assert branch.system.read(f"/batches/{batch_id}")["status"] == "running"
    for _ in range(2):
        budgeting.spend_budget(branch.bank.ledger, batch_id)
    actions = [event["action"] for event in branch.system.every("/events")]
    assert (actions.count("disposition.changed"), actions.count("batch.finished"), overview(branch)) == (
        2,
        1,
        [2, 1, 0],
    )


def test_the_deadline_settles_only_what_the_policy_says_and_never_pays_another_doubt(branch, doubting, doubtful):
    branch.adopt(**doubting, overdue={"doubtful": "pay"})
    batch_id, items = branch.clear(zip_batch([*doubtful("101.00", "102.00"), ("2", genuine(2, 0))]))
    assert [item["code"] for item in items] == ["doubtful", "doubtful", "replay"]
    branch.teller.contest({"id": items[1]["validation_id"]}, "forged")
    assert [item["disposition"] for item in branch.items(batch_id)] == ["held"] * 3
    branch.wait(hours=25)
    branch.upkeep()
    assert [shown_everywhere(branch, batch_id, at) for at in (1, 2, 3)] == ["pay", "held", "held"]
    branch.adopt(overdue={"other": "return"})
    branch.run_jobs()
    assert [(one["disposition"], one["disposition_cause"]) for one in branch.items(batch_id)][::2] == [
        ("pay", "deadline"),
        ("return", "deadline"),
    ]


def test_a_held_cheque_is_kept_whole_and_encrypted_until_some_days_after_it_is_settled(branch):
    front, back = clearing_cheque(), clearing_cheque(design=2)
    _, [held, paid] = branch.clear(
        cash_letter([Cheque("1/101", 1, front, back=back), Cheque("1/102", 1, clearing_cheque(1))])
    )
    assert (held["routing_number"], held["serial_number"], held["sequence_number"]) == (
        "123456780",
        "101",
        "1".zfill(15),
    )
    [row] = branch.rows(select(kept_cheques))
    assert (paid["disposition"], front[20:60] in row.front) == ("pay", False)
    for side, sent in (("front", front), ("back", back)):
        shown = Image.open(io.BytesIO(branch.supervisor.get(f"/reviews/{held['review_id']}/images/{side}").content))
        assert shown.width / shown.height == pytest.approx(
            Image.open(io.BytesIO(sent)).width / Image.open(io.BytesIO(sent)).height, 0.01
        )
    branch.wait(days=40)
    assert ok(branch.resolve(held["review_id"], "accept"))["disposition"] == "pay"
    for days, kept in ((29, ["front", "back"]), (2, [])):
        branch.wait(days=days)
        branch.upkeep()
        assert branch.supervisor.read(f"/reviews/{held['review_id']}")["sides"] == kept
    assert refused(branch.supervisor.get(f"/reviews/{held['review_id']}/images/front")) == (404, "image_not_found")


def test_erasure_takes_the_whole_cheques_and_a_legal_hold_keeps_them(branch):
    branch.adopt(cheque_image_days=0)
    _, items = branch.clear(zip_batch([("1", forgery(1)), ("2", forgery(2))]))
    ok(branch.supervisor.post("/accounts/1/closure"))
    _, [late] = branch.clear(zip_batch([("1", genuine(1, 11))]))
    assert refused(branch.resolve(late["review_id"], "accept")) == (409, "account_closed")
    ok(branch.admin.request("PUT", "/signatories/P2/legal-hold"))
    ok(branch.resolve(items[1]["review_id"], "reject"))
    keys = branch.counts()["data_keys"]
    ok(branch.admin.post("/signatories/P1/erasure"))
    branch.upkeep()
    assert [branch.supervisor.read(f"/reviews/{item['review_id']}")["sides"] for item in (*items, late)] == [
        [],
        ["front"],
        [],
    ]
    assert branch.counts()["data_keys"] == keys - 3


@pytest.mark.parametrize("by_sending_again", [False, True])
def test_failed_items_are_tried_again_unless_a_person_has_decided_them(branch, by_sending_again):
    data = zip_batch(
        [("3", genuine(3, 10)), ("3", genuine(3, 11)), ("3", genuine(3, 12), "1.250"), ("1", genuine(1, 10))]
    )
    batch_id, items = branch.clear(data)
    ok(branch.resolve(items[1]["review_id"], "reject"))
    branch.teller.open("3", 3)
    branch.system.submit(data) if by_sending_again else ok(branch.system.post(f"/batches/{batch_id}/retry"))
    branch.run_jobs()
    assert [(item["code"], item["disposition"]) for item in branch.items(batch_id)] == [
        ("match", "pay"),
        ("account_not_found", "return"),
        ("ambiguous_amount", "held"),
        ("match", "pay"),
    ]
    batch = branch.system.read(f"/batches/{batch_id}")
    assert (batch["status"], batch["accept"], batch["failed"], overview(branch)) == ("done", 2, 2, [2, 1, 1])
    assert len(branch.supervisor.read("/reviews")["items"]) == 1


def test_a_failed_item_and_its_second_presentation_are_not_both_paid(branch):
    _, failed = branch.clear(zip_batch([("1", b"torn"), ("1", b"torn")]))
    ok(branch.resolve(failed[0]["review_id"], "accept"))
    _, again = branch.clear(zip_batch([("1", genuine(1, 10)), ("1", genuine(1, 11))]))
    assert [(item["code"], item["disposition"]) for item in again] == [("duplicate", "held"), ("match", "pay")]
    assert refused(branch.resolve(failed[1]["review_id"], "accept")) == (409, "already_paid")


def test_a_reviewer_can_name_a_signature_that_was_missed_and_cannot_pay_a_known_forgery(branch):
    branch.teller.open("4", 4, [forgery(4)])
    mandate = {"signatories": ["P1", "P2"], "bands": [{"rules": [{"signatories": "all"}]}]}
    ok(branch.system.post("/accounts", {"account_id": "3", "mandate": mandate}))
    _, [short, known] = branch.clear(zip_batch([("3", genuine(1, 10)), ("4", forgery(4))]))
    assert refused(branch.resolve(short["review_id"], "accept")) == (409, "mandate_not_met")
    assert ok(branch.resolve(short["review_id"], "accept", signed_by=["P2"]))["disposition"] == "pay"
    assert refused(branch.resolve(known["review_id"], "accept")) == (409, "known_forgery")


def test_a_manifests_own_columns_pass_through_as_text(branch):
    manifest = "account,image,Serial No,Payee,risk,Payee,=x\n1,a.png,0042,=cmd(),high,B,\n"
    batch_id, [item] = branch.clear(zipped({"manifest.csv": manifest, "a.png": genuine(1, 10)}))
    assert (item["serial_number"], item["transaction_id"]) == ("0042", "42")
    assert item["extra"] == {"Payee": "=cmd()", "risk": "high", "Payee (6)": "B"}
    [exported], [final] = (rows(branch.system.get(f"/batches/{batch_id}/{what}")) for what in ("export", "final"))
    assert (exported["Payee"], exported["manifest_risk"], final["Payee (6)"]) == ("'=cmd()", "high", "B")
    assert "'=x" in final


def test_a_cheque_that_was_paid_in_another_presentation_is_not_paid_by_the_deadline_or_a_contest(branch, doubting):
    branch.adopt(**doubting, overdue={"doubtful": "pay"})
    first_id, firsts = branch.clear(zip_batch([("1", genuine(1, 10), "101.00"), ("2", genuine(5, 0))]))
    ok(branch.resolve(firsts[1]["review_id"], "reject"))
    for duplicate in branch.clear(zip_batch([("1", genuine(1, 11), "101.00"), ("2", genuine(2, 10))]))[1]:
        ok(branch.resolve(duplicate["review_id"], "accept"))
    branch.teach({"id": firsts[1]["validation_id"]}, "genuine")
    branch.wait(hours=25)
    branch.upkeep()
    assert [item["disposition"] for item in branch.items(first_id)] == ["held", "return"]
    assert refused(branch.resolve(firsts[0]["review_id"], "accept")) == (409, "already_paid")


def test_a_failed_item_is_paid_only_with_an_account_and_an_amount_and_never_if_disowned(branch):
    branch.teach(
        branch.teller.validate("1", genuine(1, 10), transaction_id="T0", amount="10", currency="USD"), "forged"
    )
    batch_id, [disowned, unread] = branch.clear(zip_batch([("1", b"torn"), ("?", b"torn", "1.250")]))
    assert refused(branch.resolve(disowned["review_id"], "accept")) == (409, "contested_as_forged")
    assert refused(branch.resolve(unread["review_id"], "accept")) == (422, "account_needed")
    assert refused(branch.resolve(unread["review_id"], "accept", account_id="2")) == (422, "amount_needed")
    ok(branch.resolve(unread["review_id"], "accept", account_id="2", amount="1250.00"))
    assert [branch.items(batch_id)[1][name] for name in ("account_id", "amount")] == ["2", "1250.00"]


def test_a_retry_does_not_spend_a_budget_on_what_was_held_before(branch, doubting, doubtful):
    branch.adopt(**doubting)
    batch_id, _ = branch.clear(zip_batch([*doubtful("9000.00"), ("404", genuine(3, 0))]))
    branch.adopt(**doubting, review_budget={"items": 0})
    ok(branch.system.post(f"/batches/{batch_id}/retry"))
    branch.run_jobs()
    assert [item["disposition"] for item in branch.items(batch_id)] == ["held", "held"]


def test_an_extra_signature_that_is_rejected_is_never_paid_without_a_person(branch):
    branch.adopt(overdue={"doubtful": "pay"})
    both = branch.teller.validate("1", genuine(1, 10), genuine(5, 0))
    branch.wait(hours=25)
    branch.upkeep()
    assert branch.teller.read(f"/validations/{both['id']}")["disposition"] == "held"
