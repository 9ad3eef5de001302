import polars as pl
import pytest

from stillhere.tasks import outreach
from stillhere.tasks.base.errors import DataError
from stillhere.tasks.ingest.ids import hash_ids
from support.outreach import SUNDAY, after, listed, score, settings_in, university
from support.project import rows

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


def test_an_outcome_that_is_unknown_or_undated_is_reported_and_never_stored(tmp_path):
    ctx = university(tmp_path, RISKS, TOML)
    record(ctx, f"s1,{SUNDAY},CANARY", "s2,,reached", "s3,,")
    assert night(ctx, SUNDAY, "") == []
    undated, unknown = (finding.message for finding in ctx.findings)
    assert "row 3: the date is missing" in undated
    assert "row 2: the outcome is unknown" in unknown
    assert "CANARY" not in unknown


def test_the_files_together_are_the_whole_record(tmp_path):
    ctx = university(tmp_path, RISKS, TOML)
    (tmp_path / "contacts-2.csv").write_text("Date;Student ID\n20 Mar 2024;S5\n")
    assert night(ctx, SUNDAY, "s1,2024-03-21,\n") == [("s1", after(-3)), ("s5", after(-4))]
    assert night(ctx, after(1), "") == [("s5", after(-4))]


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
    assert night(ctx, after(9), "s5,02/04/2024,\n") == [("s5", after(9))]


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
    outreach.check(ctx.settings)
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
        outreach.check(ctx.settings)
