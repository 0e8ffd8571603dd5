import io

import numpy as np
import pytest
from PIL import Image

from tests.rig.caller import codes, ok, refused
from tests.rig.signatures import card, forgery, genuine


def test_an_opened_account_shows_its_samples_their_radii_and_who_vouched_for_them(branch):
    opened = branch.teller.open("001", 1, [forgery(1)], name="Customer 1", forged_by="clerk 7")
    assert (opened["account_id"], opened["method"], opened["status"]) == ("001", "strokes", "open")
    assert branch.auditor.read("/accounts/001") == opened

    [person] = branch.teller.read("/accounts/001/profile")["signatories"]
    assert (person["name"], person["account_ids"]) == ("Customer 1", ["001"])
    assert [(r["origin"], r["vouched_by"]) for r in person["references"]] == [("witnessed", "teller")] * 4
    assert all(reference["radius"] > 0 for reference in person["references"])
    assert [(f["origin"], f["made_by"]) for f in person["forgeries"]] == [("clerk_forgery", "clerk 7")]

    shown = branch.teller.get(f"/images/{person['references'][0]['id']}").content
    assert np.array_equal(Image.open(io.BytesIO(shown)), Image.open(io.BytesIO(genuine(1, 0))))


@pytest.mark.parametrize(
    ("references", "warning"),
    [
        ([*card(1), genuine(1, 0)], "duplicate_reference"),
        ([*card(1), genuine(2, 0)], "inconsistent_reference"),
        (card(1, 1), "single_reference"),
    ],
    ids=["duplicate", "another hand", "single"],
)
def test_a_weak_card_is_opened_with_a_warning(branch, references, warning):
    checked = ok(branch.teller.upload("/signatories/checks", {"references": references}))
    assert not branch.counts()["signatories"]
    opened = ok(branch.teller.upload("/accounts", {"references": references}, account_id="A"))
    assert codes(opened, "warnings") == codes(checked, "warnings") == [warning]


@pytest.mark.parametrize("method", ["strokes", "hausdorff"])
def test_a_forgery_as_good_as_the_customers_own_warns_that_the_signature_is_easy_to_forge(branch, method):
    opened = branch.supervisor.open("A", 1, [genuine(1, number) for number in range(20, 24)], method=method)
    assert "easy_to_forge" in codes(opened, "warnings")


def test_a_refused_opening_names_the_field_and_stores_nothing(branch):
    caller, before = branch.supervisor, branch.counts()
    for files, fields, code, field in [
        ({"references": [*card(1), b"not an image"]}, {}, None, "references[4]"),
        ({"references": card(1, 13)}, {}, "invalid_request", "references"),
        ({"references": card(1, 1)}, {"method": "hausdorff"}, "too_few_references", "references"),
        ({"references": [genuine(1, 0)] * 2}, {"method": "hausdorff"}, "too_few_references", "references"),
        ({"references": card(1), "forgeries": [genuine(1, 2)]}, {}, "contradictory_labels", "forgeries"),
        ({"forgeries": [forgery(1)]}, {}, "too_few_references", "references"),
        ({"references": card(1)}, {"account_id": "../x"}, "invalid_request", "account_id"),
        ({"references": card(1)}, {"metod": "hausdorff"}, "invalid_request", "metod"),
        ({"references": card(1)}, {"mandate": "[" * 5000}, "invalid_request", "mandate"),
    ]:
        reply = caller.upload("/accounts", files, **{"account_id": "A", **fields})
        assert refused(reply) == (422, code or reply.json()["code"])
        assert reply.json()["errors"][0]["field"] == field
    assert branch.counts() == before


def test_an_account_id_is_used_once_and_the_loser_leaves_nobody_enrolled(branch):
    branch.teller.open("A", 1)
    again = branch.teller.upload("/accounts", {"references": card(2)}, account_id="A")
    assert refused(again) == (409, "account_exists")
    assert branch.counts()["signatories"] == 1


def test_opening_again_under_the_same_idempotency_key_gives_the_same_account(branch):
    first, second = (branch.system.upload("/accounts", {"references": card(1)}, "k", account_id="A") for _ in range(2))
    assert (second.status_code, second.json()) == (201, first.json())


def test_only_a_supervisor_may_choose_the_papers_method(branch):
    reply = branch.teller.upload("/accounts", {"references": card(1)}, account_id="A", method="hausdorff")
    assert refused(reply) == (403, "forbidden")


def test_lists_are_paged_without_loss_and_accounts_are_found_by_prefix(branch):
    branch.teller.enrol(1)
    names = ["10", "100", "101", "11", "1a", "2"]
    mandate = {"signatories": ["P1"], "bands": [{"rules": [{"signatories": 1}]}]}
    for name in reversed(names):
        ok(branch.teller.post("/accounts", {"account_id": name, "mandate": mandate}))
    assert [account["account_id"] for account in branch.teller.every("/accounts", limit=2)] == names
    assert [account["account_id"] for account in branch.teller.every("/accounts", prefix="10")] == names[:3]
    assert branch.teller.read("/signatories/P1")["account_ids"] == names
    assert len(list(branch.teller.every("/signatories/P1/samples", limit=3))) == 4


def test_a_closed_account_keeps_its_history_and_validates_nothing(branch):
    branch.teller.open("A", 1)
    validation = branch.teller.validate("A", genuine(1, 10))
    assert ok(branch.supervisor.post("/accounts/A/closure"))["status"] == "closed"
    reply = branch.teller.upload("/accounts/A/validations", {"image": [genuine(1, 11)]})
    assert refused(reply) == (409, "account_closed")
    assert branch.teller.read("/accounts/A/validations")["items"] == [validation]
