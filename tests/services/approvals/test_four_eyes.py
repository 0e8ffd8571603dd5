import pytest

from tests.rig.caller import codes, ok, paid_by, refused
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
    assert branch.teller.read(f"/validations/{before['id']}") == before | paid_by("contest")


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
    witnessed = samples(branch)
    adding = ok(branch.teller.upload("/signatories/P1/references", {"image": [genuine(1, 20)]}))
    assert branch.supervisor.get(f"/images/{adding['id']}").is_success
    retiring = ok(branch.teller.post(f"/samples/{witnessed[0]}/retirement"))
    assert samples(branch) == witnessed
    assert branch.teller.read("/changes", status="pending")["items"] == [retiring, adding]
    for change in (adding, retiring):
        branch.supervisor.approve(change)
    assert samples(branch)[:3] == witnessed[1:]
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


def test_a_reference_proposed_twice_is_one_proposal_which_warns_of_what_is_odd(branch, rejected):
    def propose(image):
        return ok(branch.teller.upload("/signatories/P1/references", {"image": [image]}))

    branch.teller.open("B", 2)
    own = propose(genuine(1, 20))
    assert (propose(genuine(1, 20)), own["warnings"]) == (own, [])
    anothers = propose(genuine(2, 10))
    assert codes(branch.supervisor.read(f"/changes/{anothers['id']}"), "warnings") == [
        "inconsistent_reference",
        "resembles_another",
    ]
    assert codes(propose(genuine(2, 0)), "warnings")[-1] == "replay"
    ok(branch.supervisor.post(f"/changes/{own['id']}/decline"))
    again = propose(genuine(1, 20))
    assert again["id"] != own["id"]
    assert propose(genuine(1, 20))["id"] == again["id"]


@pytest.mark.parametrize("method", ["strokes", "hausdorff"])
@pytest.mark.parametrize("strangers", [[(2, 0)], [(2, 0), (3, 0)], [(2, 0), (2, 1)]], ids=["one", "two", "one twice"])
def test_another_persons_signature_on_a_card_does_not_count_until_it_is_confirmed(branch, method, strangers):
    references = [*(genuine(1, number) for number in range(4)), *(genuine(*stranger) for stranger in strangers)]
    opened = ok(
        branch.supervisor.upload(
            "/accounts", {"references": references}, account_id="A", signatory_id="P1", method=method
        )
    )
    assert [w["subject_id"] for w in opened["warnings"] if "not count" in w["message"]] == samples(branch)[4:]
    before = branch.teller.validate("A", genuine(2, 10))
    assert before["decision"] == "reject"
    assert refused(branch.teller.post(f"/samples/{samples(branch)[0]}/confirmation")) == (409, "nothing_to_confirm")
    branch.supervisor.approve(ok(branch.teller.post(f"/samples/{samples(branch)[4]}/confirmation")))
    assert branch.teller.read("/signatories/P1")["references"][4]["confirmed_by"] == "supervisor"
    assert branch.teller.validate("A", genuine(2, 11))["score"] > before["score"]
    assert samples(branch)[4] not in [
        warning["subject_id"] for warning in branch.teller.read("/signatories/P1")["warnings"]
    ]


def test_a_card_that_two_people_signed_equally_accepts_neither_until_one_is_confirmed(branch):
    references = [genuine(signer, number) for signer in (1, 2) for number in range(3)]
    ok(branch.teller.upload("/accounts", {"references": references}, account_id="A", signatory_id="P1"))
    assert "accept" not in {branch.teller.validate("A", genuine(signer, 10))["decision"] for signer in (1, 2)}
    branch.supervisor.approve(ok(branch.teller.post(f"/samples/{samples(branch)[0]}/confirmation")))
    assert [branch.teller.validate("A", genuine(signer, 11))["decision"] for signer in (1, 2)] == ["accept", "reject"]
