import polars as pl
import pytest

from stillhere.tasks import outreach
from support.outreach import SUNDAY, add_activity, after, score, silent, university
from support.project import rows

pytestmark = pytest.mark.thorough


def test_the_head_sees_who_was_tried_and_reached_how_soon_and_whether_all_groups_were(tmp_path):
    risks = {(f"s{n:02}", "A"): 0.9 - n / 100 if n < 24 else 0.1 for n in range(40)}
    toml = """[audit]\nattributes = ["gender"]
    [outreach]\ncontacts = "calls.csv"\ncaseload = "caseloads.csv"\ncaseload_capacity = 30"""
    ctx = university(tmp_path, risks, toml)
    (tmp_path / "caseloads.csv").write_text("adviser,student_id\nab1,s00\nab1,s01\nab1,s02\n")
    groups = [
        (s, c, "gender", "X" if s in ("s22", "s23") else "FM"[int(s[1:]) % 2]) for s, c in risks
    ]
    names = ["student_id", "course_id", "attribute", "value"]
    ctx.db.insert("protected_attributes", pl.DataFrame(groups, names, orient="row"))
    calls = [("s00", 1, "no answer"), ("s00", 4, "reached"), ("s01", 3, "no answer")]
    calls += [("s04", 2, "referred"), ("s05", 9, "reached"), ("s30", 2, "reached")]
    lines = "".join(f"{student},{after(day)},{outcome}\n" for student, day, outcome in calls)
    (tmp_path / "calls.csv").write_text("student_id,contacted_on,outcome\n" + lines)
    add_activity(ctx, [("s00", "A", 5), ("s02", "A", 0), ("s05", "A", 9)])
    for day in (0, 7):
        score(ctx, after(day), risks)
        outreach.update(ctx, after(day))

    progress = """SELECT * EXCLUDE (as_of, listed_on, week_of) FROM published.outreach_progress
    WHERE as_of = $1 AND listed_on = $2 ORDER BY caseload"""
    assert rows(ctx, progress, SUNDAY, SUNDAY)[-1] == (None, 24, 0, 0, None, None, 0)
    assert rows(ctx, progress, after(7), SUNDAY) == [
        ("ab1", 3, 2, 1, 1.0, 3.0, 1),
        ("unassigned", 21, 1, 1, 1.0, 1.0, 0),
        (None, 24, 3, 2, 1.0, 2.0, 1),
    ]
    audit = """SELECT group_name, metric, round(value * students), students
    FROM published.fairness_audit WHERE as_of = $1 ORDER BY ALL"""
    assert rows(ctx, audit, after(7)) == [
        ("F", "share_listed", 11, 19),
        ("F", "share_reached", 2, 11),
        ("M", "share_listed", 11, 19),
        ("M", "share_reached", 0, 11),
    ]


def test_the_reasons_are_as_of_last_night_and_the_list_stays(tmp_path):
    risks = {("s1", "A"): 0.9, ("s2", "A"): 0.8}
    ctx = university(tmp_path, risks)
    due = {"next_due_on": after(2), "p_miss_next": 0.5, "work_missed": 0}
    score(ctx, SUNDAY, risks, **due)
    outreach.update(ctx, SUNDAY)
    missed = pl.col("student_id").eq("s1").cast(pl.Int32)
    score(ctx, after(3), risks, work_missed=missed, **silent(0))
    outreach.update(ctx, after(3))
    reasons = "SELECT why_now FROM published.{} ORDER BY student_id"
    assert [
        "is due on 26 Mar" in row[0][0] for row in rows(ctx, reasons.format("outreach_list"))
    ] == [True] * 2
    assert rows(ctx, reasons.format("outreach_reasons")) == [
        (["Missed 1 of 3 pieces of work"],),
        ([],),
    ]
