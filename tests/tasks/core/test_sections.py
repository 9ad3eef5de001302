"""Courses that come in parts, with their own dates, from a Banner extract to the core tables."""

from datetime import date

import pytest

from stillhere.tasks.base.errors import DataError, SettingsError
from support.project import ingested, rows, staged

TERM = 'timezone = "UTC"\n[terms.202610]\nstart = 2025-08-25\nend = 2025-12-12\n'
SIS = '[sources.sis]\nkind = "banner"\npath = "sis_*.csv"\n'
HEADER = "ID,Term,Subject,Course,Section,CRN,Start date,End date,Status,Status date,Grade,Credits"
WHOLE, LATE = "2025-08-25,2025-12-12", "2025-10-20,2025-12-12"
ONE, TWO, THREE = (f"BIO110-202610-00{n}-4000{n}" for n in (1, 2, 3))
ART, LAW, MUS = "ART20-202610-A-50001", "LAW1-202610-001-50002", "MUS5-202610-001-50003"
SECTIONS = {
    ONE: f"202610,BIO,110,1,40001,{WHOLE}",
    TWO: f"202610,BIO,110,002,40002,{WHOLE}",
    THREE: f"202610,bio,110,03,40003,{LATE}",
    ART: "202610,ART,20,A,50001,,",
    LAW: "202610,LAW,1,1,50002,,",
    MUS: f"202610,MUS,5,1,50003,{LATE}",
    "BIO110-202520-001-40003": "202520,BIO,110,1,40003,2025-01-13,2025-05-09",
}
# Each course on the platform: its id, its code and its start.
SITES = [
    (1, "40001.202610", "2025-08-25"),
    (2, "202610-BIO-110-2", "2025-08-25"),
    (3, "BIO110-202610-003", "2025-08-25"),
    (4, "ART 20 202610", "2025-10-20"),
    (5, "20261050002", "2025-10-20"),
]


def write(folder, day, *students):
    lines = [f"{who},{SECTIONS[course]},{said}" for who, course, said in students]
    others = [f"n{n},{said},RE,2025-04-01,,3" for n, said in enumerate(SECTIONS.values())]
    (folder / f"sis_{day}.csv").write_text("\n".join([HEADER, *lines, *others]))


@pytest.fixture(scope="module")
def campus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sections")
    write(
        folder,
        "2025-09-01",
        ("swaps", ONE, "RE,2025-04-01,,4"),
        ("waits", ONE, "WL,2025-04-01,,4"),
        ("gets_in", ONE, "WL,2025-04-01,,4"),
        ("leaves", TWO, "RE,2025-04-01,,4"),
        ("never", TWO, "DD,2025-08-20,,0"),
    )
    later = [
        ("swaps", ONE, "DD,2025-09-03,,0"),
        ("waits", ONE, "WL,2025-04-01,,4"),
        ("never", TWO, "DD,2025-08-20,,0"),
    ]
    for day, grade, left in [
        ("2025-09-08", "", "RE,2025-04-01,"),
        ("2025-12-20", "D", "WC,2025-10-30,W"),
    ]:
        write(
            folder,
            day,
            *later,
            ("swaps", TWO, f"RE,2025-09-03,{grade},4"),
            ("gets_in", ONE, f"RE,2025-09-04,{grade and 'I'},4"),
            ("leaves", TWO, f"{left},4"),
        )
    tables = {
        "user": ["id,idnumber", "100,n0"],
        "course": [
            "id,shortname,startdate",
            *(
                f"{n + 1},{code},{86400 * (date.fromisoformat(day) - date(1970, 1, 1)).days}"
                for n, code, day in SITES
            ),
        ],
        "logstore_standard_log": [
            "id,eventname,userid,courseid,timecreated",
            r"1,\core\event\course_viewed,100,2,1756200000",
        ],
    }
    for table, lines in tables.items():
        (folder / f"mdl_{table}.csv").write_text("\n".join(lines))
    more = f"[courses.{LAW}]\nstart = 2025-08-25\n[courses.{MUS}]\nend = 2025-12-19\n"
    moodle = '[sources.lms]\nkind = "moodle-tables"\npath = "."\n'
    with ingested(folder, TERM + more + SIS + moodle, date(2025, 12, 21)) as ctx:
        yield ctx


def test_a_courses_dates_are_its_own_then_the_registrars_then_its_terms(campus):
    found = rows(
        campus, "SELECT course_id, module, term, concat(start_date, ',', end_date) FROM courses"
    )
    assert {course: tuple(rest) for course, *rest in found} == {
        ONE: ("BIO110", "202610", WHOLE),
        TWO: ("BIO110", "202610", WHOLE),
        THREE: ("BIO110", "202610", LATE),
        ART: ("ART20", "202610", WHOLE),
        LAW: ("LAW1", "202610", WHOLE),
        MUS: ("MUS5", "202610", "2025-10-20,2025-12-19"),
        "BIO110-202520-001-40003": ("BIO110", "202520", "2025-01-13,2025-05-09"),
    }


def test_a_platforms_code_may_have_a_sections_parts_in_any_order(campus):
    links = rows(campus, "SELECT course_id, lms_course_id FROM course_links ORDER BY 2")
    assert links == [(ONE, "2"), (TWO, "3"), (THREE, "4"), (ART, "5"), (LAW, "6")]


def test_a_late_start_that_only_the_platform_gives_is_asked_about(campus):
    assert rows(campus, "SELECT course_id, check_name FROM holds") == [(ART, "late_start")]
    assert rows(campus, "SELECT logs_complete FROM courses WHERE course_id = ?", ART) == [(False,)]
    asked = [(q.table, q.lines) for q in campus.questions if q.check_name == "late_start"]
    assert asked == [(f"courses.{ART}", ("start = 2025-10-20",))]


def test_each_fact_of_a_drop_a_wait_and_a_grade_is_known_from_its_extract(campus):
    def known(day):
        found = rows(
            campus,
            "SELECT student_id, course_id, state, enrolled_on::VARCHAR, passed, grade, "
            "course_credits FROM enrolments "
            "WHERE known_from <= $1 AND $1 < known_until AND student_id !~ 'n[0-9]'",
            date.fromisoformat(day),
        )
        return {row[:2]: row[2:] for row in found}

    early = {
        ("swaps", ONE): ("enrolled", "2025-08-25", None, None, 4),
        ("leaves", TWO): ("enrolled", "2025-08-25", None, None, 4),
        ("never", TWO): ("dropped", "2025-08-25", None, None, 0),
    }
    running = early | {
        ("swaps", ONE): ("dropped", "2025-08-25", None, None, 0),
        ("swaps", TWO): ("enrolled", "2025-09-08", None, None, 4),
        ("gets_in", ONE): ("enrolled", "2025-09-08", None, None, 4),
    }
    assert known("2025-09-07") == early
    assert known("2025-09-08") == known("2025-12-19") == running
    assert known("2025-12-20") == running | {
        ("swaps", TWO): ("enrolled", "2025-09-08", True, "D", 4),
        ("gets_in", ONE): ("enrolled", "2025-09-08", None, "I", 4),
        ("leaves", TWO): ("withdrawn", "2025-08-25", False, "W", 4),
    }


def read(folder, text, kind="registrar", more=""):
    (folder / "sis_2025-09-01.csv").write_text(text)
    with staged(folder, SIS.replace("banner", kind) + more) as ctx:
        found = rows(ctx, "SELECT course_id, start_date::VARCHAR FROM staged.records ORDER BY row")
        return found, [(question.stops, *question.lines) for question in ctx.questions]


@pytest.mark.parametrize(
    ("kind", "header", "line", "course"),
    [
        ("registrar", "Subject,Course number,Term,Section", "BIO,110,F25,2", "BIO110-F25-002"),
        ("registrar", "Course,Subject,Course number,Term,Section", "B-F25,BIO,110,F25,2", "B-F25"),
        ("peoplesoft", "Course ID,SUBJECT,CATALOG_NBR,STRM", "0077,BIO, 110,2258.0", "BIO110-2258"),
        ("banner", "Subject,Course,Term", "BIO,BIO 110,202610", "BIO110-202610"),
        ("banner", "SFRSTCR_CRN,SFRSTCR_TERM_CODE", "40001,202610", "40001-202610"),
    ],
)
def test_a_courses_id_is_its_code_or_else_its_parts(tmp_path, kind, header, line, course):
    assert read(tmp_path, f"Student ID,Status,{header}\n1,Enrolled,{line}", kind) == (
        [(course, None)],
        [],
    )


def test_parts_with_no_term_are_refused(tmp_path):
    with pytest.raises(DataError, match='term = "its header"'):
        read(tmp_path, "Student ID,Subject,Course number\n1,BIO,110")


def test_rows_of_one_course_that_differ_in_their_dates_are_asked_about(tmp_path):
    text = "Student ID,Course,Group,Start date\n1,B-F25,X,2025-08-25\n2,B-F25,Y,2025-10-20"
    undated = [("B-F25", None)] * 2
    assert read(tmp_path, text) == (undated, [(True, 'columns = { section = "?" }')])
    assert read(tmp_path, text, more='columns = { start_date = "" }') == (undated, [])
    assert read(tmp_path, text, more="[courses.B-F25]\nrolling = true") == (undated, [])
    sections = [("B-F25-X", "2025-08-25"), ("B-F25-Y", "2025-10-20")]
    assert read(tmp_path, text, more='columns = { section = "Group" }') == (sections, [])


def queried(folder, query):
    files = {
        "rolls/r_2025-09-01": "id,crn,status\na,1,Enrolled\nb,1,Enrolled",
        "rolls/r_2025-09-08": "id,crn,status\na,1,Withdrawn\nb,1,Enrolled",
        "classes/c_2025-08-01": "crn,code\n1,B-F25",
        "results/g_2025-12-20": "id,result\nb,Pass",
    }
    for name, text in files.items():
        (folder / "sis" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "sis" / f"{name}.csv").write_text(text)
    source = f'[sources.sis]\nkind = "registrar"\npath = "sis"\nquery = "{query}"'
    with staged(folder, source) as ctx:
        said = "extract_date::VARCHAR, student_id, state, passed"
        return rows(ctx, f"SELECT {said} FROM staged.records ORDER BY ALL")


def test_a_query_over_dated_extracts_sees_each_date_as_it_was(tmp_path):
    query = (
        "SELECT DISTINCT id AS student_id, code AS course, status, result "
        "FROM rolls JOIN classes USING (crn) LEFT JOIN results USING (id)"
    )
    assert queried(tmp_path, query) == [
        ("2025-09-01", "a", "enrolled", None),
        ("2025-09-01", "b", "enrolled", None),
        ("2025-09-08", "a", "withdrawn", None),
        ("2025-09-08", "b", "enrolled", None),
        ("2025-12-20", "a", "withdrawn", None),
        ("2025-12-20", "b", "enrolled", True),
    ]


def test_a_query_that_picks_among_its_files_has_them_all(tmp_path):
    query = (
        "SELECT id AS student_id, crn AS course, status FROM rolls "
        "QUALIFY row_number() OVER (PARTITION BY id ORDER BY filename DESC) = 1"
    )
    assert [row[1:3] for row in queried(tmp_path, query)] == [("a", "withdrawn"), ("b", "enrolled")]


@pytest.mark.parametrize(
    "table",
    [
        "'sis/rolls/*.csv'",
        "read_csv('sis/**/r_*.csv', union_by_name = true)",
        "read_csv('sis/rolls/*.csv', filename = true)",
    ],
)
def test_a_query_that_opens_dated_extracts_itself_is_refused(tmp_path, table):
    with pytest.raises(SettingsError, match=r"stacks? extracts"):
        queried(tmp_path, f"SELECT id AS student_id, crn AS course, status FROM {table}")


def test_ordering_by_the_file_picks_none(tmp_path):
    query = "SELECT id AS student_id, crn AS course, status FROM rolls ORDER BY filename"
    assert ("2025-09-08", "a", "withdrawn", None) in queried(tmp_path, query)


def test_a_term_or_a_status_that_is_not_read_is_asked_about(tmp_path):
    lines = ["ID,Course code,Term,RSTS", "a,BIO110,202520,RE", "b,BIO110,202610,DD"]
    (tmp_path / "sis_2025-09-01.csv").write_text("\n".join(lines))
    with staged(tmp_path, TERM + SIS) as ctx:
        assert [(each.lines, each.stops) for each in ctx.questions] == [
            (('columns = { term = "Term" }',), True),
            (('columns = { status = "?" }',), False),
        ]
    with staged(tmp_path, TERM + SIS + 'columns = { term = "Term", status = "RSTS" }') as ctx:
        assert (ctx.questions, rows(ctx, "SELECT course_id, state FROM staged.records")) == (
            [],
            [("BIO110-202520", "enrolled"), ("BIO110-202610", "dropped")],
        )


def test_a_sites_own_grades_decide_and_a_number_that_they_lack_is_unknown(tmp_path):
    lines = ["student,course,grade,result", "a,A,1,", "b,A,4,", "c,A,5,", "d,A,6,", "e,A,D,Fail"]
    (tmp_path / "sis_2025-09-01.csv").write_text("\n".join(lines))
    grades = 'grades = { 1 = "pass", 4 = "pass", 5 = "fail", D = "pass" }'
    with staged(tmp_path, TERM + SIS.replace("banner", "registrar") + grades) as ctx:
        passed = rows(ctx, "SELECT list(passed ORDER BY student_id) FROM staged.records")
        assert passed == [([True, True, False, None, True],)]
        warnings = [each.message for each in ctx.findings if each.status == "warning"]
        assert ['grades = { 6 = "?" }' in message for message in warnings] == [True]
