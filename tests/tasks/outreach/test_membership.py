from stillhere.tasks import outreach
from support.outreach import END, SUNDAY, after, score, university

RISKS = {("1", "STAT1"): 0.9, ("1", "MATH1"): 0.1, ("2", "STAT2"): 0.2, ("3", "MATH1"): 0.2}
HEADER = "adviser,student_id,course_id\n"


def changes_on(ctx, day, rows):
    (ctx.settings.root / "caseloads.csv").write_text(HEADER + rows)
    outreach.update(ctx, day)
    return ctx.db.connection.execute(
        "SELECT student_id, course_id, caseload FROM published.outreach_caseloads "
        "WHERE as_of = ? ORDER BY ALL",
        [day],
    ).fetchall()


def test_only_changes_of_caseload_are_stored_and_a_faulty_file_changes_none(tmp_path):
    ctx = university(tmp_path, RISKS, '[outreach]\ncaseload = "caseloads.csv"')
    score(ctx, SUNDAY, RISKS)
    rows = "Ab,2,\nCd,,STAT*\n,,math1\n"
    assert changes_on(ctx, SUNDAY, rows) == [
        ("1", "MATH1", "MATH1"),
        ("1", "STAT1", "Cd"),
        ("2", "STAT2", "Ab"),
        ("3", "MATH1", "MATH1"),
    ]
    assert changes_on(ctx, after(1), rows) == []
    assert changes_on(ctx, after(2), "two words,2,\n") == []
    assert [finding.check_name for finding in ctx.findings] == ["caseload"]
    moved = [("1", "STAT1", None), ("2", "STAT2", "Cd")]
    assert changes_on(ctx, after(3), "Cd,2,\n,,MATH1\n") == moved
    # A caseload of a course ends with the course. One of a student does not.
    ended = [("1", "MATH1", None), ("3", "MATH1", None)]
    assert changes_on(ctx, END.replace(day=30), "Cd,2,\n,,MATH1\n") == ended
