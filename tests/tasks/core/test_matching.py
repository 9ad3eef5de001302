import pytest

from stillhere.tasks.core import funnel
from stillhere.tasks.features.cohort import cohort
from stillhere.tasks.features.snapshots import running
from support.project import counts, rows
from support.scripted import COURSE, FEED, REGISTRAR, TERM, click, day, night, record, site

BOTH = FEED + REGISTRAR + TERM


def statuses(ctx):
    return cohort(ctx.db, running(ctx.db, day(9))).select("student_id", "status", "clicks").rows()


def test_courses_match_by_code_pattern_crosswalk_and_meta_link(tmp_path):
    (tmp_path / "crosswalk.csv").write_text("lms_course;course_id\nOdd name;ODD1-24S1\n")
    codes = ["math101-24s1", "STAT101-24S1 - Statistics 1", "Odd name", "KID1-24S1", "Shared"]
    lms = {
        "lms_courses": [{"lms_course_id": str(n), "code": code} for n, code in enumerate(codes)],
        "lms_links": [{"lms_course_id": "4", "child_course_id": "3"}],
    }
    modules = ["MATH101", "STAT101", "ODD1", "KID1", "NONE1", "THES700"]
    records = [record(1, 0, f"{module}-24S1") for module in modules] + [record(1, 0, "X1-99S9")]
    matching = '[matching]\ncrosswalk = "crosswalk.csv"\nexclude = ["thes*"]\n'
    with night(tmp_path, BOTH + matching, lms=lms, records={"records": records}) as ctx:
        assert rows(
            ctx,
            "SELECT module, lms_course_id FROM courses LEFT JOIN course_links USING (course_id) "
            "ORDER BY ALL",
        ) == [
            ("KID1", "3"),
            ("KID1", "4"),
            ("MATH101", "0"),
            ("NONE1", None),
            ("ODD1", "2"),
            ("STAT101", "1"),
        ]
        assert [f.course_id for f in ctx.findings if f.check_name == "course_dates"] == ["X1-99S9"]


def test_the_funnel_and_a_student_with_no_account(tmp_path):
    ids = {"1": "00123", "2": "456", "3": "AB7", "4": None}
    users = [{"lms_user_id": user, "student_id": student} for user, student in ids.items()]
    records = [record(student, 0) for student in ("00123", "00123", "0456", "ab7", "absent")]
    records.append(record("refunded", 0, state="refunded"))
    lms = site([click(1, 1), click(2, 1), click(4, 1)], lms_users=users)
    with night(tmp_path, BOTH, lms=lms, records={"records": records}) as ctx:
        assert statuses(ctx) == [
            ("00123", "scored", 1),
            ("0456", "scored", 1),
            ("ab7", "scored", 0),
            ("absent", "no_lms_account", None),
        ]
        assert funnel.report(ctx, day(9)).select(list(funnel.STEPS)).rows() == [(6, 5, 4, 3, 2)]
        assert counts(ctx, "events.")["events.excluded.not_an_enrolled_student"] == 1


@pytest.mark.thorough
def test_ids_that_differ_only_in_leading_zeros_stay_two_students(tmp_path):
    records = {"records": [record("012", 0), record("12", 0)]}
    with night(
        tmp_path, BOTH, lms=site([click("012", 1), click("0012", 1)]), records=records
    ) as ctx:
        assert statuses(ctx) == [("012", "scored", 1), ("12", "scored", 0)]


@pytest.mark.thorough
def test_a_class_is_not_called_silent_because_its_ids_are_of_another_kind(tmp_path):
    records = {"records": [record("s1", 0), record("s2", 0)]}
    with night(tmp_path, BOTH, lms=site([click(1, 1), click(2, 1)]), records=records) as ctx:
        assert {status for _, status, _ in statuses(ctx)} == {"no_lms_account"}


@pytest.mark.thorough
def test_a_student_who_enrols_later_gets_their_earlier_clicks(tmp_path):
    lms = site([click(1, 1), click(2, 1)])
    with night(tmp_path, BOTH, lms=lms, records={"records": [record(1, 0)]}):
        pass
    with night(tmp_path, BOTH, records={"records": [record(1, 8), record(2, 8)]}) as ctx:
        assert statuses(ctx) == [("1", "scored", 1), ("2", "scored", 1)]


def test_the_feed_wins_a_day_that_an_export_covers_too(tmp_path):
    settings = '[sources.download]\nkind = "export"\n' + FEED + TERM
    download = site([click(1, 0), click(1, 1), click(1, 1)])
    with night(tmp_path, settings, lms=site([click(1, 1)]), download=download) as ctx:
        assert rows(ctx, "SELECT course_id, date, clicks FROM daily_activity ORDER BY date") == [
            (COURSE, day(0), 1),
            (COURSE, day(1), 1),
        ]
        assert counts(ctx, "events.")["events.excluded.another_source_covers_the_day"] == 2


@pytest.mark.thorough
def test_of_two_exports_the_fuller_wins_the_day(tmp_path):
    settings = "".join(f'[sources.{name}]\nkind = "export"\n' for name in "ab") + TERM
    with night(
        tmp_path, settings, a=site([click(1, 0)]), b=site([click(1, 0), click(1, 0)])
    ) as ctx:
        assert rows(ctx, "SELECT clicks FROM daily_activity") == [(2,)]


@pytest.mark.thorough
def test_codes_that_only_begin_alike_are_different_courses(tmp_path):
    codes = ["2024-S1-MATH101", "2024-S1-PHYS101"]
    lms = {"lms_courses": [{"lms_course_id": code, "code": code} for code in codes]}
    settings = BOTH.replace("terms.24S1", "courses.2024-S1-MATH101") + "[terms.2024S1]\n"
    with night(tmp_path, settings, lms=lms, records={"records": [record(1, 0, codes[0])]}) as ctx:
        assert rows(ctx, "SELECT lms_course_id FROM course_links") == [(codes[0],)]
        assert "unknown_term" in counts(ctx)


@pytest.mark.thorough
def test_without_its_registrar_a_course_goes_back_to_moodles_roll(tmp_path):
    with night(tmp_path, BOTH, lms=site([click(1, 1)]), records={"records": [record("s", 0)]}):
        pass
    with night(tmp_path, FEED + TERM) as ctx:
        assert statuses(ctx) == [("1", "scored", 1)]
