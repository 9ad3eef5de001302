"""A warehouse with hand-written scores, for tests of the outreach list and the report."""

from datetime import date, timedelta

import polars as pl

from stillhere.flows.config import load_settings
from stillhere.tasks.context import Context
from support import blank

START, END = date(2024, 2, 19), date(2024, 6, 23)
SUNDAY = date(2024, 3, 24)
NEVER = date(9999, 12, 31)


def after(days):
    return SUNDAY + timedelta(days=days)


def settings_in(folder, toml=""):
    path = folder / "stillhere.toml"
    path.write_text(f'{toml}\n[sources.ou]\nkind = "oulad"\npath = "."\n', encoding="utf-8")
    return load_settings(path)


def university(folder, risks, toml=""):
    """A Context in which each (student, course) of `risks` is enrolled."""
    ctx = Context(blank.in_memory(), settings_in(folder, toml))
    rows = frame(risks).drop("risk_score")
    courses = (
        rows.select("course_id")
        .unique()
        .with_columns(module=pl.col("course_id"), start_date=START, end_date=END)
    )
    ctx.db.insert("courses", courses.with_columns(on_lms=True, logs_complete=True))
    ctx.db.insert(
        "published.courses", courses.with_columns(break_days=pl.lit([], pl.List(pl.Date)))
    )
    ctx.db.insert(
        "enrolments",
        rows.with_columns(
            known_from=START,
            known_until=NEVER,
            state=pl.lit("enrolled"),
            has_account=True,
            enrolled_on=START,
        ),
    )
    days = pl.DataFrame({"date": pl.date_range(START, END, eager=True)})
    days = days.with_columns(
        teaching_day=pl.int_range(1, pl.len() + 1), is_break=False, is_gap=False
    )
    calendar = courses.select("course_id").join(days, how="cross")
    ctx.db.insert("course_days", calendar.with_columns(planned_day="teaching_day"))
    return ctx


def frame(risks):
    rows = [(student, course, risk) for (student, course), risk in risks.items()]
    schema = {"student_id": pl.String, "course_id": pl.String, "risk_score": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def silent(days):
    """Columns for `score`: the last click was this many days ago."""
    last = pl.col("as_of") - pl.duration(days=days)
    return {"days_since_active": days, "last_active_date": last}


def add_activity(ctx, visits):
    """One click for each (student, course, days after SUNDAY)."""
    kinds = ["home", "content", "forum", "quiz", "assignment"]
    counts = dict.fromkeys(["clicks", "objects", *(f"{kind}_clicks" for kind in kinds)], 1)
    rows = [{"student_id": s, "course_id": c, "date": after(n)} | counts for s, c, n in visits]
    ctx.db.insert("daily_activity", pl.DataFrame(rows))


def add_work(ctx, due, handed_in=(), marked=()):
    """Pieces of course A, named by their deadlines in days after SUNDAY, and what came of them.

    A hand-in or a mark is a student, a piece and a day.
    """
    for piece in due:
        row = {"course_id": "A", "assessment_id": str(piece), "known_until": NEVER}
        deadline = {"known_from": START, "kind": "assignment", "due_on": after(piece)}
        ctx.db.insert("assessments", pl.DataFrame(row | deadline))
    for student, piece, day in handed_in:
        row = {"course_id": "A", "assessment_id": str(piece), "student_id": student}
        dated = {"submitted_on": after(day), "carried_over": False}
        ctx.db.insert("submissions", pl.DataFrame(row | dated))
    for student, piece, day in marked:
        row = {"course_id": "A", "assessment_id": str(piece), "student_id": student}
        dated = {"known_from": after(day), "known_until": NEVER, "score": 0.7}
        ctx.db.insert("marks", pl.DataFrame(row | dated))


def score(ctx, as_of, risks, **columns):
    """Unless `columns` say otherwise, everyone is active and has missed a piece of work."""
    risk = pl.col("risk_score")
    rows = frame(risks).with_columns(
        as_of=as_of,
        status=pl.when(risk.is_null()).then(pl.lit("no_lms_account")).otherwise(pl.lit("scored")),
        duration=(as_of - START).days + 1,
        frequency=1,
        days_since_active=0,
        work_due=3,
        work_missed=1,
        p_fail=risk,
        p_alive=1 - risk,
        p_alive_low=0.9 * (1 - risk),
        p_alive_high=1 - 0.9 * risk,
        risk_rank=risk.rank("ordinal", descending=True).over("course_id"),
        reasons=pl.concat_list(pl.format("Quiet in {}", "course_id")),
        run_id=pl.lit(f"run-{as_of}"),
    )
    ctx.db.replace(
        "published.student_scores", rows.with_columns(**columns), rows.select("as_of", "course_id")
    )


def revise(ctx, student, course, known_from, state, withdrawn_on=None, passed=None):
    """Add a version to an enrolment."""
    ctx.db.connection.execute(
        "UPDATE enrolments SET known_until = ? "
        "WHERE student_id = ? AND course_id = ? AND known_until = ?",
        [known_from, student, course, NEVER],
    )
    ctx.db.connection.execute(
        "INSERT INTO enrolments (course_id, student_id, known_from, known_until, state, "
        "has_account, enrolled_on, withdrawn_on, passed) VALUES (?, ?, ?, ?, ?, true, ?, ?, ?)",
        [course, student, known_from, NEVER, state, START, withdrawn_on, passed],
    )


def listed(ctx, as_of, columns="student_id"):
    rows = ctx.db.connection.execute(
        f"SELECT {columns} FROM published.outreach_list WHERE as_of = ? ORDER BY position", [as_of]
    ).fetchall()
    return rows if "," in columns else [row[0] for row in rows]
