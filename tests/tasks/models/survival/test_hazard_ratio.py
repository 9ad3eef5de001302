import numpy as np
import pytest

from stillhere.tasks.models.survival.hazard_ratio import HazardRatio

NOTHING = np.zeros(0)


def test_with_no_evidence_the_borrowed_hazard_stands():
    assert HazardRatio.given(NOTHING, NOTHING, 0, 0).mean == pytest.approx(1, abs=0.01)


def test_the_level_follows_the_module_at_first_and_then_the_course():
    assert HazardRatio.given(NOTHING, NOTHING, 200, 100).mean == pytest.approx(2, rel=0.15)
    weeks = np.full(20, 20.0)
    assert HazardRatio.given(weeks / 2, weeks, 200, 100).mean == pytest.approx(0.5, abs=0.15)


def test_one_rush_does_not_pass_for_a_high_level():
    expected = np.full(5, 20.0)
    rush, steady = np.array([20, 120, 20, 20, 20.0]), np.full(5, 40.0)
    assert HazardRatio.given(rush, expected, 300, 300).mean < 1.2
    assert HazardRatio.given(steady, expected, 300, 300).mean > 1.7


def test_intervals_cover_simulated_courses():
    rng = np.random.default_rng(1)
    hazards, weekly_hits, total_hits, errors = np.full(16, 0.012), [], [], []
    for seed in range(200):
        level, enrolled, counts, at_risk = rng.lognormal(-0.2, 0.6), 400, [], []
        for hazard in hazards * level * rng.gamma(8, 1 / 8, hazards.size):
            at_risk.append(enrolled)
            counts.append(rng.binomial(enrolled, -np.expm1(-hazard)))
            enrolled -= counts[-1]
        so_far = HazardRatio.given(np.array(counts[:6], float), hazards[:6] * at_risk[:6], 0, 0)
        ahead = so_far.project(hazards[6:], at_risk[6], seed)
        weekly_hits += list((ahead.low <= counts[6:]) & (counts[6:] <= ahead.high))
        total_hits.append(ahead.cumulative_low[-1] <= sum(counts[6:]) <= ahead.cumulative_high[-1])
        errors.append((ahead.expected.sum(), sum(counts[6:])))
    assert 0.86 <= np.mean(total_hits) <= 0.98
    assert 0.88 <= np.mean(weekly_hits) <= 0.98
    assert np.divide(*np.sum(errors, axis=0)) == pytest.approx(1, abs=0.08)


def test_no_more_can_leave_than_are_enrolled():
    ahead = HazardRatio.given(NOTHING, NOTHING, 0, 0).project(np.full(10, 2.0), 7, seed=0)
    assert ahead.expected.sum() <= 7
    assert ahead.cumulative_high.max() == 7
