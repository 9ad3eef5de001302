import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from stillhere.tasks.models import ParetoNBD
from stillhere.tasks.models.engagement.recipes import ClassActivity


def activity(daily, first_day=0):
    daily = np.array(daily)
    return ClassActivity(daily, daily.sum(axis=1), np.broadcast_to(first_day, len(daily)))


def test_the_papers_recipe_follows_its_figure_9():
    above, tied, one_peak, never = [9, 1, 8, 2, 0], [3, 1, 3, 2, 0], [1, 4, 1, 1, 1], [0] * 5
    x, t_x, T = activity([above, tied, one_peak, never]).histories("clicks", 5)
    assert x.tolist() == [20, 9, 8, 1]
    assert t_x.tolist() == [3, 3, 2, 1]
    assert T.tolist() == [5] * 4


def test_active_days_must_exceed_each_threshold():
    x, t_x, _ = activity([[1, 6, 5, 0], [0, 0, 0, 2]]).histories("active_days", [0, 5])
    assert x.tolist() == [[3, 1], [1, 0]]
    assert t_x.tolist() == [[3, 4], [2, 0]]


def test_a_late_student_is_watched_from_enrolling_or_from_an_earlier_visit():
    daily = [[1, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]]
    _, t_x, T = activity(daily, first_day=[0, 2, 3, 0, 4]).histories("active_days")
    assert t_x.tolist() == [1, 2, 1, 3, 0]
    assert T.tolist() == [4, 2, 3, 4, 0]


def test_students_are_not_called_gone_when_the_whole_class_goes_quiet():
    rng = np.random.default_rng(1)
    here = np.arange(42) < rng.exponential(300, (400, 1))
    teaching = (rng.random((400, 42)) < rng.beta(3, 3, (400, 1))) & here

    def called_gone(daily):
        histories = activity(daily.astype(int)).histories("active_days")
        return np.mean(ParetoNBD.fit(*histories).model.p_alive(*histories) < 0.5)

    for days in (14, 60):
        holiday = (rng.random((400, days)) < 0.01) & here[:, -1:]
        assert called_gone(np.hstack([teaching, holiday])) < 1.3 * called_gone(teaching)


@given(
    arrays(np.int32, st.tuples(st.integers(1, 6), st.integers(0, 12)), elements=st.integers(0, 9)),
    st.sampled_from(["active_days", "clicks"]),
    st.integers(0, 9),
    st.integers(0, 12),
)
def test_any_class_gives_histories_that_can_be_fitted(daily, recipe, threshold, first_day):
    x, t_x, T = activity(daily, min(first_day, daily.shape[1])).histories(recipe, threshold)
    assert np.all((t_x >= 0) & (t_x <= T) & (daily.shape[1] >= T))
    fit = ParetoNBD.fit(x, t_x, T)
    low, high = fit.p_alive_interval()
    assert fit.converged
    assert np.all((low >= 0) & (low <= high) & (high <= 1))
