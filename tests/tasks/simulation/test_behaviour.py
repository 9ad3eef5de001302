"""The demo's students behave like the paper's, and their results follow from it only in part."""

from dataclasses import replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from stillhere.tasks.simulation import DEMO, LARGE, simulate
from stillhere.tasks.simulation.roster import draw_courses

START = date(2023, 2, 20)
KEY = ["course_id", "student_id"]


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    """The demo's first term."""
    return simulate(tmp_path_factory.mktemp("demo"), DEMO, date(2023, 6, 25), "parquet")


@pytest.fixture(scope="module")
def clicks(truth):
    return truth.clicks.with_columns(day=(pl.col("date") - START).dt.total_days())


@pytest.mark.thorough
def test_the_largest_course_has_the_papers_shape(truth, clicks):
    per_day = clicks.filter(course_id="MATH101-23S1")["clicks"]
    assert truth.enrolments.filter(course_id="MATH101-23S1").height == 570
    assert per_day.median() == pytest.approx(20, abs=1)
    assert per_day.mean() == pytest.approx(53, abs=2)
    assert per_day.max() > 1000


@pytest.mark.thorough
def test_weekends_and_the_break_are_quiet_and_deadlines_are_busy(clicks):
    def active(*days):
        return clicks.filter(pl.col("day").is_in(days)).height / len(days)

    assert 0 < active(5, 6, 12, 13) < 0.7 * active(1, 2, 8, 9)
    assert 0 < active(*range(42, 56)) < 0.35 * active(*range(14))
    assert active(32) > 2 * active(25)


@pytest.mark.thorough
def test_some_students_come_back_after_weeks_of_silence(clicks):
    after_the_break = clicks.filter(pl.col("day") >= 56).sort("day")
    returned = after_the_break.filter(pl.col("day").diff().over(KEY) > 21)
    assert returned.height > 20


@pytest.mark.thorough
def test_behaviour_predicts_failure_well_but_not_perfectly(truth, clicks):
    activity = (
        clicks.filter(pl.col("day").is_between(0, 69))
        .group_by(KEY)
        .agg(frequency=pl.len(), recency=pl.col("day").max())
    )
    moodle = truth.config.parent / "exports/moodle"
    items = pl.read_parquet(moodle / "mdl_grade_items.parquet", columns=["id", "courseid"])
    users = pl.read_parquet(moodle / "mdl_user.parquet", columns=["id", "idnumber"])
    day_70 = datetime(2023, 5, 1, tzinfo=ZoneInfo("Pacific/Auckland")).timestamp()
    marks = (
        pl.read_parquet(moodle / "mdl_grade_grades_history.parquet")
        .filter(pl.col("source") == "aggregation", pl.col("timemodified") < day_70)
        .join(items, left_on="itemid", right_on="id")
        .join(users, left_on="userid", right_on="id")
        .filter(courseid=2)
        .group_by(student_id="idnumber")
        .agg(pl.col("finalgrade").max())
    )
    students = (
        truth.enrolments.filter(course_id="MATH101-23S1", account="ordinary")
        .filter(pl.col("withdrawn_on").fill_null(date.max) > date(2023, 4, 30))
        .join(activity, on=KEY, how="left")
        .join(marks, on="student_id", how="left")
    )
    inputs = students.select("frequency", "recency", "finalgrade").fill_null(0).to_numpy()
    failed = (students["outcome"] != "passed").to_numpy()
    risk = LogisticRegression(max_iter=1000).fit(inputs, failed).decision_function(inputs)
    assert 0.15 < failed.mean() < 0.35
    assert 0.75 < roc_auc_score(failed, risk) < 0.87


def test_the_large_university_has_751_courses_in_each_of_five_terms():
    courses = draw_courses(LARGE)
    assert courses["course_id"].n_unique() == 5 * 751
    assert courses["term"].unique().sort().to_list() == ["22S1", "22S2", "23S1", "23S2", "24S1"]


@pytest.mark.parametrize("change", [{"modules": 4}, {"students": 100}])
def test_an_impossible_university_is_refused(change):
    with pytest.raises(ValueError, match="needs"):
        replace(DEMO, **change)
