import pytest

from tests.rig.caller import ok, paid_by, refused
from tests.rig.signatures import genuine


@pytest.fixture
def doubtful(branch):
    branch.teller.open("A", 1)
    branch.adopt(amounts={"USD": {"review_above": "0"}})
    return branch.teller.validate("A", genuine(1, 10), transaction_id="T1")


def queue(caller, **filters):
    return [review["validation_id"] for review in caller.every("/reviews", limit=1, **filters)]


def test_the_queue_gives_the_oldest_deadline_first_and_can_be_filtered(branch, doubtful):
    branch.adopt(review_hours=1)
    branch.teller.open("B", 2)
    urgent = branch.teller.validate("B", genuine(2, 0))
    assert queue(branch.supervisor) == [urgent["id"], doubtful["id"]]
    assert queue(branch.supervisor, account_id="A") == [doubtful["id"]]
    assert queue(branch.supervisor, reason="replay") == [urgent["id"]]
    assert queue(branch.supervisor, overdue=True) == []
    branch.wait(hours=2)
    assert queue(branch.supervisor, overdue=True) == [urgent["id"]]


def test_a_claimed_item_is_one_reviewers_until_it_is_released_or_lapses(branch, doubtful):
    path, first, second = f"/reviews/{doubtful['id']}", branch.supervisor, branch.admin
    ok(first.request("PUT", f"{path}/claim"))
    assert refused(second.request("PUT", f"{path}/claim")) == (409, "claimed")
    assert refused(second.post(f"{path}/resolution", {"resolution": "accept", "note": "Mine."})) == (409, "claimed")
    assert (queue(first, unclaimed=True), queue(second, unclaimed=True)) == ([doubtful["id"]], [])
    ok(first.request("DELETE", f"{path}/claim"))
    ok(second.request("PUT", f"{path}/claim"))
    branch.wait(minutes=16)
    assert ok(first.request("PUT", f"{path}/claim"))["claimed_by"] == "supervisor"


def test_a_resolution_records_who_and_why_and_leaves_the_validation_as_it_was(branch, doubtful):
    path = f"/reviews/{doubtful['id']}/resolution"
    assert refused(branch.supervisor.post(path, {"resolution": "accept"})) == (422, "invalid_request")
    resolved = ok(branch.supervisor.post(path, {"resolution": "accept", "note": "Called them."}))
    assert (resolved["resolved_by"], resolved["note"], resolved["contest_id"]) == ("supervisor", "Called them.", None)
    assert refused(branch.admin.post(path, {"resolution": "reject", "note": "No."})) == (409, "already_resolved")
    assert branch.teller.read(f"/validations/{doubtful['id']}") == doubtful | paid_by("reviewer")
    assert (queue(branch.supervisor), queue(branch.supervisor, status="resolved")) == ([], [doubtful["id"]])
    last = list(branch.system.every("/events"))[-1]
    assert (last["action"], last["subject_id"]) == ("review.resolved", doubtful["id"])
    assert (last["detail"]["resolution"], last["detail"]["transaction_id"]) == ("accept", "T1")


def test_what_a_reviewer_proposes_for_learning_still_needs_a_second_person(branch, doubtful):
    resolution = {"resolution": "reject", "note": "The customer denies it.", "learn": True}
    contest_id = ok(branch.supervisor.post(f"/reviews/{doubtful['id']}/resolution", resolution))["contest_id"]
    assert refused(branch.supervisor.post(f"/contests/{contest_id}/approval")) == (403, "own_proposal")
    assert branch.admin.approve({"id": contest_id})["actual"] == "forged"
    assert branch.teller.validate("A", genuine(1, 10))["decision"] == "reject"


ACCEPT, REJECT = ({"resolution": resolution, "note": "Looked."} for resolution in ("accept", "reject"))


@pytest.mark.parametrize(("cause", "code"), [("closed", "account_closed"), ("forged", "contested_as_forged")])
def test_what_must_not_be_paid_cannot_be_resolved_as_accept(branch, doubtful, cause, code):
    ok(branch.supervisor.post("/accounts/A/closure")) if cause == "closed" else branch.teach(doubtful, "forged")
    path = f"/reviews/{doubtful['id']}/resolution"
    assert refused(branch.supervisor.post(path, ACCEPT)) == (409, code)
    assert ok(branch.supervisor.post(path, REJECT))["resolution"] == "reject"


def test_a_cheque_disowned_at_another_presentation_or_as_the_original_cannot_be_accepted(branch, doubtful):
    first, again = (branch.teller.validate("A", genuine(1, 11), transaction_id="7", amount="5") for _ in range(2))
    copy = branch.teller.validate("A", genuine(1, 10))
    for disowned, held in ((again, first), (doubtful, copy)):
        contest = branch.teller.contest(disowned, "forged")
        assert refused(branch.supervisor.post(f"/reviews/{held['id']}/resolution", ACCEPT))[1] == "contested_as_forged"
        ok(branch.supervisor.post(f"/contests/{contest['id']}/decline"))
        ok(branch.supervisor.post(f"/reviews/{held['id']}/resolution", ACCEPT))


def test_whoever_validated_a_large_amount_cannot_be_its_reviewer(branch, doubtful):
    path = f"/reviews/{branch.supervisor.validate('A', genuine(1, 11))['id']}/resolution"
    for same_person in (branch.supervisor, branch.caller("admin", "SUPERVISOR")):
        assert refused(same_person.post(path, ACCEPT)) == (403, "own_validation")
    assert ok(branch.admin.post(path, ACCEPT))["resolved_by"] == "admin"


def test_a_reviewer_cannot_talk_an_amount_down(branch):
    bands = [{"up_to": "1000", "rules": [{"signatories": 1}]}, {"rules": [{"signatories": "all"}]}]
    mandate = {"signatories": branch.teller.enrol(7, 8), "currency": "USD", "bands": bands}
    ok(branch.teller.post("/accounts", {"account_id": "J", "mandate": mandate}))
    path = f"/reviews/{branch.supervisor.validate('J', genuine(7, 10), amount='50000')['id']}/resolution"
    request = {"resolution": "accept", "note": "Small.", "amount": "1"}
    assert refused(branch.supervisor.post(path, request)) == (403, "own_validation")
    assert refused(branch.admin.post(path, request)) == (409, "mandate_not_met")
