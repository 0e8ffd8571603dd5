from datetime import UTC, datetime, timedelta

import pytest

from app.domain.lockout import Lockout, LockoutRule

NOW, RULE = datetime(2030, 1, 1, tzinfo=UTC), LockoutRule(3, timedelta(hours=1), timedelta(hours=2))


@pytest.mark.parametrize(
    ("attempts", "locked"),
    [
        ("doubtful doubtful doubtful", True),
        ("doubtful match doubtful match doubtful doubtful", False),
        ("mismatch match match mismatch match doubtful", True),
        ("mismatch mismatch mismatch match match match", True),
    ],
)
def test_a_match_forgives_one_doubt_but_no_mismatch_and_no_lockout(attempts, locked):
    lockout = Lockout()
    for attempt in attempts.split():
        lockout = lockout.after(attempt, NOW, RULE)
    assert lockout.holds(NOW, RULE) == locked
    assert not lockout.holds(NOW + RULE.duration, RULE)
