from datetime import date, datetime
from hashlib import sha256

import polars as pl
import pytest

from stillhere.tasks.operations.maintenance import erasure
from stillhere.tasks.warehouse import Warehouse, forgotten, ledger, results
from support.classroom import settings, source
from support.logs_report import Entry, write_report
from support.project import counts, forget, ingested, opened, rows
from support.scripted import FEED, REGISTRAR, TERM, click, night, noon, record, site

SETTINGS = FEED + REGISTRAR + TERM


def university(registered, accounts, clickers=None):
    """Students on the register, and accounts (id → the student_id that it bears) that click."""
    users = [{"lms_user_id": user, "student_id": id} for user, id in accounts.items()]
    clicks = [click(user, day) for user in clickers or accounts for day in range(3)]
    marks = [
        {"lms_course_id": "7", "assessment_id": "a", "lms_user_id": user, "known_at": noon(2)}
        for user in accounts
    ]
    return {
        "lms": site(clicks, lms_users=users, marks=marks),
        "records": {"records": [record(student, 0) for student in registered]},
    }


def stored(ctx):
    """The students and the accounts that the history names."""
    students = (
        "SELECT student_id FROM history.records UNION SELECT student_id FROM history.lms_users"
    )
    accounts = " UNION ".join(
        f"SELECT lms_user_id FROM history.{table}" for table in ("events", "marks", "lms_users")
    )
    return [{value for (value,) in rows(ctx, query)} for query in (students, accounts)]


def test_a_student_goes_with_all_their_accounts_and_stays_out(tmp_path):
    # The other student's account has the number that is this student's id.
    data = university(["12", "34"], {"1": "12", "2": "12", "12": "34"})
    with night(tmp_path, SETTINGS, **data) as ctx:
        shown = forget(ctx, "12")
    assert (shown["history.events"], shown["history.marks"], shown["history.records"]) == (6, 2, 1)

    with night(tmp_path, SETTINGS, **data) as ctx:
        assert stored(ctx) == [{"34"}, {"12"}]
        assert rows(ctx, "SELECT student_id, sum(clicks) FROM daily_activity GROUP BY 1") == [
            ("34", 3)
        ]
        assert counts(ctx)["rows.events.excluded.forgotten_student"] == 6


@pytest.mark.thorough
def test_the_student_stays_out_of_a_warehouse_built_anew_and_under_a_new_account(tmp_path):
    with night(tmp_path, SETTINGS, **university(["A", "B"], {"1": "A", "2": "B"})) as ctx:
        forget(ctx, "A")
    ctx.settings.warehouse_file.unlink()
    later = university(["A", "B"], {"1": None, "2": "B", "3": "A"})
    with night(tmp_path, SETTINGS, **later) as ctx:
        assert stored(ctx) == [{"B"}, {"2"}]


@pytest.mark.thorough
@pytest.mark.parametrize("typed", ["0012", "12"])
def test_other_spellings_of_the_id_go_too(tmp_path, typed):
    with night(tmp_path, SETTINGS, **university(["0012", "B"], {"1": "012", "2": "B"})) as ctx:
        forget(ctx, typed)
    with night(tmp_path, SETTINGS, **university(["12", "B"], {"1": "012", "2": "B"})) as ctx:
        assert stored(ctx) == [{"B"}, {"2"}]


@pytest.mark.thorough
def test_two_registered_students_whose_ids_look_alike_are_told_apart(tmp_path):
    data = university(["012", "12"], {"1": "012", "2": "12"})
    with night(tmp_path, SETTINGS, **data) as ctx:
        forget(ctx, "012")
    with night(tmp_path, SETTINGS, **data) as ctx:
        assert stored(ctx) == [{"12"}, {"2"}]


@pytest.mark.thorough
def test_a_later_source_brings_back_no_other_spelling_and_loses_no_other_student(tmp_path):
    students = ["s1", "12", "012"]
    (tmp_path / "roll.csv").write_text("student,course\n" + "".join(f"{s},LAB\n" for s in students))
    roll = (
        'timezone = "UTC"\n[courses.LAB]\nstart = 2024-02-19\nend = 2024-06-01\n'
        '[sources.roll]\nkind = "registrar"\npath = "roll.csv"\n'
        '[sources.log]\nkind = "events"\npath = "log.csv"\n'
    )
    header = "student,course,date,fees\n"
    (tmp_path / "log.csv").write_text(header + "012,LAB,2024-03-13,5\n")
    for student in students[:2]:
        with ingested(tmp_path, roll) as ctx:
            forget(ctx, student)
    later = "".join(f"{student.upper()},LAB,2024-03-14,5\n" for student in students)
    (tmp_path / "log.csv").write_text(header + later)
    fees = '[sources.fees]\nkind = "features"\npath = "log.csv"\nvalues = ["fees"]\n'
    with ingested(tmp_path, roll + fees) as ctx:
        assert rows(ctx, "SELECT lms_user_id FROM history.events") == [("012",)] * 2
        assert rows(ctx, "SELECT student_id FROM history.student_values") == [("012",)]


CROSSWALK = '[matching]\nstudent_crosswalk = "cards.csv"\n'
# Student 2's card bears the id of student 1, whose card bears that of student 3.
CARDS = {"3": "1", "1": "2", "c3": "3", "c4": "4"}
WHO = (
    "SELECT source, list(DISTINCT lms_user_id ORDER BY lms_user_id) FROM history.events GROUP BY 1"
)


def roll_and_log(folder):
    (folder / "roll.csv").write_text("student,course\n" + "".join(f"{n},LAB\n" for n in "1234"))
    log = source(folder, "log", [(student, 1) for student in "1234"])
    return f'[sources.roll]\nkind = "registrar"\npath = "roll.csv"\n{log}'


def swipes(folder, cards):
    return source(folder, "swipes", [(card, 2) for card in cards], 'signal = "attendance"')


def pair(folder, cards):
    lines = "".join(f"{card},{student}\n" for card, student in cards.items())
    (folder / "cards.csv").write_text(f"lms_user_id,student_id\n{lines}")


@pytest.mark.thorough
@pytest.mark.parametrize("paired_at_first", [False, True])
def test_a_later_source_of_cards_brings_back_nobody_and_loses_nobody(tmp_path, paired_at_first):
    others = {card: student for card, student in CARDS.items() if student != "1"}
    first, later = (CARDS, others) if paired_at_first else (others, CARDS)
    sources = roll_and_log(tmp_path)
    pair(tmp_path, first)
    with ingested(tmp_path, settings(sources, CROSSWALK * paired_at_first)) as ctx:
        forget(ctx, "1")
    pair(tmp_path, later)
    with ingested(tmp_path, settings(sources, swipes(tmp_path, CARDS), CROSSWALK)) as ctx:
        assert dict(rows(ctx, WHO)) == {"log": ["2", "3", "4"], "swipes": ["1", "c3", "c4"]}


@pytest.mark.thorough
def test_a_card_that_is_paired_only_later_is_reported_until_it_is_erased(tmp_path):
    toml = settings(roll_and_log(tmp_path), swipes(tmp_path, ["c3", "c4"]), CROSSWALK)
    pair(tmp_path, {"c4": "4"})
    with ingested(tmp_path, toml) as ctx:
        forget(ctx, "3")
    pair(tmp_path, {"c3": "3", "c4": "4"})
    with ingested(tmp_path) as ctx:
        assert counts(ctx, "forgotten") == {"forgotten_student": 1}
        forget(ctx, "3")
    with ingested(tmp_path) as ctx:
        assert (counts(ctx, "forgotten"), dict(rows(ctx, WHO))["swipes"]) == ({}, ["c4"])


@pytest.mark.thorough
def test_a_later_logs_report_does_not_bring_back_a_moodle_account(tmp_path):
    data = university(["A", "B"], {"101": "A", "102": "B"})
    with night(tmp_path, SETTINGS, **data) as ctx:
        forget(ctx, "A")
    write_report(tmp_path / "logs.csv", [Entry(datetime(2024, 3, 14, 9), n) for n in (101, 102)])
    download = '[sources.download]\nkind = "moodle-logs"\npath = "logs.csv"\ncourse_id = "X"\n'
    with night(tmp_path, SETTINGS + download, **data) as ctx:
        assert dict(rows(ctx, WHO)) == {"lms": ["102"], "download": ["102"]}


@pytest.mark.thorough
def test_a_source_with_no_table_of_users_and_no_registrar(tmp_path):
    clicks = site([click(user, day) for user in ("5", "6") for day in range(3)])
    with night(tmp_path, FEED + TERM, lms=clicks) as ctx:
        forget(ctx, "5")
    with night(tmp_path, FEED + TERM, lms=clicks) as ctx:
        assert stored(ctx) == [set(), {"6"}]
        assert rows(ctx, "SELECT DISTINCT student_id FROM enrolments") == [("6",)]


@pytest.mark.thorough
@pytest.mark.parametrize("as_published", [False, True])
def test_with_hashing_either_form_of_the_id_will_do(tmp_path, monkeypatch, as_published):
    monkeypatch.setenv("KEY", "a secret key of a good length")
    settings = SETTINGS + '[matching]\nhash_key_env = "KEY"\n'
    data = university(["A", "B"], {"1": "A", "2": "B"})
    with night(tmp_path, settings, **data) as ctx:
        hashes = dict(rows(ctx, "SELECT lms_user_id, student_id FROM accounts"))
        forget(ctx, hashes["1"] if as_published else "A")
    with night(tmp_path, settings, **data) as ctx:
        assert stored(ctx) == [{hashes["2"]}, {"2"}]
        assert rows(ctx, "FROM forgotten WHERE digest IN (sha256('A'), sha256('a'))") == []


def test_a_click_is_whose_the_account_was_when_it_was_made_and_not_when_it_was_read(tmp_path):
    path = tmp_path / "stillhere.duckdb"
    # The account was the student's from 100 to 199. Each click was read 100 seconds late.
    clicks = pl.DataFrame({"occurred_at": [50, 150, 250]}).with_columns(
        source=pl.lit("lms"),
        event_id="occurred_at",
        lms_user_id=pl.lit("4"),
        clicks=1,
        read_after=pl.col("occurred_at") + 100,
    )
    with Warehouse.open(path) as db:
        db.insert("history.events", clicks)
    account = [("lms", sha256(b"4").hexdigest(), 100, 199)]
    erasure.erase(path, pl.DataFrame(account, forgotten.SCHEMA, orient="row"))
    with Warehouse.open(path) as db:
        left = db.run("SELECT occurred_at FROM history.events ORDER BY ALL").fetchall()
    assert left == [(50,), (250,)]


@pytest.mark.thorough
def test_a_preview_changes_nothing_and_erasing_keeps_every_description(small):
    descriptions = """SELECT schema_name, table_name, column_name, comment FROM duckdb_columns()
        WHERE NOT internal AND database_name = current_database() AND schema_name <> 'cache'
        ORDER BY ALL"""
    described = rows(small, descriptions)
    clicks = "SELECT count(*), count_if(lms_user_id = '10003') FROM history.events"
    [(everyone, theirs)] = rows(small, clicks)
    assert forget(small, "10003")["history.events"] == theirs > 0
    with opened(small.settings.root) as ctx:
        assert rows(ctx, clicks) == [(everyone - theirs, 0)]
        assert rows(ctx, descriptions) == described
        assert rows(ctx, "FROM published.latest_scores") == []


def test_every_cached_result_is_made_again_even_from_the_same_inputs(small, tmp_path):
    def ask(ctx, answer):
        for result in results.ALL:
            if not (result.table or result.name.startswith("published.")):
                parts = ledger.whole("same").with_columns(
                    pl.lit(date(2014, 1, 1) if key == result.day else "A").alias(key)
                    for key in result.key
                )
                made = parts.with_columns(answer=pl.lit(answer)).drop("inputs")
                yield ctx.ledger(result).cached(parts, lambda _, made=made: made)["answer"].item()

    small.db.run("DELETE FROM ledger")
    assert set(ask(small, "before")) == {"before"}
    forget(small, rows(small, "SELECT min(student_id) FROM enrolments")[0][0])
    with opened(tmp_path / "project") as ctx:
        assert set(ask(ctx, "after")) == {"after"}


def test_every_table_that_has_an_account_also_has_its_source(small):
    """Otherwise erasure could not tell whose rows they are."""
    unsourced = """SELECT schema_name, table_name FROM duckdb_columns() GROUP BY ALL
        HAVING bool_or(column_name = 'lms_user_id') AND NOT bool_or(column_name = 'source')"""
    assert rows(small, unsourced) == []
