import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.imaging.ink import Trace
from app.matching import dynamics
from app.matching.copies.retracing import departure
from app.matching.dynamics.warping import differences, warped
from app.synthetic.browsers import throttled
from app.synthetic.pads import signed, traced_over
from app.synthetic.signatures import Signer

TRACE = signed(Signer(1), 0)


def changed(trace, scale=(1, 1, 1, 1), shift=(0, 0, 0, 0)):
    return Trace.of([stroke.astype(float) * scale + shift for stroke in trace.strokes])


def least_cost(first, second, penalty):
    totals = np.full((first.shape[1] + 1, second.shape[1] + 1), np.inf)
    totals[0, 0] = 0
    for i, j in np.ndindex(first.shape[1], second.shape[1]):
        step = min(totals[i, j], totals[i, j + 1] + penalty, totals[i + 1, j] + penalty)
        totals[i + 1, j + 1] = np.abs(first[:, i] - second[:, j]).sum() + step
    return totals[-1, -1]


@settings(max_examples=60)
@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 10**6))
def test_a_warp_pairs_every_step_in_order_and_within_its_band_is_the_cheapest(rows, columns, seed):
    first, second = (np.random.default_rng([seed, n]).normal(size=(3, n)).astype(np.float32) for n in (rows, columns))
    ours, theirs = warped(first, second, 0.5)
    assert (ours[0], theirs[0], ours[-1], theirs[-1]) == (0, 0, rows - 1, columns - 1)
    steps = set(zip(np.diff(ours).tolist(), np.diff(theirs).tolist(), strict=True))
    assert steps <= {(1, 1), (0, 1), (1, 0)}
    repeats = np.count_nonzero(np.diff(ours) != np.diff(theirs))
    cost = differences(first, second, ours, theirs).sum() * (rows + columns) + 0.5 * repeats
    assert cost >= least_cost(first, second, 0.5) - 1e-3
    if max(rows, columns) <= 3:
        assert cost == pytest.approx(least_cost(first, second, 0.5), abs=1e-3)


def test_the_motion_does_not_depend_on_the_screen_the_clock_or_the_pressure_scale():
    own, other = dynamics.describe(TRACE), dynamics.describe(changed(TRACE, (3, 3, 1, 1024), (500, 80, 1.8e12, 0)))
    assert other.in_time == pytest.approx(own.in_time, abs=0.02)
    assert (other.pen_down, other.pen_up) == pytest.approx((own.pen_down, own.pen_up), abs=0.002)


def test_no_time_is_no_motion_and_one_pressure_is_none():
    assert dynamics.describe(changed(TRACE, (1, 1, 0, 1))) is None
    assert dynamics.describe(changed(TRACE, (1, 1, 0.001, 1))) is None  # Seconds, which no pad sends.
    assert dynamics.describe(TRACE).has_pressure
    assert not dynamics.describe(changed(TRACE, (1, 1, 1, 0), (0, 0, 0, 0.5))).has_pressure


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_browsers_throttle_or_coarse_clock_changes_less_than_a_forger_does(seed):
    reference, own = (signed(Signer(seed), number) for number in range(2))
    coarse = Trace.of([np.column_stack([s[:, :2], s[:, 2] // 50 * 50, s[:, 3]]) for s in own.strokes])
    rhythms = [
        dynamics.compare(dynamics.describe(trace), dynamics.describe(reference), False)[0]
        for trace in (own, throttled(own, 300), coarse, traced_over(Signer(seed), 0))
    ]
    assert max(rhythms[:3]) < rhythms[3] - 0.1


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([1, 3, 400, 5000]), st.sampled_from([0, 1, 10, 1e5]))
def test_any_strokes_give_finite_measures_of_bounded_size(seed, strokes, step):
    rng = np.random.default_rng(seed)
    points = rng.uniform(0, 300, (max(20, 2 * strokes), 4)) * (1, rng.integers(2), 1, rng.integers(2))
    points[:, 2] = np.cumsum(rng.uniform(-0.2, 1, len(points)) * step)
    trace = Trace.of(np.array_split(points, strokes))
    assert np.isfinite(departure(trace, TRACE))
    if motion := dynamics.describe(trace):
        assert motion.in_time.shape[1] <= 800
        template = dynamics.build_template([dynamics.describe(TRACE), motion], [motion])
        measured = dynamics.Measured.of(motion, template)
        assert np.isfinite([*measured.measures, *measured.usual, *measured.complexity, measured.forgers_motion]).all()
