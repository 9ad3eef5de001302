from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from stillhere.tasks.scoring.metrics.comparison import calibration, compare, warnings
from stillhere.tasks.scoring.metrics.exploration import result_groups
from stillhere.tasks.scoring.metrics.fairness import audit

RANDOM = np.random.default_rng(0)
P_FAIL = RANDOM.random(400)
SCORED = pl.DataFrame(
    {
        "course_id": np.repeat(["A", "B"], [100, 300]),
        "student_id": np.arange(400).astype(str),
        "failed": RANDOM.random(400) < P_FAIL,
        "as_of": date(2024, 3, 1),
        "risk_p_fail": P_FAIL,
        "risk_days_since_active": RANDOM.integers(0, 20, 400),
    }
)


def figures(metrics, scorer):
    return dict(metrics.filter(scorer=scorer).select("metric", "value").rows())


def groups(attribute, **sizes):
    names = np.repeat(list(sizes), list(sizes.values()))
    members = SCORED.select("course_id", "student_id").head(len(names))
    return members.with_columns(attribute=pl.lit(attribute), group_name=names)


def test_the_figures_agree_with_scikit_learn():
    found, failed = figures(compare(SCORED, 0.6), "p_fail"), SCORED["failed"].to_numpy()
    by_course = [
        roc_auc_score(failed[part], P_FAIL[part]) for part in (slice(100), slice(100, 400))
    ]
    expected = {
        "auroc_within_courses": np.average(by_course, weights=[1, 3]),
        "precision_flagged": precision_score(failed, P_FAIL >= 0.6),
        "recall_flagged": recall_score(failed, P_FAIL >= 0.6),
        "precision_top_10": failed[np.argsort(-P_FAIL)[:40]].mean(),
    }
    assert {metric: found[metric] for metric in expected} == pytest.approx(expected)


def test_seeing_the_same_students_every_week_narrows_no_interval():
    weeks = pl.concat(SCORED.with_columns(as_of=date(2024, 3, day)) for day in (1, 8, 15))
    assert_frame_equal(compare(weeks, 0.5), compare(SCORED, 0.5), abs_tol=1e-3)
    assert_frame_equal(calibration(weeks), calibration(SCORED))


def test_each_week_has_its_own_riskiest_tenth():
    failed = SCORED["failed"].to_numpy()
    sure = SCORED.with_columns(as_of=date(2024, 5, 1), risk_p_fail=failed.astype(float))
    found = figures(compare(pl.concat([SCORED, sure]), 0.5), "p_fail")
    early = failed[np.argsort(-P_FAIL)[:40]].mean()
    assert early < found["precision_top_10"] == pytest.approx((early + 1) / 2)
    assert found["share_failed"] == pytest.approx(failed.mean())


def test_a_class_that_all_passed_has_no_figures():
    assert compare(SCORED.filter(failed=False), 0.5).is_empty()


def test_warning_runs_from_the_first_flag_to_the_withdrawal():
    weekly = SCORED.head(6).with_columns(
        student_id=pl.Series(list("aaabbb")),
        as_of=pl.Series([date(2024, 3, day) for day in (1, 8, 15)] * 2),
        risk_p_fail=pl.Series([0.1, 0.7, 0.9, 0.1, 0.2, 0.3]),
        state=pl.lit("withdrawn"),
        withdrawn_on=date(2024, 3, 20),
    )
    assert figures(warnings(weekly, 0.5), "p_fail") == {"share_warned": 0.5, "days_of_warning": 12}


def test_a_band_of_calibration_holds_at_least_ten():
    assert calibration(SCORED.head(35))["students"].to_list() == [12, 12, 11]
    assert calibration(SCORED.head(9)).is_empty()


def test_the_audit_finds_a_group_whose_failures_are_missed():
    overlooked = SCORED.with_columns(risk_p_fail=P_FAIL * np.repeat([0.4, 1], 200))
    found = audit(overlooked, groups("gender", F=200, M=200), 0.5)
    found = found.rows_by_key(["group_name", "metric"], named=True, unique=True)
    assert found["F", "miss_rate"]["low"] > found["M", "miss_rate"]["high"]
    assert found["F", "calibration_gap"]["high"] < found["M", "calibration_gap"]["low"] < 0


def test_no_figure_rests_on_fewer_than_ten_people():
    ages = groups("age", **{"20-24": 12, "55+": 9, "Under 20": 100})
    found = audit(SCORED, ages, 0.5)
    assert set(found["group_name"]) == {"20-24", "Under 20"}
    assert set(found.filter(metric="miss_rate")["group_name"]) == {"Under 20"}
    three_people = pl.concat(SCORED.head(3).with_columns(course_id=pl.lit(c)) for c in "ABCD")
    their_ages = three_people.select("course_id", "student_id", attribute=0, group_name=0)
    assert audit(three_people, their_ages, 0.5).is_empty()

    students = SCORED.with_columns(
        as_of=date(2024, 3, 1), clicks=pl.int_range(400), state=pl.lit("enrolled"), gpa=1.0
    )
    by_age = result_groups(students, ages).filter(dimension="age")
    assert by_age.sort("position")["group_name"].to_list() == ["Under 20", "20-24"]
