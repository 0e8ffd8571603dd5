from datetime import date
from decimal import Decimal
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.domain.accounts.mandate import Band, Mandate, check_mandate

PEOPLE = ["a", "b", "c", "d"]
people = st.lists(st.sampled_from(PEOPLE), unique=True)
groups = st.fixed_dictionaries({name: people.filter(bool) for name in "XY"})
rules = st.dictionaries(st.sampled_from("XY"), st.integers(1, 2), min_size=1)


@given(groups, rules, people)
def test_a_rule_is_met_exactly_when_each_place_can_be_given_to_a_different_person(groups, rule, signed):
    mandate = Mandate(signatories=PEOPLE, groups=groups, bands=[Band(rules=[rule])])
    places = [name for name, count in rule.items() for _ in range(count)]
    seatings = permutations(signed, len(places))
    possible = any(all(p in groups[name] for p, name in zip(order, places, strict=True)) for order in seatings)
    assert (mandate.shortfall(rule, signed) == 0) == possible


@given(groups, rules, rules, st.sampled_from([None, Decimal(200)]), people, people)
def test_an_amount_that_cannot_be_placed_is_accepted_only_if_every_amount_would_be(groups, low, high, top, yes, maybe):
    bands = [Band(up_to=Decimal(100), rules=[low]), Band(up_to=top, rules=[high])]
    mandate = Mandate(signatories=PEOPLE, groups=groups, bands=bands, currency="USD")

    def decision(amount, currency):
        return check_mandate(mandate, 1, date(2030, 1, 1), yes, maybe, amount, currency).decision

    always = all(decision(Decimal(amount), "USD") == "accept" for amount in (1, 150, 10**9))
    assert (decision(None, "USD") == "accept") == (decision(Decimal(1), "EUR") == "accept") == always


@pytest.mark.parametrize(
    ("amount", "currency", "chances"),
    [(50, "USD", 3), (5000, "USD", 2), (10**6, "USD", 1), (5000, "EUR", 3), (None, None, 3)],
)
def test_a_forgery_gets_one_chance_for_each_person_who_is_not_needed_beside_it(amount, currency, chances):
    bands = [
        {"up_to": "100", "rules": [{"signatories": 1}]},
        {"up_to": "9000", "rules": [{"signatories": 2}]},
        {"rules": [{"signatories": "all"}]},
    ]
    assert Mandate(signatories=["A", "B", "C"], bands=bands, currency="USD").chances(amount, currency) == chances
