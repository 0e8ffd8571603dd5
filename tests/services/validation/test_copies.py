"""The same ink on another customer's account, and the same cheque more than once."""

import pytest

from app.imaging.files.png import to_png
from app.synthetic.signatures import DPI, Signer
from tests.rig.caller import codes, ok
from tests.rig.retouching import EDITS, retouched
from tests.rig.signatures import clearing_cheque, forgery, genuine, zip_batch
from tests.rig.x9 import Cheque, cash_letter

CHEQUE = {"transaction_id": "101", "amount": "50.00", "currency": "USD"}


def one_customer_twice(teller):
    """No job has run, as when the first cheque follows the opening at once."""
    for account, first in (("A", 0), ("B", 20)):
        references = [genuine(1, number) for number in range(first, first + 4)]
        ok(teller.upload("/accounts", {"references": references}, account_id=account))


def test_a_copy_is_found_among_the_signatures_of_the_same_hand_under_another_id(branch):
    one_customer_twice(teller := branch.teller)
    assert teller.validate("A", genuine(1, 10))["decision"] == "accept"
    for account, number in (("B", 1), ("B", 10), ("A", 21)):
        for image in (retouched(1, number, "arched"), genuine(1, number)):
            assert codes(teller.validate(account, image))[0] == "replay"
    assert teller.validate("B", genuine(1, 11))["decision"] == "accept"


def test_an_exact_copy_is_found_on_any_account(branch):
    for signer in (1, 2):
        branch.teller.open(f"A{signer}", signer)
    first = branch.teller.validate("A2", genuine(1, 10))
    assert branch.teller.validate("A1", genuine(1, 10))["reasons"][0]["subject_id"] == first["id"]


def test_a_bank_that_may_not_compare_customers_looks_only_at_a_persons_own(start):
    branch = start(copies_across_customers=False)
    one_customer_twice(branch.teller)
    branch.run_jobs()
    assert [branch.teller.validate("B", genuine(1, number))["decision"] for number in (1, 21)] == ["accept", "review"]
    assert branch.counts()["look_alikes"] == 0


def test_erasure_takes_a_person_out_of_their_look_alikes_search(branch):
    one_customer_twice(branch.teller)
    [person] = ok(branch.supervisor.post("/accounts/A/closure"))["signatories"]
    ok(branch.admin.post(f"/signatories/{person['id']}/erasure"))
    assert branch.counts()["look_alikes"] == 0
    assert branch.teller.validate("B", genuine(1, 1))["decision"] == "accept"


@pytest.mark.parametrize("edit", ["trimmed", "arched"])
def test_a_retouched_known_forgery_is_still_one(branch, edit):
    skilled = Signer(1).forgery(0, error=0.2)
    branch.teller.open("A", 1, [to_png(skilled, DPI)])
    assert codes(branch.teller.validate("A", to_png(EDITS[edit](skilled), DPI)))[0] == "known_forgery"


def cleared(branch, *cheques):
    batch = branch.system.submit(cash_letter(cheques))
    branch.run_jobs()
    return [(item["outcome"], item["code"]) for item in branch.system.every(f"/batches/{batch['id']}/items")]


def test_a_cheque_cleared_twice_is_a_duplicate_whatever_its_image(branch):
    branch.teller.open("1", 1)
    first, second = (Cheque(f"1/10{n}", 5000, clearing_cheque(1, number=9 + n)) for n in (1, 2))
    assert branch.teller.validate("1", genuine(1, 10), **CHEQUE)["decision"] == "accept"
    assert cleared(branch, first, second, second) == [("accept", "match"), ("accept", "match"), ("review", "duplicate")]
    counterfeit = first._replace(front=clearing_cheque(1, number=14))
    assert cleared(branch, first, counterfeit) == [("review", "duplicate")] * 2
    assert branch.teller.read("/accounts/1")["locked_until"] is None


@pytest.mark.parametrize("disowned", [0, 1])
def test_any_disowned_presentation_holds_the_cheque_and_a_copy_teaches_nothing(branch, disowned):
    branch.teller.open("A", 1)
    presented = [branch.teller.validate("A", genuine(1, 10), **CHEQUE) for _ in range(2)]
    contest = branch.teller.contest(presented[disowned], "forged")
    for image in (genuine(1, 10), genuine(1, 11)):
        assert branch.teller.validate("A", image, **CHEQUE)["decision"] == "review"
    assert branch.supervisor.approve(contest)["teaches"] == (disowned == 0)
    assert len(branch.teller.read("/signatories/P1")["forgeries"]) == (disowned == 0)
    assert branch.teller.validate("A", genuine(1, 10), **CHEQUE)["decision"] != "accept"


def test_a_counterfeit_of_a_cleared_cheque_is_learned_as_a_forgery(branch):
    branch.teller.open("A", 1)
    for image in (genuine(1, 10), forgery(1, error=1.0)):
        batch = branch.system.submit(zip_batch([("A", image)]))
        branch.run_jobs()
    [item] = branch.system.every(f"/batches/{batch['id']}/items")
    assert item["re_presented"]
    assert branch.teach({"id": item["validation_id"]}, "forged")["teaches"]
    assert len(branch.teller.read("/signatories/P1")["forgeries"]) == 1


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("days", [0, 61], ids=["before it is learned", "after"])
def test_ink_that_is_disowned_on_a_later_presentation_is_no_reference(branch, days):
    branch.teller.open("A", 1)
    branch.adopt(learning={"enabled": True})
    _, again = (branch.teller.validate("A", genuine(1, 10), **CHEQUE) for _ in range(2))
    branch.wait(days=days)
    branch.upkeep()
    assert len(branch.teller.read("/signatories/P1")["references"]) == 4 + bool(days)
    branch.teach(again, "forged")
    branch.wait(days=61)
    branch.upkeep()
    assert len(branch.teller.read("/signatories/P1")["references"]) == 4


def test_a_clerks_forgery_is_not_accepted_under_the_customers_other_id(branch):
    good = forgery(1, error=0.2)
    branch.teller.open("A", 1, forgeries=[good])
    ok(branch.teller.upload("/accounts", {"references": [genuine(1, n) for n in range(20, 24)]}, account_id="B"))
    answer = branch.teller.validate("B", good)
    assert (answer["decision"], codes(answer)) == ("review", ["replay", "match"])


@pytest.mark.parametrize("number", [10, 11])
def test_each_of_one_persons_two_signatures_on_a_document_is_remembered(branch, number):
    branch.teller.open("A", 1)
    branch.teller.validate("A", genuine(1, 10), genuine(1, 11))
    assert "replay" in codes(branch.teller.validate("A", retouched(1, number, "arched")))
