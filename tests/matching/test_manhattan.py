import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from app.matching.manhattan import directed, distance
from app.matching.pattern import Pattern
from app.synthetic.signatures import Signer


def scatter(span):
    return st.sets(st.tuples(st.integers(-span, span), st.integers(-span, span)), min_size=1, max_size=25)


blocks = st.builds(
    lambda x, y, width, height: {(x + i, y + j) for i in range(width) for j in range(height)},
    *[st.integers(-20, 20)] * 2,
    *[st.integers(1, 14)] * 2,
)
pixel_sets = st.one_of(scatter(4), scatter(70), scatter(400), blocks, st.builds(set.union, blocks, blocks))


def bitmap(points):
    xy = np.array(sorted(points))
    corner = xy.min(axis=0)
    pixels = np.zeros((xy.max(axis=0) - corner + 1)[::-1], bool)
    pixels[xy[:, 1] - corner[1], xy[:, 0] - corner[0]] = True
    return pixels, corner.tolist()


def pattern(points):
    pixels, (x, y) = bitmap(points)
    return Pattern.placed(pixels, -x, -y)


def brute(a, b):
    a, b = np.array(list(a)), np.array(list(b))
    return max(int(np.abs(b - point).sum(axis=1).min()) for point in a)


def delta(a, b):
    return directed(pattern(a), pattern(b)).distance if a else 0


def big_d(a, b):
    return distance(pattern(a), pattern(b))


def edge(points):
    return {(x, y) for x, y in points if not {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} <= points}


@given(pixel_sets, pixel_sets)
def test_d_equals_brute_force(a, b):
    assert big_d(a, b) == max(brute(a, b), brute(b, a))


@given(pixel_sets, pixel_sets, st.integers(500, 3000), st.integers(-900, 900))
def test_d_equals_brute_force_far_apart(a, b, dx, dy):
    b = {(x + dx, y + dy) for x, y in b}
    assert big_d(a, b) == max(brute(a, b), brute(b, a))


@given(pixel_sets, pixel_sets)
def test_a_directed_distance_names_the_pixels_that_attain_it(a, b):
    gap = directed(pattern(a), pattern(b))
    assert gap.source in a and gap.target in b
    assert gap.distance == brute(a, b) == brute({gap.source}, b) == brute({gap.source}, {gap.target})


@given(pixel_sets, pixel_sets, st.integers(0, 200))
def test_a_limit_only_cuts_the_search_short(a, b, limit):
    assert distance(pattern(a), pattern(b), limit) == min(big_d(a, b), limit + 1)


@given(pixel_sets, pixel_sets, pixel_sets)
def test_centred_patterns_obey_the_metric_laws(a, b, c):
    a, b, c = (Pattern.centred(bitmap(points)[0]) for points in (a, b, c))
    assert distance(a, a) == 0
    assert (distance(a, b) == 0) == np.array_equal(a.points(), b.points())
    assert distance(a, b) == distance(b, a)
    assert distance(a, c) <= distance(a, b) + distance(b, c)


@given(pixel_sets, st.integers(0, 130), st.integers(0, 9))
def test_margins_do_not_move_a_centred_pattern(points, left, top):
    pixels, _ = bitmap(points)
    assert distance(Pattern.centred(pixels), Pattern.centred(np.pad(pixels, ((top, 1), (left, 2))))) == 0


@given(pixel_sets, pixel_sets)
def test_theorem_1_a_nested_pattern_needs_one_direction(a, more):
    assert big_d(a, a | more) == delta(a | more, a) == brute(a | more, a)


@given(pixel_sets, pixel_sets)
def test_theorem_2_dropping_shared_pixels_gives_an_upper_bound(a, b):
    assume(a - b and b - a)
    assert 0 < big_d(a, b) <= big_d(a - b, b - a)
    assert big_d(a, b) == max(delta(a - b, edge(b)), delta(b - a, edge(a)))


def test_theorem_2_is_not_an_equality():
    a, b = ({(x, 0) for x in range(start, start + 100)} for start in (0, 1))
    assert (big_d(a, b), big_d(a - b, b - a)) == (1, 100)


@given(pixel_sets, pixel_sets)
def test_theorem_3_only_the_edge_of_a_disjoint_target_matters(a, b):
    assume(a - b)
    assert delta(a - b, b) == delta(a - b, edge(b))


@given(pixel_sets, pixel_sets, st.integers(1, 80))
def test_theorem_4_only_edges_matter_when_rectangles_are_apart(a, b, gap):
    shift = max(x for x, _ in a) - min(x for x, _ in b) + gap
    b = {(x + shift, y) for x, y in b}
    assert big_d(a, b) == big_d(edge(a), edge(b))


def test_d_equals_brute_force_on_whole_signatures():
    a, b = (Pattern.centred(pixels) for pixels in (Signer(2).genuine(0), Signer(2).forgery(0)))
    assert distance(a, b) == max(brute(a.points(), b.points()), brute(b.points(), a.points()))


def test_other_resolutions_are_brought_to_300_dpi():
    pixels = Signer(2).genuine(0)
    doubled = pixels.repeat(2, axis=0).repeat(2, axis=1)
    assert distance(Pattern.centred(pixels), Pattern.centred(doubled, dpi=600)) == 0
    assert distance(Pattern.centred(pixels, dpi=150), Pattern.centred(doubled)) == 0


def test_an_empty_pattern_is_refused():
    with pytest.raises(ValueError, match="at least one ink pixel"):
        Pattern.centred(np.zeros((3, 3), bool))
