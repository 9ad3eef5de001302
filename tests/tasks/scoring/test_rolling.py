"""In a course with rolling starts, each student's clock begins at their own enrolment."""

import pytest

from stillhere.flows.config import load_settings
from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.features import snapshots
from stillhere.tasks.features.rfd import rfd_features
from stillhere.tasks.scoring.students import engagement_scores
from stillhere.tasks.warehouse import digests, ledger, results
from stillhere.tasks.warehouse.digests import SNAPSHOT
from support.classroom import START, day, settings, source
from support.command import query
from support.nights import run_night
from support.project import ingested, opened

ROLLING = f"[courses.LAB]\nrolling = true\nstart = {START}\n"
# Longer than a course with an end may last.
TODAY = 1200
HISTORY = ["frequency", "recency", "duration"]


def every_other_day(who, first, last=TODAY):
    return [(who, when) for when in range(first, last + 1, 2)]


@pytest.mark.thorough
def test_a_night_scores_each_student_from_their_own_start(tmp_path):
    starts = {f"s{n}": 30 * n for n in range(30)}
    starts |= {"new": TODAY - 4, "quiet": TODAY - 40, "absent": TODAY - 9, "done": 100}
    ends = {"quiet": TODAY - 12, "absent": 0, "done": 160}
    ends |= {f"s{n}": 30 * n + 20 + n for n in range(1, 30, 2)}
    visits = [
        row for who in starts for row in every_other_day(who, starts[who], ends.get(who, TODAY))
    ]
    roll = [f"{who},LAB,{day(starts[who])},{'Pass' * (who == 'done')}" for who in starts]
    lines = ["student,course,enrolled on,result", *roll, "undated,LAB,,"]
    (tmp_path / f"roll_{day(TODAY)}.csv").write_text("\n".join(lines))
    visits += [("new", TODAY - 50), *every_other_day("undated", TODAY - 6)]
    config = settings(
        source(tmp_path, "log", visits),
        '[sources.roll]\nkind = "registrar"\npath = "roll_*.csv"',
        calendar=ROLLING,
    )
    (tmp_path / "stillhere.toml").write_text(config)
    run_night(tmp_path, day(TODAY))

    scores = query(tmp_path, "FROM latest_scores")
    students = {row["student_id"]: row for row in scores.to_dicts()}
    expected = {"new": [3, 5, 5], "quiet": [15, 29, 41], "absent": [0, 0, 10], "undated": [4, 7, 7]}
    assert {who: [students[who][name] for name in HISTORY] for who in expected} == expected
    assert students["new"]["p_alive"] > 0.9 > 0.5 > students["quiet"]["p_alive"]
    assert students["quiet"]["risk_rank"] < students["new"]["risk_rank"]
    assert students["quiet"]["reasons"] == [
        "No activity for 12 days, after 15 active days in their first 29 days"
    ]
    assert students["done"]["status"] == "has_result"
    assert scores.select("p_fail", "p_engaged", "p_withdraw_28d").count().row(0) == (0, 0, 0)
    assert query(tmp_path, "SELECT end_date FROM courses").item() is None
    assert query(tmp_path, "FROM dropout_curves").is_empty()
    assert query(tmp_path, "SELECT student_id FROM outreach_list").rows() == [("quiet",)]
    never = "SELECT student_id, silent_days FROM enrolment_checks WHERE reason = 'never began'"
    assert query(tmp_path, never).rows() == [("absent", 10)]

    with opened(tmp_path) as ctx:
        fitted = rfd_features(ctx, snapshots.running(ctx.db, day(TODAY)))
    seen = {who: rest for who, *rest in fitted.select("student_id", *HISTORY).rows()}
    assert {who: seen[who] for who in expected} == expected
    assert seen["done"] == [31, 61, 61]


@pytest.mark.thorough
def test_without_a_roll_the_clock_begins_with_the_first_visit_whatever_comes_later(tmp_path):
    starts, found = {"a": 0, "b": 51, "c": 70}, []
    for last in (60, 600):
        visits = [row for who in starts for row in every_other_day(who, starts[who], last)]
        with ingested(tmp_path, settings(source(tmp_path, "log", visits), calendar=ROLLING)) as ctx:
            running = snapshots.running(ctx.db, day(60))
            known = running.with_columns(
                own=digests.of_course(ctx.db, running), all=digests.of_all_courses(ctx.db, running)
            )
            ledger.outdate(ctx.db, results.SCORING)
            found.append(engagement_scores(ctx, running).join(known, SNAPSHOT))
    assert found[0].select(HISTORY).rows() == [(31, 61, 61), (5, 9, 10)]
    assert found[0].equals(found[1])


def test_rolling_starts_and_an_end_are_refused_together(tmp_path):
    config = tmp_path / "stillhere.toml"
    config.write_text(settings(source(tmp_path, "log", []), calendar=f"{ROLLING}end = 2025-01-01"))
    with pytest.raises(SettingsError, match="rolling starts has no end"):
        load_settings(config)
