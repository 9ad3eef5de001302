import io
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import roc_auc_score

from stillhere.tasks.models.risk.model import Examples, RiskModel, calibration_slope
from stillhere.tasks.models.risk.trees import Trees


def simulated(seed, rows=4000):
    """Input 0 is a trend, 1 and 2 matter only together, 3 is noise and 4 is always missing."""
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(rows, 5))
    inputs[:, 4] = np.nan
    course = np.arange(rows) % 8
    log_odds = inputs[:, 0] + 1.5 * np.sign(inputs[:, 1] * inputs[:, 2]) + (course < 4) - 0.5
    failed = 1.0 * (random.random(rows) < expit(log_odds))
    module = np.where(course < 4, "hard", "easy")
    seasons = np.full(rows, "spring")
    return Examples(inputs, module, seasons, course.astype(str), course, failed, np.ones(rows))


TRAIN, TEST = simulated(0), simulated(1)


@pytest.fixture(scope="module")
def forest():
    return RiskModel.fit(TRAIN, np.zeros(5), trees=40, leaf=5, seed=0)


def test_the_arrays_predict_what_scikit_learn_does():
    inputs = TRAIN.inputs[:, :4]
    peer = ExtraTreesRegressor(5, min_samples_leaf=5, random_state=0).fit(inputs, TRAIN.failed)
    trees, unseen = Trees.of(peer), TEST.inputs[:, :4]
    predicted = trees.baseline + trees.contributions(unseen).sum(axis=1)
    assert predicted == pytest.approx(peer.predict(unseen), abs=1e-12)


def test_the_trees_find_an_interaction_that_a_regression_cannot(forest):
    unsplit = RiskModel.fit(TRAIN, np.zeros(5), trees=1, leaf=4000, seed=0)
    linear = roc_auc_score(TEST.failed, unsplit.log_odds(TEST))
    assert roc_auc_score(TEST.failed, forest.log_odds(TEST)) > linear + 0.03


def test_contributions_go_to_the_inputs_that_matter_and_add_up(forest):
    log_odds, contributions = forest.explain(TEST)
    size = np.abs(contributions).mean(axis=0)
    assert size[0] > 5 * size[3]
    assert size[4] == 0
    assert np.ptp((log_odds - contributions.sum(axis=1))[TEST.module == "hard"]) < 1e-12


def test_a_new_module_lies_between_a_hard_and_an_easy_one(forest):
    easy, new, hard = (
        forest.log_odds(replace(TEST, module=np.full(4000, name)))[0]
        for name in ("easy", "new", "hard")
    )
    assert easy + 0.2 < new < hard - 0.2


def test_an_input_that_training_never_had_changes_nothing(forest):
    present = replace(TEST, inputs=np.nan_to_num(TEST.inputs, nan=7))
    assert (forest.log_odds(present) == forest.log_odds(TEST)).all()


def test_calibration_undoes_overconfidence_and_ignores_a_shift():
    random = np.random.default_rng(0)
    truth = random.normal(0, 1.5, 20_000)
    failed = 1.0 * (random.random(20_000) < expit(truth))
    slope = calibration_slope(2 * truth + 1, failed, np.ones(20_000))
    assert slope == pytest.approx(0.5, abs=0.02)


def test_calibration_keeps_the_expected_failures(forest):
    assert expit(forest.calibrated(1.7, TRAIN).log_odds(TRAIN)).sum() == pytest.approx(
        TRAIN.failed.sum()
    )


def test_a_class_drifts_if_an_input_moves_or_vanishes(forest):
    inputs = TEST.inputs.copy()
    inputs[TEST.snapshot == 2, 0] += 2
    inputs[TEST.snapshot == 5, 3] = np.nan
    drifted = forest.drifted(replace(TEST, inputs=inputs), TEST.snapshot)
    assert np.argwhere(drifted).tolist() == [[2, 0], [5, 3]]


def test_a_stored_forest_gives_the_same_scores(forest):
    loaded = RiskModel.from_bytes(forest.to_bytes())
    assert (loaded.log_odds(TEST) == forest.log_odds(TEST)).all()
    assert loaded.digest() == forest.digest()


def test_anything_but_an_intact_forest_is_refused(forest):
    pickled = io.BytesIO()
    np.savez(pickled, centre=np.array([{}], object))
    looping = replace(forest, trees=replace(forest.trees, left=0 * forest.trees.left))
    stray = replace(forest, trees=replace(forest.trees, feature=forest.trees.feature + 5))
    whole = forest.to_bytes()
    flipped = whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]
    damaged = [b"", b"text", whole[:-100], flipped, pickled.getvalue()]
    for stored in [*damaged, looping.to_bytes(), stray.to_bytes()]:
        with pytest.raises(ValueError):
            RiskModel.from_bytes(stored)
