"""Requests at the same moment, on two servers of one database."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from sqlalchemy import select

from app.domain.roles import SCHEDULER
from app.services.validation import examining
from app.storage.tables import images
from tests.rig.caller import codes, ok, refused
from tests.rig.retouching import retouched
from tests.rig.signatures import forgery, genuine


def at_once(*calls):
    barrier = threading.Barrier(len(calls))
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: (barrier.wait(), call())[1], calls))


@pytest.fixture
def servers(start):
    servers = start(), start()
    servers[0].teller.open("A", 1)
    return servers


@pytest.fixture
def meanwhile(monkeypatch):
    """Do something after a validation has judged its signature, and before it writes."""

    def arrange(interruption):
        judge = examining.judge_signatures

        def interrupted(*arguments):
            judged = judge(*arguments)
            monkeypatch.setattr(examining, "judge_signatures", judge)
            interruption()
            return judged

        monkeypatch.setattr(examining, "judge_signatures", interrupted)

    return arrange


def test_of_several_reviewers_one_takes_the_item_and_one_resolves_it(servers):
    reviewers = [servers[number % 2].caller("supervisor", f"reviewer {number}") for number in range(6)]
    taken, resolved = (servers[0].teller.validate("A", genuine(1, number))["id"] for number in (0, 1))
    resolution = {"resolution": "reject", "note": "Pasted."}
    for calls in (
        [partial(reviewer.request, "PUT", f"/reviews/{taken}/claim") for reviewer in reviewers],
        [partial(reviewer.post, f"/reviews/{resolved}/resolution", resolution) for reviewer in reviewers],
    ):
        assert sorted(reply.status_code for reply in at_once(*calls)) == [200] + [409] * 5


def test_one_contest_made_and_approved_by_many_at_once_applies_once(servers):
    validation = servers[0].teller.validate("A", forgery(1))
    contests = at_once(*(partial(server.teller.contest, validation, "forged") for server in servers * 2))
    assert len({contest["id"] for contest in contests}) == 1
    at_once(*(partial(server.supervisor.approve, contests[0]) for server in servers * 2))
    person = servers[1].teller.read("/signatories/P1")
    assert (len(person["forgeries"]), person["profile_version"]) == (1, 2)


def test_different_contests_approved_at_once_are_all_learned(servers):
    teller = servers[0].teller
    contests = [teller.contest(teller.validate("A", forgery(1, number)), "forged") for number in range(4)]
    at_once(*(partial(server.supervisor.approve, c) for server, c in zip(servers * 2, contests, strict=True)))
    assert len(servers[1].bank.profiles.get("P1").profile.forgeries) == 4


def test_a_contest_is_approved_or_declined_but_not_both(servers):
    contest = servers[0].teller.contest(servers[0].teller.validate("A", forgery(1)), "forged")
    ways = zip(servers, ("approval", "decline"), strict=True)
    approval, decline = at_once(*(partial(s.supervisor.post, f"/contests/{contest['id']}/{way}") for s, way in ways))
    assert {approval.status_code, decline.status_code} == {200, 409}
    assert len(servers[0].teller.read("/signatories/P1")["forgeries"]) == approval.is_success


def test_one_signature_sent_many_times_at_once_is_accepted_once(servers):
    answers = at_once(*(partial(server.teller.validate, "A", genuine(1, 10)) for server in servers * 2))
    assert sorted(answer["decision"] for answer in answers) == ["accept", "review", "review", "review"]


@pytest.mark.parametrize("edit", ["trimmed", "arched"])
@pytest.mark.parametrize("account", ["A", "B"])
def test_a_retouched_copy_sent_at_the_same_moment_as_its_original_is_a_replay(servers, meanwhile, edit, account):
    same_hand = {"references": [genuine(1, number) for number in range(20, 24)]}
    ok(servers[0].teller.upload("/accounts", same_hand, account_id="B"))
    meanwhile(lambda: servers[1].teller.validate(account, genuine(1, 10)))
    assert "replay" in codes(servers[0].teller.validate("A", retouched(1, 10, edit)))


def test_one_reference_proposed_by_many_at_once_is_one_proposal(servers):
    images = genuine(1, 20), genuine(1, 20), retouched(1, 20, "arched"), retouched(1, 20, "rescanned")
    calls = (
        partial(s.teller.upload, "/signatories/P1/references", {"image": [i]})
        for s, i in zip(servers * 2, images, strict=True)
    )
    assert len({ok(reply)["id"] for reply in at_once(*calls)}) == 1


def test_one_idempotency_key_on_two_servers_makes_one_validation(servers):
    first, second = at_once(*(partial(server.teller.validate, "A", genuine(1, 10), key="k") for server in servers))
    assert first == second
    assert servers[0].counts()["validations"] == 1


def test_an_erasure_during_a_validation_leaves_no_image_and_no_accept(servers, meanwhile):
    admin = servers[1].admin
    meanwhile(lambda: [ok(admin.post(path)) for path in ("/accounts/A/closure", "/signatories/P1/erasure")])
    reply = servers[0].teller.upload("/accounts/A/validations", {"image": [genuine(1, 10)]})
    assert refused(reply) == (409, "account_closed")
    assert servers[0].counts()["images"] == 0


def test_a_signatory_erased_during_a_validation_on_an_open_account_is_not_judged_against(servers, meanwhile):
    one, other = servers
    successor = {"signatories": other.teller.enrol(2), "bands": [{"rules": [{"signatories": 1}]}]}

    def replace_and_erase():
        other.supervisor.approve(ok(other.teller.post("/accounts/A/mandates", {"mandate": successor})))
        ok(other.admin.post("/signatories/P1/erasure"))

    meanwhile(replace_and_erase)
    answer = one.teller.validate("A", genuine(1, 10))
    assert (answer["decision"], answer["results"][0]["signatory_id"]) == ("reject", "P2")
    assert one.rows(select(images.c.id).filter_by(signatory_id="P1")) == []


def test_a_forgery_confirmed_during_its_validation_is_rejected(servers, meanwhile):
    money = {"transaction_id": "1", "amount": "5"}
    first = servers[1].teller.validate("A", genuine(1, 10), **money)
    meanwhile(lambda: servers[1].teach(first, "forged"))
    assert "known_forgery" in codes(servers[0].teller.validate("A", genuine(1, 10), **money))


def test_a_lockout_that_starts_during_a_validation_holds_it(servers, meanwhile):
    meanwhile(lambda: [servers[1].teller.validate("A", forgery(1, number)) for number in range(5)])
    assert codes(servers[0].teller.validate("A", genuine(1, 10)))[0] == "lockout"


def test_a_contest_and_a_revoked_key_on_one_server_hold_on_the_others_next_request(servers):
    one, other = servers
    one.teach(other.teller.validate("A", genuine(1, 10)), "forged")
    assert other.teller.validate("A", genuine(1, 10))["decision"] == "reject"
    for key in one.admin.read("/keys")["items"]:
        if key["role"] == "teller":
            ok(one.admin.request("DELETE", f"/keys/{key['id']}"))
    assert refused(other.teller.get("/me")) == (401, "key_revoked")


@pytest.mark.parametrize("database", ["postgresql"])
def test_the_feed_gives_an_event_that_began_first_and_committed_last(servers):
    one, other = servers
    system, teller = other.system, other.teller
    with one.bank.ledger.database.write() as connection:
        one.bank.ledger.record(connection, SCHEDULER, "account.closed", "slow")
        teller.validate("A", genuine(1, 10))
        page = system.read("/events")
        assert page["items"][-1]["action"] == "validation.decided"
    assert [event["account_id"] for event in system.read("/events", cursor=page["next_cursor"])["items"]] == ["slow"]
