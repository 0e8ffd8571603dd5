import json

import pytest

from app.matching.calibration import SHIPPED
from app.matching.manhattan import distance
from app.matching.pattern import Pattern
from app.synthetic.signatures import Signer
from tests.rig.caller import ok, refused
from tests.rig.signatures import genuine

CUSTOMERS = range(1, 9)


@pytest.fixture
def supervisor(branch):
    for signer in CUSTOMERS:
        branch.teller.open(f"A{signer}", signer)
    return branch.supervisor


@pytest.mark.parametrize(
    "fields", [{}, {"search": "directed"}, {"search": "directed", "measure": "kl"}], ids=["shortlist", "l1", "kl"]
)
def test_a_customer_is_named_and_a_stranger_is_not_matched(branch, supervisor, fields):
    answer = supervisor.identify(genuine(3, 10), **fields)
    best = answer["candidates"][0]
    assert (answer["matched"], best["signatory_id"], best["account_ids"]) == (True, "P3", ["A3"])
    assert 0 < answer["references_checked"] <= answer["references_total"] == 32
    scores = [candidate["score"] for candidate in answer["candidates"]]
    assert scores == sorted(scores, reverse=True)
    assert not supervisor.identify(genuine(50, 0), **fields)["matched"]
    assert len(branch.auditor.read("/audit", action="identification.made", actor="supervisor")["items"]) == 2
    assert branch.counts()["validations"] == 0


def test_the_hausdorff_search_equals_the_full_scan_and_says_whose_ball_holds_the_signature(supervisor):
    radii = {s: [r["radius"] for r in supervisor.read(f"/signatories/P{s}")["references"]] for s in CUSTOMERS}
    references = {s: [Pattern.centred(Signer(s).genuine(number)) for number in range(4)] for s in CUSTOMERS}
    checked = 0
    for signer in range(1, 13):
        questioned = Pattern.centred(Signer(signer).genuine(10))
        scan = {s: [distance(questioned, reference) for reference in references[s]] for s in CUSTOMERS}
        answer = supervisor.identify(genuine(signer, 10), search="hausdorff")
        assert [c["distance"] for c in answer["candidates"]] == sorted(map(min, scan.values()))[:3]
        for candidate in answer["candidates"]:
            whose = int(candidate["signatory_id"][1:])
            assert candidate["distance"] == min(scan[whose])
            assert candidate["inside_ball"] == any(d <= r for d, r in zip(scan[whose], radii[whose], strict=True))
        checked += answer["references_checked"]
    assert checked < 12 * 32


@pytest.mark.parametrize("search", ["shortlist", "hausdorff", "directed"])
def test_another_server_follows_enrolment_and_fix_without_a_rebuild(start, branch, search):
    other = start().supervisor
    assert other.identify(genuine(1, 10), search=search)["candidates"] == []
    branch.teller.open("A", 1)
    assert other.identify(genuine(1, 10), search=search)["candidates"][0]["signatory_id"] == "P1"
    branch.teller.open("B", 2)
    branch.teach(branch.teller.validate("A", genuine(30, 0)), "genuine")
    answer = other.identify(genuine(30, 1), search=search)
    assert (answer["candidates"][0]["signatory_id"], answer["references_total"]) == ("P1", 9)


SEARCHES = [{}, {"search": "hausdorff"}, {"search": "directed"}, {"search": "directed", "measure": "kl"}]


def test_matched_means_the_same_for_every_search(supervisor):
    for stranger in range(50, 62):
        assert not any(supervisor.identify(genuine(stranger, 0), **fields)["matched"] for fields in SEARCHES)
    for customer in CUSTOMERS:
        for answer in (supervisor.identify(genuine(customer, 10), **fields) for fields in SEARCHES):
            assert answer["matched"] == (answer["candidates"][0]["signatory_id"] == f"P{customer}")


def test_the_calibration_sets_the_score_that_a_match_needs(start, supervisor, tmp_path):
    score = supervisor.identify(genuine(3, 10))["candidates"][0]["score"]
    for least, matched in ((score - 0.1, True), (score + 0.1, False)):
        matching = {"least": least, "growth": 0, "lead": 0, "room": 0}
        (tmp_path / "own.json").write_text(json.dumps(json.loads(SHIPPED.read_text()) | {"identification": matching}))
        recalibrated = start(calibration_file=tmp_path / "own.json").supervisor
        assert [recalibrated.identify(genuine(3, 10), **fields)["matched"] for fields in SEARCHES] == [matched] * 4


def test_a_larger_gallery_asks_for_a_higher_score(branch):
    thresholds = []
    for signer in (1, 2, 3):
        branch.teller.open(f"A{signer}", signer)
        thresholds.append(branch.supervisor.identify(genuine(1, 10))["threshold"])
    assert thresholds[0] < thresholds[1] < thresholds[2]


def test_directed_enumeration_states_its_gallery_limit(branch, monkeypatch):
    monkeypatch.setattr("app.services.identification.searches.MOST_REFERENCES", 3)
    branch.teller.open("A", 1)
    reply = branch.supervisor.upload("/identifications", {"image": [genuine(1, 10)]}, search="directed")
    assert refused(reply) == (409, "gallery_too_large")


def test_a_new_customer_who_signs_like_another_is_flagged(branch, supervisor):
    branch.run_jobs()
    twin = {"references": [genuine(2, number) for number in range(10, 14)]}
    ok(branch.teller.upload("/accounts", twin, account_id="B", signatory_id="twin"))
    branch.run_jobs()
    [flagged] = supervisor.read("/signatories", flag="resembles_another")["items"]
    assert (flagged["id"], flagged["resembles"]) == ("twin", "P2")
