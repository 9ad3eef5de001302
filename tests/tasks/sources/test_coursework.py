from datetime import date

import polars as pl
import pytest

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.core import freshness
from stillhere.tasks.scoring.deadlines.lessons import outcomes
from stillhere.tasks.sources.coursework.cells import piece_id
from support.project import counts, ingested, rows, staged

MARKS = "SELECT student_id, assessment_id, known_from::VARCHAR, score FROM marks ORDER BY ALL"
READ = """SELECT lms_user_id, assessment_id, local_date(known_at)::VARCHAR, score
FROM staged.marks ORDER BY ALL"""
LONG = """\
Student,Assessment,Due,Submitted,Mark,Out of,Released,Excused,Feedback
1,Quiz 1,2024-03-01,2024-02-28 10:00,7,10,2024-03-04,,CANARY
2,Quiz 1,2024-03-08,2024-03-07 10:00,"4,5",10,,,
3,Quiz 1,2024-03-01,,,10,,yes,
4,Quiz 1,2024-03-01,no,ABS,10,,,
"""


def project(folder, work, more="", name="work_2024-04-01.csv"):
    (folder / "marks").mkdir(exist_ok=True)
    (folder / "marks" / name).write_text(work)
    (folder / "log.csv").write_text("student,time\n" + "".join(f"{n},2024-02-20\n" for n in "1234"))
    return (
        "[courses.LAB]\nstart = 2024-02-19\nend = 2024-06-01\n"
        '[sources.log]\nkind = "events"\npath = "log.csv"\ncourse_id = "LAB"\n'
        f'[sources.work]\nkind = "coursework"\npath = "marks"\ncourse_id = "LAB"\n{more}'
    )


def test_a_long_table_gives_dated_facts_and_later_exports_only_their_changes(tmp_path):
    with ingested(tmp_path, project(tmp_path, LONG)) as ctx:
        assert rows(ctx, MARKS) == [
            ("1", "quiz 1", "2024-03-04", 0.7),
            ("2", "quiz 1", "2024-03-22", 0.45),
        ]
        assert rows(ctx, "SELECT student_id, day(submitted_on) FROM submissions ORDER BY ALL") == [
            ("1", 28),
            ("2", 7),
        ]
        terms = "SELECT student_id, due_on::VARCHAR, required, known_from::VARCHAR FROM assessments"
        assert rows(ctx, terms + " ORDER BY ALL") == [
            ("2", "2024-03-08", True, "2024-03-01"),
            ("3", "2024-03-01", False, "2024-03-01"),
            (None, "2024-03-01", True, "2024-01-22"),
        ]
        assert counts(ctx, "marks_in_words") == {"marks_in_words": 1}
        # Marks are no activity, so their silence is no outage.
        assert rows(ctx, "FROM outages WHERE source = 'work'") == []

    later = LONG.replace(",7,", ",8,").replace("no,ABS", "yes,1")
    expected = [
        ("1", "quiz 1", "2024-03-04", 0.7),
        ("1", "quiz 1", "2024-04-08", 0.8),
        ("2", "quiz 1", "2024-03-22", 0.45),
        ("4", "quiz 1", "2024-04-08", 0.1),
    ]
    with ingested(tmp_path, project(tmp_path, later, name="work_2024-04-08.csv")) as ctx:
        assert rows(ctx, MARKS) == expected
    # An older export that is touched up and read again undoes nothing.
    with ingested(tmp_path, project(tmp_path, LONG + "\n")) as ctx:
        assert rows(ctx, MARKS) == expected


@pytest.mark.parametrize(
    ("work", "scores"),
    [
        (
            "First name,ID number,Department,Quiz: Mean (Real),Quiz: Mean (Percentage),"
            "Assignment: Essay (Real),Assignment: Essay (Feedback),Labs total (Real),"
            "Course total (Real),Last downloaded from this course\n"
            "Jo,1,7,4.00,80.00 %,15.00,Good,19,19,1710504000\nAl,2,7,-,-,-,,-,-,1710504000\n",
            {"Quiz: Mean": 0.8, "Assignment: Essay": 0.75},
        ),
        (
            "Student ID;Tehtävä: Essay (Pisteet);Kurssiyhteenveto (Pisteet);As of\n"
            "1;15;15;2024-03-15",
            {"Tehtävä: Essay": 0.75},
        ),
        (
            "Student ID,Age,Essay,Final exam (out of 50),Lab,Final grade,Total,As of\n"
            "1,19,15,10,3/4,9,28,2024-03-15\n,,12,9,,,,",
            {"Essay": 0.75, "Final exam (out of 50)": 0.2, "Lab": 0.75},
        ),
    ],
    ids=["moodle", "unknown language", "by hand"],
)
def test_a_gradebooks_columns_are_pieces_and_its_totals_are_not(tmp_path, work, scores):
    skipped = ["Kurssiyhteenveto", "Age", "Final grade", "Total"]
    more = "[sources.work.pieces]\nEssay.out_of = 20\n"
    more += "".join(f'"{title}".skip = true\n' for title in skipped)
    with staged(tmp_path, project(tmp_path, work, more, "book.csv")) as ctx:
        assert rows(ctx, READ) == sorted(
            ("1", piece_id(title), "2024-03-15", score) for title, score in scores.items()
        )
        assert rows(ctx, "SELECT DISTINCT required FROM staged.assessments") == [(None,)]


def test_the_settings_date_a_piece_and_an_unknown_scale_is_never_quoted(tmp_path):
    more = 'marking_days = 7\npieces = { "Quiz 1" = { due = 2024-03-01 } }'
    # Files of one date are all part of the course's first export.
    project(tmp_path, "student,Quiz 2\n1,70%\n", name="extra_2024-04-01.csv")
    with staged(tmp_path, project(tmp_path, "student,Quiz 1\n1,40\n", more)) as ctx:
        assert rows(
            ctx, "SELECT local_date(known_at), score, release_known FROM staged.marks ORDER BY ALL"
        ) == [
            (date(2024, 3, 8), 0.4, False),
            (date(2024, 4, 1), 0.7, True),
        ]
        assert counts(ctx, "marks_without_scale") == {"marks_without_scale": 1}


HEADER = "Student,Assessment,Due,Submitted,Mark,Out of,Released\n"
QUIZ = "".join(f"{n},Quiz,2024-03-01,2024-02-28,,,\n" for n in "1234")
ESSAY = """\
1,Essay,2024-03-10 17:00,2024-03-04,,,
2,Essay,2024-03-12 17:00,2024-03-04,2,10,2024-03-05
3,Essay,2024-03-10 17:00,,,,
4,Essay,2024-03-14 17:00,,,,
"""


def _warns(ctx, day):
    freshness.held_courses(ctx, day, ["LAB"])
    marks = [each.message for each in ctx.findings if each.check_name == freshness.STALE]
    return any("No hand-ins" in message for message in marks)


def missed_by_mid_march(tmp_path, toml):
    """Each student's missed work, and whether advisers are told that some is unseen."""
    day = date(2024, 3, 15)
    students = pl.DataFrame({"student_id": list("1234")}).with_columns(
        course_id=pl.lit("LAB"), as_of=day, enrolled_on=date(2024, 2, 19)
    )
    with ingested(tmp_path, toml) as ctx:
        found = ctx.db.query("features/student_work", students=students).sort("student_id")
        assert found["work_missed"].to_list() == found["usual_work_missed"].to_list()
        assert found["mean_score"][1] == 0.2
        classes = students.with_columns(
            as_of=date(2024, 3, 3),
            next_assessment_id=pl.lit(piece_id("Essay")),
            next_due_on=date(2024, 3, 10),
        )
        lessons = outcomes(ctx, classes, classes, date(2024, 3, 31))
        assert lessons.is_empty() == (not found["work_missed"].sum())
        # The essay's first deadline is on the 10th, and until then there is nothing to tell.
        assert not _warns(ctx, date(2024, 3, 9))
        return found["work_missed"].to_list(), _warns(ctx, day)


def test_work_is_missed_only_once_a_download_has_seen_its_deadline_pass(tmp_path):
    # The downloads say the same, and differ only in their dates.
    for downloaded, expected in (
        ("06", ([0, 0, 0, 0], True)),
        ("10", ([0, 0, 1, 0], True)),
        ("14", ([0, 0, 1, 1], False)),
    ):
        toml = project(tmp_path, HEADER + QUIZ + ESSAY, name=f"work_2024-03-{downloaded}.csv")
        assert missed_by_mid_march(tmp_path, toml) == expected


@pytest.mark.parametrize(
    ("quiz_read", "essay_read"),
    [("15", "2024-03-06"), ("15", "2024-03-10 16:05"), ("02", "2024-03-10 06:00")],
)
def test_neither_another_pieces_file_nor_the_deadlines_morning_shows_who_missed_it(
    tmp_path, quiz_read, essay_read
):
    project(tmp_path, HEADER + QUIZ, name=f"quiz_2024-03-{quiz_read}.csv")
    essay = HEADER.replace("\n", ",As of\n") + ESSAY.replace("\n", f",{essay_read}\n")
    toml = project(tmp_path, essay, name="essay.csv")
    assert missed_by_mid_march(tmp_path, toml) == ([0, 0, 0, 0], True)


@pytest.mark.parametrize(("read", "missed"), [("2024-03-10 06:00", 0), ("2024-03-10", 1)])
def test_a_deadline_with_no_time_passes_when_its_day_ends(tmp_path, read, missed):
    project(tmp_path, HEADER + QUIZ, name="quiz_2024-03-15.csv")
    essay = HEADER.replace("\n", ",As of\n") + ESSAY.replace(" 17:00", "").replace(
        "\n", f",{read}\n"
    )
    toml = project(tmp_path, essay, name="essay.csv")
    assert missed_by_mid_march(tmp_path, toml) == ([0, 0, missed, 0], True)


def _owed(ctx, *days):
    owed = "SELECT count(*) FROM assessments WHERE student_id IS NULL AND required AND "
    owed += "? BETWEEN known_from AND known_until - 1"
    return [rows(ctx, owed, date(2024, 3, day))[0][0] for day in days]


@pytest.mark.parametrize("name", ["work_2024-03-{0}.csv", "2024-03-{0}T02{0}_work.csv"])
def test_a_renamed_piece_is_owed_once_and_calls_for_no_download(tmp_path, name):
    project(tmp_path, HEADER + QUIZ + ESSAY, name=name.format("06"))
    for day in ("08", "15"):
        renamed = HEADER + QUIZ + ESSAY.replace("Essay", "Essay 1")
        toml = project(tmp_path, renamed, name=name.format(day))
    with ingested(tmp_path, toml) as ctx:
        assert _owed(ctx, 7, 9, 15) == [2, 2, 2]
        assert counts(ctx, "lost_work") == {"lost_work": 1}
        assert freshness.old_work(ctx, date(2024, 3, 15), ["LAB"]).is_empty()


@pytest.mark.parametrize(("gone", "owed"), [("08", [2, 1, 1]), ("11", [2, 2, 1])])
def test_a_piece_that_comes_back_changes_no_earlier_date(tmp_path, gone, owed):
    project(tmp_path, HEADER + QUIZ * 9 + ESSAY, name="work_2024-03-06.csv")
    toml = project(tmp_path, HEADER + QUIZ * 10, name=f"work_2024-03-{gone}.csv")
    with ingested(tmp_path, toml) as ctx:
        assert _owed(ctx, 7, 9, 10) == owed
        course = pl.DataFrame({"course_id": ["LAB"]})
        unlearned = ctx.db.query("deadlines/unseen", wanted=course, as_of=date(2024, 3, 31))
        assert unlearned.rows() == [("LAB", piece_id("Essay"))]
    project(tmp_path, HEADER + QUIZ * 9 + ESSAY, name="work_2024-03-15.csv")
    with ingested(tmp_path, toml) as ctx:
        assert _owed(ctx, 7, 9, 10, 15) == [*owed, 2]
        assert not _warns(ctx, date(2024, 3, 15))


@pytest.mark.thorough
def test_a_copy_whose_deadline_moved_is_missed_once_any_download_has_seen_that_pass(tmp_path):
    essay = HEADER + "1,Essay,2024-03-10,2024-03-04 10:00,,,\n3,Essay,2024-03-10,,,,\n"
    second = '[sources.copy]\nkind = "coursework"\npath = "copy"\ncourse_id = "LAB"\n'
    toml = project(tmp_path, essay, second, name="work_2024-03-05.csv")
    (tmp_path / "copy").mkdir()
    owed = "SELECT day(due_on), required FROM assessments WHERE known_until > '2024-03-15'"
    for downloaded, due, required in (("06", 10, False), ("11", 12, False), ("14", 12, True)):
        copy = essay.replace("03-10", f"03-{due}")
        (tmp_path / f"copy/work_2024-03-{downloaded}.csv").write_text(copy)
        with ingested(tmp_path, toml) as ctx:
            assert rows(ctx, owed) == [(due, required)]


@pytest.mark.thorough
def test_an_export_that_was_cut_off_stops_the_run(tmp_path):
    with ingested(tmp_path, project(tmp_path, LONG), date(2024, 4, 2)):
        pass
    cut = project(tmp_path, "\n".join(LONG.splitlines()[:2]), name="work_2024-04-08.csv")
    with pytest.raises(DataError, match="rows_vanished"), ingested(tmp_path, cut, date(2024, 4, 9)):
        pass


@pytest.mark.thorough
def test_marks_alone_do_not_make_a_course_or_a_student_look_silent(tmp_path):
    (tmp_path / "roll.csv").write_text("student,course\n1,LAB\n1,ART\n")
    work = "student,course,piece,mark\n1,ART,1,50\n"
    more = "[courses.ART]\nstart = 2024-02-19\nend = 2024-06-01\n"
    more += '[sources.sis]\nkind = "registrar"\npath = "roll.csv"'
    with ingested(tmp_path, project(tmp_path, work, more)) as ctx:
        assert rows(ctx, "SELECT course_id, on_lms FROM courses ORDER BY ALL") == [
            ("ART", False),
            ("LAB", True),
        ]


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("work", "sentence"),
    [
        ("student,piece,mark,due\n1,A1,5,soon\n2,A1,5,soon\n", "the deadline cannot be read"),
        ("student,piece,mark\n1,A1,500\n2,A1,450\n", "give out_of"),
    ],
)
def test_a_table_that_cannot_be_read_is_explained(tmp_path, work, sentence):
    with pytest.raises(DataError, match=sentence), ingested(tmp_path, project(tmp_path, work)):
        pass
