"""Who is a student of which course, and when."""

from datetime import date

import polars as pl
import pytest

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.features.cohort import cohort
from support.moodle import COURSE, EXPORT, LOG, STUDENT_ROLE, TEACHER, TEACHER_ROLE, at
from support.project import ingested, rows

STATES = (
    "SELECT student_id, strftime(known_from, '%m-%d'), state FROM enrolments "
    "WHERE student_id != '11' ORDER BY ALL"
)
JOINED = ("12", "02-10", "enrolled")
FOUND_OUT = [("2", "02-01", "enrolled"), ("2", "03-06", "staff")]
CALENDAR = "start = 2024-02-19\nend = 2024-06-23\n"
REGISTRAR = '[sources.records]\nkind = "jade"\npath = "jade.csv"\n'


def register(folder, *lines):
    (folder / "jade.csv").write_text("\n".join(["USER_ID,COURSE_CODE,GRADE", *lines]))


def keep_only(site, *tables):
    for table in set(site.tables) - {LOG, "user", *tables}:
        del site.tables[table]


def test_students_are_those_with_a_students_archetype_in_the_course(site, night):
    site.add("role", id=9, archetype="student")
    site.add("context", id=7, contextlevel=70, instanceid=COURSE)
    for user in (13, 14, 15):
        site.add_user(user)
    site.enrol(13, "02-20", role=9)
    site.enrol(14, "02-20", role=None)
    site.add("role_assignments", roleid=STUDENT_ROLE, contextid=7, userid=14, timemodified=0)
    site.assign_role(15, "02-20", STUDENT_ROLE)
    assert night(STATES) == [JOINED, ("13", "02-20", "enrolled")]


def test_a_role_in_a_category_holds_in_its_courses(site, night):
    for category in (3, 4):
        site.add("context", id=category, contextlevel=40, instanceid=1, path=f"/1/{category}")
    method = site.add_method(COURSE, enrol="category")["id"]
    for user, category, own_role in [(13, 3, None), (14, 4, None), (15, 3, TEACHER_ROLE)]:
        site.add_user(user)
        site.enrol(user, "02-20", role=own_role, enrolid=method)
        role = {"roleid": STUDENT_ROLE, "contextid": category, "timemodified": at("02-20")}
        site.add("role_assignments", userid=user, **role)
    assert night(STATES) == [JOINED, ("13", "02-20", "enrolled")]


def test_a_suspended_account_leaves_the_roll_until_it_is_restored(site, night):
    site.add_user(13)
    site.enrol(13, "02-10")
    site.find("user", id=12).update(suspended=1, timemodified=at("03-04"))
    site.log(11, "03-10")
    night()
    site.find("user", id=12)["suspended"] = 0
    site.find("user", id=13)["auth"] = "nologin"
    site.log(11, "03-12")
    assert night(STATES) == [
        *[JOINED, ("12", "03-04", "withdrawn"), ("12", "03-12", "enrolled")],
        *[("13", "02-10", "enrolled"), ("13", "03-12", "withdrawn")],
    ]


def test_a_registrars_student_is_not_ranked_while_their_account_is_suspended(site, night, tmp_path):
    register(tmp_path, "S11,MATH101-24S1,", "S12,MATH101-24S1,")
    site.find("user", id=12).update(suspended=1, timemodified=at("03-04"))
    site.unenrol(11, "03-04")
    site.log(TEACHER, "03-10")
    night(settings=REGISTRAR)
    site.find("user", id=12)["suspended"] = 0
    site.log(12, "03-12")
    site.write(tmp_path / "export")
    days = pl.DataFrame({"as_of": [date(2024, 3, day) for day in (3, 4, 11, 12)]})
    with ingested(tmp_path) as ctx:
        found = cohort(ctx.db, days.with_columns(course_id=pl.lit("MATH101-24S1")))
    assert found.filter(pl.col("status") != "scored").select("as_of", "student_id").rows() == [
        (date(2024, 3, 4), "S12"),
        (date(2024, 3, 11), "S12"),
    ]


def test_moodles_default_end_date_is_no_date(site, night):
    year = 365 * 86400
    site.add_course(3, "KEPT-24S1", enddate=at("02-19") + year)
    site.add_course(4, "MOVED-24S1", timecreated=at("01-10 15:00"), enddate=at("01-11") + year)
    site.add_course(5, "DECLARED-24S1", enddate=at("02-19") + year)
    site.add_course(6, "LONG-24S1", enddate=at("12-20"))
    ends = "SELECT course_id, strftime(end_date, '%m-%d') FROM courses ORDER BY ALL"
    assert night(ends, settings="[courses.DECLARED-24S1]\nend = 2024-06-01") == [
        ("DECLARED-24S1", "06-01"),
        ("LONG-24S1", "12-20"),
        ("MATH101-24S1", "06-23"),
    ]


@pytest.mark.parametrize("nightly", [False, True])
def test_the_past_is_rebuilt_from_the_log_as_nightly_reads_would_have_seen_it(site, night, nightly):
    site.add_user(13)
    site.add_user(14)
    second = site.add_method(COURSE, enrol="cohort")["id"]
    for change in [
        lambda: (site.enrol(13, "02-20"), site.enrol(14, "02-20", role=TEACHER_ROLE)),
        lambda: (
            site.unenrol(12, "03-05 10:00"),
            site.enrol(13, "03-05 11:00", role=None, enrolid=second),
        ),
        lambda: (site.unenrol(13, "03-10"), site.unenrol(14, "03-10")),
        lambda: (site.enrol(12, "03-20"), site.unassign_role(13, "03-21", STUDENT_ROLE)),
    ]:
        change()
        if nightly:
            night()
    assert night(STATES) == [
        JOINED,
        ("12", "03-05", "withdrawn"),
        ("12", "03-20", "enrolled"),
        ("13", "02-20", "enrolled"),
        ("13", "03-21", "withdrawn"),
    ]


def test_enrolment_events_suffice_without_role_events(site, night):
    site.unenrol(12, "03-05")
    site.unenrol(TEACHER, "03-07")
    site.tables[LOG] = [row for row in site.tables[LOG] if "role_" not in row["eventname"]]
    # The teacher shows as staff by enrolling others.
    teacher = [("2", "02-01", "enrolled"), ("2", "02-10", "staff")]
    assert night(STATES) == [JOINED, ("12", "03-05", "withdrawn"), *teacher]


def test_a_suspension_and_its_lifting_are_both_kept(site, night):
    enrolment = site.find("user_enrolments", userid=12)
    enrolment.update(status=1, timemodified=at("03-05 10:00"))
    assert night(STATES) == [JOINED, ("12", "03-05", "withdrawn")]
    enrolment.update(status=0, timemodified=at("03-12 10:00"))
    site.log(11, "03-14")
    assert night(STATES) == [JOINED, ("12", "03-05", "withdrawn"), ("12", "03-12", "enrolled")]


def test_an_end_date_takes_effect_only_once_it_has_come(site, night):
    enrolment = site.find("user_enrolments", userid=12)
    enrolment["timeend"] = at("03-05 10:00")
    assert night(STATES) == [JOINED]
    enrolment["timeend"] = at("03-20 10:00")
    site.log(11, "03-10")
    assert night(STATES) == [JOINED]
    site.log(11, "03-25")
    assert night(STATES) == [JOINED, ("12", "03-20", "withdrawn")]


def test_a_backdated_end_does_not_change_the_past(site, night):
    site.log(11, "03-10")
    night()
    site.find("user_enrolments", userid=12).update(timeend=at("03-01"), timemodified=at("03-11"))
    assert night(STATES) == [JOINED, ("12", "03-11", "withdrawn")]


def test_a_row_that_vanishes_with_no_event_is_dated_by_the_read(site, night):
    night()
    site.delete("user_enrolments", userid=12)
    site.delete("role_assignments", userid=12)
    site.log(11, "03-10 12:00")
    assert night(STATES) == [JOINED, ("12", "03-10", "withdrawn")]


def test_a_damaged_row_is_no_unenrolment(site, night):
    night()
    site.find("user_enrolments", userid=12)["timeend"] = "soon"
    states, quarantine = night(STATES, "SELECT file, row FROM quarantine")
    assert states == [JOINED]
    assert quarantine == [("mdl_user_enrolments.csv", 4)]


def test_tables_older_than_the_log_undo_nothing(site, night):
    night()
    stale = {name: list(site.tables[name]) for name in ("user_enrolments", "role_assignments")}
    site.unenrol(12, "03-05")
    site.tables.update(stale)
    night()
    site.log(11, "03-06")
    assert night(STATES) == [JOINED, ("12", "03-05", "withdrawn")]


def test_with_only_the_log_and_the_users_whoever_clicks_and_does_not_teach_is_a_student(
    site, night
):
    site.log(12, "03-04")
    site.log(TEACHER, "02-02", r"\core\event\course_module_created")
    site.log(TEACHER, "03-04")
    site.tables[LOG] = site.tables[LOG][-3:]
    keep_only(site)
    calendar = f"[courses.{COURSE}]\n{CALENDAR}"
    assert night(STATES, settings=calendar) == [("12", "03-04", "enrolled")]


def test_the_log_alone_dates_a_registrars_undated_withdrawal(site, night, tmp_path):
    site.unenrol(12, "03-05")
    keep_only(site, "course")
    register(tmp_path, "S11,MATH101-24S1,A", "S12,MATH101-24S1,WD")
    query = "SELECT student_id, strftime(withdrawn_on, '%m-%d') FROM enrolments WHERE NOT passed"
    assert night(query, settings=REGISTRAR) == [("S12", "03-05")]


def test_idnumbers_may_be_blank_repeated_or_blanked_by_deletion(site, night, tmp_path):
    site.add_user(13, idnumber="")
    site.add_user(14, idnumber="S12")
    for user in (11, 12, 13, 14):
        site.log(user, "03-04")
    register(tmp_path, *(f"S{user},MATH101-24S1," for user in (11, 12, 13)))
    queries = (
        "SELECT student_id, clicks FROM daily_activity ORDER BY ALL",
        "SELECT DISTINCT student_id FROM enrolments WHERE NOT has_account",
    )
    expected = [[("S11", 1), ("S12", 2)], [("S13",)]]
    assert night(*queries, settings=REGISTRAR) == expected
    site.find("user", id=11).update(idnumber="", deleted=1)
    assert night(*queries, settings=REGISTRAR) == expected


def test_a_deleted_users_scrambled_username_is_not_their_id(site, night, tmp_path):
    site.log(11, "03-04")
    site.find("user", id=11)["username"] = "abc11"
    register(tmp_path, "abc11,MATH101-24S1,")
    settings = REGISTRAR + '[matching]\nuser_field = "username"'
    night(settings=settings)
    site.find("user", id=11).update(username="x.1709500000", deleted=1)
    assert night("SELECT student_id FROM daily_activity", settings=settings) == [("abc11",)]


def test_courses_may_share_one_moodle_course(site, night, tmp_path):
    site.add_course(3, "EMTH101-24S1")
    link = site.add_method(COURSE, enrol="meta", customint1=3)["id"]
    site.add_user(13)
    site.enrol(13, "02-10", course=3)
    site.enrol(13, "02-10", enrolid=link)
    site.log(11, "03-04")
    site.log(13, "03-04")
    register(tmp_path, "S11,MATH101-24S1,", "S13,EMTH101-24S1,")
    query = "SELECT course_id, student_id FROM daily_activity ORDER BY ALL"
    assert night(query, settings=REGISTRAR) == [("EMTH101-24S1", "S13"), ("MATH101-24S1", "S11")]


def test_a_course_with_no_end_is_reported_and_a_repeated_short_name_is_told_apart(site, tmp_path):
    site.add_course(3, "OPEN", enddate=0)
    site.add_course(4, "MATH101-24S1")
    site.enrol(11, "02-10", course=3)
    site.enrol(11, "02-10", course=4)
    site.log(11, "03-04")
    site.log(11, "03-04", courseid=4)
    site.write(tmp_path / "export")
    with ingested(tmp_path, EXPORT) as ctx:
        assert rows(ctx, "SELECT count(DISTINCT course_id), max(clicks) FROM daily_activity") == [
            (2, 1)
        ]
        assert rows(ctx, "FROM courses WHERE course_id = 'OPEN'") == []
        assert any("OPEN" in f"{found.course_id} {found.message}" for found in ctx.findings)


@pytest.mark.parametrize("nightly", [False, True])
def test_with_no_roles_a_teacher_is_found_out_on_the_day_and_does_not_withdraw(
    site, night, nightly
):
    keep_only(site, "course", "enrol", "user_enrolments")
    site.tables[LOG].clear()
    site.log(11, "03-01")
    if nightly:
        assert night(STATES) == [JOINED, FOUND_OUT[0]]
    site.log(TEACHER, "03-06", r"\mod_assign\event\grading_table_viewed")
    assert night(STATES) == [JOINED, *FOUND_OUT]
    site.log(11, "03-08")
    assert night(STATES) == [JOINED, *FOUND_OUT]


@pytest.mark.parametrize(("named", "expected"), [(True, ["12"]), (False, ["12", "3"])])
def test_moodles_own_accounts_are_no_students(site, night, named, expected):
    keep_only(site)
    site.tables[LOG].clear()
    site.add_user(1, username="guest", idnumber="")
    site.add_user(3, username="admin", idnumber="")
    for user in (1, 3, 12):
        site.log(user, "03-04")
    if not named:
        for row in site.tables["user"]:
            del row["username"]
    found = night(STATES, settings=f"[courses.{COURSE}]\n{CALENDAR}")
    assert [student for student, *_ in found] == expected


@pytest.mark.parametrize("has_column", [False, True])
def test_course_id_is_the_code_of_a_logs_one_course_and_can_be_corrected(
    site, night, tmp_path, has_column
):
    keep_only(site)
    site.log(11, "03-04")
    if has_column:
        site.log(11, "03-04", courseid=None)
    else:
        for row in site.tables[LOG]:
            del row["courseid"]
    register(tmp_path, "S11,MATH101-24S1,")
    query = "SELECT course_id, student_id, clicks FROM daily_activity"
    rest = f"{REGISTRAR}[terms.24S1]\n{CALENDAR}"
    assert night(query, settings=f'course_id = "MATH11-24S1"\n{rest}') == []
    assert night(query, settings=f'course_id = "MATH101-24S1"\n{rest}') == [
        ("MATH101-24S1", "S11", 1)
    ]


def test_course_id_cannot_name_several_courses(site, night):
    keep_only(site)
    site.log(11, "03-04", courseid=3)
    with pytest.raises(SettingsError, match=r"such as 2 and 3.*crosswalk"):
        night(settings='course_id = "MATH101-24S1"')
