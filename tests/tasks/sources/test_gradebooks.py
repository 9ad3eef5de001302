"""Gradebooks as platforms and people write them. Each source of a project is one variant."""

import pytest

from stillhere.tasks.ingest.staging import staging
from stillhere.tasks.sources.coursework.cells import piece_id
from support.project import TODAY, counts, ingested, opened, rows, staged

READ = """SELECT lms_user_id, assessment_id, round(score, 4) FROM staged.marks
WHERE source = ? ORDER BY ALL"""
CANVAS = """\
Student;ID;SIS User ID;SIS Login ID;Section;Notes;Total recall (41);Lab (42);Current Score (2024)
;;;;;;;Manual Posting;
    Points Possible;;;;;;1.200,00;10,00;(read only)
"A, B";7;1;ab;S;3;1.080,00;7,50;90,00
"C, D";8;2;cd;S;4;EX;N/A;
"Student, Test";9;;ff;S;;1,00;1,00;1,00
"""
# The text, further settings, and each student's share of each piece.
READABLE = {
    "canvas": (CANVAS, "out_of = 5", [("1", "41", 0.9), ("1", "42", 0.75)]),
    "blackboard": (
        "Username,Student ID,Essay [Total Pts: 50 Score] |5,Talk [Total Pts: 20 Percentage] |6,"
        '"So far [Total Pts: up to 1,070 Score] |7",Band [Total Pts: 9 Letter] |8\n'
        "a,1,Needs Grading(40.00),85.00,57,1\nb,2,In Progress,,0,2\nb_previewuser,3,1,1,1,1\n",
        "",
        [("1", "5", 0.8), ("1", "6", 0.85)],
    ),
    "brightspace": (
        "OrgDefinedId,Lab Weighted Grade <Numeric MaxPoints:20 Weight:5>,"
        "Lab Points Grade <Numeric MaxPoints:20 Weight:5>,Labs Subtotal Numerator,"
        "Best Points Grade <Formula MaxPoints:20>,End-of-Line Indicator\n#1,2.5,10,10,10,#\n",
        "",
        [("1", "Lab", 0.5)],
    ),
    "moodle": (
        "ID number,Quiz: Grand total (Real),Quiz: Grand total (Real),Quiz: Grand total (Feedback),"
        "Talk (Real),Talk (Letter),Unit 1: Labs total (Real),Course total (Real)\n"
        "1,4,5,9,6,2,9,15\n",
        "out_of = 10",
        [("1", "Quiz: Grand total", 0.4), ("1", "Quiz: Grand total #2", 0.5), ("1", "Talk", 0.6)],
    ),
    "ultra": (
        "Student ID,Essay [Total Pts: 50 Score] |5,Overall Grade [Total Pts: 50 Score] |6\n1,5,5\n",
        "",
        [("1", "5", 0.1)],
    ),
    "username": (
        "Username,Lab Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator\n#ab1,10,#\n",
        "",
        [("ab1", "Lab", 0.5)],
    ),
    "cut": (
        "ID number,Quiz: Tides,Course total,Last downloaded from this course\n1,4,4,1711929600\n",
        "out_of = 10",
        [("1", "Quiz: Tides", 0.4)],
    ),
    "Problem_Set_scores": (
        "Name,SID,Total Score,Max Points,Status,Submission ID,Submission Time,1: Proof (8.0 pts)\n"
        "A,1,6.0,8.0,Graded,901,2024-03-20 07:22:13 -0400,6.0\nB,2,,8.0,Missing\n",
        "",
        [("1", "Problem Set", 0.75)],
    ),
    "stacked": (
        "Assignment,SID,Total Score,Max Points,Status,Submission Time\nA1,1,6,8,Graded,\n",
        'columns = { student_id = "SID", mark = "Total Score" }',
        [("1", "A1", 0.75)],
    ),
    "letters": ("Student ID,Essay,A1\n1,B+,50%\n", "", [("1", "A1", 0.5)]),
    "french": (
        "Numéro d'identification;Devoir\u00a0: Essai (Brut);Total du cours (Brut)\n1;12,5;12,5\n",
        "out_of = 20",
        [("1", "Devoir : Essai", 0.625)],
    ),
    "words": (
        "Student ID,Group project,Section 2 quiz,Lab: mean and variance,Tutor\n1,10,20,40,Jo\n",
        "out_of = 100",
        [
            ("1", "Group project", 0.1),
            ("1", "Section 2 quiz", 0.2),
            ("1", "Lab: mean and variance", 0.4),
        ],
    ),
    "answered": (
        "Student ID,Focus group,Total\nOut of,20,20\n1,10,10\n",
        'pieces = { Total = { skip = true }, "Focus group" = { skip = false } }',
        [("1", "Focus group", 0.5)],
    ),
    "thousands": (
        'Student ID,A1\n1,"1,200"\n2,"1,080.0"\n3,1 200\n',
        "out_of = 1200",
        [("1", "A1", 1), ("2", "A1", 0.9), ("3", "A1", 1)],
    ),
    "scales": (
        'Student,Piece,Mark,Out of\n1,A1,"1,200",2\n1,A2,600,"1,200"\n',
        "",
        [("1", "A1", 0.6), ("1", "A2", 0.5)],
    ),
    "stated": ('Student ID,A1\n1,"1,200"\n', 'out_of = 1200\ndecimal_mark = "."', [("1", "A1", 1)]),
    "zeros": (
        "Student ID,A1,A2,A3,A4\n1,0,0,0,5\n2,0,0,0,0\n3,0,0,0,\n",
        "out_of = 10\npieces = { A1 = { due = 2024-03-01 }, A2 = { due = 2024-05-01 } }",
        [*((each, "A1", 0) for each in "123"), ("1", "A4", 0.5), ("2", "A4", 0)],
    ),
    "quoting": (
        "Student,Piece,Mark\n1,Essay [Total Pts: 50 Score] |5,25\n",
        "",
        [("1", "Essay [Total Pts: 50 Score] |5", 0.5)],
    ),
}
# The text, and what the question says.
IN_DOUBT = {
    "total": ("Student ID,Essay,Total,CANARY's group\n1,5,5,2\n", '3 ("Total") may be a total'),
    "sum": ("Student ID,A1,A2,CANARY\n1,5,1,6\n2,7,2,9\n3,1,,1\n", '4 ("…") is the sum or'),
    "mean": ("Student ID,A1,A2,So far\n1,5,1,3\n2,7,2,4.5\n3,9,9,9\n", "sum or mean"),
    "typed": (CANVAS.replace("Lab", "Final grade"), '8 ("Final grade") may be a total'),
    "language": ("Student ID;Koe: A (Pisteet);Kurssi (Pisteet)\n1;5;5\n", "column 3"),
    "comma": (
        'Student,Piece,Mark,Out of\n1,A1,"1,200",1200\n2,A1,"4,5",1200\n',
        "row 2, the comma",
    ),
    "long": ("Student,Aufgabe,Punkte\n1,a,5\n1,b,6\n", "names no piece of work"),
    "single": ("Student,Mark,Out of\n1,5,10\n", "names no piece of work"),
    "ids": ("Student ID,Student number,Essay\n1,71,5\n", "Student ID or Student number"),
    "empty": ("Username,Student ID,A [Total Pts: 5 Score] |1\nab,,5\n", "Student ID is empty"),
}


def project(folder, cases):
    settings = ""
    for name, (text, more) in cases.items():
        (folder / f"{name}_2024-04-01.csv").write_text(text)
        settings += f'[sources.{name}]\nkind = "coursework"\npath = "{name}_*"\n'
        settings += f'course_id = "LAB"\n{more}\n'
    return settings


def test_each_variant_gives_its_marks_and_no_total(tmp_path):
    cases = {name: case[:2] for name, case in READABLE.items()}
    with staged(tmp_path, project(tmp_path, cases)) as ctx:
        for name, (_, _, marks) in READABLE.items():
            expected = sorted((student, piece_id(key), share) for student, key, share in marks)
            assert rows(ctx, READ, name) == expected, name
        assert ctx.questions == []
        assert counts(ctx, "marks_in_words") == counts(ctx, "rows_without_id") == {}
        assert counts(ctx, "marks_in_letters") == {"marks_in_letters": 2}
        unquoted = "SELECT assessment_id FROM staged.marks WHERE NOT release_known"
        assert rows(ctx, unquoted) == []
        excused = "SELECT lms_user_id, assessment_id FROM staged.assessments WHERE NOT required"
        assert rows(ctx, excused) == [("2", "41")]


def test_what_is_in_doubt_is_asked_without_quoting_what_was_typed(tmp_path):
    cases = {name: (text, "") for name, (text, _) in IN_DOUBT.items()}
    with staged(tmp_path, project(tmp_path, cases)) as ctx:
        asked = {question.source: question.message for question in ctx.questions if question.stops}
    for name, (_, words) in IN_DOUBT.items():
        assert words in asked.get(name, ""), name
    assert "CANARY" not in repr(asked)


def test_check_lists_the_columns_that_are_taken_and_left_of_a_file_that_was_read(tmp_path):
    with ingested(
        tmp_path, project(tmp_path, {"book": (CANVAS, "")}) + "[report]\ntitles = true"
    ) as ctx:
        assert rows(ctx, "SELECT title FROM history.titles ORDER BY ALL") == [
            ("Lab",),
            ("Total recall",),
        ]
        ctx.gathers_questions = True
        with staging(ctx, TODAY, tmp_path / "scratch") as again:
            again.read("book")
        said = " ".join(finding.message for finding in ctx.findings)
    assert "is Canvas's gradebook" in said and ": Total recall; Lab." in said
    assert "Section; Notes; Current Score (2024)." in said


@pytest.mark.thorough
def test_stored_marks_keep_their_piece_and_a_total_among_them_is_taken_back(tmp_path):
    """As after release 0.2.0, which knew a piece by its whole header, and its files have gone."""
    titles = ["A [Total Pts: 10 Score] |5", "Sum [Total Pts: up to 10 Score] |6"]
    long = "Student,Piece,Mark\n" + "".join(f"1,{title},50%\n" for title in titles)
    settings = project(tmp_path, {"book": (long, "")})
    with ingested(tmp_path, settings):
        (tmp_path / "book_2024-04-01.csv").unlink()
    (tmp_path / "book_2024-04-08.csv").write_text(f"Student ID,{','.join(titles)}\n1,5,5\n")
    with ingested(tmp_path) as ctx:
        versions = (
            "SELECT assessment_id, list(score ORDER BY known_at) FROM history.marks GROUP BY 1"
        )
        assert dict(rows(ctx, versions)) == {
            piece_id(titles[0]): [0.5],
            piece_id(titles[1]): [0.5, None],
        }


def test_skipping_a_column_is_not_taken_for_a_cut_off_export(tmp_path):
    text = "Student ID,A1,A2\n1,5,6\n2,7,8\n"
    cases = {"both": (text, ""), "one": (text, "pieces = { A2 = { skip = true } }")}
    (tmp_path / "stillhere.toml").write_text(project(tmp_path, cases))
    with opened(tmp_path) as ctx, staging(ctx, TODAY, tmp_path / "scratch") as read:
        for name in cases:
            read.read(name)
        both, one = (read.intakes[name].whole_tables[f"{name}_*.csv"].counts for name in cases)
        assert one["rows"].to_list() == both["rows"].to_list() == [2, 2]
