import pytest

from tests.rig.caller import codes, ok, refused
from tests.rig.signatures import forgery, genuine


def samples(branch, kind="references"):
    return [sample["id"] for sample in branch.teller.read("/signatories/P1")[kind]]


@pytest.fixture(params=["strokes", "hausdorff"])
def account(request, branch):
    branch.supervisor.open("A", 1, method=request.param)


@pytest.fixture
def rejected(branch):
    branch.teller.open("A", 1)
    return branch.teller.validate("A", forgery(1))


def test_a_signature_confirmed_as_genuine_is_not_rejected_again(branch, account):
    changed = genuine(1, 10, drift=3)
    before = branch.teller.validate("A", changed)
    contest = branch.teller.contest(before, "genuine")
    assert (before["decision"], contest["status"], contest["error"]) == ("reject", "pending", "false_reject")
    assert branch.teller.validate("A", changed)["score"] == before["score"]

    assert branch.supervisor.approve(contest)["decided_by"] == "supervisor"
    after = branch.teller.validate("A", changed)
    assert (after["decision"], codes(after)[0]) == ("review", "replay")
    assert branch.teller.validate("A", genuine(1, 11, drift=3))["score"] > before["score"]
    assert branch.teller.read(f"/validations/{before['id']}") == before


def test_a_signature_confirmed_as_forged_is_rejected_until_that_contest_is_reversed(branch, account):
    before = branch.teller.validate("A", genuine(1, 10))
    contest = branch.teach(before, "forged")
    known = branch.teller.validate("A", genuine(1, 10))
    assert known["decision"] == "reject"
    assert "known_forgery" in codes(known)

    branch.supervisor.approve(ok(branch.teller.post(f"/contests/{contest['id']}/reversal")))
    assert branch.teller.read(f"/contests/{contest['id']}")["status"] == "reversed"
    assert branch.teller.validate("A", genuine(1, 10))["score"] == before["score"]
    assert samples(branch, "forgeries") == []


def test_two_keys_of_one_person_are_one_pair_of_eyes(branch, rejected):
    contest = branch.caller("teller", "Clerk One").contest(rejected, "genuine")
    for role, spelling in (("admin", "Clerk One"), ("supervisor", "clerk  one")):
        reply = branch.caller(role, spelling).post(f"/contests/{contest['id']}/approval")
        assert refused(reply) == (403, "own_proposal")
    assert len(samples(branch)) == 4


def test_a_contest_that_is_repeated_or_approved_twice_applies_once(branch, rejected):
    contest = branch.teller.contest(rejected, "genuine")
    assert branch.system.contest(rejected, "genuine")["id"] == contest["id"]
    assert branch.supervisor.approve(contest) == branch.admin.approve(contest)
    assert len(samples(branch)) == 5
    opposite = branch.teller.post(f"/validations/{rejected['id']}/contests", {"actual": "forged"})
    assert refused(opposite) == (409, "already_contested")


def test_a_declined_contest_changes_nothing_and_makes_room_for_another(branch, rejected):
    contest = branch.teller.contest(rejected, "genuine")
    declined = ok(branch.supervisor.post(f"/contests/{contest['id']}/decline", {"note": "No proof."}))
    assert (declined["status"], declined["decision_note"]) == ("declined", "No proof.")
    assert refused(branch.supervisor.post(f"/contests/{contest['id']}/approval")) == (409, "already_decided")
    assert len(samples(branch)) == 4
    other = branch.teller.contest(rejected, "forged")
    assert [found["id"] for found in branch.teller.every("/contests", limit=1)] == [other["id"], contest["id"]]
    assert branch.teller.read("/contests", status="pending")["items"] == [other]


def test_one_image_cannot_carry_both_labels(branch, rejected):
    branch.teach(rejected, "forged")
    contest = branch.teller.contest(branch.teller.validate("A", forgery(1)), "genuine")
    assert refused(branch.supervisor.post(f"/contests/{contest['id']}/approval")) == (409, "contradictory_labels")
    assert len(samples(branch)) == 4


def test_a_pasted_signature_is_confirmed_as_fraud_without_counting_against_the_customer(branch, rejected):
    branch.teller.validate("A", genuine(1, 10))
    for original in (0, 10):
        contest = branch.teach(branch.teller.validate("A", genuine(1, original)), "forged")
        assert (contest["status"], contest["teaches"]) == ("approved", False)
    assert samples(branch, "forgeries") == []


def test_a_proposed_reference_cannot_be_pasted_even_once_it_is_declined(branch, rejected):
    change = ok(branch.teller.upload("/signatories/P1/references", {"image": [genuine(1, 20)]}))
    ok(branch.supervisor.post(f"/changes/{change['id']}/decline"))
    assert branch.teller.validate("A", genuine(1, 20))["reasons"][0]["subject_id"] == change["id"]


def test_a_proposed_policy_is_hidden_from_those_who_may_not_read_the_policy(branch):
    change = ok(branch.admin.post("/policy", {"policy": {"amounts": {"USD": {"review_above": "7654.321"}}}}))
    for path in ("/changes", f"/changes/{change['id']}", "/events"):
        assert "7654.321" not in branch.system.get(path).text
    assert all("7654.321" in branch.auditor.get(path).text for path in ("/changes", "/audit"))


def test_a_reference_is_added_and_retired_only_with_a_second_person(branch, rejected):
    founders = samples(branch)
    adding = ok(branch.teller.upload("/signatories/P1/references", {"image": [genuine(1, 20)]}))
    assert branch.supervisor.get(f"/images/{adding['id']}").is_success
    retiring = ok(branch.teller.post(f"/samples/{founders[0]}/retirement"))
    assert samples(branch) == founders
    assert branch.teller.read("/changes", status="pending")["items"] == [retiring, adding]
    for change in (adding, retiring):
        branch.supervisor.approve(change)
    assert samples(branch)[:3] == founders[1:]
    newest = branch.teller.read("/signatories/P1")["references"][3]
    assert (newest["vouched_by"], newest["approved_by"]) == ("teller", "supervisor")
    assert codes(branch.teller.validate("A", genuine(1, 0)))[0] == "replay"  # A retired reference can still be pasted.
    copy = branch.teller.upload("/signatories/P1/references", {"image": [genuine(1, 20)]})
    assert refused(copy) == (409, "duplicate_sample")


@pytest.mark.parametrize(("method", "fewest"), [("strokes", 1), ("hausdorff", 2)])
def test_the_last_references_cannot_be_retired(branch, method, fewest):
    branch.supervisor.open("A", 1, method=method, references=fewest + 1)
    first, second = (ok(branch.teller.post(f"/samples/{sample}/retirement")) for sample in samples(branch)[:2])
    branch.supervisor.approve(first)
    assert refused(branch.supervisor.post(f"/changes/{second['id']}/approval")) == (409, "too_few_references")


def test_a_policy_waits_for_a_second_person_and_cannot_overwrite_one_that_its_author_never_saw(branch):
    first, second = (ok(branch.admin.post("/policy", {"policy": {"review_hours": hours}})) for hours in (2, 3))
    assert refused(branch.admin.post(f"/changes/{first['id']}/approval")) == (403, "own_proposal")
    assert branch.admin.read("/policy")["version"] == 0
    branch.supervisor.approve(first)
    assert refused(branch.supervisor.post(f"/changes/{second['id']}/approval")) == (409, "superseded")
    assert branch.admin.read("/policy")["policy"]["review_hours"] == 2
