import numpy as np
import pytest

from app.matching.search.directed import MOST_REFERENCES, Enumeration, Plan, burg_forecast, discriminations

GUIDES = ["burg", "best", "all", "random"]


def gallery(count):
    """Smooth images, so that distances vary as those of photographs do."""
    rng = np.random.default_rng(count)
    return np.repeat(rng.integers(20, 236, (count, 6)), 10, axis=1).astype(np.uint8)


def test_the_two_measures_are_the_papers_formulas_with_intensities_from_one():
    rng = np.random.default_rng(0)
    images, references = rng.integers(0, 256, (2, 3, 50), np.uint8)
    images[0, :10] = references[0, 10:20] = 0
    x, r = images[None].astype(float) + 1, references[:, None].astype(float) + 1
    assert discriminations(images, references, "l1") == pytest.approx(np.abs(x - r).mean(axis=2))
    assert discriminations(images, references, "kl") == pytest.approx((x / r + np.log(r / x) - 1).mean(axis=2), 1e-4)


@pytest.mark.parametrize("guide", GUIDES)
@pytest.mark.parametrize("count", [1, 5, 400])
def test_a_stranger_is_checked_against_every_reference_once_and_is_no_match(guide, count):
    references, image = gallery(count), np.tile(np.uint8([0, 255]), 30)
    search = Enumeration(references, "l1").search(image, 5, np.random.default_rng(0), Plan(20, 10, 4, guide))
    assert not search.matched
    assert sorted(search.checked) == list(range(count))
    assert search.distances[0] == discriminations(image[None], references, "l1").min()


@pytest.mark.parametrize(("measure", "threshold"), [("l1", 4), ("kl", 0.002)])
def test_guided_searches_find_the_original_with_fewer_checks_than_a_random_scan(measure, threshold):
    references, checks = gallery(1000), {}
    enumeration = Enumeration(references, measure)
    for guide in GUIDES:
        rng, wanted = np.random.default_rng(0), range(0, 1000, 25)
        found = [enumeration.search(references[i] - 2, threshold, rng, Plan(20, 10, 4, guide)) for i in wanted]
        assert [(search.matched, search.checked[0]) for search in found] == [(True, i) for i in wanted]
        checks[guide] = sum(len(search.checked) for search in found)
    assert checks["all"] < checks["best"] < checks["random"] / 2
    assert checks["burg"] < checks["random"]


def test_a_search_gives_up_when_its_budget_is_spent():
    search = Enumeration(gallery(400), "l1").search(
        gallery(1)[0], 0, np.random.default_rng(0), Plan(10, 9, budget=0.25)
    )
    assert (search.matched, len(search.checked)) == (False, 100)


def test_burg_continues_a_wave_and_gives_nothing_for_a_flat_or_short_series():
    wave = np.sin(0.3 * np.arange(201))
    assert burg_forecast(wave[:-1], 2) == pytest.approx(wave[-1], abs=0.01)
    assert np.isnan(burg_forecast(np.zeros(30), 4))
    assert np.isnan(burg_forecast(wave[:3], 4))


def test_a_gallery_past_the_limit_is_refused():
    with pytest.raises(ValueError, match=str(MOST_REFERENCES)):
        Enumeration(gallery(MOST_REFERENCES + 1), "l1")
