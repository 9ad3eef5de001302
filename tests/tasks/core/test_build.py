"""A night builds only what has changed, and gives what a whole build would."""

from contextlib import contextmanager
from unittest.mock import patch

import polars as pl
import pytest

from stillhere.tasks.core import activity, inputs
from stillhere.tasks.delivery import facts
from stillhere.tasks.operations.maintenance import retention
from stillhere.tasks.operations.maintenance.retraction import retract
from support import blank, campus
from support.campus import CLASS, S2, accounts, course, enrol, hand_in, piece, roll, visits
from support.project import TODAY, forget, rows
from support.rebuilt import assert_as_if_rebuilt
from support.scripted import FEED, REGISTRAR, click, day, noon

pytestmark = pytest.mark.thorough

# Each finished course has one kind of late change, so that none can cover for another.
PLACES = SUBMITTED, MARKED, EXTENDED, LEFT, RESTATED, JOINED, RESET, UNTOUCHED, RUNNING = (
    "123456789"
)
CODES = {place: f"MATH10{place}-24S{2 if place == RUNNING else 1}" for place in PLACES}
EXPORT = '[sources.download]\nkind = "export"\n'


def mark(place, user, number, score):
    row = {"lms_course_id": place, "assessment_id": f"essay{place}", "lms_user_id": str(user)}
    return row | {"score": score, "known_at": noon(number), "release_known": True}


def first_night():
    """Account 5 is on no roll, and looks in everywhere."""
    lms = {"lms_users": accounts([*CLASS, "e"])}
    for place, code in CODES.items():
        term = S2 if place == RUNNING else campus.S1
        start = term[0]
        for table, added in {
            "lms_courses": [course(place, code, term)],
            "lms_enrolments": enrol(place, start - 5),
            "events": visits(place, start - 40, start - 3, start + 1, start + 9, users=range(1, 6)),
            "assessments": [piece(place, f"essay{place}", start + 8)],
            "submissions": [hand_in(place, f"essay{place}", 1, start + 7)],
            "marks": [mark(place, 1, start + 9, 0.5)],
        }.items():
            lms[table] = [*lms.get(table, []), *added]
    return lms, [row for code in CODES.values() for row in roll(code, 156, programme="Arts")]


@pytest.fixture
def settings():
    return FEED + REGISTRAR


@pytest.fixture
def night(tmp_path, settings):
    @contextmanager
    def night(number, lms, records=(), more_settings="", **others):
        given = {"lms": lms, "records": {"records": list(records)}} | others
        with campus.night(tmp_path, settings + more_settings, **given) as ctx:
            facts.refresh(ctx, day(number))
            if number > 156:
                assert_as_if_rebuilt(ctx, day(number))
            yield ctx

    with night(156, *first_night()):
        pass
    return night


@pytest.mark.parametrize("settings", [FEED + EXPORT + REGISTRAR, FEED + EXPORT], ids=["sis", "lms"])
def test_late_changes_reach_finished_courses(night):
    places = [course(p, code, S2 if p == RUNNING else campus.S1) for p, code in CODES.items()]
    places[PLACES.index(RESET)] = course(RESET, "MATH107-24S2", S2)
    lms = {
        "lms_courses": places,
        "events": visits(RUNNING, 175) + visits(RESET, 175),
        "submissions": [hand_in(SUBMITTED, f"essay{SUBMITTED}", 2, 8)],
        "marks": [mark(MARKED, 1, 20, 0.75)],
        "assessments": [piece(EXTENDED, f"essay{EXTENDED}", 12, known=6)],
        "lms_enrolments": enrol(LEFT, 30, [2], enrolled=False) + enrol(JOINED, 2, [5]),
    }
    records = [
        *roll(CODES[RESTATED], 160, programme="Law"),
        *roll(CODES[JOINED], 160, [*CLASS, "e"], programme="Arts"),
        *roll(CODES[UNTOUCHED], 160, programme="Arts"),
    ]
    with night(170, lms, records):
        pass

    download = {
        "lms_courses": [{"lms_course_id": "x", "code": CODES[MARKED]}],
        "events": [click(user, number, "x") for user in "ab" for number in (1, 5)],
    }
    lms = {
        "lms_links": [{"lms_course_id": SUBMITTED, "child_course_id": EXTENDED}],
        "events": [click(3, 50, LEFT), click(1, 60, UNTOUCHED, staff_only=True)],
    }
    with (
        patch.object(activity, "EVENTS_AT_ONCE", 100),
        patch.object(inputs, "COURSES_AT_ONCE", 6),
        night(175, lms, download=download),
    ):
        pass

    # One id is renumbered, and two change places. This night's whole build takes one batch.
    lms = {"lms_users": accounts(["a2", "e", "c", "d", "b"]), "events": visits(RUNNING, 176)}
    with night(176, lms, roll(CODES[RUNNING], 176, ["a2", "b", "c", "d"])):
        pass


def test_an_ordinary_night_leaves_other_courses_alone(night, tmp_path):
    """Rows that are spoiled by hand are mended only in a table and course that is built again."""
    with blank.on_disk(tmp_path / "warehouse" / "stillhere.duckdb") as db:
        db.run("UPDATE marks SET score = 0; UPDATE enrolments SET programme = 'spoiled'")
    lms = {"events": visits(RUNNING, 157), "marks": [mark(RUNNING, 2, 157, 1.0)]}
    unchanged = [row for code in CODES.values() for row in roll(code, 157, programme="Arts")]
    with campus.night(tmp_path, FEED + REGISTRAR, lms=lms, records={"records": unchanged}) as ctx:
        assert rows(ctx, "SELECT course_id FROM marks WHERE score > 0") == [(CODES[RUNNING],)] * 2
        assert rows(ctx, "SELECT DISTINCT programme FROM enrolments") == [("spoiled",)]


def test_deletions_and_settings_reach_the_published_facts(night):
    late = {"marks": [mark(MARKED, 2, 20, 0.25)], "events": visits(RUNNING, 157)}
    shorter = f'[courses."{CODES[LEFT]}"]\nend = {day(5)}\n'
    excluded = f'[matching]\nexclude = ["{CODES[JOINED]}"]\n'
    with night(157, late, more_settings=shorter + excluded) as ctx:
        retract(ctx.db, ctx.settings, "lms", TODAY, events=True)
        forget(ctx, "c")
    with night(158, first_night()[0]) as ctx:
        retention.prune(ctx.db, retention.ended_before(ctx.db, day(140)).head(3), day(140))
        facts.refresh(ctx, day(158))
    with night(159, {"events": visits(RUNNING, 159)}) as ctx:
        published = ctx.db.connection.table("published.student_work").pl()
        assert set(published["course_id"]) == set(list(CODES.values())[3:])
        assert published.filter(pl.col("mark") == 0.25).is_empty()
        assert rows(ctx, "FROM published.daily_activity WHERE student_id = 'c'") == []
