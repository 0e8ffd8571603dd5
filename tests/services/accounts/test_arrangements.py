import pytest

from tests.rig.caller import codes, ok, refused
from tests.rig.signatures import clearing_cheque, genuine
from tests.rig.x9 import Cheque, cash_letter

USD = {"currency": "USD"}


@pytest.fixture
def teller(branch):
    branch.teller.open("1", 1)
    return branch.teller


def propose(teller, image, up_to="500"):
    return ok(teller.upload("/accounts/1/facsimiles", {"image": [image]}, up_to=up_to, **USD))


def test_a_facsimile_signs_up_to_its_amount_once_two_people_have_said_so_and_until_it_is_withdrawn(branch, teller):
    stamp = genuine(1, 10)
    change = propose(teller, stamp)
    assert propose(teller, stamp)["id"] == change["id"]
    assert "replay" in codes(teller.validate("1", stamp, amount="5", **USD))
    branch.supervisor.approve(change)
    for _ in range(12):  # More than a lockout allows of copies.
        stamped = teller.validate("1", stamp, amount="500", **USD)
        assert (stamped["disposition"], codes(stamped), stamped["results"][0]["learnable"]) == (
            "pay",
            ["facsimile"],
            False,
        )
    for money in ({"amount": "500.01", **USD}, {"amount": "5", "currency": "EUR"}, {}):
        assert codes(teller.validate("1", stamp, **money)) == ["facsimile_over_limit"]
    cheques = [Cheque("1/101", 100, clearing_cheque(1)), Cheque("1/102", 100, clearing_cheque(1, design=2))]
    _, items = branch.clear(cash_letter([*cheques, cheques[0]]))
    assert [item["code"] for item in items] == ["facsimile", "facsimile", "duplicate"]

    ok(teller.post("/accounts", {"account_id": "2", "mandate": teller.read("/accounts/1")["mandates"][0]}))
    assert "replay" in codes(teller.validate("2", stamp, amount="5", **USD))
    [facsimile] = teller.read("/accounts/1")["facsimiles"]
    assert ok(branch.supervisor.request("DELETE", f"/accounts/1/facsimiles/{facsimile['id']}"))["facsimiles"] == []
    assert "replay" in codes(teller.validate("1", stamp, amount="5", **USD))
    assert propose(teller, stamp)["status"] == "pending"


def test_a_stamp_unlike_the_signatory_is_pointed_out_and_its_proposer_cannot_approve_it(branch, teller):
    change = propose(branch.supervisor, genuine(7, 0))
    assert codes(change, "warnings") == ["inconsistent_reference"]
    assert refused(branch.supervisor.post(f"/changes/{change['id']}/approval")) == (403, "own_proposal")
    branch.admin.approve(change)
    assert teller.validate("1", genuine(7, 0), amount="5", **USD)["decision"] == "accept"
    assert teller.validate("1", genuine(7, 1), amount="5", **USD)["decision"] == "reject"


def test_a_remotely_created_cheque_follows_the_accounts_rule_and_is_never_unsigned(branch, teller):
    def cleared(*cheques):
        drafts = [Cheque(f"1/{number}", cents, clearing_cheque(), processing_code="6") for number, cents in cheques]
        return branch.clear(cash_letter(drafts))[1]

    [held] = cleared((101, 100))
    assert (held["code"], held["disposition"], held["risk"], held["remotely_created"]) == (
        "remotely_created",
        "held",
        1,
        True,
    )
    assert ok(branch.resolve(held["review_id"], "accept"))["disposition"] == "pay"
    branch.supervisor.approve(ok(teller.post("/accounts/1/remotely-created", {"limit": {"up_to": "50", **USD}})))
    paid, large, twice = cleared((102, 5000), (103, 5001), (101, 100))
    assert [(item["code"], item["disposition"]) for item in (paid, large, twice)] == [
        ("remotely_created", "pay"),
        ("remotely_created", "held"),
        ("duplicate", "held"),
    ]
    assert ok(branch.resolve(large["review_id"], "reject"))["return_reason"] == "Q"
