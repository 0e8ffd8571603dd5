import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.domain.batches.night import AtStake, Night
from app.domain.policy import Policy
from app.domain.validations.risk import Findings, stake_of
from app.domain.validations.verdict import Thresholds, Verdict
from app.evaluation import night
from app.evaluation.clearing import Cleared
from app.matching.ladder import Thresholds as Rule

RULE = Rule(2.5, -4)


def cleared(forged, score):
    verdict = Verdict.model_construct(
        decision=RULE.decide(score), score=score, reasons=[], thresholds=Thresholds(**RULE._asdict())
    )
    found = Findings(verdict.decision, [], [verdict], mandate_is_met=verdict.decision == "accept")
    return Cleared(forged, verdict.decision, stake_of(found, 1, Policy()))


def test_where_scores_are_true_likelihood_ratios_the_forecast_is_what_is_lost():
    rng, mean = np.random.default_rng(0), 2.0  # A normal log-likelihood ratio has twice its mean as its variance.
    items = [
        cleared(forged, score)
        for forged in (False, True)
        for score in rng.normal(-mean if forged else mean, (2 * mean) ** 0.5, 8000)
    ]
    budgets = night.nights_of(items, 4, Policy().risk.forged_share).budgets
    for one in budgets:
        assert one.expected_loss == pytest.approx(one.loss, rel=0.15)
    assert [one.stopped for one in budgets] == sorted(one.stopped for one in budgets)
    assert budgets[4].held == pytest.approx(budgets[4].share)


@given(
    st.lists(st.tuples(st.sampled_from(["never", "within_budget", "always"]), st.integers(0, 9)), max_size=12),
    st.integers(0, 13),
)
def test_a_budget_pays_only_the_merely_doubtful_and_the_least_risky_first(items, budget):
    batch = Night.of(
        AtStake(at, attention == "never", attention, 10, risk) for at, (attention, risk) in enumerate(items)
    )
    paid, must = batch.paid_within(budget), batch.must_be_seen.sum()
    assert not (paid & ~batch.doubtful).any()
    assert batch.risk[paid].max(initial=0) <= batch.risk[batch.doubtful & ~paid].min(initial=9)
    assert batch.outlook(budget).items_held == max(must, min(budget, must + batch.doubtful.sum()))
