"""What each change makes a night do again, and that the night then gives what a fresh one would."""

from contextlib import contextmanager
from datetime import timedelta

import polars as pl
import pytest

from stillhere.tasks.base import version
from stillhere.tasks.core.build import build
from stillhere.tasks.delivery import facts
from stillhere.tasks.delivery.publish import publish
from stillhere.tasks.ingest.history import Arrivals
from stillhere.tasks.operations.maintenance import retention
from stillhere.tasks.scoring import grid
from stillhere.tasks.warehouse import contents, ledger, results
from support import campus
from support.command import differing, query
from support.command import results as published
from support.nights import run_night
from support.oulad import AS_OF, SETTINGS, write_oulad
from support.project import copied, ingested, opened, rows
from support.rebuilt import assert_as_if_rebuilt
from support.scripted import COURSE, FEED, day

NEXT_TERM = "[terms.2015B]\nstart = 2015-02-01\nend = 2015-05-23\n"
A_BREAK = '[courses."AAA-2014J"]\nbreaks = [[2014-11-03, 2014-11-04]]\n'
RETENTION = "[retention]\nkeep_days = 250\nnotice_days = 7\n"


@pytest.fixture
def folder(scored_project, tmp_path):
    return copied(scored_project, tmp_path / "project")


def add_settings(folder, text):
    with (folder / "stillhere.toml").open("a") as file:
        file.write(f"\n{text}")


@contextmanager
def remade(folder):
    """The parts of each result whose entries the block adds or alters."""
    found = {}
    with opened(folder) as ctx:
        before = set(rows(ctx, "FROM ledger"))
    yield found
    with opened(folder) as ctx:
        for result, part, *_ in set(rows(ctx, "FROM ledger")) - before:
            found.setdefault(result, set()).add(part)


def test_adding_a_term_makes_nothing_again(folder):
    add_settings(folder, NEXT_TERM)
    with remade(folder) as made:
        run_night(folder, AS_OF)
    assert set(made) == {"core"}


@pytest.mark.thorough
def test_next_terms_early_enrolments_are_no_news_of_any_date_before_it(tmp_path):
    presentations = ("2014J", "2015B")
    tables = write_oulad(tmp_path / "data", students=20, presentations=presentations)
    early = tables["studentRegistration"].with_columns(date_registration=-150)
    early.write_parquet(tmp_path / "data/studentRegistration.parquet")
    settings, snapshots = SETTINGS.format(path=tmp_path / "data"), {"as_of": [AS_OF]}
    known = []
    for more in '[matching]\nexclude = ["*2015B"]\n', "":
        with ingested(tmp_path, settings + more) as ctx:
            known.append(ctx.ledger(results.SCORES).with_inputs(pl.DataFrame(snapshots)).rows())
            [(enrolled,)] = rows(
                ctx, "SELECT count(DISTINCT course_id) FROM enrolments WHERE known_from <= ?", AS_OF
            )
            assert enrolled == (2 if more else 4)
    assert known[0] == known[1]


@pytest.mark.thorough
def test_a_courses_calendar_touches_that_course_and_gives_what_a_fresh_night_would(folder):
    add_settings(folder, A_BREAK)
    with remade(folder) as made:
        run_night(folder, AS_OF)
    for own in "course_days", "rfd_features", "engagement", "intervals":
        assert made[own] == {"AAA-2014J"}, own
    untouched = "lms_days enrolments work priors grid_cells risk_models withdrawal_weights"
    assert made.keys().isdisjoint(untouched.split())

    found = published(folder)
    with opened(folder) as ctx:
        ledger.outdate(ctx.db, results.CORE)
    run_night(folder, AS_OF)
    assert differing(found, published(folder)) == []


@pytest.mark.thorough
def test_a_deletion_leaves_what_was_worked_out_for_the_other_courses(folder):
    add_settings(folder, RETENTION)
    with opened(folder) as ctx:
        retention.apply(ctx, AS_OF - timedelta(7))
    learnt = {t: query(folder, f"FROM {t} ORDER BY ALL") for t in ("model_cards", "grid_choice")}
    with remade(folder) as made:
        record = run_night(folder, AS_OF)
    assert set(query(folder, "FROM courses")["term"]) == {"2014B", "2014J"}
    untouched = "lms_days enrolments daily_activity work priors grid_cells student_features"
    assert made.keys().isdisjoint(untouched.split())
    for table, kept in learnt.items():
        assert query(folder, f"FROM {table} ORDER BY ALL").equals(kept), table
    assert [each for each in record.problems if each.check_name == "late_data"] == []
    with opened(folder) as ctx:
        assert_as_if_rebuilt(ctx, AS_OF)
        for table, columns in contents.tables(ctx.db, cached=True).items():
            if {"course_id", "student_id"} <= columns:
                assert not rows(ctx, f"FROM {table} WHERE course_id LIKE '%2013J'"), table

    # The model of the next phase is the first to do without them.
    run_night(folder, AS_OF + timedelta(6))
    [(courses,)] = query(
        folder, "SELECT arg_max(training_courses, progress) FROM model_cards"
    ).rows()
    assert courses == ["AAA-2014B", "BBB-2014B"]


@pytest.mark.thorough
def test_a_choice_that_stood_through_a_deletion_is_made_anew_before_it_is_sampled(folder):
    add_settings(folder, RETENTION + '[matching]\nexclude = ["BBB-2014B"]\n')
    with ingested(folder) as ctx:
        grid.update(ctx, AS_OF)
        for night in AS_OF - timedelta(7), AS_OF:
            retention.apply(ctx, night)
        grid.update(ctx, AS_OF)
        assert ("BBB",) in rows(ctx, "SELECT module FROM published.grid_choice")
        ledger.outdate(ctx.db, results.PUBLISHED_GRID)
        grid.update(ctx, AS_OF)
        assert set(rows(ctx, "SELECT module FROM published.grid_choice")) == {("AAA",), (None,)}


@pytest.mark.thorough
def test_what_is_worked_out_between_an_erasure_and_the_next_build_does_not_outlive_it(folder):
    tonight = pl.DataFrame({"course_id": "AAA-2014J", "as_of": [AS_OF]})
    with opened(folder) as ctx:
        ledger.outdate(ctx.db, results.CORE)
        features = ctx.ledger(results.STUDENT_FEATURES)
        features.record(features.outdated(tonight))
    add_settings(folder, A_BREAK)
    with ingested(folder) as ctx:
        assert len(ctx.ledger(results.STUDENT_FEATURES).outdated(tonight)) == 1


def test_a_courses_deadlines_are_published_once_it_has_a_student(tmp_path):
    site = {
        "lms_users": campus.accounts(campus.CLASS),
        "lms_courses": [campus.course("1", COURSE)],
        "lms_enrolments": campus.enrol("1", 4),
        "events": campus.visits("1", 4),
        "assessments": [campus.piece("1", "essay", 20, known=2)],
    }
    with campus.night(tmp_path, FEED, lms=site) as ctx:
        for today, deadlines in (3, 0), (4, 1):
            facts.refresh(ctx, day(today))
            assert len(rows(ctx, "FROM published.deadlines")) == deadlines


@pytest.mark.thorough
def test_rows_deleted_from_the_history_leave_the_readers_files_without_being_told(folder):
    clicks = "SELECT count(*), sum(clicks) FROM daily_activity"
    [(days, before)] = query(folder, clicks).rows()
    with opened(folder) as ctx:
        # Each of these students keeps another event that day, so no published row goes.
        rows(
            ctx,
            """DELETE FROM history.events WHERE event_id IN (
                SELECT max(event_id) FROM history.events WHERE lms_course_id = 'AAA-2014J'
                GROUP BY lms_user_id, occurred_at HAVING count(*) > 1
            )""",
        )
        rows(ctx, "DELETE FROM history.marks WHERE lms_course_id LIKE 'AAA%'")
        build(ctx, Arrivals(False, {}))
        assert_as_if_rebuilt(ctx, AS_OF)
        facts.refresh(ctx, AS_OF)
        publish(ctx.db, ctx.settings)
    [(days_after, after)] = query(folder, clicks).rows()
    assert (days_after, after < before) == (days, True)
    marked = query(folder, "SELECT DISTINCT course_id[:3] FROM student_work WHERE event = 'marked'")
    assert marked.item() == "BBB"


@pytest.mark.parametrize(
    ("edited", "outdated", "spared"),
    [
        ("tasks/outreach/rule.py", [], results.ALL),
        ("tasks/delivery/report/students/work.py", [results.REPORT_DETAILS], [results.SCORES]),
        ("sql/features/cohort.sql", [results.RISK_MODELS, results.SCORES], [results.LMS_DAYS]),
        ("sql/core/lms_days.sql", [results.LMS_DAYS, results.PRIORS, results.SCORES], []),
    ],
)
def test_new_code_outdates_what_derives_from_it(
    small, tmp_path, monkeypatch, edited, outdated, spared
):
    def methods(text):
        (tmp_path / edited).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / edited).write_text(text)
        version.code_digest.cache_clear()
        return {result: result.method(small.settings) for result in results.ALL}

    monkeypatch.setattr(version, "ROOT", tmp_path)
    try:
        before, after = methods("old"), methods("new")
    finally:
        version.code_digest.cache_clear()
    assert all(before[result] != after[result] for result in outdated)
    assert all(before[result] == after[result] for result in spared)
