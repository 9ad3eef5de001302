import shutil
import sqlite3
from contextlib import closing
from datetime import date, datetime

import polars as pl
import pytest

from stillhere.tasks import outreach
from stillhere.tasks.advising.store import Entry, Store
from stillhere.tasks.base.errors import DataError, SettingsError
from stillhere.tasks.ingest.ids import hash_ids
from stillhere.tasks.outreach import contacts
from stillhere.tasks.warehouse import migrations
from support.command import query
from support.nights import run_night, without_report
from support.outreach import END, SUNDAY, after, listed, score, settings_in, university
from support.project import rows

CRM = '[sources.crm]\nkind = "contacts"\npath = "crm"\n'
HEAD = "student_id,contacted_on,outcome"
WHO = ["AB@example.org", "u17", "Simulated Name", "x1@example.org"]
RISKS = {(f"s{n}", "A"): 1 - n / 10 for n in range(1, 6)}
TOML = '[outreach]\ncapacity = 2\ncontacts = "contacts*.csv"\n'


def night(ctx, as_of, contacts, risks=RISKS):
    (ctx.settings.root / "contacts.csv").write_text(f"student_id,contacted_on,note\n{contacts}")
    score(ctx, as_of, risks)
    outreach.update(ctx, as_of)
    return rows(ctx, "SELECT student_id, as_of FROM published.outreach_contacts ORDER BY ALL")


def record(ctx, *lines):
    header = "student_id,contacted_on,Outcome"
    (ctx.settings.root / "contacts-2.csv").write_text("\n".join([header, *lines]))


def lists(ctx, *days):
    for number in days:
        night(ctx, after(number), "")
    return [listed(ctx, after(number), "student_id, came_back") for number in days]


def test_only_a_contact_that_has_been_made_rests_a_student(tmp_path):
    ctx = university(tmp_path, RISKS, TOML)
    night(ctx, SUNDAY, f"s1,{after(-14)},\ns2,{after(-13)},\ns3,{after(1)},\ns4,,\n")
    assert listed(ctx, SUNDAY) == ["s1", "s3"]


def test_those_whom_nobody_reached_come_back(tmp_path):
    ctx = university(tmp_path, RISKS, TOML.replace("2", "9"))
    lists(ctx, 0)
    outcomes = ["Reached", "No-answer", "REFERRED", "do not contact"]
    record(ctx, *(f"s{n},{after(2)},{outcome}" for n, outcome in enumerate(outcomes, 1)))
    assert lists(ctx, 7, 14, 21) == [
        [("s2", "no answer")],
        [("s5", "not contacted")],
        [("s2", "not contacted")],
    ]


def test_an_undated_no_answer_in_a_list_handed_back_is_on_the_next_list(tmp_path):
    ctx = university(tmp_path, RISKS, TOML)
    lists(ctx, 0)
    (tmp_path / "contacts-2.csv").write_text(
        f"List date,Student ID,Contacted on,Outcome\n{SUNDAY},s1,,no answer\n{SUNDAY},s2,,reached\n"
    )
    assert lists(ctx, 7) == [[("s1", "no answer"), ("s3", None)]]
    assert lists(ctx, 14) == [[("s4", None), ("s5", None)]]


@pytest.mark.thorough
@pytest.mark.parametrize("day", ["2024-03-01", ""])
def test_do_not_contact_outlasts_its_file_until_it_is_lifted(tmp_path, day):
    ctx = university(tmp_path, RISKS, TOML.replace("2", "9"))
    record(ctx, f"s1,{day},Do not contact")
    weeks = lists(ctx, 0)
    record(ctx, f"s1,{after(1)},no answer")
    weeks += lists(ctx, 7, 28)
    record(ctx, f"s1,{day},Do not contact", f"s1,{after(36)},contact again")
    weeks += lists(ctx, 35, 42)
    assert [("s1", None) in week for week in weeks] == [False, False, False, False, True]
    assert ctx.findings == []


@pytest.mark.thorough
@pytest.mark.parametrize("list_date", ["", str(SUNDAY)])
@pytest.mark.parametrize("first_is_kept", [False, True])
def test_a_second_undated_request_counts_after_the_first_was_lifted(
    tmp_path, list_date, first_is_kept
):
    ctx = university(tmp_path, RISKS, TOML)
    request, lifting = f"s1,,do not contact,{list_date}", f"s1,{after(2)},contact again,"
    again = f"s1,{after(12)},contact again,"
    kept = [request] * first_is_kept
    barred = []
    for number, lines in [
        (0, [request]),
        (3, [*kept, lifting]),
        (7, [*kept, lifting, request]),
        (14, [*kept, lifting, request, again]),
    ]:
        (tmp_path / "contacts-2.csv").write_text(
            "\n".join(["student_id,contacted_on,outcome,list_date", *lines])
        )
        night(ctx, after(number), "")
        barred.append(len(ctx.db.query("outreach/do_not_contact", as_of=after(number))))
    assert barred == [1, 0, 1, 0]


def stored(ctx, columns="student_id, outcome"):
    return rows(ctx, f"SELECT {columns} FROM published.outreach_contacts ORDER BY ALL")


def save(folder, name, *lines):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("\n".join(lines) + "\n")


def load(ctx, days=0, toml=None):
    if toml is not None:
        ctx.settings = settings_in(ctx.settings.root, toml)
    ctx.findings.clear()
    contacts.load(ctx, after(days))
    return [finding.message for finding in ctx.findings]


def barred(ctx, days=30):
    return sorted(ctx.db.query("outreach/do_not_contact", as_of=after(days))["student_id"])


def test_an_unknown_outcome_keeps_its_student_off_the_list_until_it_is_mapped(tmp_path):
    ctx = university(tmp_path, RISKS, CRM + "[outreach]\ncapacity = 2")
    save(tmp_path, "crm/a.csv", HEAD, f"s1,{after(-30)},CANARY", "s2,,N/A", "s3,,reached", "s4,,")
    score(ctx, SUNDAY, RISKS)
    outreach.update(ctx, SUNDAY)
    assert listed(ctx, SUNDAY) == ["s3", "s4"]
    undated, unknown = (finding.message for finding in ctx.findings)
    assert "row 4: the date is missing" in undated
    assert "rows 2, 3: the outcome is unknown" in unknown
    assert "CANARY" not in repr([ctx.findings, rows(ctx, "FROM contact_history")])
    [question] = outreach.check(ctx.settings, SUNDAY)
    assert question.lines == ('outcomes = { CANARY = "?", "N/A" = "?" }',)

    load(ctx, 1)
    (tmp_path / "crm/a.csv").unlink()
    assert "2 contacts with an unknown outcome" in load(ctx, 2)[0]
    assert load(ctx, 3, CRM + 'outcomes = { canary = "No answer", NA = "do not contact" }') == []
    assert stored(ctx) == [("s1", "no answer"), ("s2", "do not contact")]


def test_an_unknown_outcome_that_is_corrected_in_its_file_gives_way(tmp_path):
    ctx = university(tmp_path, RISKS, CRM)
    save(tmp_path, "crm/a.csv", HEAD, f"s1,{SUNDAY},rang", f"s2,{SUNDAY},rang")
    load(ctx)
    save(tmp_path, "crm/a.csv", HEAD, f"s1,{SUNDAY},no answer", f"s2,{after(1)},no answer")
    assert len(load(ctx, 1)) == 1
    assert barred(ctx) == ["s2"]
    save(tmp_path, "crm/a.csv", HEAD, f"s2,{after(2)},may be contacted")
    assert (load(ctx, 2), barred(ctx, 1), barred(ctx, 2)) == ([], ["s2"], [])


def test_no_doubt_about_a_date_holds_up_a_request(tmp_path):
    ctx = university(tmp_path, RISKS, CRM)
    ctx.today = after(1)
    save(tmp_path, "crm/a.csv", HEAD, "s1,03/02/2024,do not contact", "s4,03/02/2024,reached")
    save(tmp_path, "crm/b.csv", HEAD, "s2,2025-03-24,do not contact", "s4,2025-03-24,reached")
    late = [f"s3,{SUNDAY},do not contact,", f"s5,{SUNDAY},reached,08/09/2024"]
    save(tmp_path, "crm/Simulated Name/x@example.org c.csv", f"{HEAD},Follow up on", *late)
    messages = load(ctx)
    assert barred(ctx, 0) == ["s1", "s2", "s3"]
    assert stored(ctx)[3:] == [("s5", "reached")]
    faults = ["date_order", "row 3: the date is", "…/… c.csv, row 3: the date to follow up"]
    assert [sum(fault in each for each in messages) for fault in faults] == [1, 1, 1]


def test_a_request_counts_again_after_a_retraction_and_a_lifting_outlasts_a_second_read(tmp_path):
    ctx, head = university(tmp_path, RISKS, CRM), f"{HEAD},List date"
    undated, dated = f"s1,,do not contact,{SUNDAY}", f"s2,{SUNDAY},do not contact,"
    save(tmp_path, "crm/a.csv", head, undated, dated)
    load(ctx)
    contacts.retract(ctx, "crm", SUNDAY, "s1")
    save(tmp_path, "crm/b.csv", HEAD, f"s2,{SUNDAY},may be contacted")
    found = []
    for day, lines in enumerate([[undated, dated], [dated], [dated, undated]], 1):
        save(tmp_path, "crm/a.csv", head, *lines)
        load(ctx, day)
        found.append(barred(ctx))
    assert found == [[], [], ["s1"]]


def test_the_upgrade_keeps_what_was_read_and_mends_what_was_misread(tmp_path):
    ctx = university(tmp_path, RISKS, TOML)
    later = "contact_history published.outreach_unread published.outreach_reasons"
    ctx.db.connection.execute(
        "".join(f"DROP TABLE {name};" for name in [*later.split(), "published.outreach_progress"])
        + f"""ALTER TABLE undated_requests DROP source;
        CREATE OR REPLACE TABLE published.outreach_contacts AS
        SELECT DATE '{SUNDAY}' AS as_of, * FROM (
            VALUES ('s1', 'reached'), ('s2', 'reached'), ('s3', 'do not contact'),
                ('s3', 'contact again'), ('s4', 'no answer')
        ) AS read(student_id, outcome)"""
    )
    # The later migrations' changes are there already.
    ctx.db.connection.execute(migrations.steps()[24].read_text())
    lines = [f"s1,{SUNDAY},no answer", f"s4,{SUNDAY},no answer"]
    save(tmp_path, "contacts.csv", "Student ID,Date,Call Result", *lines)
    assert (load(ctx), barred(ctx)) == ([], ["s3"])
    assert stored(ctx)[:2] == [("s1", "no answer"), ("s2", "reached")]
    assert rows(ctx, "SELECT count(*) FROM contact_history") == [(5,)]


@pytest.mark.parametrize(
    ("other", "outcome"), [("Notes", "reached"), ("Call Result", "no answer"), ("How", "unknown")]
)
def test_with_no_outcome_column_all_were_reached_unless_another_could_be_it(
    tmp_path, other, outcome
):
    ctx = university(tmp_path, RISKS, CRM)
    save(tmp_path, "crm/a.csv", f"Student ID,Date,{other}", f"s1,{SUNDAY},no answer")
    assert ["outcome" in message for message in load(ctx)] == [True] * (outcome == "unknown")
    assert stored(ctx) == [("s1", outcome)]


def test_a_contact_outlasts_its_file_with_who_made_it_until_it_is_retracted(tmp_path):
    ctx = university(tmp_path, RISKS, CRM + '[web]\nstaff = "staff.csv"')
    save(tmp_path, "staff.csv", "staff,email,role", "ab,ab@example.org,adviser")
    made = [f"s{n},{SUNDAY},reached,{by}" for n, by in enumerate(WHO, 1)]
    save(tmp_path, "crm/one/outreach.csv", f"{HEAD},Owner", *made)
    load(ctx)
    save(tmp_path, "crm/one/outreach.csv", "Date;Student ID", "20 Mar 2024;S5")
    load(ctx, 1)
    known = [("s1", "ab"), ("s2", "u17"), ("s3", None), ("s4", None), ("s5", None)]
    assert stored(ctx, "student_id, contacted_by") == known

    contacts.retract(ctx, "crm", after(-4), "S5")
    save(tmp_path, "crm/two/again.csv", HEAD, f"s5,{after(-4)},")
    load(ctx, 2, "")
    load(ctx, 3, CRM)
    assert stored(ctx, "student_id, contacted_by") == known[:4]
    with pytest.raises(SettingsError, match="no such contact"):
        contacts.retract(ctx, "crm", SUNDAY, "nobody")


@pytest.mark.parametrize(
    "wrong",
    [
        'date_order = "month-first"',
        'date_order = "day-first"\ncolumns.student_id = "Friend"',
        'date_order = "day-first"\ncolumns.outcome = ""',
        'date_order = "day-first"\noutcomes.VM = "referred"',
    ],
)
def test_a_corrected_setting_gives_what_a_fresh_project_gives(tmp_path, wrong):
    ctx = university(tmp_path, RISKS, CRM + wrong)
    save(tmp_path, "crm/a.csv", f"{HEAD},Friend", "s1,02/03/2024,VM,s2")
    load(ctx)
    right = [("s1", date(2024, 3, 2), "no answer")]
    assert stored(ctx, "student_id, as_of, outcome") != right
    load(ctx, 1, CRM + 'date_order = "day-first"\noutcomes.VM = "no answer"')
    assert stored(ctx, "student_id, as_of, outcome") == right


def test_a_crms_database_is_read_and_its_being_down_loses_nothing(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "crm.db")) as crm:
        crm.executescript(
            """CREATE TABLE calls (who, called_at, disposition);
            INSERT INTO calls VALUES ('s1', '2024-03-20 09:30:00', 'Opted out'),
                ('s2', '2024-03-21 10:00:00', 'Planned')"""
        )
    monkeypatch.setenv("CRM", f"sqlite:///{tmp_path / 'crm.db'}")
    toml = """[sources.crm]\nkind = "contacts"\nurl_env = "CRM"\nquery = "select * from calls"
    columns = { student_id = "who", contacted_on = "called_at" }
    outcomes = { "opted out" = "do not contact", Planned = "ignore" }"""
    ctx = university(tmp_path, RISKS, toml)
    assert load(ctx) == []
    monkeypatch.delenv("CRM")
    assert len(load(ctx, 1)) == 1
    assert stored(ctx, "student_id, as_of, outcome") == [("s1", after(-4), "do not contact")]


def test_do_not_contact_in_a_returned_list_counts_and_changing_the_cell_lifts_it(tmp_path):
    ctx, head = university(tmp_path, RISKS, CRM), f"{HEAD},do_not_contact,as_of"
    flags = [f"s{n},,,{flag},{SUNDAY}" for n, flag in enumerate(["TRUE", "false", "x"], 1)]
    found = []
    for day, outcome in enumerate(["do not contact", "May be contacted", "do not contact"], 2):
        save(tmp_path, "crm/a.csv", head, *flags, f"s4,{after(1)},{outcome},,{SUNDAY}")
        assert load(ctx, day) == []
        found.append(barred(ctx))
    assert found == [["s1", "s3", "s4"], ["s1", "s3"], ["s1", "s3", "s4"]]
    save(tmp_path, "crm/b.csv", head, f"s1,,may be contacted,,{SUNDAY}")
    assert "b.csv, row 2: the date is missing" in load(ctx, 5)[0]


def test_a_fault_is_told_to_the_adviser_whose_row_or_file_it_is(tmp_path):
    ctx = university(tmp_path, RISKS, CRM + '[outreach]\ncaseload = "caseloads.csv"')
    save(tmp_path, "caseloads.csv", "adviser,student_id", "ab1,s1", "cd2,s2")
    save(tmp_path, "crm/all.csv", HEAD, "s1,soon,reached", f"s2,{SUNDAY},rang")
    save(tmp_path, "crm/cd2/mine.csv", HEAD, f"s9,{SUNDAY},reached")
    save(tmp_path, "crm/outreach-ab1-2024-03-25.ods", "a spreadsheet")
    outreach.update(ctx, SUNDAY)
    told = "SELECT caseload, message[:30] FROM published.outreach_unread ORDER BY ALL"
    assert rows(ctx, told) == [
        ("ab1", "all.csv, row 2: the date is mi"),
        ("ab1", "outreach-ab1-2024-03-25.ods ca"),
        ("cd2", "all.csv, row 3: the outcome is"),
        ("cd2", "cd2/mine.csv, row 2: no such s"),
    ]


def test_calls_from_the_web_keep_their_order_and_one_that_is_undone_goes(tmp_path):
    ctx = university(tmp_path, RISKS, CRM)
    (tmp_path / "crm").mkdir()
    store = Store(ctx.settings.web_store)
    calls = [("s1", "do not contact"), ("s1", "contact again"), ("s2", "contact again")]
    calls += [("s2", "do not contact"), ("s3", "reached"), ("s4", "no answer")]
    for n, (student, outcome) in enumerate(calls):
        at = datetime(2024, 3, 24, 9, n)
        store.add(Entry(str(n), "contact", student, None, outcome, "ab1", at, SUNDAY))
    load(ctx)
    assert barred(ctx) == ["s2"]
    # A workbook hands back what it showed.
    shown = [f"s3,{SUNDAY},reached,{SUNDAY}", f"s2,{SUNDAY},do not contact,"]
    save(tmp_path, "crm/a.csv", f"{HEAD},List date", *shown)
    store.undo(["3", "4"])
    load(ctx, 1)
    shutil.rmtree(tmp_path / "web")
    load(ctx, 2)
    assert (barred(ctx), stored(ctx)[4:]) == (["s2"], [("s4", "no answer")])


def test_retention_deletes_a_past_students_contacts_for_good_but_not_their_request(tmp_path):
    ctx = university(tmp_path, RISKS | {("s1", "B"): 0.5}, CRM)
    made = [f"s1,{SUNDAY},reached", f"s2,{SUNDAY},reached", f"s3,{SUNDAY},do not contact"]
    save(tmp_path, "crm/a.csv", HEAD, *made)
    store, at = Store(ctx.settings.web_store), datetime(2024, 3, 24)
    for student in ("s1", "s2"):
        store.add(Entry(student, "concern", student, "A", "Has asked for help", "x", at, SUNDAY))
        store.note_look(at, "x", "student", student)
    load(ctx)
    ctx.db.connection.execute(
        f"""INSERT INTO pruned_courses VALUES ('A', '{END}', 0);
        INSERT INTO people (student_id, person_id, position)
        VALUES ('s2', 's2', 0), ('s3', 's3', 0);
        DELETE FROM enrolments WHERE course_id = 'A'"""
    )
    save(tmp_path, "crm/b.csv", HEAD, *reversed(made))
    load(ctx, 1)
    assert stored(ctx) == [("s1", "reached"), ("s3", "do not contact")]
    assert store.students() == ["s1"]


@pytest.mark.world
def test_the_case_of_a_crms_export_and_a_subfolder(tmp_path, shared):
    shutil.copytree(shared / "cases/contacts-misread", tmp_path, dirs_exist_ok=True)
    run_night(tmp_path, "2026-09-27", without_report)
    found = query(tmp_path, "SELECT student_id, outcome FROM outreach_contacts ORDER BY ALL").rows()
    assert found == [("S01", "do not contact"), ("S02", "no answer"), ("S03", "do not contact")]
    on_the_list = set(query(tmp_path, "FROM outreach_list")["student_id"])
    assert on_the_list and not on_the_list & {"S01", "S03"}


def test_unknown_students_and_bad_dates_are_reported_and_never_stored(tmp_path):
    ctx = university(tmp_path, RISKS, TOML)
    contacts = "CANARY,2024-03-21,\ns1,CANARY,\ns2,2024-03-21,CANARY\n"
    assert night(ctx, SUNDAY, contacts) == [("s2", after(-3))]
    assert [finding.message[:19] for finding in ctx.findings] == [
        "contacts.csv, row 2",
        "contacts.csv, row 3",
    ]
    assert "CANARY" not in repr(ctx.findings)


def test_day_and_month_are_told_apart_by_the_list_or_by_a_setting(tmp_path):
    ctx = university(tmp_path, RISKS, TOML)
    night(ctx, after(7), "")
    assert night(ctx, after(9), "s1,02/04/2024,\n") == [("s1", after(9))]
    assert night(ctx, after(9), "s1,4/2/2024,\n") == [("s1", after(9))]
    assert night(ctx, after(9), "s5,02/04/2024,\n") == [("s1", after(9))]
    (finding,) = ctx.findings
    assert all(words in finding.message for words in ("contacts.csv", "row 2", "date_order"))
    ctx.settings = settings_in(tmp_path, TOML + 'date_order = "day-first"')
    assert night(ctx, after(9), "s5,02/04/2024,\n") == [("s1", after(9)), ("s5", after(9))]


def test_with_hashing_on_both_an_id_and_its_hash_are_understood(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "secret")
    toml = TOML + '[matching]\nhash_key_env = "KEY"'
    hashes = hash_ids(settings_in(tmp_path, toml), pl.Series(["s1", "s2", "s3"])).to_list()
    risks = {(student, "A"): 0.5 + n / 10 for n, student in enumerate(hashes)}
    ctx = university(tmp_path, risks, toml)
    night(ctx, SUNDAY, f"s1,{SUNDAY},\n{hashes[1]},{SUNDAY},\n", risks)
    assert listed(ctx, SUNDAY) == hashes[2:]


@pytest.mark.parametrize("pattern", ["made", "made/*.csv", "made/**/*.csv"])
def test_an_empty_folder_means_no_contacts(tmp_path, pattern):
    (tmp_path / "made").mkdir()
    ctx = university(tmp_path, RISKS, TOML.replace("contacts*.csv", pattern))
    outreach.check(ctx.settings, SUNDAY)
    assert night(ctx, SUNDAY, "") == []
    assert (listed(ctx, SUNDAY), ctx.findings) == (["s1", "s2"], [])


def test_a_bad_file_loses_no_contact_and_fails_only_the_check(tmp_path):
    ctx = university(tmp_path, RISKS, TOML)
    other = tmp_path / "contacts-2.csv"
    other.write_text("student_id,contacted_on\ns1,2024-03-21\n")
    night(ctx, SUNDAY, "")
    other.write_text("who,when\ns1,2024-03-21\n")
    assert night(ctx, after(1), "s2,2024-03-21,\n") == [("s1", after(-3)), ("s2", after(-3))]
    (finding,) = ctx.findings
    assert (finding.status, other.name in finding.message) == ("warning", True)
    with pytest.raises(DataError, match=other.name):
        outreach.check(ctx.settings, SUNDAY)
