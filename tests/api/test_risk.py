from tests.rig.caller import codes, ok
from tests.rig.signatures import forgery, genuine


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


def test_each_image_counts_and_failures_on_a_signatorys_other_account_count_too(branch):
    branch.teller.open("A", 1)
    mandate = {"signatories": ["P1"], "bands": [{"rules": [{"signatories": 1}]}]}
    ok(branch.teller.post("/accounts", {"account_id": "practice", "mandate": mandate}))
    branch.teller.validate("practice", *(forgery(1, number) for number in range(5)))
    assert codes(branch.teller.validate("A", genuine(1, 10)))[0] == "lockout"
    assert branch.teller.read("/accounts/A")["locked_until"]
    assert ok(branch.supervisor.request("DELETE", "/accounts/A/lockout"))["locked_until"] is None
    assert branch.teller.validate("A", genuine(1, 11))["decision"] == "accept"
