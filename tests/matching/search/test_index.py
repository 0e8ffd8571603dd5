import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from app.matching.manhattan import distance
from app.matching.pattern import Pattern
from app.matching.search import pivots
from app.matching.search.index import Index, codes_of
from app.matching.search.sketch import sketch
from app.synthetic.signatures import Signer

points = st.lists(st.tuples(st.integers(0, 199), st.integers(0, 699)), min_size=1, max_size=20)


def pattern(places):
    pixels = np.zeros((200, 700), bool)
    pixels[tuple(np.transpose(places))] = True
    return Pattern.centred(pixels)


def codes(seed, count=3):
    references = [Signer(seed).genuine(number) for number in range(count)]
    return codes_of([sketch(r) for r in references], [Pattern.centred(r) for r in references], [9] * count)


@given(points, points)
def test_the_pivots_bound_never_exceeds_d(first, second):
    a, b = pattern(first), pattern(second)
    assert pivots.lower_bounds(pivots.bounds(a), pivots.bounds(b)[None])[0] <= distance(a, b)


def test_the_shortlist_follows_additions_replacements_and_removals():
    index, questioned = Index(), sketch(Signer(3).genuine(10))
    assert index.shortlist(questioned, 3) == []
    for seed in range(8):
        index.put(f"P{seed}", codes(seed))
    assert index.shortlist(questioned, 3)[0] == "P3"
    index.remove("P3")
    assert sorted(index.shortlist(questioned, 20)) == [f"P{seed}" for seed in range(8) if seed != 3]
    index.put("P5", codes(3, 2))
    index.put("new", codes(20))
    assert index.shortlist(questioned, 1) == ["P5"]
    assert (len(index), index.references) == (8, 23)
    assert len(index.floors(Pattern.centred(Signer(3).genuine(10))).floors) == 23
