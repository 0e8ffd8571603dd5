"""Simulations on generated signatures. They show that the rules work, and say nothing about accuracy."""

from itertools import combinations, product

import pytest

from app.matching.manhattan import distance
from app.services.transfer.outcomes import confirmed_outcomes
from tests.rig.caller import codes, ok
from tests.rig.signatures import forgery, genuine

MONTHS = 30


@pytest.fixture
def branch(start):
    branch = start(lockout_failures=0)
    branch.teller.open("A", 1)
    return branch


def origins(branch, person="P1", kind="references"):
    return [sample["origin"] for sample in branch.teller.read(f"/signatories/{person}")[kind]]


def after(branch, days):
    branch.wait(days=days)
    branch.upkeep()


def test_a_signature_is_learned_only_under_the_policy_and_past_the_dispute_window(branch):
    validation = branch.teller.validate("A", genuine(1, 10))
    after(branch, 100)
    assert "learned" not in origins(branch)
    branch.adopt(learning={"enabled": True, "dispute_days": 110})
    after(branch, 9)
    assert "learned" not in origins(branch)
    after(branch, 2)
    assert origins(branch)[4:] == ["learned"]

    branch.teach(validation, "forged")  # Late, but it undoes the learning.
    assert (origins(branch), origins(branch, kind="forgeries")) == (["witnessed"] * 4, ["contest"])


def test_nothing_contested_doubtful_or_sent_in_a_burst_is_learned(branch):
    branch.adopt(learning={"enabled": True})
    branch.teller.contest(branch.teller.validate("A", genuine(1, 10)), "forged")
    for image in (genuine(1, 0), forgery(1)):
        branch.teller.validate("A", image)
    after(branch, 61)
    assert "learned" not in origins(branch)
    for number in range(11, 16):
        branch.teller.validate("A", genuine(1, number))
    after(branch, 61)
    assert origins(branch).count("learned") == 1


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_slowly_drifting_customer_stays_accepted_with_a_bounded_working_set(branch):
    last_drift = 0.55
    unlearned = [branch.teller.validate("A", genuine(1, 200 + n, last_drift))["decision"] for n in range(6)]
    branch.adopt(learning={"enabled": True, "working_set": 8})
    decisions = []
    for month in range(MONTHS):
        decisions.append(branch.teller.validate("A", genuine(1, 10 + month, last_drift * month / MONTHS))["decision"])
        after(branch, 31)
    learned = [branch.teller.validate("A", genuine(1, 300 + n, last_drift))["decision"] for n in range(6)]
    assert unlearned.count("accept") <= 2
    assert (decisions + learned).count("accept") >= 0.85 * (MONTHS + 6)
    assert learned.count("accept") >= 5
    assert origins(branch) == ["witnessed"] * 4 + ["learned"] * 4
    assert any(e["detail"]["cause"] == "forgetting" for e in branch.auditor.every("/audit", action="profile.changed"))


@pytest.mark.parametrize("anchored", [True, False])
@pytest.mark.parametrize("database", ["sqlite"])
def test_only_the_anchor_keeps_a_patient_forger_from_pulling_the_profile_over(branch, monkeypatch, anchored):
    """They start with perfect imitations, nobody ever contests, and each month they move towards their own hand."""
    if not anchored:
        monkeypatch.setattr("app.domain.validations.learning.is_anchored", lambda *_: True)
    branch.adopt(learning={"enabled": True, "working_set": 8})
    for month in range(2 * MONTHS):  # As slowly as the customer above.
        branch.teller.validate("A", genuine(1, 10 + month, drift=0.55 * month / MONTHS))
        after(branch, 31)
    assert "learned" in origins(branch)
    decisions = {branch.teller.validate("A", genuine(1, 200 + n, drift=1.1))["decision"] for n in range(6)}
    assert ("accept" in decisions) != anchored
    assert branch.teller.validate("A", genuine(1, 300))["decision"] == "accept" or not anchored


def test_the_nearest_reference_gains_usefulness(branch):
    nearest = branch.teller.validate("A", genuine(1, 10))["results"][0]["nearest_sample_id"]
    branch.teller.validate("A", genuine(1, 10))
    references = branch.teller.read("/signatories/P1")["references"]
    assert {r["id"]: r["usefulness"] for r in references if r["usefulness"]} == {nearest: 1}


def test_profiles_that_are_stale_or_often_in_review_are_flagged(branch):
    doubtful = 0
    for number in range(100, 140):
        doubtful += "doubtful" in codes(branch.teller.validate("A", genuine(1, number, drift=0.45)))
        if "often_in_review" in codes(branch.teller.read("/accounts/A"), "warnings"):
            break
    assert doubtful == 8
    branch.teller.open("B", 2)
    assert [p["id"] for p in branch.teller.every("/signatories", flag="often_in_review")] == ["P1"]
    assert branch.teller.read("/signatories", flag="stale")["items"] == []
    branch.wait(days=1826)
    assert codes(branch.teller.read("/accounts/B"), "warnings") == ["stale"]


def test_exclusive_balls_never_overlap_once_the_policy_asks_for_it(branch):
    def overlaps():
        people = [branch.bank.profiles.get(p["id"]).profile for p in branch.teller.every("/signatories")]
        balls = [list(zip(profile.references, profile.balls, strict=True)) for profile in people]
        pairs = (pair for one, other in combinations(balls, 2) for pair in product(one, other))
        return sum(a.radius + b.radius >= distance(r.specimen.pattern, s.specimen.pattern) for (r, a), (s, b) in pairs)

    def open_alike(account, first):
        references = [genuine(1, number, drift=0.5) for number in range(first, first + 3)]
        ok(branch.teller.upload("/accounts", {"references": references}, account_id=account))
        branch.run_jobs()

    open_alike("B", 10)
    assert overlaps()
    branch.adopt(exclusive_balls=True)
    branch.run_jobs()
    assert not overlaps()
    open_alike("C", 20)
    assert not overlaps()


@pytest.mark.parametrize("ending", ["erased", "returned", "switched off"])
def test_an_ex_customer_serves_as_an_impostor_but_never_against_the_same_hand(branch, ending):
    branch.teller.open("B", 2)
    same_hand = {"references": [genuine(2, number) for number in range(10, 14)]}
    ok(branch.teller.upload("/accounts", same_hand, account_id="C", signatory_id="again"))
    ok(branch.supervisor.post("/accounts/B/closure"))
    branch.run_jobs()
    assert origins(branch, kind="forgeries") == []
    branch.adopt(ex_customer_impostors=True)
    branch.run_jobs()
    assert (origins(branch, kind="forgeries"), origins(branch, "again", "forgeries")) == (["ex_customer"], [])

    if ending == "erased":
        ok(branch.admin.post("/signatories/P2/erasure"))
        assert branch.counts()["images"] == 8
    elif ending == "returned":
        mandate = {"signatories": ["P2"], "bands": [{"rules": [{"signatories": 1}]}]}
        ok(branch.teller.post("/accounts", {"account_id": "D", "mandate": mandate}))
    else:
        branch.adopt()
    branch.run_jobs()
    assert origins(branch, kind="forgeries") == []
    assert branch.teller.validate("A", genuine(1, 10))["decision"] == "accept"


def test_only_what_people_confirmed_is_offered_for_calibration(branch):
    branch.teller.validate("A", genuine(1, 10))
    branch.teach(branch.teller.validate("A", forgery(1)), "forged")
    answers = (branch.teller.validate("A", genuine(1, number, drift=number / 100)) for number in range(30, 100, 5))
    doubtful = next(answer for answer in answers if codes(answer) == ["doubtful"])
    for review in (doubtful, branch.teller.validate("A", genuine(1, 0))):
        ok(branch.supervisor.post(f"/reviews/{review['id']}/resolution", {"resolution": "accept", "note": "Called."}))
    assert [(name, len(own), len(forged)) for name, own, forged in confirmed_outcomes(branch.bank.ledger)] == [
        ("P1", 5, 1)
    ]
