import json
from datetime import timedelta

import pytest

from tests.rig.caller import codes, ok, refused
from tests.rig.signatures import clearing_cheque, forgery, genuine

COMPANY = {
    "signatories": ["P1", "P2", "P3"],
    "groups": {"directors": ["P1", "P2"], "managers": ["P3"]},
    "currency": "EUR",
    "bands": [
        {"up_to": "1000.00", "rules": [{"signatories": 1}]},
        {"up_to": "50000", "rules": [{"directors": 2}, {"directors": 1, "managers": 1}]},
        {"rules": [{"signatories": "all"}]},
    ],
}


def any_one(*people, **terms):
    return {"signatories": people, "bands": [{"rules": [{"signatories": 1}]}], **terms}


@pytest.fixture
def teller(start):
    teller = start(lockout_failures=0).teller
    teller.enrol(1, 2, 3)
    ok(teller.post("/accounts", {"account_id": "A", "mandate": COMPANY}))
    return teller


def test_the_amount_selects_the_band_and_the_answer_says_which_rule_was_met_or_what_is_missing(teller):
    for number, (signers, amount, decision, words) in enumerate(
        [
            ([3], "1000.00", "accept", "1 of the signatories"),
            ([3], "1000.01", "reject", "1 more must sign"),
            ([3, 1], "1000.01", "accept", "1 of the directors and 1 of the managers"),
            ([2, 1], "50000.0001", "reject", "all of the signatories; 1 more"),
            ([2, 1, 3], "999999", "accept", "all of the signatories"),
        ],
        10,
    ):
        answer = teller.validate("A", *(genuine(s, number) for s in signers), amount=amount, currency="EUR")
        assert (answer["decision"], answer["amount"]) == (decision, amount)
        assert words in answer["mandate"]["message"]
        assert [result["signatory_id"] for result in answer["results"]] == [f"P{signer}" for signer in signers]


def test_a_person_who_signs_twice_counts_once(teller):
    assert teller.validate("A", genuine(1, 10), genuine(1, 11), amount="2000", currency="EUR")["decision"] == "reject"


def test_a_missing_amount_or_another_currency_never_selects_a_laxer_band(teller):
    for number, money in enumerate([{}, {"amount": "5"}, {"amount": "5", "currency": "USD"}, {"currency": "EUR"}], 10):
        assert teller.validate("A", genuine(1, number), **money)["decision"] == "review"


def test_an_extra_image_is_no_free_try_for_a_forger(teller):
    answer = teller.validate("A", genuine(1, 10), forgery(2), amount="5", currency="EUR")
    assert (answer["decision"], codes(answer)[0]) == ("review", "unmatched_signature")
    vague = teller.post(f"/validations/{answer['id']}/contests", {"actual": "forged"})
    assert refused(vague) == (422, "which_signature")
    contest = teller.contest(answer, "forged", result_id=answer["results"][1]["id"], signatory_id="P2")
    assert contest["signatory_id"] == "P2"


def test_two_signatures_on_one_cheque_go_to_two_people(teller):
    answer = teller.validate(
        "A", clearing_cheque(1, 2, number=14, design=4), document="cheque", amount="2000", currency="EUR"
    )
    assert [result["signatory_id"] for result in answer["results"]] == ["P1", "P2"]
    assert answer["decision"] == "accept"


def test_more_signatories_each_face_a_higher_threshold(teller):
    ok(teller.post("/accounts", {"account_id": "B", "mandate": any_one("P1")}))
    joint, sole = (teller.validate(name, genuine(1, 10))["results"][0]["thresholds"]["accept"] for name in "AB")
    assert joint > sole


def test_hausdorff_warns_that_it_cannot_allow_for_more_signatories(branch):
    branch.teller.enrol(2)
    opened = branch.supervisor.open("A", 1, method="hausdorff", mandate=json.dumps(any_one("P2")))
    assert [person["id"] for person in opened["signatories"]] == ["P1", "P2"]
    assert "false_accepts_add_up" in codes(opened, "warnings")


def test_a_mandate_governs_from_its_approval_and_only_between_its_dates(branch):
    branch.teller.open("A", 1)
    branch.teller.enrol(2)
    first, last = (str((branch.bank.ledger.now() + timedelta(days=days)).date()) for days in (2, 4))
    mandate = any_one("P2", valid_from=first, valid_until=last)
    branch.supervisor.approve(ok(branch.teller.post("/accounts/A/mandates", {"mandate": mandate})))
    for number, expected in enumerate([["accept", "reject"], ["reject", "accept"], ["reject", "reject"]], 10):
        assert [branch.teller.validate("A", genuine(signer, number))["decision"] for signer in (1, 2)] == expected
        branch.wait(days=3)
    assert [branch.teller.read(f"/signatories/{name}")["account_ids"] for name in ("P1", "P2")] == [[], []]


def test_a_mandate_that_cannot_be_met_or_names_a_stranger_is_refused(teller):
    for mandate, words in [
        (any_one("P9"), "Enrol them first"),
        (any_one("P1", "P1"), "once"),
        ({**COMPANY, "bands": [{"rules": [{"directors": 3}]}]}, "too few people"),
        ({**COMPANY, "bands": [{"rules": [{"owners": 1}]}]}, "not defined"),
        ({**COMPANY, "currency": None}, "need a `currency`"),
        ({**COMPANY, "bands": COMPANY["bands"][::-1]}, "rising"),
    ]:
        reply = teller.post("/accounts/A/mandates", {"mandate": mandate})
        assert reply.status_code == 422
        assert words in reply.json()["detail"]


@pytest.mark.parametrize("money", [{"amount": "50000", "currency": "USD"}, {"amount": "5"}, {}])
def test_the_mandates_reason_is_given_beside_a_doubt_and_a_reviewer_cannot_overrule_it(branch, money):
    branch.teller.enrol(1, 2, 3)
    ok(branch.teller.post("/accounts", {"account_id": "A", "mandate": COMPANY}))
    answers = (branch.teller.validate("A", genuine(1, 10 + n, drift=0.4 + n / 20), **money) for n in range(9))
    doubtful = next(answer for answer in answers if "doubtful" in codes(answer))
    assert (codes(doubtful), doubtful["mandate"]["needs_amount"]) == (["mandate_not_met", "doubtful"], True)
    path, accept = f"/reviews/{doubtful['id']}/resolution", {"resolution": "accept", "note": "It is theirs."}
    for stated in ({}, {"amount": "46000"}):
        assert refused(branch.supervisor.post(path, accept | stated)) == (409, "mandate_not_met")
    ok(branch.supervisor.post(path, accept | {"amount": "900"}))
    assert branch.auditor.read("/audit", action="review.resolved")["items"][0]["detail"]["amount"] == "900"


def test_a_mismatch_does_not_hide_that_more_must_sign(teller):
    assert codes(teller.validate("A", forgery(1), amount="2000", currency="EUR")) == ["mismatch", "too_few_signatures"]


def test_one_hand_under_two_ids_does_not_make_two_signatures(branch):
    same_hand = {"references": [genuine(1, number) for number in range(20, 24)]}
    people = [*branch.teller.enrol(1), ok(branch.teller.upload("/signatories", same_hand))["id"]]
    mandate = {"signatories": people, "bands": [{"rules": [{"signatories": "all"}]}]}
    ok(branch.teller.post("/accounts", {"account_id": "A", "mandate": mandate}))
    for number in range(30, 42, 2):
        answer = branch.teller.validate("A", genuine(1, number), genuine(1, number + 1))
        assert (answer["decision"], codes(answer).count("passes_for_two")) == ("review", 2)
    assert branch.teller.validate("A", genuine(1, 50))["decision"] == "reject"


def test_a_proposed_mandate_says_which_coming_one_it_cancels(branch):
    branch.teller.open("A", 1)
    branch.teller.enrol(2, 3)

    def approved(person, days):
        mandate = any_one(person, valid_from=str((branch.bank.ledger.now() + timedelta(days=days)).date()))
        change = branch.supervisor.approve(ok(branch.teller.post("/accounts/A/mandates", {"mandate": mandate})))
        return codes(change, "warnings"), branch.teller.read("/accounts/A")["coming_versions"]

    assert approved("P2", 60) == ([], [2])
    assert approved("P3", 30) == (["cancels_mandate"], [3])
    assert [branch.teller.read(f"/signatories/P{n}")["account_ids"] for n in (1, 2, 3)] == [["A"], [], ["A"]]
    assert approved("P2", 60) == ([], [3, 4])


def test_a_mandate_that_has_ended_is_refused_at_opening_proposal_and_approval(branch):
    branch.teller.open("A", 1)
    mandate = any_one("P1", valid_until=str(branch.bank.ledger.now().date()))
    change = ok(branch.teller.post("/accounts/A/mandates", {"mandate": mandate}))
    branch.wait(days=1)
    for reply in (
        branch.supervisor.post(f"/changes/{change['id']}/approval"),
        branch.teller.post("/accounts/A/mandates", {"mandate": mandate}),
        branch.teller.post("/accounts", {"account_id": "B", "mandate": mandate}),
    ):
        assert refused(reply) == (422, "bad_mandate")
