"""A signatory's own scale, from their undisputed scores."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.domain.profiles.scale import ENOUGH, FEWEST, own_scale
from app.storage.queries import signatories
from tests.rig.signatures import forgery, genuine

LEVELS = st.floats(-12, 12)


def scale_of(answer):
    return next((cue["contribution"] for cue in answer["results"][0]["cues"] if cue["name"] == "own_scale"), None)


def history(branch):
    with branch.bank.ledger.read() as connection:
        return signatories.find(connection, "S").history


def sign_daily(branch, numbers):
    answers = []
    for number in numbers:
        answers.append(branch.system.validate("A", genuine(1, number)))
        branch.wait(days=1)
    return answers


def settle(branch):
    branch.wait(days=61)
    branch.upkeep()


@pytest.fixture
def opened(branch):
    branch.teller.open("A", 1, signatory_id="S")
    return branch


@given(st.lists(LEVELS, min_size=ENOUGH, max_size=ENOUGH), st.lists(LEVELS, max_size=200))
def test_once_it_is_full_nothing_that_follows_moves_it(first, later):
    assert own_scale(first + later) == own_scale(first)
    assert abs(own_scale(first).contribution) <= 1.5


@given(st.lists(LEVELS, min_size=FEWEST, max_size=8), st.data())
def test_a_minority_of_forgeries_cannot_loosen_it_past_the_customers_own_worst(own, data):
    mixed = data.draw(st.permutations(own + data.draw(st.lists(LEVELS, max_size=len(own) - 1))))
    assert own_scale(mixed).contribution <= own_scale([min(own)] * FEWEST).contribution


def test_undisputed_signatures_set_it_once_the_dispute_window_has_passed(opened):
    answers = sign_daily(opened, range(10, 19))
    opened.upkeep()
    assert (history(opened), scale_of(answers[-1])) == ([], None)
    settle(opened)
    assert len(history(opened)) == sum(answer["decision"] == "accept" for answer in answers) >= FEWEST
    scaled = opened.system.validate("A", genuine(1, 30))
    assert scale_of(scaled) == pytest.approx(own_scale(history(opened)).contribution)
    opened.adopt(learning={"own_scale": False})
    assert scale_of(opened.system.validate("A", genuine(1, 31))) is None


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_burst_a_copy_an_unpaid_and_a_contested_signature_do_not_count(opened):
    for number in range(10, 14):
        opened.system.validate("A", genuine(1, number))
    opened.wait(days=1)
    for data in genuine(1, 10), forgery(1, 0, 1.0):
        opened.system.validate("A", data)
        opened.wait(days=1)
    opened.teller.contest(opened.system.validate("A", genuine(1, 20)), "forged")
    settle(opened)
    assert len(history(opened)) == 1


@pytest.mark.parametrize("database", ["sqlite"])
def test_it_starts_again_when_people_change_the_profile(opened):
    answers = sign_daily(opened, range(10, 13))
    settle(opened)
    assert history(opened)
    opened.teach(answers[0], "forged")
    settle(opened)
    assert history(opened) == []
