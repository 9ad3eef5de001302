"""Attendance and other signals add to the learning platform's activity."""

from dataclasses import replace

import polars as pl
import pytest

from stillhere.tasks.core import freshness
from stillhere.tasks.features import snapshots
from stillhere.tasks.outreach.rule import QUIET_DAYS
from stillhere.tasks.scoring.students import engagement_scores
from stillhere.tasks.simulation import AS_OF, TINY, simulate
from support.classroom import CALENDAR, day, scored, settings, source
from support.project import ingested, rows

CLASS = [f"s{number}" for number in range(24)]
ATTENDANCE = 'signal = "attendance"'
GAPS = "SELECT date FROM course_days WHERE is_gap AND date <= ? ORDER BY date"


def lectures(days):
    return [number for number in days if number % 7 in (0, 2, 4)]


def clicks(days, students=CLASS):
    """Each student on every other day."""
    return [(who, when) for n, who in enumerate(students) for when in days if (n + when) % 2]


def swipes(days, students=(*CLASS, "goer", "goer2")):
    return [(who, when) for who in students for when in lectures(days)]


def held(ctx, number):
    ctx.findings.clear()
    freshness.held_courses(ctx, day(number), ["LAB"])
    return {finding.source for finding in ctx.findings if finding.status == "held"}


def test_signals_add_up_and_each_gives_its_own_reason(tmp_path):
    term = range(35)
    # The class missed the lecture on day 28, but for a few.
    came = [(who, when) for who, when in swipes(term) if when != 28 or who in CLASS[:8]]
    came += [("fader", when) for when in lectures(range(25))]
    watched = [(who, when) for who in CLASS for when in (3, 17, 31)] + [("fader", 3)]
    config = settings(
        source(tmp_path, "log", [*clicks(term), ("goer", 0), ("fader", 1)]),
        source(tmp_path, "door", came, ATTENDANCE),
        source(tmp_path, "player", watched, 'signal = "Video"'),
    )
    with ingested(tmp_path, config) as ctx:
        students = scored(ctx, day(34))
        goer, fader = students["goer"], students["fader"]
        assert (goer["frequency"], goer["clicks"], goer["last_active_date"]) == (14, 15, day(32))
        assert goer["p_alive"] > 0.9 > fader["p_alive"]
        assert fader["reasons"][1:] == [
            "Missed the last 4 sessions; the class missed 1",
            "No video activity for 31 days; the class median is 3",
        ]
        assert held(ctx, 34) == set()
        assert scored(ctx, day(24))["fader"]["signal:attendance"]["missed"] == 0


@pytest.mark.thorough
def test_in_a_register_a_student_misses_only_their_own_groups_sessions(tmp_path):
    groups = [(who, week + n % 2) for n, who in enumerate(CLASS) for week in (0, 7, 14, 21)]
    absent = {("s0", 14), ("s0", 21), ("s2", 0), ("s4", 7), ("s1", 1), ("s3", 8), ("s5", 15)}
    register = [(*row, "Absent" if row in absent else "Present") for row in groups]
    config = settings(
        source(tmp_path, "log", clicks(range(28))),
        source(tmp_path, "labs", register, ATTENDANCE, "student,course,date,status"),
    )
    with ingested(tmp_path, config) as ctx:
        found = scored(ctx, day(27))["s0"]["signal:attendance"]
    expected = {"sessions": 4, "missed": 2, "missed_in_a_row": 2, "class_missed": 0, "days": 2}
    assert {name: found[name] for name in expected} == expected


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("log_days", "door_days", "calendar", "gaps", "holders"),
    [
        (range(42), range(31), "", range(35, 42), {"door"}),
        (range(36), range(42), "", range(36, 42), {"log"}),
        (range(42), [*range(35), *range(36, 42)], "", [], set()),
        (range(42), range(21, 42), "", [], set()),
        (range(42), range(31), f"last_class = {day(30)}", [], set()),
        (range(42), [*range(21), *range(36, 42)], f"breaks = [[{day(21)}, {day(34)}]]", [], set()),
    ],
    ids=["feed stops", "platform stops", "holiday", "begins late", "classes end", "break"],
)
def test_each_signal_has_its_own_outages(tmp_path, log_days, door_days, calendar, gaps, holders):
    config = settings(
        source(tmp_path, "log", clicks(log_days)),
        source(tmp_path, "door", swipes(door_days), ATTENDANCE),
        calendar=CALENDAR + calendar,
    )
    with ingested(tmp_path, config) as ctx:
        assert rows(ctx, GAPS, day(41)) == [(day(number),) for number in gaps]
        assert rows(ctx, "SELECT logs_complete FROM courses") == [(True,)]
        assert held(ctx, 41) == holders
        assert freshness.stale_data(ctx, day(41), ["LAB"]).height == len(holders)


@pytest.mark.thorough
def test_a_signal_that_nobody_depends_on_warns_when_it_stops_or_matches_nobody(tmp_path):
    roll = "".join(f"{who},LAB\n" for who in CLASS)
    (tmp_path / f"roll_{day(40)}.csv").write_text(f"student,course\n{roll}")
    config = settings(
        '[sources.roll]\nkind = "registrar"\npath = "roll_*.csv"',
        source(tmp_path, "log", clicks(range(42))),
        source(
            tmp_path,
            "loans",
            [(who, 7 * n) for who in CLASS for n in range(4)],
            'signal = "library"',
        ),
        source(tmp_path, "door", swipes(range(42), [f"card{n}" for n in range(40)]), ATTENDANCE),
    )
    with ingested(tmp_path, config) as ctx:
        assert [f.source for f in ctx.findings if f.check_name == "signal_unused"] == ["door"]
        assert rows(ctx, "SELECT count_if(has_account) FROM enrolments") == [(len(CLASS),)]
        assert held(ctx, 41) == set()
        assert [f.source for f in ctx.findings if f.status == "warning"] == ["loans"]


@pytest.mark.thorough
def test_simulated_lecture_goers_are_called_gone_only_without_attendance(tmp_path):
    truth = simulate(tmp_path, replace(TINY, finished_terms=0, usual_class=60, lecture_goers=0.2))
    goers = truth.enrolments.filter("prefers_lectures", pl.col("left_on").is_null())
    config, found = truth.config.read_text(), {}
    for signal in ("lms", "attendance"):
        with ingested(tmp_path, config.replace('"attendance"', f'"{signal}"')) as ctx:
            scores = engagement_scores(ctx, snapshots.running(ctx.db, AS_OF))
        found[signal] = scores.join(goers, ["course_id", "student_id"])
    assert found["attendance"].height >= 8
    assert (found["lms"]["days_since_active"] >= QUIET_DAYS).sum() >= 4
    assert found["attendance"]["days_since_active"].max() < QUIET_DAYS
    assert found["attendance"]["p_alive"].min() > 0.99
