"""What the kind registrar adds to, and leaves out of, what test_jade.py shows."""

import os
from datetime import date

import pytest

from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.core.freshness import stale_data
from support.project import counts, ingested, rows, staged

ROLL = """\
Student,Course,Grade,Prior GPA,Highest education,Program,Faculty,FIF,State,Name
1,LAB,D,"3,5",Secondary school,BSc,Science,yes,OH,Ann
2,LAB,F,,NCEA 2,BA,Arts,no,OH,Bo
3,LAB,Withdrawn,2,4,BA,Arts,no,NY,Cy
4,LAB,HD,,Something else,,,,,Di
"""


def settings(more="", audited=""):
    return (
        f"[audit]\nattributes = [{audited}]\n[courses.LAB]\nstart = 2024-02-19\nend = 2024-06-01\n"
        f'[sources.sis]\nkind = "registrar"\npath = "roll.csv"\n{more}'
    )


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "roll.csv").write_text(ROLL)
    return tmp_path


def test_no_letter_has_a_meaning_until_it_is_mapped(folder):
    outcomes = "SELECT state, passed, gpa FROM staged.records ORDER BY student_id"
    unknown, left = ("enrolled", None, None), ("withdrawn", None, None)
    with staged(folder, settings()) as ctx:
        assert rows(ctx, outcomes) == [unknown, unknown, left, unknown]
        assert counts(ctx, "unknown_grades") == {"unknown_grades": 3}
    with staged(folder, settings('grades = { D = "pass", F = "fail", HD = "A+" }')) as ctx:
        assert rows(ctx, outcomes) == [
            ("enrolled", True, None),
            ("enrolled", False, None),
            left,
            ("enrolled", True, 9),
        ]


def test_background_and_any_attribute_reach_the_core_tables(folder):
    more = 'education = { "ncea 2" = 1 }\ncolumns = { first_in_family = "FIF" }'
    with ingested(folder, settings(more, '"first_in_family", "state", "faculty", "carer"')) as ctx:
        assert rows(
            ctx,
            "SELECT DISTINCT student_id, prior_gpa, education_level, programme, faculty "
            "FROM enrolments ORDER BY ALL",
        ) == [
            ("1", 3.5, 2, "BSc", "Science"),
            ("2", None, 1, "BA", "Arts"),
            ("3", 2, 4, "BA", "Arts"),
            ("4", None, None, None, None),
        ]
        assert dict(
            rows(ctx, "SELECT attribute, value FROM protected_attributes WHERE student_id = '1'")
        ) == {"first_in_family": "yes", "state": "OH", "faculty": "Science"}
        assert counts(ctx, "unknown_education") == {"unknown_education": 1}
        assert "attribute_absent" in counts(ctx)


def test_an_audited_column_is_no_input(folder):
    with staged(folder, settings(audited='"prior_education"')) as ctx:
        assert rows(ctx, "SELECT count(education_level) FROM staged.records") == [(0,)]
        assert rows(ctx, "SELECT count(*) FROM staged.attributes") == [(4,)]


@pytest.mark.parametrize(
    ("more", "audited", "sentence"),
    [
        ('columns = { first_in_family = "FIF" }', "", "first_in_family is not a setting"),
        ('columns = { prior_gpa = "Age" }', "", "age, which is never an input"),
        ('columns = { programme = "Gender" }', "", "gender, which is never an input"),
        ("", '"last_name"', "names a person"),
    ],
)
def test_settings_that_would_misuse_an_attribute_are_refused(folder, more, audited, sentence):
    with pytest.raises(SettingsError, match=sentence), ingested(folder, settings(more, audited)):
        pass


def test_an_attribute_that_singles_students_out_is_refused(folder):
    (folder / "roll.csv").write_text(
        "student,course,home\n" + "".join(f"{n},LAB,{n} High St\n" for n in range(30))
    )
    with (
        pytest.raises(DataError, match="makes no groups"),
        ingested(folder, settings(audited='"home"')),
    ):
        pass


@pytest.mark.thorough
def test_a_roll_that_is_delivered_again_unchanged_is_not_stale(folder):
    log = '[sources.log]\nkind = "events"\npath = "log.csv"\n'

    def is_stale(today):
        (folder / "log.csv").write_text(f"student_id,course_id,time\n1,LAB,{today} 09:00\n")
        with ingested(folder, settings() + log, today) as ctx:
            assert rows(ctx, "SELECT extract_date FROM history.extracts") == [(date(2024, 2, 19),)]
            return "from sis" in str(stale_data(ctx, today, ["LAB"]).rows())

    assert [is_stale(date(2024, 2, 20)), is_stale(date(2024, 5, 1))] == [False, True]
    os.utime(folder / "roll.csv")
    assert not is_stale(date(2024, 5, 2))
