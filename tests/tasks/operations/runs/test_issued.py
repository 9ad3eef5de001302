import json

import polars as pl

from stillhere.tasks import outreach
from stillhere.tasks.operations import explanation
from stillhere.tasks.operations.runs import issued
from stillhere.tasks.settings.kept import to_keep
from support.outreach import SUNDAY, score, settings_in, silent, university

RISKS = {("same", "A"): 0.5, ("moved", "A"): 0.6, ("gone", "A"): 0.7}
KEPT = (
    "SELECT student_id, issued_by, replaced_by, earlier->>'p_fail' "
    "FROM published.replaced_rows ORDER BY replaced_by, student_id"
)


def run(ctx, run_id, risks):
    ctx.run_id = run_id
    with issued.keeping(ctx, SUNDAY, issued.OF_COURSES):
        score(ctx, SUNDAY, risks, run_id=pl.lit(run_id), risk_rank=1)
    if "night" in run_id:
        issued.note(ctx, SUNDAY)
    return ctx.db.connection.sql(KEPT).fetchall()


def explained(ctx, student):
    return "\n".join(explanation.explain(explanation.Student(ctx.db, [student]), SUNDAY))


def test_only_what_a_night_issued_and_a_later_run_changed_is_kept(tmp_path):
    ctx = university(tmp_path, RISKS)
    assert run(ctx, "0 backfill", dict.fromkeys(RISKS, 0.1)) == []
    assert run(ctx, "1 night", RISKS) == run(ctx, "2 backfill", RISKS) == []
    restated = {("same", "A"): 0.5, ("moved", "A"): 0.2, ("new", "A"): 0.9, ("held", "B"): 0.3}
    kept = [
        ("gone", "1 night", "3 backfill", "0.7"),
        ("moved", "1 night", "3 backfill", "0.6"),
        ("new", "1 night", "3 backfill", None),
    ]
    assert run(ctx, "3 backfill", restated) == kept
    assert run(ctx, "4 backfill", restated | {("moved", "A"): 0.3}) == kept
    assert run(ctx, "5 night", restated | {("moved", "A"): 0.4}) == kept
    assert run(ctx, "6 backfill", restated) == [*kept, ("moved", "5 night", "6 backfill", "0.4")]
    assert "did not score this course" in explained(ctx, "held")
    assert explained(ctx, "same").count("None was chosen.") == 1

    moved = explained(ctx, "moved")
    assert "issued, by run 1 night" in moved and "  Chance of not passing: 60%" in moved
    assert "from 60% to 40%" in moved and "from 40% to 20%" in moved
    assert "passing: 70%" in explained(ctx, "gone") and "was removed" in explained(ctx, "gone")
    assert "Nothing was issued" in explained(ctx, "new")
    assert "Later changes\n  None." in explained(ctx, "same")


def test_it_says_why_a_student_was_or_was_not_listed(tmp_path):
    said = {
        "first": (0.9, "number 1 on the list for the week of 25 March, for A:\n    Missed 1 of 3"),
        "second": (0.8, "places went to students who were ranked ahead"),
        "safe": (0.1, "no score that was high enough"),
        "up-to-date": (0.9, "nothing new had happened"),
        "long-gone": (0.9, "the registrar is told"),
        "barred": (0.9, "asked not to be contacted"),
        "called": (0.9, "listed or reached before"),
    }
    risks = {(student, "A"): risk for student, (risk, _) in said.items()}
    (tmp_path / "calls.csv").write_text(
        "student_id,date,outcome\nbarred,2024-03-20,do not contact\ncalled,2024-03-20,reached\n"
    )
    ctx = university(tmp_path, risks, '[outreach]\ncapacity = 1\ncontacts = "calls.csv"')
    student = pl.col("student_id")
    away, missed = (student == "long-gone") * 25, (student != "up-to-date").cast(int)
    score(ctx, SUNDAY, risks, **silent(away), work_missed=missed)
    outreach.update(ctx, SUNDAY)
    for name, (_, words) in said.items():
        assert words in explained(ctx, name)


def test_the_kept_settings_have_no_address_query_or_link(tmp_path):
    toml = """
    [outreach]\ncapacity = 7\ncaseload = "/home/CANARY/caseload.csv"
    [sources.book]\nkind = "coursework"\npath = "../canary/book.csv"
    pieces = { "Resit for CANARY" = { skip = true } }
    [mail]\nsender = "CANARY <canary@example.org>"
    [matching]\nstaff = ["CANARY"]
    [report]\ndirectory = "people.csv"\ncrm_url = "https://crm.example.org/{student_id}?key=CANARY"
    [sources.sis]\nkind = "registrar"\nurl_env = "SIS"\nquery = "select 'CANARY'"
    """
    kept = to_keep(settings_in(tmp_path, f'timezone = "UTC"\n{toml}'))
    assert "canary" not in kept.lower() and str(tmp_path) not in kept
    stated = json.loads(kept)
    assert (stated["outreach"]["capacity"], stated["report"]["directory"]) == (7, "people.csv")
    assert stated["sources"]["sis"]["url_env"] == "SIS"
