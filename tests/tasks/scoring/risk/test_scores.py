import shutil
from datetime import date, timedelta

import polars as pl
import pytest
from polars import col
from polars.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from stillhere.tasks.features.cohort import outcomes
from stillhere.tasks.models.risk.metrics import calibration_error
from stillhere.tasks.scoring import risk
from stillhere.tasks.scoring.risk.past import ENROLMENT, Past, sample_courses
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
def first_night(small_project, tmp_path_factory):
    folder = shutil.copytree(small_project, tmp_path_factory.mktemp("trained") / "project")
    with opened(folder) as ctx:
        return folder, scores(with_risk(ctx, trees=5))


@pytest.fixture
def before(first_night):
    return first_night[1]


@pytest.fixture
def trained(first_night, tmp_path):
    with opened(shutil.copytree(first_night[0], tmp_path / "project")) as ctx:
        yield with_risk(ctx, trees=5)


def with_outcomes(ctx, scored):
    ends = outcomes(ctx.db, scored["course_id"].unique(), date(2016, 1, 1))
    return scored.join(ends, ENROLMENT)


def beats_silence(ctx, scored, as_of=AS_OF):
    ended = with_outcomes(ctx, scored.join(tonight(ctx, as_of), ENROLMENT))
    silence = roc_auc_score(ended["failed"], ended["days_since_active"])
    return roc_auc_score(ended["failed"], -ended["risk_rank"]) > silence


def table(ctx, name):
    return ctx.db.connection.sql(f"FROM published.{name} ORDER BY ALL").pl()


def test_the_forest_ranks_each_course_and_foresees_failure(trained, before):
    assert set(before["method"]) == {"forest"}
    for course in before.sort("risk_rank").partition_by("course_id"):
        assert course["risk_rank"].to_list() == list(range(1, len(course) + 1))
        assert course["p_fail"].is_sorted(descending=True)
    assert beats_silence(trained, before)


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
    monkeypatch.delattr("stillhere.tasks.scoring.risk.store.train")
    assert_frame_equal(scores(trained), before, check_exact=True)
    later = scores(trained, AS_OF + timedelta(1))
    assert set(later["model_version"]) == set(before["model_version"])


def test_a_forest_that_cannot_be_loaded_is_trained_again(trained, before):
    evidence = [table(trained, name) for name in EVIDENCE]
    rows(trained, "UPDATE forests SET arrays = 'damaged'")
    shuffled = tonight(trained).sample(fraction=1, shuffle=True, seed=0)
    assert_frame_equal(risk.score(trained, AS_OF, shuffled), before, check_exact=True)
    for name, first in zip(EVIDENCE, evidence, strict=True):
        assert_frame_equal(table(trained, name), first, check_exact=True)


def test_a_protected_attribute_changes_the_audit_and_no_score(trained, before):
    rows(trained, "UPDATE protected_attributes SET value = 'X' WHERE attribute = 'gender'")
    assert_frame_equal(scores(trained), before, check_exact=True)
    assert set(table(trained, "fairness_audit").filter(attribute="gender")["group_name"]) == {"X"}


def test_an_earlier_date_gets_the_model_that_it_would_have_had(trained):
    (version,) = scores(trained, date(2014, 3, 21))["model_version"].unique()
    card = table(trained, "model_cards").filter(model_version=version).row(0, named=True)
    assert card["training_courses"] == ["AAA-2013J", "BBB-2013J"]
    assert card["validation"] == "cross-validated"
    assert "flatters" in card["card"]


def test_a_class_whose_marks_vanish_is_reported(trained):
    students = tonight(trained)
    risk.score(trained, AS_OF, students)
    assert not [finding for finding in trained.findings if finding.check_name == "input_drift"]
    unmarked = pl.when(course_id="AAA-2014J").then("mean_gap")
    risk.score(trained, AS_OF, students.with_columns(unmarked))
    (finding,) = [finding for finding in trained.findings if finding.check_name == "input_drift"]
    assert (finding.course_id, finding.status) == ("BBB-2014J", "warning")
    assert "Average mark" in finding.message


@pytest.mark.parametrize(("as_of", "least"), [(FIRST_TERM, 20), (AS_OF, 400)])
def test_with_no_history_or_too_little_the_rule_ranks(small, as_of, least):
    scored = scores(with_risk(small, min_outcomes=least), as_of)
    assert set(scored["method"]) == {"cold_start"}
    assert scored["p_fail"].count() == scored["model_version"].count() == 0
    assert beats_silence(small, scored, as_of)


def test_with_no_work_due_the_rule_still_uses_its_whole_scale(small):
    rows(small, "DELETE FROM assessments")
    assert 0.8 < scores(small, FIRST_TERM)["risk_score"].max() <= 1


def test_logs_alone_are_enough(small):
    rows(small, "DELETE FROM assessments; DELETE FROM submissions; DELETE FROM marks")
    rows(small, "UPDATE enrolments SET credits = NULL, education_level = NULL")
    scored = scores(with_risk(small, trees=5))
    assert set(scored["method"]) == {"forest"}
    assert beats_silence(small, scored)
    assert not scored["reasons"].list.join(" ").str.contains("mark|of work").any()


def test_outstanding_results_are_not_failures(small):
    def failing():
        known = Past.known_by(small, AS_OF).students_at(small, 4).drop_nulls("failed")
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


def test_on_real_data_it_is_accurate_and_calibrated_and_says_why(oulad):
    ended = with_outcomes(oulad, scores(oulad)).sort("p_fail", descending=True)
    assert len(ended) == 6166
    assert roc_auc_score(ended["failed"], ended["p_fail"]) >= 0.78
    assert calibration_error(ended["p_fail"].to_numpy(), ended["failed"].to_numpy()) <= 0.04
    assert ended["failed"].head(len(ended) // 10).mean() >= 0.92
    assert ended["failed"].head(300).mean() >= 0.9
    assert ended["reasons"].head(300).list.len().is_between(1, 3).all()
    assert ended.filter(col("p_fail") < 0.2)["reasons"].list.len().max() == 0


@pytest.mark.parametrize("duration", [28, 49, 112])
def test_on_real_data_the_rule_beats_days_since_active(oulad, duration):
    as_of = date(2013, 2, 1) + timedelta(duration - 1)
    courses = scores(oulad, as_of).partition_by("course_id")
    assert [beats_silence(oulad, course, as_of) for course in courses] == [True, True]
