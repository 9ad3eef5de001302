import shutil

import numpy as np
import polars as pl
import pytest

from stillhere.tasks.features import catalogue
from stillhere.tasks.features.catalogue import COLUMN
from stillhere.tasks.scoring.risk.reasons import reasons
from support.project import opened
from support.risk import tonight

USUAL = {
    "first_day": 0,
    "frequency": 30,
    "days_since_active": 2,
    "active_days_14d": 8,
    "forum_clicks": 50,
    "work_due": 2,
    "work_missed": 0,
    "required_uptake": 0.0,
    "marks_are_released": True,
    "mean_score": 0.7,
    "mean_gap": 0.0,
    "has_paused": False,
    "p_fail": 0.3,
}
NEVER_CAME = {"frequency": 0, "days_since_active": 49, "active_days_14d": 0, "forum_clicks": 0}


@pytest.fixture(scope="module")
def classmates(scored_project, tmp_path_factory):
    """Nine identical students, at T = 49."""
    folder = shutil.copytree(
        scored_project, tmp_path_factory.mktemp("reasons") / "project", symlinks=True
    )
    with opened(folder) as ctx:
        one = tonight(ctx).head(1).with_columns(**USUAL)
    return pl.concat([one] * 9)


def joined_by(classmates, **differences):
    student = classmates.head(1).with_columns(**{"p_fail": 0.9} | differences)
    return pl.concat([student, classmates])


def said(students, **added):
    contributions = np.zeros((len(students), len(COLUMN)))
    for feature, amount in added.items():
        contributions[0, COLUMN[feature]] = amount
    return reasons(students, contributions)[0].to_list()


def test_the_three_largest_contributions_are_named_in_order(classmates):
    students = joined_by(
        classmates,
        days_since_active=12,
        work_missed=1,
        mean_score=0.4,
        mean_gap=-0.3,
        forum_clicks=1,
    )
    assert said(
        students, silence=0.4, p_alive=0.4, missed_share=0.5, mean_gap=0.6, forum_clicks=0.1
    ) == [
        "No activity for 12 days; the class median is 2",
        "Average mark of 40%; the class median is 70%",
        "Missed 1 of 2 pieces of work; 90% of the class missed none",
    ]


def test_a_reason_must_both_raise_the_score_and_be_true(classmates):
    assert (
        said(joined_by(classmates, work_missed=1), missed_share=-0.5, silence=1, mean_gap=1) == []
    )


def test_a_student_at_low_risk_has_none(classmates):
    assert said(joined_by(classmates, work_missed=1, p_fail=0.15), missed_share=1) == []


def test_after_a_break_days_are_called_teaching_days(classmates):
    students = joined_by(classmates, days_since_active=12).with_columns(has_paused=True)
    assert said(students, silence=1) == ["No activity for 12 teaching days; the class median is 2"]


def test_a_late_enrolment_is_not_blamed_for_the_days_before(classmates):
    everything = dict.fromkeys(("silence", "frequency", "forum_clicks"), 1)
    assert said(joined_by(classmates, **NEVER_CAME, first_day=47), **everything) == []
    assert said(joined_by(classmates, **NEVER_CAME, first_day=39), **everything) == [
        "No activity since enrolling; 90% of the class has been active"
    ]
    keeping_up = joined_by(classmates, first_day=29, frequency=13, forum_clicks=20)
    assert said(keeping_up, **everything) == []
    assert catalogue.inputs(keeping_up)[0, COLUMN["frequency"]] >= 0.5
