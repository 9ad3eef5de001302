import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from stillhere.tasks.models.offerings import Changes, count_interval
from stillhere.tasks.scoring.health.flags import FALSE_ALARMS, FEWEST_EXTRA, THRESHOLDS


def offerings(random, courses, spread, earlier=3, rate=0.11, size=150, shift=0):
    """Counts, with a row for each offering and the running one first."""
    level = logit(rate) + spread * random.normal(size=(earlier + 1, courses))
    level[0] += shift
    return random.binomial(size, expit(level))


def changes(counts, size=150):
    earlier, ones = len(counts) - 1, np.ones(counts.shape[1])
    return Changes.of(
        counts[0], size * ones, counts[1:].sum(0), earlier * size * ones, earlier * ones
    )


def test_where_courses_do_not_vary_it_is_fishers_exact_test():
    counts = np.full((4, 400), 15)
    counts[0, :4] = [12, 20, 25, 30]
    exact = stats.hypergeom(600, counts[:, :4].sum(0), 150)
    mid_p = exact.sf(counts[0, :4]) + exact.pmf(counts[0, :4]) / 2
    assert changes(counts).p_values()[:4] == pytest.approx(mid_p, rel=0.25)


@pytest.mark.parametrize(("spread", "size", "shift"), [(0, 150, 0), (0.4, 900, 0), (0.2, 150, 0.7)])
def test_p_is_uniform_however_much_courses_vary_or_the_whole_term_has_moved(spread, size, shift):
    found = changes(offerings(np.random.default_rng(1), 4000, spread, size=size, shift=shift), size)
    for level in (0.01, 0.05, 0.5):
        assert np.mean(found.p_values() < level) == pytest.approx(level, rel=0.1, abs=0.015)
    assert found.spread() == pytest.approx(spread, abs=0.06)


def test_a_course_that_stays_as_it_was_is_not_blamed_when_the_others_improve():
    counts = np.full((4, 100), 30)
    counts[0, 1:] = 5
    assert changes(counts).p_values()[0] == pytest.approx(0.5)


def test_over_a_term_of_looks_few_unchanged_courses_are_flagged_and_a_doubling_is_found():
    random, looks, flagged = np.random.default_rng(2), 36, np.zeros(1500, bool)
    final = offerings(random, 1500, 0.15, earlier=4)
    final[0, :30] = 2 * final[1:, :30].mean(0)
    so_far = random.multinomial(final, [1 / looks] * looks).cumsum(-1)
    for look in range(looks):
        counts = so_far[..., look]
        is_rare = changes(counts).p_values() < THRESHOLDS["withdrawals"] * (look + 1) / looks
        flagged |= is_rare & (counts[0] - counts[1:].mean(0) >= FEWEST_EXTRA)
    assert flagged[30:].mean() < 0.8 * FALSE_ALARMS
    assert flagged[:30].mean() > 0.85


@pytest.mark.parametrize(("size", "level"), [(40, 0.04), (300, 0), (300, 0.1)])
def test_the_interval_holds_nine_in_ten_classes(size, level):
    random = np.random.default_rng(3)
    p = random.beta(3, 7, size)
    drawn = expit(logit(p) + np.sqrt(level) * random.normal(size=(3000, 1)))
    failed = (random.random(drawn.shape) < drawn).sum(1)
    low, high = count_interval(*np.array([[size], [p.sum()], [p @ (1 - p)], [level]]))
    assert 0.88 < np.mean((low <= failed) & (failed <= high)) < 0.96
