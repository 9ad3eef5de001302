import io
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from stillhere.tasks.models.risk import archive, blend
from stillhere.tasks.models.risk.cases import Examples
from stillhere.tasks.models.risk.drift import TopicRanges
from stillhere.tasks.models.risk.forest import random_forest
from stillhere.tasks.models.risk.level import at_level, group_effects
from stillhere.tasks.models.risk.model import Blend, Design, RiskModel
from stillhere.tasks.models.risk.regression import Regression
from stillhere.tasks.models.risk.trees import Trees

NONE_NEW = np.zeros(5, bool)
DESIGN = Design(np.zeros(5), NONE_NEW, (1.0, 0.4), np.array([0]), np.ones(1), 30, 5, seed=0)


def simulated(seed, rows=4000, interaction=1.5, starter=(1, 0, 0, 0, 0)):
    """Input 0 is a trend, 1 and 2 matter only together, 3 is noise and 4 is always missing."""
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(rows, 5))
    inputs[:, 4] = np.nan
    course = np.arange(rows) % 8
    together = interaction * np.sign(inputs[:, 1] * inputs[:, 2])
    failed = 1.0 * (random.random(rows) < expit(inputs[:, 0] + together + (course < 4) - 0.5))
    groups = np.column_stack([np.full(rows, "site"), np.where(course < 4, "hard", "easy")])
    added = np.nan_to_num(inputs) * starter
    return Examples(inputs, added, np.zeros(rows), groups, course, failed, np.ones(rows))


TRAIN, TEST = simulated(0), simulated(1)


@pytest.fixture(scope="module")
def model():
    return RiskModel.fit(TRAIN, DESIGN)


def best(parts, tested, admit_forest):
    return blend.best(blend.by_evidence(parts, tested), parts, tested, admit_forest)


def refined(examples, is_new=NONE_NEW):
    return Regression.fit(examples, DESIGN.signs, is_new, DESIGN.group_spreads)


@pytest.mark.parametrize("failed", [TRAIN.outcome > 0, TRAIN.outcome > 1, TRAIN.outcome < 2])
def test_the_arrays_predict_what_scikit_learn_does_even_if_all_ended_alike(failed):
    peer = random_forest(TRAIN.inputs[:, :4], failed, seed=0, leaf=5, trees=5)
    trees, unseen = Trees.of(peer), TEST.inputs[:, :4]
    predicted = trees.baseline + trees.contributions(unseen).sum(axis=1)
    assert predicted == pytest.approx(peer.predict(unseen), abs=1e-12)


def test_the_forest_votes_as_scikit_learns_classifier_does():
    inputs, failed = TRAIN.inputs[:2000, :4], TRAIN.outcome[:2000] > 0
    peer = RandomForestClassifier(20, min_samples_leaf=50, random_state=0).fit(inputs, failed)
    ours = random_forest(inputs, failed, seed=0, leaf=50, trees=20)
    assert ours.predict(inputs) == pytest.approx(peer.predict_proba(inputs)[:, 1], abs=0.02)


def test_a_few_students_leave_the_starter_alone_and_many_mend_it():
    wrong = (0, 0, 0, 1, 0)
    few, many = (refined(simulated(0, rows, 0, wrong)).corrections for rows in (40, 8000))
    assert np.abs(few).max() < 0.01
    assert many == pytest.approx([1, 0, 0, -1, 0], abs=0.2)


def test_an_input_that_the_starter_does_not_know_is_learned_sooner():
    examples = simulated(0, 800, 0, starter=0)
    known, new = (refined(examples, NONE_NEW | is_new).corrections[0] for is_new in (False, True))
    assert new > 2 * known > 0


def test_a_new_module_lies_between_a_hard_and_an_easy_one(model):
    easy, new, hard = (
        model.regression.base(replace(TEST, groups=np.tile(["site", name], (4000, 1))))[0]
        for name in ("easy", "new", "hard")
    )
    assert easy + 0.2 < new < hard - 0.2


def test_an_input_that_training_never_had_changes_nothing(model):
    present = replace(TEST, inputs=np.nan_to_num(TEST.inputs, nan=7))
    assert (model.opinions(present).parts == model.opinions(TEST).parts).all()


def test_the_forest_is_let_in_for_an_interaction_and_kept_out_of_a_trend(model):
    parts = model.opinions(TEST).parts
    weights = best(parts, TEST, admit_forest=True)
    gain = roc_auc_score(TEST.outcome, parts @ weights) - roc_auc_score(TEST.outcome, parts[:, 0])
    assert weights[blend.FOREST] > 0.5
    assert gain > 0.03
    assert best(parts, TEST, admit_forest=False)[blend.FOREST] == 0
    assert model.importances[:3].min() > model.importances[3] > model.importances[4] == 0

    trend = simulated(3, interaction=0)
    parts = RiskModel.fit(simulated(2, interaction=0), DESIGN).opinions(trend).parts
    assert best(parts, trend, admit_forest=True)[blend.FOREST] == 0


@pytest.mark.parametrize(("students", "allowed"), [(60, 0.5), (150, 0.35), (600, 0.1)])
def test_the_blend_follows_the_better_of_the_regression_and_a_baseline(students, allowed):
    """The worse one is the truth seen through noise. A test at 95% would seldom tell them apart."""

    def parts(cases, better):
        truth, error, other = cases.inputs[:, [0, 3, 1]].T
        columns = [0.8 * truth + 0.6 * error, 0 * truth] * 2 + [other]
        columns[better] = truth
        columns[3] = columns[blend.REGRESSION]
        return np.column_stack(columns)

    unseen = simulated(99, 4000, interaction=0)
    for better in (blend.REGRESSION, blend.FIRST_BASELINE):
        aurocs = [roc_auc_score(unseen.outcome, parts(unseen, better)[:, k]) for k in (0, 2)]
        reached = []
        for seed in range(10):
            past = simulated(seed, students, interaction=0)
            weights = best(parts(past, better), past, admit_forest=False)
            assert weights[[1, 3]].tolist() == [0, 0]
            reached.append(roc_auc_score(unseen.outcome, parts(unseen, better) @ weights))
        assert max(aurocs) - np.mean(reached) < allowed * np.ptp(aurocs)


def test_in_a_class_with_no_data_for_a_rule_the_regression_takes_its_weight():
    model = RiskModel.fit(TRAIN, DESIGN._replace(baselines=np.array([3])))
    inputs = TEST.inputs.copy()
    inputs[TEST.classes == 0, 3] = np.nan
    opinions, on_the_rule = model.opinions(replace(TEST, inputs=inputs)), Blend(np.eye(3)[2], 0)
    added = opinions.contributions(on_the_rule)
    assert added.sum(axis=1) == pytest.approx(opinions.log_odds(on_the_rule) - opinions.base)
    assert (added == opinions.regression_contributions)[TEST.classes == 0].all()
    assert not added[TEST.classes > 0, :3].any()


def test_calibration_undoes_overconfidence_and_ignores_a_shift():
    tested = simulated(5, 20_000, interaction=0)
    parts = 2 * tested.inputs[:, :1] + 1
    assert blend.stretched(np.ones(1), parts, tested) == pytest.approx([0.5], abs=0.02)


def test_a_blend_keeps_the_expected_failures_and_its_contributions_add_up(model):
    opinions = model.opinions(TRAIN)
    blended = opinions.blend(np.array([1.7, 0, 0.3]), TRAIN.weight)
    log_odds = opinions.log_odds(blended)
    assert expit(log_odds).sum() == pytest.approx(TRAIN.outcome.sum(), abs=1)
    assert np.ptp(log_odds - opinions.base - opinions.contributions(blended).sum(axis=1)) < 1e-12


def test_a_large_class_is_held_to_its_level_and_a_tiny_one_is_not():
    scores = np.random.default_rng(0).exponential(size=2000) + 2
    assert expit(at_level(scores, logit(0.2))).mean() == pytest.approx(0.2, abs=0.005)
    assert expit(at_level(scores[:2], logit(0.2))).min() > 0.6


def test_a_modules_level_follows_its_own_results_as_far_as_it_has_any():
    groups = np.array([["site", name] for name in ["usual"] * 20 + ["hard"] * 4 + ["tiny"]])
    students = np.array([100.0] * 24 + [2])
    failed = np.array([20.0] * 20 + [50] * 4 + [2])
    effects = group_effects(students, failed, groups, (1.0, 0.4), assumed=0.0)
    shares = [expit(effects["site"] + effects[name]) for name in ("usual", "hard", "tiny")]
    assert shares == pytest.approx([0.2, 0.5, 0.42], abs=0.03)


def test_a_class_is_in_doubt_only_if_a_weighty_topic_moves_or_vanishes():
    added, present = TRAIN.inputs[:, :2] * [1, 0.05], np.ones((4000, 2), bool)
    ranges = TopicRanges.around(added, present, TRAIN.classes)
    assert not ranges.far(added[:200]).any()
    assert ranges.far((TRAIN.inputs[:200, :2] + 2) * [1, 0.05]).tolist() == [True, False]
    assert ranges.absent(~present[:200]).tolist() == [True, False]
    assert not ranges.absent(~present[:5]).any()


def test_a_stored_model_gives_the_same_scores(model):
    loaded = archive.from_bytes(RiskModel, archive.to_bytes(model))
    assert (loaded.opinions(TEST).parts == model.opinions(TEST).parts).all()


def test_anything_but_an_intact_model_is_refused(model):
    pickled = io.BytesIO()
    np.savez(pickled, **{".regression.scale.centre": np.array([{}], object)})
    whole = archive.to_bytes(model)
    flipped = whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]
    for stored in (b"", b"text", whole[:-100], flipped, pickled.getvalue()):
        with pytest.raises(ValueError):
            archive.from_bytes(RiskModel, stored)
    for change in ({"left": 0 * model.trees.left}, {"feature": model.trees.feature + 5}):
        with pytest.raises(ValueError):
            replace(model.trees, **change).check(5)
