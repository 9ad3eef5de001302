import shutil
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars import col
from polars.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from stillhere.tasks.features.cohort import outcomes
from stillhere.tasks.models.risk.metrics import calibration_error
from stillhere.tasks.scoring import deadlines, risk, withdrawal
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.risk.past import Past, sample_courses
from stillhere.tasks.scoring.students import _cached, student_features
from support.oulad import AS_OF
from support.project import opened, rows
from support.risk import scores, tonight, with_risk

FIRST_TERM = date(2013, 11, 18)
EVIDENCE = (
    "model_cards",
    "model_metrics",
    "model_calibration",
    "feature_importance",
    "fairness_audit",
    "result_groups",
    "feature_correlations",
)


@pytest.fixture(scope="module")
def before(scored_project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "project"
    with opened(shutil.copytree(scored_project, folder, symlinks=True)) as ctx:
        return scores(ctx)


@pytest.fixture
def trained(scored_project, tmp_path):
    with opened(shutil.copytree(scored_project, tmp_path / "project", symlinks=True)) as ctx:
        yield ctx


def with_outcomes(ctx, scored):
    ends = outcomes(ctx.db, scored["course_id"].unique(), date(2016, 1, 1))
    return scored.join(ends, ENROLMENT)


def beats_silence(ctx, scored, as_of=AS_OF):
    ended = with_outcomes(ctx, scored.join(tonight(ctx, as_of), ENROLMENT))
    silence = roc_auc_score(ended["failed"], ended["days_since_active"])
    return roc_auc_score(ended["failed"], ended["p_fail"]) > silence


def messages(ctx, check):
    return [finding for finding in ctx.findings if finding.check_name == check]


def table(ctx, name):
    """Without the audit of the lists, which is no model's."""
    found = ctx.db.connection.sql(f"FROM published.{name} ORDER BY ALL").pl()
    return found.remove(model_version="outreach") if name == "fairness_audit" else found


def test_the_model_foresees_failure(trained, before):
    assert not before["level_assumed"].any() and not before["ranks_only"].any()
    assert beats_silence(trained, before)


@pytest.mark.thorough
def test_a_setting_lets_the_forest_rank(trained, before):
    scored = scores(with_risk(trained, trees=5, rank_by="forest"))
    assert set(scored["method"]) == {"forest"}
    assert scored["p_fail"].equals(before["p_fail_forest"])
    assert scored["reasons"].list.len().max() > 0
    assert beats_silence(trained, scored)
    importance = table(trained, "feature_importance").filter(kind="impurity", feature="p_alive")
    assert importance["importance"].min() > 0


@pytest.mark.thorough
def test_where_a_count_is_clearly_better_the_score_leans_on_it_and_says_so(small):
    rows(
        small,
        """UPDATE enrolments SET passed = clicks > usual
        FROM (
            SELECT course_id, student_id, sum(clicks) AS clicks,
                median(sum(clicks)) OVER (PARTITION BY course_id) AS usual
            FROM daily_activity JOIN courses USING (course_id)
            WHERE date - start_date BETWEEN 0 AND 48 GROUP BY 1, 2
        ) AS counts
        WHERE passed IS NOT NULL AND state = 'enrolled'
            AND counts.student_id = enrolments.student_id""",
    )
    (method,) = scores(with_risk(small, trees=5))["method"].unique()
    assert "clicks" in method.split("+")
    assert "counting clicks" in table(small, "model_cards")["card"].item()


@pytest.mark.thorough
def test_rounding_errors_in_the_features_move_no_score(
    trained, tmp_path, small_project, monkeypatch
):
    def night(ctx):
        students = tonight(ctx)
        return [
            risk.score(ctx, students).drop("reasons"),
            deadlines.score(ctx, students),
            withdrawal.forecast(ctx, [AS_OF], students),
        ]

    def disturbed(*given):
        rows, random = _cached(*given), np.random.default_rng(0)
        floats = rows.select(col(pl.Float64)).drop("progress")
        return rows.with_columns(c + random.uniform(-1e-13, 1e-13, len(c)) for c in floats)

    exact = night(trained)
    monkeypatch.setattr("stillhere.tasks.scoring.students._cached", disturbed)
    with opened(shutil.copytree(small_project, tmp_path / "disturbed")) as untrained:
        for before, after in zip(exact, night(untrained), strict=True):
            assert_frame_equal(before, after, rel_tol=0, abs_tol=1e-9)


def test_a_version_is_published_with_its_evidence(trained, before):
    for name in EVIDENCE:
        assert set(table(trained, name)["model_version"]) == set(before["model_version"]), name
    (card,) = table(trained, "model_cards").iter_rows(named=True)
    assert card["training_courses"] == ["AAA-2013J", "AAA-2014B", "BBB-2013J", "BBB-2014B"]
    assert (card["as_of"], card["validation"]) == (date(2014, 5, 23), "out of time")
    importance = table(trained, "feature_importance").filter(kind="paper_impurity")
    ranked = importance.sort("importance")["feature"].to_list()
    assert set(ranked[:2]) == {"age", "gender"}


def test_the_next_night_trains_nothing(trained, before, monkeypatch):
    monkeypatch.delattr("stillhere.tasks.scoring.risk.training._job")
    assert_frame_equal(scores(trained), before, check_exact=True)
    later = scores(trained, AS_OF + timedelta(1))
    assert set(later["model_version"]) == set(before["model_version"])


@pytest.mark.thorough
def test_a_model_that_cannot_be_loaded_is_trained_again(trained, before):
    evidence = [table(trained, name) for name in EVIDENCE]
    rows(trained, "UPDATE cache.risk_models SET arrays = 'damaged'")
    shuffled = tonight(trained).sample(fraction=1, shuffle=True, seed=0)
    assert_frame_equal(risk.score(trained, shuffled), before, check_exact=True)
    for name, first in zip(EVIDENCE, evidence, strict=True):
        assert_frame_equal(table(trained, name), first, check_exact=True)


@pytest.mark.thorough
def test_a_protected_attribute_changes_the_audit_and_no_score(trained, before):
    rows(trained, "UPDATE protected_attributes SET value = 'X' WHERE attribute = 'gender'")
    assert_frame_equal(scores(trained), before, check_exact=True)
    assert set(table(trained, "fairness_audit").filter(attribute="gender")["group_name"]) == {"X"}


@pytest.mark.thorough
def test_an_earlier_date_gets_the_model_that_it_would_have_had(trained):
    (version,) = scores(trained, date(2014, 3, 21))["model_version"].unique()
    card = table(trained, "model_cards").filter(model_version=version).row(0, named=True)
    assert card["training_courses"] == ["AAA-2013J", "BBB-2013J"]
    assert card["validation"] == "cross-validated"
    assert "flatters" in card["card"]


@pytest.mark.thorough
def test_a_class_whose_work_all_vanishes_is_named_and_one_with_odd_credits_is_not(trained):
    students = tonight(with_risk(trained, trees=5, rank_by="regression"))
    risk.score(trained, students.with_columns(credits=15))
    assert not messages(trained, "input_drift")
    lost = col("missed_share", "missed_weight_share", "missed_uptake", "work_behind")
    risk.score(trained, students.with_columns(pl.when(course_id="AAA-2014J").then(lost)))
    (finding,) = messages(trained, "input_drift")
    assert (finding.course_id, finding.status) == ("BBB-2014J", "warning")
    assert "BBB-2014J is in doubt" in finding.message
    assert "no data on missed work" in finding.message


@pytest.mark.parametrize(
    ("stated", "status"),
    [({}, "warning"), ({"pass_rate": 0.5}, "info"), ({"pass_rate": 0.75}, "info")],
)
def test_with_no_history_the_starter_scores_at_a_level_said_to_be_assumed(small, stated, status):
    scored = scores(with_risk(small, **stated), FIRST_TERM)
    assert set(scored["method"]) == {"starter"}
    assert scored["p_fail_forest"].count() == scored["model_version"].count() == 0
    assert scored["p_fail"].mean() == pytest.approx(1 - stated.get("pass_rate", 0.75), abs=0.02)
    assert scored["level_assumed"].all()
    assert set(scored["ranks_only"]) == {not stated}
    assert [finding.status for finding in messages(small, "risk.level")] == [status]
    assert scored.top_k(10, by="p_fail")["reasons"].list.len().min() > 0
    assert beats_silence(small, scored, FIRST_TERM)


@pytest.mark.thorough
def test_past_results_with_no_logs_set_each_modules_level(small):
    rows(small, "UPDATE courses SET logs_complete = false WHERE start_date < '2014-10-01'")
    rows(
        small,
        "UPDATE enrolments SET passed = false "
        "WHERE course_id LIKE 'AAA%' AND passed AND student_id::INT % 2 = 0",
    )
    scored = scores(small)
    assert set(scored["method"]) == {"starter"}
    assert not scored["level_assumed"].any() and not messages(small, "risk.level")
    ended = with_outcomes(
        small, tonight(small, FIRST_TERM).vstack(tonight(small, date(2014, 3, 21)))
    )
    for module, course in zip(["AAA", "BBB"], scored.partition_by("course_id"), strict=True):
        share = ended.filter(module=module)["failed"].mean()
        assert course["p_fail"].mean() == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize("outcome", ["passed", "NOT passed"])
def test_nothing_is_learnt_from_one_outcome(small, outcome):
    rows(
        small,
        "DELETE FROM enrolments WHERE course_id NOT LIKE '%2014J' "
        "AND (course_id, student_id) IN "
        f"(SELECT (course_id, student_id) FROM enrolments WHERE {outcome})",
    )
    assert scores(small).select("method", "level_assumed").unique().rows() == [("starter", True)]


@pytest.mark.thorough
@pytest.mark.parametrize("kept", ["student_id::INT % 10000 < 2", "student_id::INT % 10000 < 9"])
def test_a_tiny_history_keeps_the_starters_order(small, kept):
    past = "course_id NOT LIKE '%2014J'"
    rows(
        small,
        f"DELETE FROM enrolments WHERE {past} "
        f"AND student_id NOT IN (SELECT student_id FROM enrolments WHERE {kept})",
    )
    refined = scores(with_risk(small, trees=5))
    assert set(refined["method"]) == {"regression"}
    assert refined["p_fail_forest"].is_between(0, 1, "none").all()
    assert table(small, "model_cards")["validation"].to_list() == ["untested"]
    rows(small, f"DELETE FROM enrolments WHERE {past}")
    both = refined.join(scores(small), ENROLMENT).group_by("course_id")
    assert both.agg(pl.corr("p_fail", "p_fail_right", method="spearman"))["p_fail"].min() > 0.99


@pytest.mark.thorough
def test_logs_alone_are_enough(small):
    rows(small, "DELETE FROM assessments; DELETE FROM submissions; DELETE FROM marks")
    rows(small, "UPDATE enrolments SET credits = NULL, education_level = NULL")
    scored = scores(with_risk(small, trees=5))
    assert beats_silence(small, scored)
    assert not scored["reasons"].list.join(" ").str.contains("mark|of work").any()


@pytest.mark.thorough
def test_outstanding_results_are_not_failures(small):
    def failing():
        past = Past.known_by(small, AS_OF)
        features = student_features(small, past.weeks_at(4))
        known = past.students_at(small, 4, features).drop_nulls("failed")
        return len(known), (known["weight"] * known["failed"]).sum() / known["weight"].sum()

    students, share = failing()
    rows(
        small,
        "UPDATE enrolments SET passed = NULL WHERE state = 'enrolled' AND student_id::INT % 5 < 2",
    )
    fewer, estimated = failing()
    assert fewer < 0.75 * students
    assert estimated == pytest.approx(share, abs=0.025)


def test_a_large_history_is_sampled_by_whole_courses_and_leans_to_recent_ones():
    ends = [date(2020 + number % 4, 6, 1) for number in range(2000)]
    courses = pl.DataFrame({"course_id": map(str, range(2000)), "end_date": ends, "students": 50})
    sample = sample_courses(courses, 10_000)
    assert sample["students"].sum() == 10_000
    assert sample["end_date"].value_counts().sort("end_date")["count"].is_sorted()
    assert_frame_equal(sample_courses(courses.reverse(), 10_000), sample)


def test_no_students_get_no_rows(small):
    assert scores(small, date(2010, 1, 1)).is_empty()


def test_on_real_data_it_is_accurate_and_calibrated_and_says_why(scored_oulad):
    ended = with_outcomes(scored_oulad, scores(scored_oulad)).sort("p_fail", descending=True)
    assert len(ended) == 6166
    assert roc_auc_score(ended["failed"], ended["p_fail"]) >= 0.78
    assert calibration_error(ended["p_fail"].to_numpy(), ended["failed"].to_numpy()) <= 0.04
    assert ended["failed"].head(len(ended) // 10).mean() >= 0.92
    assert ended["failed"].head(300).mean() >= 0.9
    assert ended["reasons"].head(300).list.len().is_between(1, 3).all()
    assert ended.filter(col("p_fail") < 0.2)["reasons"].list.len().max() == 0
