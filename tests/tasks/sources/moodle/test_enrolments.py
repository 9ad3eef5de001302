"""Who is a student of which course, and when."""

from datetime import date

import polars as pl
import pytest

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.features.cohort import cohort
from support.moodle import COURSE, EXPORT, LOG, STUDENT_ROLE, TEACHER, TEACHER_ROLE, Site, at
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


LEFT_ON_5_MARCH = [("02-10", "enrolled"), ("03-05", "withdrawn")]
# Each case is a user of one site, with the states that three nights must leave.
CASES = {
    "a site's own student role": [("02-20", "enrolled")],
    "a role in an activity": [],
    "a role and no enrolment": [],
    "a role in the course's category": [("02-20", "enrolled")],
    "a role in another category": [],
    "a teacher with a role in the category": [],
    "account suspended": [("02-10", "enrolled"), ("03-03", "withdrawn"), ("03-10", "enrolled")],
    "login barred": [("02-10", "enrolled"), ("03-10", "withdrawn")],
    "enrolment suspended": [("02-10", "enrolled"), ("03-03", "withdrawn"), ("03-08", "enrolled")],
    "end date put off": [("02-10", "enrolled"), ("03-20", "withdrawn")],
    "end date backdated": LEFT_ON_5_MARCH,
    "gone with no event": [("02-10", "enrolled"), ("03-10", "withdrawn")],
    "damaged row": [("02-10", "enrolled")],
    "tables older than the log": LEFT_ON_5_MARCH,
}
USER = {case: user for user, case in enumerate(CASES, 20)}


def add_roles(site):
    site.add("role", id=9, archetype="student")
    site.enrol(USER["a site's own student role"], "02-20", role=9)
    site.assign_role(USER["a role and no enrolment"], "02-20", STUDENT_ROLE)
    site.add("context", id=7, contextlevel=70, instanceid=COURSE)
    for category in (3, 4):
        site.add("context", id=category, contextlevel=40, instanceid=1, path=f"/1/{category}")
    by_category = site.add_method(COURSE, enrol="category")["id"]
    for case, context, own_role, method in [
        ("a role in an activity", 7, None, COURSE),
        ("a role in the course's category", 3, None, by_category),
        ("a role in another category", 4, None, by_category),
        ("a teacher with a role in the category", 3, TEACHER_ROLE, by_category),
    ]:
        site.enrol(USER[case], "02-20", role=own_role, enrolid=method)
        role = {"roleid": STUDENT_ROLE, "contextid": context, "timemodified": at("02-20")}
        site.add("role_assignments", userid=USER[case], **role)


def three_nights(site):
    """Change the site, and give the day of each read."""

    def account(case):
        return site.find("user", id=USER[case])

    def enrolment(case):
        return site.find("user_enrolments", userid=USER[case])

    for case, user in USER.items():
        site.add_user(user)
        if "role" not in case:
            site.enrol(user, "02-10")
    add_roles(site)
    account("account suspended").update(suspended=1, timemodified=at("03-03"))
    enrolment("enrolment suspended").update(status=1, timemodified=at("03-03 10:00"))
    enrolment("end date put off")["timeend"] = at("03-05 10:00")
    yield "03-04"

    account("account suspended")["suspended"] = 0
    account("login barred")["auth"] = "nologin"
    enrolment("enrolment suspended").update(status=0, timemodified=at("03-08 10:00"))
    enrolment("end date put off")["timeend"] = at("03-20 10:00")
    enrolment("end date backdated").update(timeend=at("03-01"), timemodified=at("03-05"))
    tables = ("user_enrolments", "role_assignments")
    for table in tables:
        site.delete(table, userid=USER["gone with no event"])
    stale = {table: list(site.tables[table]) for table in tables}
    site.unenrol(USER["tables older than the log"], "03-05")
    site.tables.update(stale)
    yield "03-10"

    enrolment("damaged row")["timeend"] = "soon"
    yield "03-25"


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """The states after each read, and what the last left in quarantine."""
    folder, site, states = tmp_path_factory.mktemp("roll"), Site(), {}
    for day in three_nights(site):
        site.log(11, f"{day} 12:00")
        site.write(folder / "export")
        with ingested(folder, EXPORT) as ctx:
            states[day], quarantine = (
                rows(ctx, STATES),
                rows(ctx, "SELECT file, row FROM quarantine"),
            )
    return states, quarantine, [row["userid"] for row in site.tables["user_enrolments"]]


@pytest.mark.parametrize("case", CASES)
def test_each_read_gives_the_states_so_far_and_changes_no_earlier_one(seen, case):
    for day, states in seen[0].items():
        found = [row[1:] for row in states if row[0] == str(USER[case])]
        assert found == [state for state in CASES[case] if state[0] <= day], day


def test_a_damaged_row_goes_to_quarantine(seen):
    _, quarantine, users = seen
    assert quarantine == [("mdl_user_enrolments.csv", 2 + users.index(USER["damaged row"]))]


@pytest.mark.thorough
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
    assert found.remove(status="scored").select("as_of", "student_id", "status").rows() == [
        (date(2024, 3, 4), "S11", "unenrolled_on_lms"),
        (date(2024, 3, 4), "S12", "no_lms_account"),
        (date(2024, 3, 11), "S11", "unenrolled_on_lms"),
        (date(2024, 3, 11), "S12", "no_lms_account"),
        (date(2024, 3, 12), "S11", "unenrolled_on_lms"),
    ]


@pytest.mark.thorough
@pytest.mark.parametrize("nightly", [False, True])
def test_the_past_is_rebuilt_from_the_log_as_nightly_reads_would_have_seen_it(site, night, nightly):
    site.add_user(13)
    site.add_user(14)
    second = site.add_method(COURSE, enrol="cohort")["id"]
    changes = [
        lambda: (site.enrol(13, "02-20"), site.enrol(14, "02-20", role=TEACHER_ROLE)),
        lambda: (
            site.unenrol(12, "03-05 10:00"),
            site.enrol(13, "03-05 11:00", role=None, enrolid=second),
        ),
        lambda: (site.unenrol(13, "03-10"), site.unenrol(14, "03-10")),
        lambda: (site.enrol(12, "03-20"), site.unassign_role(13, "03-21", STUDENT_ROLE)),
    ]
    for change in changes:
        change()
        if nightly and change is not changes[-1]:
            night()
    assert night(STATES) == [
        JOINED,
        ("12", "03-05", "withdrawn"),
        ("12", "03-20", "enrolled"),
        ("13", "02-20", "enrolled"),
        ("13", "03-21", "withdrawn"),
    ]


@pytest.mark.thorough
def test_enrolment_events_suffice_without_role_events(site, night):
    site.unenrol(12, "03-05")
    site.unenrol(TEACHER, "03-07")
    site.tables[LOG] = [row for row in site.tables[LOG] if "role_" not in row["eventname"]]
    # The teacher shows as staff by enrolling others.
    teacher = [("2", "02-01", "enrolled"), ("2", "02-10", "staff")]
    assert night(STATES) == [JOINED, ("12", "03-05", "withdrawn"), *teacher]


@pytest.mark.thorough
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


@pytest.mark.thorough
def test_the_log_alone_dates_a_registrars_undated_withdrawal(site, night, tmp_path):
    site.unenrol(12, "03-05")
    keep_only(site, "course")
    register(tmp_path, "S11,MATH101-24S1,A", "S12,MATH101-24S1,WD")
    query = "SELECT student_id, strftime(withdrawn_on, '%m-%d') FROM enrolments WHERE NOT passed"
    assert night(query, settings=REGISTRAR) == [("S12", "03-05")]


@pytest.mark.thorough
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


@pytest.mark.thorough
def test_a_deleted_users_scrambled_username_is_not_their_id(site, night, tmp_path):
    site.log(11, "03-04")
    site.find("user", id=11)["username"] = "abc11"
    register(tmp_path, "abc11,MATH101-24S1,")
    settings = REGISTRAR + '[matching]\nuser_field = "username"'
    night(settings=settings)
    site.find("user", id=11).update(username="x.1709500000", deleted=1)
    assert night("SELECT student_id FROM daily_activity", settings=settings) == [("abc11",)]


@pytest.mark.thorough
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


@pytest.mark.thorough
def test_no_end_and_moodles_default_end_are_no_date_and_a_repeated_name_is_told_apart(
    site, tmp_path
):
    year = 365 * 86400
    site.add_course(3, "OPEN", enddate=0)
    site.add_course(4, "MATH101-24S1")
    site.add_course(5, "KEPT-24S1", enddate=at("02-19") + year)
    site.add_course(6, "MOVED-24S1", timecreated=at("01-10 15:00"), enddate=at("01-11") + year)
    site.add_course(7, "DECLARED-24S1", enddate=at("02-19") + year)
    site.add_course(8, "LONG-24S1", enddate=at("12-20"))
    site.enrol(11, "02-10", course=3)
    site.enrol(11, "02-10", course=4)
    site.log(11, "03-04")
    site.log(11, "03-04", courseid=4)
    site.write(tmp_path / "export")
    with ingested(tmp_path, EXPORT + "[courses.DECLARED-24S1]\nend = 2024-06-01") as ctx:
        assert rows(ctx, "SELECT count(DISTINCT course_id), max(clicks) FROM daily_activity") == [
            (2, 1)
        ]
        ends = "SELECT course_id[:4], strftime(end_date, '%m-%d') FROM courses ORDER BY ALL"
        assert rows(ctx, ends) == [("DECL", "06-01"), ("LONG", "12-20"), *[("MATH", "06-23")] * 2]
        assert any("OPEN" in f"{found.course_id} {found.message}" for found in ctx.findings)


@pytest.mark.thorough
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


@pytest.mark.thorough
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


@pytest.mark.thorough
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
