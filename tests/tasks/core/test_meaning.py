"""The gate on meaning: one small college, whose core tables or settings each test spoils."""

import re
from dataclasses import replace
from datetime import date
from unittest.mock import patch

import pytest

from stillhere.flows.config import load_settings
from stillhere.tasks.base import suites
from stillhere.tasks.core import meaning
from support import college, screen
from support.college import AS_OF, SETTINGS
from support.command import stillhere
from support.pasting import pasted
from support.project import ingested, rows

PAST, NOW = "course_id LIKE '%24S1'", "course_id LIKE '%24S2'"
MARKED = "state = 'enrolled' AND passed IS NOT NULL"


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("college")
    college.write(folder)
    with ingested(folder, SETTINGS, AS_OF, is_plausible=True) as ctx:
        yield ctx


@pytest.fixture
def judged(loaded):
    """The failed checks and their messages, after some SQL and with other settings."""

    def judge(*statements, settings=SETTINGS, as_of=AS_OF, **more):
        file = loaded.settings.root / "other.toml"
        file.write_text(settings)
        ctx = replace(loaded, settings=load_settings(file), findings=[], **more)
        for statement in statements:
            rows(ctx, statement)
        with patch.object(suites, "broken", screen.broken):
            stops = meaning.judge(ctx, as_of)
        failed = {each.check_name for each in ctx.findings if each.status == "failed"}
        assert len(stops) == len(failed)
        return {check: stop for check in failed for stop in stops if f"accept {check} " in stop}

    loaded.db.connection.begin()
    yield judge
    loaded.db.connection.rollback()


def update(change, where, grade="NULL"):
    return f"UPDATE enrolments SET {change}, grade = {grade} WHERE {where}"


@pytest.mark.parametrize(
    ("check", "statement", "words"),
    [
        ("few_passed", update("passed = false", MARKED), "24S1, 0 passed|Final (taken as grade)"),
        ("few_passed", update("passed = NULL", "passed"), "0 passed|pass_mark"),
        ("results_reversed", update("passed = NOT passed", MARKED), "24S1|best_mark"),
        (
            "withdrawal_dates",
            update("withdrawn_on = enrolled_on", NOW),
            "24S2|Left (taken as withdrawn_on)|status_on",
        ),
        ("unusual_grade", update("passed = true", "grade = 'F'", "'F'"), "grade F|Final|grades"),
        (
            "grades_without_meaning",
            "UPDATE history.records SET passed = NULL, "
            "as_read = struct_update(as_read, grade := '#1') WHERE grade = 'C'",
            "24S1, 8 students|Final (taken as grade)|[sources.records]",
        ),
        ("everyone_left", update("state = 'dropped'", NOW), "State (taken as status)|statuses"),
        ("late_enrolments", update("enrolled_on = '2024-07-01'", PAST), "Joined (taken as"),
        ("premature_results", update("passed = true", NOW), "Final|[courses.BIO-24S2]"),
        ("source_unmatched", "DELETE FROM accounts", "Who (taken as student_id)|student_crosswalk"),
        ("source_unmatched", "DELETE FROM course_links", "has MATH-24S2, where source lms has"),
    ],
)
def test_a_stop_names_the_column_and_the_setting(judged, check, statement, words):
    [(failed, message)] = judged(statement).items()
    assert failed == check
    assert [each for each in words.split("|") if each not in message] == []


def test_a_large_term_with_no_fail_is_stopped_unless_it_is_pass_or_fail(judged):
    copies = "SELECT * REPLACE (student_id || range AS student_id) FROM enrolments, range(2)"
    more = f"INSERT INTO enrolments SELECT * EXCLUDE (range) FROM ({copies})"
    assert not judged(update("passed = true", MARKED, "'P'"), more)
    assert judged(update("passed = true", MARKED, "student_id")).keys() == {"nobody_failed"}


def test_late_drops_are_stopped_only_where_nobody_withdraws(judged):
    assert not judged("UPDATE history.records SET state = 'dropped' WHERE state = 'withdrawn'")
    stops = judged(update("state = 'dropped'", "state = 'withdrawn'"))
    assert "6 students left after the first third" in stops["late_drops"]


@pytest.mark.parametrize(
    "statements",
    [
        # A tiny class in which everyone fails.
        [
            f"DELETE FROM enrolments WHERE {PAST} AND (student_id > 'S08' OR course_id > 'C')",
            update("passed = false", MARKED),
        ],
        # The registrar lists only finished courses, and the log has only the running ones.
        [f"DELETE FROM {table} WHERE {NOW}" for table in ("courses", "enrolments")]
        + ["DELETE FROM course_links", "DELETE FROM lms_days WHERE date < '2024-07-01'"],
        # Over half withdraw in the first week.
        [
            update(
                "state = 'withdrawn', withdrawn_on = '2024-07-16'", f"{NOW} AND student_id < 'S14'"
            )
        ],
        # A few have been credited with the course.
        [update("passed = true", f"{NOW} AND student_id < 'S05'")],
    ],
)
def test_honest_oddities_pass(judged, statements):
    assert not judged(*statements)


def test_failures_that_are_entered_first_pass_until_the_rest_are_overdue(judged):
    assert not judged(update("passed = NULL", "passed"), as_of=date(2024, 7, 20))
    assert judged().keys() == {"few_passed"}


def test_nothing_after_the_date_can_stop_it(judged):
    assert judged(update("passed = false", MARKED)).keys() == {"few_passed"}
    assert not judged(as_of=date(2024, 6, 1))


def test_an_accepted_oddity_stays_accepted_and_covers_no_other(judged):
    accept = f"INSERT INTO acceptances VALUES ('everyone_left', NULL, '{AS_OF}', 'run')"
    assert not judged(update("state = 'dropped'", NOW), accept)
    tomorrow = date.fromordinal(AS_OF.toordinal() + 1)
    assert not judged(as_of=tomorrow)
    assert "24S1" in judged(update("state = 'dropped'", PAST), as_of=tomorrow)["everyone_left"]


def test_the_lines_for_a_status_date_give_the_true_outcomes(tmp_path):
    college.write(tmp_path)
    file = tmp_path / "stillhere.toml"
    file.write_text(SETTINGS.replace('"Left"', '"Changed"'))
    refusal = stillhere(tmp_path, "check", "--as-of", AS_OF, status=1)
    assert "Changed (taken as withdrawn_on)" in refusal.err and "nobody_scored" not in refusal.out
    file.write_text(pasted(file.read_text(), refusal.out))
    shown = stillhere(tmp_path, "check", "--as-of", AS_OF).out
    assert re.search(r"^24S1 +2 +28 +10 +6 +2 +0$", shown, re.MULTILINE)


def test_an_id_is_quoted_only_where_nothing_is_stored(judged):
    assert "S0" not in judged("DELETE FROM accounts")["source_unmatched"]
    message = judged(gathers_questions=True)["source_unmatched"]
    assert "The roll has the id S00, where source lms has the id S" in message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[terms.24S2]", "[terms.24-S2]", "did you mean 24S2?"),
        ("[matching]", "[courses.BIO-2452]\nstart = 2024-07-22\n[matching]", "mean BIO-24S2?"),
        ("[matching]", '[matching]\ninclude = ["BIO"]', "include"),
        ("[matching]", "[matching]\ncourse_pattern = '(?P<module>\\d+)_'", "course_pattern"),
        ('"events"', '"events"\nkinds = { beat = "ignore" }', "no column was taken as kind"),
        ('"events"', '"events"\nregister_marks = { A = "absent" }', "taken as attended"),
        ("[matching]", "[terms.25S1]\nstart = 2025-02-17\nend = 2025-06-01\n[matching]", None),
        ("[matching]", "[terms.24W]\nstart = 2024-08-01\nend = 2024-09-01\n[matching]", None),
        ("[matching]", "[courses.BIO-25S1]\nstart = 2025-02-17\n[matching]", None),
        ("[matching]", '[matching]\ninclude = ["BIO*", "*25S1"]\nexclude = ["SANDBOX*"]', None),
    ],
)
def test_a_setting_that_should_have_matched_by_now(judged, old, new, words):
    stops = judged(settings=SETTINGS.replace(old, new))
    assert words in stops["setting_unmatched"] if words else not stops
