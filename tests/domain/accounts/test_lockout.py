from datetime import UTC, datetime, timedelta

import pytest

from app.domain.accounts.lockout import Lockout, LockoutRule

NOW, RULE = datetime(2030, 1, 1, tzinfo=UTC), LockoutRule(3, timedelta(hours=1), timedelta(hours=2))


def after(*weights):
    lockout = Lockout()
    for number, weight in enumerate(weights):
        lockout = lockout.after(weight, str(number), NOW, RULE)
    return lockout


@pytest.mark.parametrize(
    ("weights", "locked"),
    [
        ([1, 1, 1], True),
        ([0.3] * 9, False),
        ([0.3] * 10, True),
        ([1, -0.5, -0.5] * 20, False),
        ([1, -0.5] * 5, True),
        ([-0.5] * 20 + [1, 1, 1], True),
        ([1, 1, 1] + [-0.5] * 20, True),
    ],
    ids=["failures", "nearly", "doubts", "busy", "between matches", "no savings", "no way out"],
)
def test_evidence_adds_up(weights, locked):
    assert after(*weights).holds(NOW, RULE) == locked
    assert not after(*weights).holds(NOW + RULE.duration, RULE)


def test_forgiving_ends_a_lockout_only_if_it_rested_on_what_is_forgiven():
    locked = after(1, 1, 1, 1, 0)
    assert locked.forgiving("4", RULE) == locked
    assert locked.forgiving("0", RULE).holds(NOW, RULE)
    assert not locked.forgiving("0", RULE).forgiving("3", RULE).holds(NOW, RULE)
