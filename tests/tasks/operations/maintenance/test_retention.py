import shutil
from dataclasses import replace
from datetime import date, timedelta

import pytest

from stillhere.tasks.features import snapshots
from stillhere.tasks.operations.maintenance import retention
from stillhere.tasks.operations.runs import backlog
from stillhere.tasks.settings.storage import RetentionSettings
from stillhere.tasks.warehouse import contents
from support import campus
from support.oulad import AS_OF, SETTINGS
from support.project import counts, ingested, rows
from support.scripted import END, FEED, START, click, day, night, site

OLD = {"AAA-2013J", "BBB-2013J"}
# The 2013J courses ended on 2014-01-20, and the 2014B ones on 2014-05-23.
KEEP_DAYS = 250


def apply(ctx, as_of, keep_days=KEEP_DAYS):
    policy = RetentionSettings(keep_days=keep_days)
    ctx = replace(ctx, settings=ctx.settings.model_copy(update={"retention": policy}), findings=[])
    with ctx.db.transaction():
        retention.apply(ctx, as_of)
    return {finding.course_id: finding for finding in ctx.findings}


def courses(ctx, table="enrolments"):
    return {course for (course,) in rows(ctx, f"SELECT DISTINCT course_id FROM {table}")}


def test_nothing_is_deleted_by_default(small):
    before = contents.row_counts(small.db)
    retention.apply(small, date(2100, 1, 1))
    assert small.findings == []
    assert contents.row_counts(small.db) | {"main.state": 0} == before | {"main.state": 0}


def test_a_course_is_announced_for_two_weeks_however_overdue_it_is(small):
    found = apply(small, AS_OF)
    assert set(found) == OLD
    assert "will be deleted by the run for 2014-12-02" in found["AAA-2013J"].message
    assert found["AAA-2013J"].rows == 120
    apply(small, AS_OF + timedelta(13))
    assert courses(small) > OLD
    assert {f.status for f in apply(small, AS_OF + timedelta(14)).values()} == {"info"}
    assert not courses(small) & OLD
    assert apply(small, AS_OF + timedelta(15)) == {}


def test_notice_is_given_early_so_that_deletion_is_on_time(small):
    last_kept = date(2014, 1, 20) + timedelta(KEEP_DAYS)
    assert apply(small, last_kept - timedelta(14)) == {}
    assert set(apply(small, last_kept - timedelta(13))) == OLD
    apply(small, last_kept)
    assert courses(small) > OLD
    apply(small, last_kept + timedelta(1))
    assert not courses(small) & OLD


@pytest.mark.parametrize("second_thoughts", [None, 3000])
def test_changing_the_setting_back_withdraws_the_notice(small, second_thoughts):
    apply(small, AS_OF)
    apply(small, AS_OF + timedelta(1), second_thoughts)
    apply(small, AS_OF + timedelta(20))
    assert courses(small) > OLD


@pytest.mark.thorough
def test_pruned_courses_neither_return_nor_train_and_the_others_are_untouched(
    small, small_data, tmp_path
):
    def kept(ctx):
        return [
            rows(ctx, f"FROM {table} WHERE course_id NOT LIKE '%2013J' ORDER BY ALL")
            for table in ("courses", "course_days", "enrolments", "daily_activity", "marks")
        ]

    def assert_pruned(ctx):
        assert kept(ctx) == before
        assert set(snapshots.finished(ctx.db, AS_OF)["course_id"]) == {"AAA-2014B", "BBB-2014B"}
        for table, columns in contents.tables(ctx.db).items():
            # Only the bare link from an account to a student outlives their courses.
            if table not in ("main.accounts", "history.lms_users"):
                for column in columns & {"student_id", "lms_user_id"}:
                    assert not rows(ctx, f"FROM {table} WHERE {column}::INT < 30000"), table

    before, [(events,)] = kept(small), rows(small, "SELECT count(*) FROM history.events")
    for as_of in (AS_OF, AS_OF + timedelta(14)):
        apply(small, as_of)
    assert_pruned(small)
    [(left,)] = rows(small, "SELECT count(*) FROM history.events")
    small.db.connection.close()

    moved = shutil.copytree(small_data, tmp_path / "read again")
    with ingested(small.settings.root, SETTINGS.format(path=moved)) as ctx:
        assert_pruned(ctx)
        assert counts(ctx)["rows.events.excluded.past_retention"] == events - left > 0


@pytest.mark.thorough
def test_a_moodle_course_that_is_reset_and_used_again_is_not_silenced(tmp_path):
    def calendar(shift):
        return FEED + f"[terms.24S1]\nstart = {START + shift}\nend = {END + shift}\n"

    first = [click(user, number) for user in (1, 2) for number in range(3)]
    with night(tmp_path, calendar(timedelta()), lms=site(first)) as ctx:
        for number in (200, 214):
            apply(ctx, day(number), keep_days=30)
        assert courses(ctx, "courses") == set()
    again = [*first, click(3, 365), click(3, 366)]
    with night(tmp_path, calendar(timedelta(364)), lms=site(again)) as ctx:
        assert rows(ctx, "SELECT student_id, count(*) FROM daily_activity GROUP BY 1") == [("3", 2)]
        assert rows(ctx, "SELECT count(*) FROM history.events") == [(2,)]


@pytest.mark.thorough
def test_pruning_a_reset_course_leaves_the_next_term_as_it_was(tmp_path):
    def term(code, dates, students, **more):
        return {
            "lms_courses": [campus.course("2", code, dates)],
            "lms_users": campus.accounts("12345"),
            "events": campus.visits("2", dates[0] + 3, dates[0] + 9, users=students),
            "assessments": [campus.piece("2", "essay", dates[0] + 10, known=dates[0] - 1)],
            "submissions": [campus.hand_in("2", "essay", students[0], dates[0] + 9)],
        } | more

    def next_term(ctx):
        return [
            campus.enrolled(ctx, "MATH-24S2", 156),
            campus.active_days(ctx, "MATH-24S2"),
            campus.work(ctx, "MATH-24S2"),
        ]

    first = term("MATH-24S1", campus.S1, (1, 2, 3), lms_enrolments=campus.enrol("2", -5, (1, 2, 3)))
    # Student 3 repeats the course, and stays enrolled through the reset.
    changes = campus.enrol("2", 140, (1, 2), enrolled=False) + campus.enrol("2", 141, (4, 5))
    second = term("MATH-24S2", campus.S2, (3, 4, 5), lms_enrolments=changes)
    expected = [list("345"), {student: [150, 156] for student in "345"}, [(157, ["3"])]]
    with campus.night(tmp_path, FEED, lms=first):
        pass
    with campus.night(tmp_path, FEED, lms=second) as ctx:
        assert next_term(ctx) == expected
        backlog.note(ctx, backlog.running_courses(ctx, day(156)))
        for number in (156, 170):
            apply(ctx, day(number), keep_days=30)
    with campus.night(tmp_path, FEED, lms=first | {"lms_courses": second["lms_courses"]}) as ctx:
        assert courses(ctx) == {"MATH-24S2"}
        assert next_term(ctx) == expected
        assert rows(ctx, "SELECT count(*) FROM history.events") == [(6,)]
        backlog.report_late_data(ctx)
        assert counts(ctx, "late_data") == {}
