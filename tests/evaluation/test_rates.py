import numpy as np
import pytest
from scipy.stats import binomtest, norm

from app.evaluation.rates import equal_error_rate, figures, summarise
from app.evaluation.trials import Trial


def forgeries(accepted, writer_of, name="set"):
    return [Trial(name, str(writer_of(i)), "skilled", 0, "accept" if i < accepted else "review") for i in range(100)]


def test_the_equal_error_rate_is_that_of_two_known_distributions():
    forged = norm.ppf(np.linspace(0.0005, 0.9995, 1000))
    assert equal_error_rate(forged + 2, forged) == pytest.approx(norm.cdf(-1), abs=0.002)
    assert equal_error_rate([3, 4], [1, 2]) == 0
    assert equal_error_rate([1, 1], [1, 1]) == 0.5


@pytest.mark.parametrize("accepted", [0, 10, 100])
def test_trials_of_different_writers_get_the_exact_binomial_interval(accepted):
    rate = figures(forgeries(accepted, lambda i: i)).skilled_accepted
    assert (rate.count, rate.trials) == (accepted, 100)
    assert (rate.low, rate.high) == pytest.approx(binomtest(accepted, 100).proportion_ci())


def test_errors_that_all_belong_to_one_writer_widen_the_interval():
    apart, together = (figures(forgeries(10, of)).skilled_accepted for of in (lambda i: i % 10, lambda i: i // 10))
    assert together.low < apart.low < apart.value == together.value < apart.high < together.high


def test_sets_count_equally_in_the_mean_and_missing_kinds_are_left_out():
    summary = summarise(forgeries(10, int, "large") + forgeries(1, int, "small")[:2], 4, 0)
    assert summary.mean_of_sets == {"skilled_accepted": pytest.approx(0.3), "skilled_rejected": 0}
    assert summary.pooled.skilled_accepted.value == 11 / 102
    assert summary.pooled.skilled_eer is summary.pooled.genuine_accepted is None
