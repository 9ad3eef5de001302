"""How many of the registrar's rows become students with activity, and where the rest go."""

from datetime import date

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context

STEPS = {
    "rows": "rows",
    "students": "students",
    "after_cleaning": "after cleaning",
    "found_in_moodle": "found in Moodle",
    "with_activity": "with activity",
}


def report(ctx: Context, as_of: date) -> pl.DataFrame:
    """Report the funnel over all courses and for each running one, and return it by course."""
    courses = ctx.db.query("core/funnel")
    for step, label in STEPS.items():
        total = int(courses[step].sum())
        ctx.report(Finding(f"funnel.{step}", "info", f"All courses: {label}", rows=total))
    running = courses.filter(pl.lit(as_of).is_between("start_date", "end_date"))
    for course in running.iter_rows(named=True):
        for step, label in STEPS.items():
            finding = Finding(
                f"funnel.{step}", "info", label, None, course["course_id"], course[step]
            )
            ctx.report(finding)
        _report_losses(ctx, course)

    if undated := int(courses["undated_withdrawals"].sum()):
        message = (
            f"Withdrawals with no date, which stay out of training and evaluation: {undated:,}."
        )
        ctx.report(Finding("undated_withdrawals", "warning", message, rows=undated))
    if purged := courses.filter(~pl.col("logs_complete")).height:
        message = f"Courses that began before the log does, and so train nothing: {purged:,}."
        ctx.report(Finding("purged_logs", "warning", message, rows=purged))
    for source, students in ctx.db.query("core/shared_ids").rows():
        message = f"Students with several accounts, whose clicks are added together: {students:,}."
        ctx.report(Finding("repeated_ids", "warning", message, source, rows=students))
    return courses


def _report_losses(ctx: Context, course: dict) -> None:
    course_id, missing = course["course_id"], course["after_cleaning"] - course["found_in_moodle"]
    if not course["on_lms"]:
        message = (
            f"{course_id} matches no course in Moodle, so its students are not scored. "
            "If it has one, set course_pattern or crosswalk under [matching]."
        )
        ctx.report(Finding("course_not_on_lms", "warning", message, None, course_id, missing))
    elif missing:
        message = (
            f"{missing:,} of the {course['after_cleaning']:,} students of {course_id} have no "
            "Moodle account with their id, so they are not ranked. If they should have, check "
            "user_field under [matching]."
        )
        ctx.report(Finding("no_lms_account", "warning", message, None, course_id, missing))
