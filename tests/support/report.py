"""A hand-written university with something of everything that the report shows."""

from datetime import date, timedelta

import polars as pl

from stillhere.tasks import outreach
from stillhere.tasks.delivery import facts, report
from stillhere.tasks.delivery.publish import publish
from support.outreach import NEVER, START, SUNDAY, after, revise, score, silent, university

SCRIPT = "</script><script>alert(1)</script>"
ODD = {(SCRIPT, SCRIPT): 0.99, ("=1+1", "=1+1"): 0.98, ("../x", "../x"): 0.97}
# A spreadsheet would take these for numbers.
NUMERIC = {("00123", "SMALL"): 0.95, ("12345678901234567", "SMALL"): 0.94, ("12E5", "SMALL"): 0.93}
LARGE = {(f"large{n:04}", "LARGE"): n / 1000 for n in range(900)}
ACTIVE = ODD | NUMERIC | LARGE | {("busy", "SMALL"): 0.96, ("absent", "SMALL"): None}
QUIET = {("busy", "OTHER"): 0.3, ("hushed", "OTHER"): 0.2}
NEVER_ACTIVE = {("unseen", "FRESH"): 0.97, ("begun", "FRESH"): 0.1}
UNSCORED = {("left", "SMALL"): 0.9, ("busy", "PAST"): 0.5, ("finished", "PAST"): 0.5}

SETTINGS = """
[outreach]
capacity = 300
caseload = "caseloads.csv"
caseload_capacity = 300
contacts = "contacts"
[report]
directory = "people.csv"
"""
CASELOADS = "adviser,student_id,course_id\nADV1,busy,\nADV1,left,\nADV1,unseen,\nADV2,,LARGE\n"
PEOPLE = (
    "Student ID;First name;Surname;E-mail;Mobile\n"
    "busy;Simulée;Alpha;alpha@example.org;+64 3 555 0100\n"
    "large0899;Simulated;Beta;beta@example.org;\n"
    "123;=2+2;;;\n"
    "stranger;Simulated;Gamma;gamma@example.org;\n"
)


def night(ctx, as_of):
    """All that a run does after scoring. Gives the report's folder."""
    outreach.update(ctx, as_of)
    publish_all(ctx, as_of)
    return report.write(ctx.settings, as_of).parent


def publish_all(ctx, as_of):
    # Rows written by hand have had no build, and only facts with a digest are published.
    courses = ctx.db.connection.table("courses").pl().select("course_id")
    ctx.db.execute("core/fact_digests", redone=courses, first_day=date.min)
    facts.refresh(ctx, as_of)
    publish(ctx.db, ctx.settings)


def add_clicks(ctx, student, course, clicks):
    kinds = ["home", "content", "forum", "quiz", "assignment"]
    zeros = dict.fromkeys(["objects", *(f"{kind}_clicks" for kind in kinds)], 0)
    who = {"student_id": student, "course_id": course}
    rows = [who | zeros | {"date": day, "clicks": count} for day, count in clicks.items()]
    ctx.db.insert("daily_activity", pl.DataFrame(rows))


def add(ctx, table, **columns):
    """One row, which holds from the course's start if the table has versions."""
    period = {"known_from": START, "known_until": NEVER} if table != "submissions" else {}
    ctx.db.insert(table, pl.DataFrame([period | {"course_id": "SMALL"} | columns]))


def whole_university(folder):
    (folder / "caseloads.csv").write_text(CASELOADS)
    (folder / "people.csv").write_text(PEOPLE, encoding="utf-8")
    (folder / "contacts").mkdir()
    (folder / "contacts/calls.csv").write_text(
        "student_id,contacted_on,outcome\n"
        f"busy,{after(-20)},no answer\nhushed,{after(-9)},do not contact\n"
    )
    ctx = university(folder, ACTIVE | QUIET | NEVER_ACTIVE | UNSCORED, SETTINGS)
    execute = ctx.db.connection.execute
    year = timedelta(364)
    execute("UPDATE courses SET start_date = start_date - 364, end_date = end_date - 364 "
            "WHERE course_id = 'PAST'")  # fmt: skip
    execute("UPDATE enrolments SET passed = student_id = 'busy' WHERE course_id = 'PAST'")
    execute("UPDATE course_days SET is_break = true WHERE date = ?", [after(-2)])
    execute("UPDATE enrolments SET faculty = if(course_id = 'LARGE', 'Arts & Law', 'Science')")
    revise(ctx, "left", "SMALL", after(-3), "withdrawn", after(-5))
    add_clicks(ctx, "busy", "SMALL", {START: 1, after(-3): 19, SUNDAY: 500, after(1): 9})
    add_clicks(ctx, "busy", "PAST", {START - year + timedelta(2): 7})
    _add_work(ctx)

    last_week = {key: risk and risk / 2 for key, risk in ACTIVE.items()}
    score(ctx, after(-7), last_week | {("left", "SMALL"): 0.9})
    score(ctx, SUNDAY, ACTIVE, **silent(0))
    score(ctx, SUNDAY, QUIET, **silent(12), work_missed=0)
    has_begun = pl.col("student_id") == "begun"
    score(
        ctx,
        SUNDAY,
        NEVER_ACTIVE,
        frequency=has_begun.cast(int),
        days_since_active=pl.when(has_begun).then(0).otherwise(35),
        last_active_date=pl.when(has_begun).then(SUNDAY),
        work_missed=0,
    )
    return ctx


def _add_work(ctx):
    """Seven pieces in SMALL, of which busy has missed one. A classmate did all the others."""
    days = {"late": -20, "missed": -15, "excused": -12, "unsure": -11, "paper": -10, "moved": -5}
    for piece, day in (days | {"ahead": 9}).items():
        required = None if piece == "unsure" else True
        terms = {"assessment_id": piece, "kind": "assignment"}
        add(ctx, "assessments", **terms, due_on=after(day), required=required)
        done = {"submitted_on": after(-21), "carried_over": False}
        if piece != "missed":
            add(ctx, "submissions", assessment_id=piece, student_id="00123", **done)
    own = {"student_id": "busy", "kind": "assignment"}
    add(ctx, "assessments", **own, assessment_id="excused", due_on=after(-12), required=False)
    add(ctx, "assessments", **own, assessment_id="moved", due_on=after(4), required=True)
    late = {"student_id": "busy", "assessment_id": "late"}
    add(ctx, "submissions", **late, submitted_on=after(-18), carried_over=False)
    add(ctx, "marks", **late, score=0.62)
    add(ctx, "marks", student_id="busy", assessment_id="paper", score=0.37, release_known=False)


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def shown(page):
    """The first line of each student's cell: their name, or else their id."""
    return page.locator("#students tbody th a").all_inner_texts()


SIZES = [(390, 844), (844, 390), (900, 1100), (1280, 800)]


def overflowing(page):
    """The text that reaches past the screen, or is cut off by the box that holds it."""
    return page.evaluate(
        """() => [...document.querySelectorAll("html, section, .scroll, td, th")]
            .filter((box) => box.clientWidth && box.scrollWidth > box.clientWidth + 1)
            .map((box) => box.innerText.slice(0, 40))"""
    )
