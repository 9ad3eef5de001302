from datetime import date

import numpy as np
import polars as pl
import pytest

from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.courses import load
from stillhere.tasks.scoring.engagement.classes import DAYS_AHEAD
from support.oulad import SETTINGS
from support.project import ingested

BREAKS = "[courses.AAA-2014J]\nbreaks = [[2014-10-01, 2014-10-02], [2014-10-20, 2014-11-02]]\n"


@pytest.fixture(scope="module")
def with_breaks(tmp_path_factory, small_data):
    with ingested(
        tmp_path_factory.mktemp("breaks"), SETTINGS.format(path=small_data) + BREAKS
    ) as ctx:
        yield ctx


@pytest.mark.parametrize("day", ["2014-10-02", "2014-10-11", "2014-10-25", "2014-11-18"])
def test_the_arrays_agree_with_the_sql_features(with_breaks, day):
    as_of = date.fromisoformat(day)
    cell = pl.DataFrame({"course_id": "AAA-2014J", "as_of": as_of})
    expected = cohort(with_breaks.db, cell)
    (course,) = load(with_breaks.db, ["AAA-2014J", "no such course"], date.max)
    roster, activity = course.class_on(course.day(as_of))
    active = activity.daily[roster.enrolled] > 0
    last = (active * np.arange(1, activity.duration + 1)).max(axis=1, initial=0)
    assert roster.student_id[roster.enrolled].tolist() == expected["student_id"].to_list()
    assert active.sum(axis=1).tolist() == expected["frequency"].to_list()
    assert last.tolist() == expected["recency"].to_list()
    assert activity.total[roster.enrolled].tolist() == expected["clicks"].to_list()
    assert activity.first_day[roster.enrolled].tolist() == expected["first_day"].to_list()
    assert activity.duration == expected["duration"][0]


def test_days_ahead_leave_out_breaks_and_stop_at_the_end(with_breaks):
    days = [date(2014, 10, 3), date(2014, 10, 16), date(2014, 10, 19), date(2015, 1, 18)]
    snapshots = pl.DataFrame({"course_id": "AAA-2014J", "as_of": days})
    found = with_breaks.db.query("engagement/classes", snapshots=snapshots, days=DAYS_AHEAD)
    assert found["days_ahead"].to_list() == [14, 3, 0, 2]
