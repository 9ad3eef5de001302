import numpy as np
import pytest
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from stillhere.tasks.models import ParetoNBD
from stillhere.tasks.models.engagement import grid
from stillhere.tasks.models.engagement.recipes import ClassActivity


def surface(students, levels, early_recall=0.0, recall=0.0, auroc=0.5):
    """A course searched with the clicks recipe alone. Each measure is by week and threshold."""
    given = dict(
        zip(
            ["early_recall", "recall", "auroc"],
            np.broadcast_arrays(early_recall, recall, auroc),
            strict=True,
        )
    )
    week, level = np.indices(given["auroc"].shape).reshape(2, -1)
    cells = {name: given.get(name, given["auroc"]).ravel() for name in grid.MEASURES}
    return grid.Surface.of(
        cells
        | {
            "recipe": np.full(len(week), "clicks"),
            "week": week + 1,
            "threshold": np.array(levels)[level],
            "students": np.full(len(week), students),
        }
    )


def test_thresholds_are_the_papers_for_its_percentiles():
    clicks = np.repeat([0, 1, 3, 20, 99, 1357], [500, 15, 10, 50, 10, 15])
    assert grid.thresholds(clicks).tolist() == list(range(3, 99, 5))
    assert len(grid.thresholds(np.arange(1_000_000))) <= 40


def test_measures_match_scikit_learn():
    rng = np.random.default_rng(0)
    p_alive = rng.random((3, 200)).round(1)
    failed = rng.random(200) > p_alive[0]
    found = grid.judge(p_alive, failed, share=0.2)
    for row, p in enumerate(p_alive):
        assert found["auroc"][row] == pytest.approx(roc_auc_score(failed, -p))
        assert found["recall"][row] == pytest.approx(recall_score(failed, p < 0.5))
        assert found["precision"][row] == pytest.approx(precision_score(failed, p < 0.5))
        assert found["share_flagged"][row] == np.mean(p < 0.5)


def test_students_tied_at_the_edge_of_the_share_are_flagged_in_part():
    p_alive = np.array([[0.6] + [1.0] * 9, [1.0] * 10])
    found = grid.judge(p_alive, np.arange(10) < 4, share=0.2)
    np.testing.assert_allclose(found["top_recall"], [(1 + 3 / 9) / 4, 0.2])
    assert np.isnan(found["precision"]).all()


def test_each_cell_is_what_a_fit_of_its_own_would_give():
    rng = np.random.default_rng(1)
    stay = rng.exponential(60, 150)
    clicks = rng.geometric(0.1, (150, 35)) * (rng.random((150, 35)) < 0.5)
    clicks *= np.arange(35) < stay[:, None]
    failed = np.where(np.arange(150) < 10, np.nan, stay < 35)
    classes = [clicks[:, : 7 * week] for week in range(1, 6)]
    classes = [ClassActivity(daily, daily.sum(axis=1), np.zeros(150, int)) for daily in classes]
    weeks = [grid.Week(n, each, failed, 1 - n / 5) for n, each in enumerate(classes, start=1)]
    cells = grid.search(weeks, grid.thresholds(clicks), share=0.2)
    assert len(cells["week"]) == 2 * 5 * 3
    assert cells["converged"].all()
    for recipe, week, threshold, auroc in zip(
        *(cells[name] for name in ("recipe", "week", "threshold", "auroc")), strict=True
    ):
        histories = classes[week - 1].histories(recipe, threshold)
        p_alive = ParetoNBD.fit(*histories).model.p_alive(*histories)
        assert auroc == pytest.approx(roc_auc_score(failed[10:], -p_alive[10:]), abs=0.003)
    assert grid.search([weeks[0]._replace(failed=np.zeros(150))], np.array([1]), 0.2) == {}


def test_the_two_rules_choose_by_their_own_measures():
    course = surface(
        100,
        [3, 8],
        early_recall=[[0.1, 0.3], [0.2, 0.2], [0.0, 0.0]],
        recall=[[0.5, 0.6], [0.89, 0.7], [0.7, 0.89]],
        auroc=[[0.9, 0.9], [0.70, 0.9], [0.9, 0.74]],
    )
    assert grid.choose([course], "early_recall")[:3] == ("clicks", 1, 8)
    assert grid.choose([course], "paper")[:3] == ("clicks", 3, 8)


def test_courses_with_different_cells_are_pooled_by_their_students():
    large = surface(300, [3, 8], early_recall=[[0.1, 0.2]])
    small = surface(100, [4, 10], early_recall=[[0.2, 0.0], [0.5, 0.5]])
    choice = grid.choose([large, small], "early_recall")
    assert choice[:4] == ("clicks", 1, 8, [0, 1])
    assert choice.measures["early_recall"] == pytest.approx(0.15)
