import numpy as np
import pytest

from app.imaging.files.png import to_png
from app.synthetic.signatures import DPI, Signer
from tests.rig.caller import codes, ok, refused
from tests.rig.retouching import bent
from tests.rig.signatures import forgery, genuine, zip_batch, zipped


def test_larger_amounts_face_a_stricter_threshold_and_then_a_person(branch):
    branch.teller.open("A", 1)
    branch.adopt(amounts={"USD": {"stricter": [{"above": "100", "false_accept_rate": 1e-4}], "review_above": "5000"}})
    small, larger, largest, unknown, foreign = (
        branch.teller.validate("A", genuine(1, number), **money)
        for number, money in enumerate(
            [
                *({"amount": a, "currency": "USD"} for a in ("100", "100.01", "5001")),
                {},
                {"amount": "1", "currency": "EUR"},
            ],
            10,
        )
    )
    assert small["results"][0]["thresholds"]["accept"] < larger["results"][0]["thresholds"]["accept"]
    assert (small["decision"], small["policy_version"]) == ("accept", 1)
    for answer in (largest, unknown, foreign):
        assert (answer["decision"], codes(answer)[0]) == ("review", "amount_needs_review")


def test_repeated_failures_stop_automatic_acceptance_until_the_time_passes_or_a_supervisor_lifts_it(branch):
    branch.teller.open("A", 1)
    for number, ending in enumerate(
        [lambda: branch.wait(hours=24), lambda: ok(branch.supervisor.request("DELETE", "/accounts/A/lockout"))]
    ):
        for attempt in range(5):
            assert branch.teller.read("/accounts/A")["locked_until"] is None
            branch.system.validate("A", forgery(1, 10 * number + attempt))
        locked = branch.admin.validate("A", genuine(1, 10 + number))
        assert (locked["decision"], codes(locked)[0]) == ("review", "lockout")
        ending()
        assert branch.teller.validate("A", genuine(1, 20 + number))["decision"] == "accept"
    actions = [event["action"] for event in branch.system.every("/events") if "lockout" in event["action"]]
    assert actions == ["lockout.started", "lockout.started", "lockout.lifted"]


def test_failures_spread_beyond_the_window_do_not_lock(branch):
    branch.teller.open("A", 1)
    for number in range(6):
        branch.teller.validate("A", forgery(1, number))
        branch.wait(hours=7)
    assert branch.teller.validate("A", genuine(1, 10))["decision"] == "accept"


def test_the_lockout_can_be_turned_off(start):
    teller = start(lockout_failures=0).teller
    teller.open("A", 1)
    for number in range(6):
        teller.validate("A", forgery(1, number))
    assert teller.validate("A", genuine(1, 10))["decision"] == "accept"


def second_account(branch):
    mandate = {"signatories": ["P1"], "bands": [{"rules": [{"signatories": 1}]}]}
    ok(branch.teller.post("/accounts", {"account_id": "practice", "mandate": mandate}))


def is_locked(branch, account="A"):
    return branch.teller.read(f"/accounts/{account}")["locked_until"] is not None


def near_misses(branch, account):
    """Imitations in the lower part of the review band, sent until they lock the account."""
    answers = []
    for number in range(60):
        answers.append(branch.teller.validate(account, forgery(1, number, error=0.55)))
        if is_locked(branch, account):
            return answers
    pytest.fail("It never locked.")


def test_near_misses_on_one_account_lock_the_signatorys_others(branch):
    branch.teller.open("A", 1)
    second_account(branch)
    for number in range(60):
        if is_locked(branch):
            break
        branch.teller.validate("practice", forgery(1, number, error=0.55))
    assert codes(branch.teller.validate("A", genuine(1, 10)))[0] == "lockout"
    assert ok(branch.supervisor.request("DELETE", "/accounts/A/lockout"))["locked_until"] is None
    assert branch.teller.validate("A", genuine(1, 11))["decision"] == "accept"


def test_a_stranger_locks_the_account_that_they_sign_on_and_no_other(branch):
    branch.teller.open("A", 1)
    second_account(branch)
    for number in (0, 0, 1, 1, 2, 2):
        branch.teller.validate("practice", genuine(2, number))
    assert (is_locked(branch, "practice"), is_locked(branch)) == (True, False)
    assert branch.teller.validate("A", genuine(1, 10))["decision"] == "accept"


def test_each_image_counts(branch):
    branch.teller.open("A", 1)
    branch.teller.validate("A", *(forgery(1, number) for number in range(5)), genuine(1, 10))
    assert is_locked(branch)


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("same_cheque", [False, True])
def test_a_forger_who_edits_an_image_to_raise_its_score_is_stopped(branch, same_cheque):
    branch.teller.open("A", 1)
    cheque = {"transaction_id": "7", "amount": "900"} if same_cheque else {}
    rng, best, best_score, decisions = np.random.default_rng(0), Signer(1).forgery(0, error=0.45), -np.inf, []
    while len(decisions) < 30:
        candidate = bent(best, rng.uniform(-0.02, 0.02), rng.integers(1, 4))
        answer = branch.system.validate("A", to_png(candidate, DPI), **cheque)
        if answer["score"] is None:
            break
        decisions.append(answer["decision"])
        if answer["score"] > best_score:
            best, best_score = candidate, answer["score"]
    assert best_score > answer["results"][0]["thresholds"]["reject"]  # So it was not the rejections that locked it.
    assert len(decisions) <= 13
    assert "accept" not in decisions


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_forger_who_practises_by_hand_is_locked_out_before_they_are_good_enough(start, branch):
    branch.teller.open("A", 1)
    tries = [forgery(1, number, error=1.2 - number / 20) for number in range(24)]
    assert "accept" not in {branch.system.validate("A", image)["decision"] for image in tries}
    unguarded = start(lockout_failures=0, copies_across_customers=False).teller
    unguarded.open("B", 1, signatory_id="again")
    assert "accept" in {unguarded.validate("B", image)["decision"] for image in tries}


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_busy_honest_account_with_one_reference_is_never_locked(branch):
    branch.teller.open("A", 1, references=1)
    night = branch.system.submit(zip_batch([("A", genuine(1, 10 + number, drift=1.0)) for number in range(40)]))
    branch.run_jobs()
    day = [branch.teller.validate("A", genuine(1, 100 + number, drift=1.0)) for number in range(30)]
    assert branch.system.read(f"/batches/{night['id']}")["review"] >= 30
    assert sum("doubtful" in codes(answer) for answer in day) >= 20
    assert branch.auditor.read("/audit", action="lockout.started")["items"] == []


@pytest.mark.parametrize("by", ["review", "contest"])
def test_a_person_who_finds_the_signatures_genuine_ends_the_lockout(branch, by):
    branch.teller.open("A", 1)
    if by == "review":
        for answer in near_misses(branch, "A"):
            if answer["decision"] == "review":
                ok(branch.supervisor.post(f"/reviews/{answer['id']}/resolution", {"resolution": "accept", "note": "."}))
    else:
        first, *_ = (branch.teller.validate("A", forgery(1, number)) for number in range(5))
        branch.teach(first, "genuine")
    assert not is_locked(branch)
    assert "lockout" not in codes(branch.teller.validate("A", genuine(1, 10)))
    assert len(branch.auditor.read("/audit", action="lockout.lifted")["items"]) == 1


@pytest.mark.parametrize("method", ["strokes", "hausdorff"])
def test_during_a_lockout_only_a_reviewer_learns_how_close_a_try_came(branch, method):
    branch.supervisor.open("A", 1, method=method, references=6)
    for stranger in range(2, 12):
        branch.system.validate("A", genuine(stranger, 0))
    images = [genuine(1, 10), forgery(1, error=0.6), forgery(1)]
    answers = [branch.system.validate("A", image, key=str(number)) for number, image in enumerate(images)]
    batch = branch.system.submit(zip_batch([("A", genuine(1, 11))]))
    branch.run_jobs()
    for answer in answers:
        [result] = answer["results"]
        assert (
            answer["score"] is answer["manhattan_distance"] is result["score"] is result["manhattan_distance"] is None
        )
        assert (result["cues"], result["references"], result["decision"]) == ([], [], answer["decision"])
        assert branch.teller.read(f"/validations/{answer['id']}") == answer
        assert refused(branch.teller.get(f"/images/{result['id']}/overlay")) == (403, "lockout")
        assert branch.supervisor.read(f"/validations/{answer['id']}")["results"][0]["score"] is not None
    assert branch.system.validate("A", images[0], key="0") == answers[0]
    assert branch.system.read("/accounts/A/validations", limit=4)["items"][1:] == answers[::-1]
    seen = branch.system.get("/events").text + branch.system.get(f"/batches/{batch['id']}/export").text
    assert not any(word in seen for word in ('"match"', '"doubtful"'))
    assert not any(word in str(answers) for word in ("'match'", "'doubtful'", "is met", "pixels"))
    items = f"/batches/{batch['id']}/items"
    assert [caller.read(items)["items"][0]["score"] is None for caller in (branch.system, branch.supervisor)] == [
        True,
        False,
    ]


@pytest.mark.parametrize("rates", [[0.05], [0.01], [0.001, 0.002]])
def test_a_stricter_rate_that_would_do_nothing_is_refused(branch, rates):
    bands = [{"above": str(100 * number), "false_accept_rate": rate} for number, rate in enumerate(rates)]
    reply = branch.admin.post("/policy", {"policy": {"amounts": {"USD": {"stricter": bands}}}})
    assert refused(reply) == (422, "not_stricter")


def clear(branch, images, transaction_id=""):
    rows = [f"A,{number}.png,10.00,USD,{transaction_id}" for number in range(len(images))]
    files = {f"{number}.png": image for number, image in enumerate(images)}
    branch.system.submit(zipped(files | {"m.csv": "\n".join(["account,image,amount,currency,transaction", *rows])}))
    branch.run_jobs()


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("edited", [False, True])
def test_tries_under_one_cheque_number_weigh_like_any_others(branch, edited):
    branch.teller.open("A", 1)
    edits = [to_png(bent(Signer(1).forgery(0, error=0.45), 0.002 * n, 1), DPI) for n in range(1, 14)]
    clear(branch, edits if edited else [forgery(1, number) for number in range(6)], "7")
    assert is_locked(branch)


@pytest.mark.parametrize("database", ["sqlite"])
def test_cheques_with_no_numbers_that_are_cleared_twice_lock_nobody(branch):
    branch.teller.open("A", 1)
    cheques = [genuine(1, 10 + number) for number in range(12)]
    clear(branch, cheques + cheques[::-1])
    assert (len(branch.supervisor.read("/reviews", reason="replay")["items"]), is_locked(branch)) == (12, False)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_long_run_of_near_misses_at_the_counter_locks_however_good_they_are(branch):
    branch.teller.open("A", 1)
    branch.adopt(amounts={"USD": {"stricter": [{"above": "0", "false_accept_rate": 1e-6}]}})
    answers = [branch.supervisor.validate("A", forgery(1, number, error=0.4)) for number in range(40)]
    assert np.median([answer["score"] for answer in answers]) > 0
    assert is_locked(branch)


def test_nothing_that_a_teller_can_read_moves_with_a_try_during_a_lockout(branch):
    branch.teller.open("A", 1)
    branch.teller.validate("A", *(forgery(1, number) for number in range(5)))
    before = branch.teller.read("/accounts/A"), branch.teller.read("/signatories/P1")
    tries = [branch.supervisor.validate("A", image) for image in (genuine(1, 10), genuine(1, 0))]
    assert [answer["results"][0]["decision"] for answer in tries] == ["accept", "review"]
    assert (branch.teller.read("/accounts/A"), branch.teller.read("/signatories/P1")) == before


@pytest.mark.parametrize("database", ["sqlite"])
def test_proposed_references_are_no_way_to_try_forgeries_without_end(branch):
    branch.teller.open("A", 1)
    replies = [branch.system.upload("/signatories/P1/references", {"image": [forgery(1, n)]}) for n in range(13)]
    assert (replies[11].status_code, refused(replies[12])) == (201, (409, "too_many_proposals"))
