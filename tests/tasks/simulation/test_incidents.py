"""Each incident leaves the rows that it would leave on a real site."""

from datetime import timedelta

import polars as pl
import pytest

from stillhere.tasks.simulation.incidents import accounts, courses
from stillhere.tasks.simulation.incidents.moodle_rows import LOG
from stillhere.tasks.simulation.incidents.timeline import Timeline
from support.year.plots import ONE, RESULTS, ROLLOVER, TWO, UNIVERSITY, WEEK_1, WEEK_5, WEEK_10

pytestmark = pytest.mark.thorough

RESET = courses.CourseReset(ROLLOVER, "COSC121-23S2", "COSC121-24S1")
RESTORED = courses.CourseRestored(WEEK_5, "MATH101-24S1")
RECREATED = accounts.AccountRecreated(WEEK_5 + timedelta(1), ONE)


@pytest.fixture(scope="module")
def site():
    timeline = Timeline(UNIVERSITY, WEEK_10)
    return lambda day, *incidents: timeline.exports(day, incidents).lms.tables


def course_id(tables, code):
    return tables["course"].filter(shortname=code)["id"].item()


def hand_ins(tables, code):
    """Who handed in an assignment of a course, and when, by the ids that people know."""
    work = tables["assign"].filter(course=course_id(tables, code)).select(assignment="id")
    people = tables["user"].select("idnumber", userid="id")
    rows = tables["assign_submission"].join(work, "assignment").join(people, "userid")
    return set(rows.select("idnumber", "timemodified").rows())


@pytest.mark.parametrize(
    ("incident", "code"),
    [
        (RESET, "COSC121-24S1"),
        (RESTORED, "MATH101-24S1"),
        (courses.SiteRebuilt(ROLLOVER), "MATH101-24S1"),
    ],
    ids=["reset", "restored", "rebuilt"],
)
def test_a_course_goes_on_under_another_id_with_the_same_work(site, incident, code):
    disturbed, calm = site(WEEK_10, incident), site(WEEK_10)
    assert course_id(disturbed, code) != course_id(calm, code)
    assert hand_ins(disturbed, code) == hand_ins(calm, code) != set()


def test_a_reset_course_is_last_terms(site):
    assert course_id(site(WEEK_1, RESET), RESET.next_code) == course_id(site(RESULTS), RESET.code)


def test_a_rebuilt_site_gives_its_old_ids_to_others(site):
    old, new = site(RESULTS), site(WEEK_1, courses.SiteRebuilt(ROLLOVER))
    both = old["user"].join(new["user"], "id").drop_nulls(["idnumber", "idnumber_right"])
    assert (both["idnumber"] != both["idnumber_right"]).mean() > 0.9
    assert course_id(new, "MATH101-24S1") == course_id(old, "MATH101-23S1")
    assert new[LOG]["id"].min() == 1


def test_a_merge_takes_the_old_events_and_a_new_account_does_not(site):
    calm = site(WEEK_10)
    users = [calm["user"].filter(idnumber=id)["id"].item() for id in (ONE, TWO)]
    log = site(WEEK_10, RECREATED, accounts.AccountMerged(WEEK_5, TWO))[LOG]
    kept = [log.filter(userid=user).height / calm[LOG].filter(userid=user).height for user in users]
    assert 0.5 < kept[0] < 1
    assert kept[1] == 0


def test_together_they_keep_ids_unique_and_never_rewrite_the_log(site):
    incidents = RESET, RESTORED, RECREATED, courses.CourseDeleted(WEEK_1, "MATH101-23S1")
    last = site(WEEK_10, *incidents)
    assert [name for name, rows in last.items() if rows["id"].is_duplicated().any()] == []
    for day in (RESULTS, WEEK_1, WEEK_5):
        log = site(day, *incidents)[LOG].sort("id")
        assert last[LOG].filter(pl.col("id").is_in(log["id"].to_list())).sort("id").equals(log)
