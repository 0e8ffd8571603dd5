from datetime import UTC, datetime
from itertools import product

import pytest

from app.domain.validations.disposition import Contested, Handling, Word, dispose

EARLY, LATE = (Word(name, datetime(2027, 1, day, tzinfo=UTC)) for name, day in (("early", 1), ("late", 2)))
BUDGET, LAPSED = (
    Handling(released_by="budget", released_as="pay"),
    Handling(released_by="deadline", released_as="return"),
)
HANDLINGS = [
    None,
    Handling(),
    BUDGET,
    LAPSED,
    *(Handling(word, by) for word in ("accept", "reject") for by in (EARLY, LATE)),
]
CONTESTS = [Contested(*words) for words in product((None, EARLY), repeat=3)]


@pytest.mark.parametrize(
    ("decision", "handling", "contested", "expected"),
    [
        ("accept", None, Contested(), "pay decision None None"),
        ("reject", None, Contested(), "return decision None K"),
        ("reject", Handling(), Contested(), "held decision None K"),
        (None, Handling(), Contested(), "held decision None None"),
        ("reject", Handling("accept", EARLY), Contested(), "pay reviewer early None"),
        ("review", Handling("reject", EARLY, "S"), Contested(), "return reviewer early S"),
        ("review", BUDGET, Contested(), "pay budget None None"),
        ("review", BUDGET._replace(resolution="reject", resolved=LATE), Contested(), "return reviewer late K"),
        ("review", LAPSED, Contested(), "return deadline None K"),
        ("reject", None, Contested(vindicated=LATE), "pay contest late None"),
        ("review", Handling("reject", EARLY), Contested(vindicated=LATE), "pay contest late None"),
        ("review", Handling("reject", LATE), Contested(vindicated=EARLY), "return reviewer late K"),
        ("accept", None, Contested(disowned=LATE), "held contest late None"),
        ("accept", None, Contested(forged=LATE), "return contest late Z"),
    ],
)
def test_dispose(decision, handling, contested, expected):
    assert " ".join(map(str, dict(dispose(decision, "K", handling, contested)).values())) == expected


def test_nothing_called_forged_is_paid_and_every_return_has_a_reason():
    for facts in product(("accept", "review", "reject", None), "K", HANDLINGS, CONTESTS):
        disposed, contested = dispose(*facts), facts[-1]
        assert disposed.disposition != "pay" or not (contested.forged or contested.disowned or disposed.return_reason)
        assert disposed.disposition != "return" or disposed.return_reason
