"""How many of the registrar's rows become students with activity, and where the rest go."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import polars as pl

from stillhere.tasks.base.findings import Finding, Status, name_some
from stillhere.tasks.context import Context

STEPS = {
    "rows": "rows",
    "students": "students",
    "after_cleaning": "after cleaning",
    "found_in_moodle": "with an account",
    "with_activity": "with activity",
}
NOBODY_MATCHES = "nobody_matches"
NOT_ON_LMS = "course_not_on_lms"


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
    unlisted = _sources_without_accounts(ctx)
    for course in _courses_to_explain(ctx, courses, as_of).iter_rows(named=True):
        _report_losses(ctx, course, _remedy(ctx, unlisted.get(course["course_id"])))
    _report_training_losses(ctx, courses, running)
    for source, students in ctx.db.query("core/shared_ids").rows():
        message = f"Students with several accounts, whose clicks are added together: {students:,}."
        ctx.report(Finding("repeated_ids", "warning", message, source, rows=students))
    for course_id, students in ctx.db.query("core/withdrawn_at_work", as_of=as_of).rows():
        message = (
            f"Students of {course_id} who have withdrawn and still hand in work: {students:,}. "
            "They are not scored. If they came back, have their withdrawal taken off the roll."
        )
        ctx.report(Finding("withdrawn_at_work", "warning", message, None, course_id, students))
    for course_id, students in ctx.db.query("core/unenrolled_on_lms", as_of=as_of).rows():
        message = (
            f"Students of {course_id} who have been unenrolled on {ctx.settings.platform}, and "
            f"whom the registrar still lists: {students:,}. They are not scored, and go on the "
            "registrar's list."
        )
        ctx.report(Finding("unenrolled_on_lms", "warning", message, None, course_id, students))
    return courses


def why_nobody_matches(
    courses: pl.DataFrame, findings: Sequence[Finding], as_of: date
) -> str | None:
    """The reason, if no student matches in any running course or, lacking one, in any past one."""
    begun = courses.filter(pl.col("start_date") <= as_of)
    running = begun.filter(pl.col("end_date") >= as_of)
    if (running if running.height else begun)["found_in_moodle"].sum():
        return None
    reasons = (
        finding.message
        for check in (NOBODY_MATCHES, NOT_ON_LMS)
        for finding in findings
        if finding.check_name == check
    )
    return next(reasons, None)


def _courses_to_explain(ctx: Context, courses: pl.DataFrame, as_of: date) -> pl.DataFrame:
    """The running courses, and those finished ones whose loss points to a fault in the settings."""
    on_lms, nobody = pl.col("on_lms"), pl.col("found_in_moodle") == 0
    return courses.filter(
        pl.col("start_date") <= as_of,
        (pl.col("end_date") >= as_of) | (on_lms & nobody) | ~on_lms.any(),
        on_lms.any() | ctx.settings.has_platform,
    )


def _report_losses(ctx: Context, course: dict[str, Any], remedy: str) -> None:
    course_id, students = course["course_id"], course["after_cleaning"]
    missing, platform = students - course["found_in_moodle"], ctx.settings.platform
    if not course["on_lms"]:
        check = NOT_ON_LMS
        message = (
            f"{course_id} matches no course on {platform}, so its students are not scored. "
            "If it has one, set course_pattern or crosswalk under [matching]."
        )
    elif not missing:
        return
    elif missing == students:
        check = NOBODY_MATCHES
        message = (
            f"Nobody matches in {course_id}: none of its {students:,} students is found on "
            f"{platform}. {remedy}."
        )
    else:
        check = "no_lms_account"
        message = (
            f"{missing:,} of the {students:,} students of {course_id} have no account on "
            f"{platform} with their id, so they are not ranked. Both counts take in any who have "
            f"withdrawn. {remedy}."
        )
    ctx.report(Finding(check, "warning", message, None, course_id, missing))


def id_remedy(ctx: Context, course_ids: list[str]) -> str:
    """What the two sides' ids are, and the setting that brings them together."""
    unlisted = _sources_without_accounts(ctx)
    names = [unlisted[course_id] for course_id in course_ids if course_id in unlisted]
    return _remedy(ctx, min(names, default=None))


def remedy_for(ctx: Context, name: str) -> str:
    """The same, for one source."""
    source = ctx.settings.sources[name]
    if source.id_remedy:
        return source.id_remedy.format(source=source, matching=ctx.settings.matching)
    return _remedy(ctx, name)


def _sources_without_accounts(ctx: Context) -> dict[str, str]:
    return dict(ctx.db.query("core/sources_without_accounts").rows())


def _remedy(ctx: Context, name: str | None) -> str:
    matching = ctx.settings.matching
    if name is None:
        remedies = (
            each.id_remedy.format(source=each, matching=matching)
            for each in ctx.settings.sources.values()
            if each.id_remedy
        )
        return next(remedies, "Check that its accounts bear the registrar's ids")
    if matching.student_crosswalk:
        return (
            f"Check that {matching.student_crosswalk.name} pairs the ids of source {name} "
            "(lms_user_id) with the registrar's (student_id)"
        )
    source = ctx.settings.sources.get(name)
    ids = "Moodle's own user ids" if source and source.has_moodle_ids else "one kind of id"
    return (
        f"The log (source {name}) has {ids}, and the roll or marks have another kind, such as ID "
        "numbers; pair them in a file with the columns lms_user_id and student_id, and name it as "
        "student_crosswalk under [matching]"
    )


def _report_training_losses(ctx: Context, courses: pl.DataFrame, running: pl.DataFrame) -> None:
    undated = courses.filter(pl.col("undated_withdrawals") > 0)
    if count := int(undated["undated_withdrawals"].sum()):
        message = (
            f"Withdrawals with no date, which stay out of training and evaluation: {count:,}, "
            f"in {name_some(undated['course_id'])}."
        )
        ctx.report(Finding("undated_withdrawals", "warning", message, rows=count))
    purged = courses.filter(~pl.col("logs_complete"))
    if purged.height:
        # Once such a course has ended, there is nothing to be done about it.
        status: Status = "info" if running["logs_complete"].all() else "warning"
        message = (
            "Courses that began before the log does, and so train nothing: "
            f"{name_some(purged['course_id'])}."
        )
        ctx.report(Finding("purged_logs", status, message, rows=purged.height))
