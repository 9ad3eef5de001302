"""Whose an id is, in a source with no table of users."""

from datetime import datetime

import pytest

from support.classroom import settings, source
from support.logs_report import Entry, write_report
from support.project import counts, forget, ingested, rows

CROSSWALK = '[matching]\nstudent_crosswalk = "cards.csv"\n'
ROLL = '[sources.roll]\nkind = "registrar"\npath = "roll.csv"\n'
ACCOUNTS = """SELECT lms_user_id, student_id FROM accounts
    SEMI JOIN lms_days USING (source, lms_user_id) WHERE source = ?"""


def write(folder, cards, **sources):
    (folder / "roll.csv").write_text("student,course\n" + "".join(f"{n},LAB\n" for n in "123456"))
    lines = "".join(f"{card},{student}\n" for card, student in cards.items())
    (folder / "cards.csv").write_text(f"lms_user_id,student_id\n{lines}")
    return [source(folder, name, [(who, 1) for who in ids]) for name, ids in sources.items()]


@pytest.mark.parametrize(
    ("ids", "holders", "with_accounts"),
    [
        # Where most go by their own ids, one who never came is silent, and not unmatched.
        (["c1", "3", "4", "5"], "1345", 6),
        (["C1", "c2", "0077", "4"], "1234", 4),
    ],
)
def test_cards_and_students_own_ids_both_count(tmp_path, ids, holders, with_accounts):
    sources = write(tmp_path, {"c1": "1", "c2": "2", "77": "3"}, log=ids)
    with ingested(tmp_path, settings(ROLL, *sources, CROSSWALK)) as ctx:
        assert dict(rows(ctx, ACCOUNTS, "log")) == dict(zip(ids, holders, strict=True))
        assert rows(ctx, "SELECT count_if(has_account) FROM enrolments") == [(with_accounts,)]


def test_where_cards_bear_students_ids_a_source_is_judged_whole(tmp_path):
    cards = {"3": "1", "c2": "2", "c5": "5"}
    sources = write(tmp_path, cards, log=["1", "3", "4"], door=[*cards, "4"])
    with ingested(tmp_path, settings(ROLL, *sources, CROSSWALK)) as ctx:
        assert dict(rows(ctx, ACCOUNTS, "log")) == {"1": "1", "3": "3", "4": "4"}
        assert dict(rows(ctx, ACCOUNTS, "door")) == cards


@pytest.mark.thorough
def test_a_forgotten_students_card_stays_out_of_a_source_with_few_cards(tmp_path):
    sources = write(tmp_path, {"c1": "1"}, log=["C1", "2", "3"])
    with ingested(tmp_path, settings(ROLL, *sources, CROSSWALK)) as ctx:
        forget(ctx, "1")
    later = source(tmp_path, "door", [(who, 2) for who in ("c1", "2", "3")])
    with ingested(tmp_path, settings(ROLL, *sources, later, CROSSWALK)) as ctx:
        assert rows(ctx, "SELECT DISTINCT lms_user_id FROM history.events ORDER BY 1") == [
            ("2",),
            ("3",),
        ]


@pytest.mark.parametrize(
    ("cards", "students", "warned"),
    [
        ({"a": "1"}, ["1", "b", "c"], {}),
        ({"a": "1", "b": "2"}, ["1", "2"], 1),
        ({"z": "1"}, list("abc"), 0),
    ],
)
def test_with_no_registrar_an_id_that_is_not_paired_is_kept_or_reported(
    tmp_path, cards, students, warned
):
    with ingested(tmp_path, settings(*write(tmp_path, cards, log="abc"), CROSSWALK)) as ctx:
        assert rows(ctx, "SELECT list(student_id ORDER BY student_id) FROM enrolments") == [
            (students,)
        ]
        assert counts(ctx).get("student_crosswalk", {}) == warned


@pytest.mark.parametrize("hashing", ["", '[matching]\nhash_key_env = "KEY"'])
def test_moodles_guest_is_no_student(tmp_path, monkeypatch, hashing):
    monkeypatch.setenv("KEY", "secret")
    write_report(tmp_path / "log.csv", [Entry(datetime(2022, 3, 14, 9), n) for n in (1, 11, 11)])
    download = '[sources.log]\nkind = "moodle-logs"\npath = "log.csv"\ncourse_id = "LAB"'
    with ingested(tmp_path, settings(download, hashing)) as ctx:
        assert rows(
            ctx, "SELECT clicks FROM enrolments LEFT JOIN daily_activity USING (student_id)"
        ) == [(2,)]
