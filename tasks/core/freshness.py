"""Holding the courses whose sources have stopped, and warning of those that are late.

Without its activity, every student of a course would seem gone. Without the registrar, those who
have withdrawn would head the list.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

import polars as pl

from stillhere.tasks.base.findings import Finding, Status, name_some
from stillhere.tasks.context import Context
from stillhere.tasks.core import signals, work
from stillhere.tasks.core.outages import EXPORT_GRACE
from stillhere.tasks.ingest import memory
from stillhere.tasks.ingest.acceptances import is_accepted

CHECKS = CHECK, NEWEST_EVENT, NEWEST_EXTRACT = "freshness", "newest_event", "newest_extract"
# Marks each course that is held, or scored from a source that is late. latest_scores shows it.
STALE = "stale_data"
# One extract that is skipped from a weekly series holds nothing.
SHORTEST_WAIT_DAYS = 14
# A registrar is taken to be at least monthly, unless the settings say otherwise.
LONGEST_USUAL_DAYS = 35
PATIENCE = 1.5


def held_courses(ctx: Context, as_of: date, course_ids: list[str]) -> set[str]:
    """Which of these running courses must wait for data as of a date."""
    found = _findings(ctx, as_of, course_ids)
    for finding in found:
        ctx.report(finding)
    return {str(finding.course_id) for finding in found if finding.status == "held"}


def stale_data(ctx: Context, as_of: date, course_ids: list[str]) -> pl.DataFrame:
    """Those of the courses that have a late source, each with a sentence on what it lacks."""
    found = _findings(ctx, as_of, course_ids)
    marks = [(mark.course_id, mark.message) for mark in found if mark.check_name == STALE]
    rows = pl.DataFrame(marks, {"course_id": pl.String, STALE: pl.String}, orient="row")
    return rows.group_by("course_id").min()


def old_work(ctx: Context, as_of: date, course_ids: list[str]) -> pl.DataFrame:
    """The courses whose work is known only from an earlier day's download, such as a gradebook."""
    downloads = memory.last_reads(ctx.db, ctx.settings)
    if downloads.is_empty():
        return pl.DataFrame(schema={"course_id": pl.String, "unseen": pl.Int64})
    seen = work.last_seen(ctx, downloads)
    return ctx.db.query("core/old_work", last_seen=seen, course_ids=course_ids, as_of=as_of)


def _findings(ctx: Context, as_of: date, course_ids: list[str]) -> list[Finding]:
    checks = (_outages, _silent_rooms, _activity_ages, _download_ages, _work_ages, _extract_ages)
    found = (finding for check in checks for finding in check(ctx, as_of, course_ids))
    return [replace(finding, as_of=as_of) for finding in dict.fromkeys(found)]


def _outages(ctx: Context, as_of: date, course_ids: list[str]) -> Iterator[Finding]:
    for source, since, until, courses in ctx.db.query(
        "core/held_courses",
        as_of=as_of,
        wait_days=ctx.settings.validation.gap_wait_days,
        course_ids=course_ids,
        sources=list(ctx.settings.sources),
    ).rows():
        fault = f"has shown nobody's own activity {f'since {since}' if since else 'at all'}"
        if until:
            fault = f"shows nobody's own activity between {since} and {until}"
        if since and not until:
            yield from _marks(source, courses, f"No activity from {source} after {since}.")
        remedy = "Mend the feed and run again"
        if source in ctx.settings.signals:
            remedy += ", set last_class under the term if its classes have ended"
        yield from _holds(ctx, as_of, source, courses, fault, remedy)


def _silent_rooms(ctx: Context, as_of: date, course_ids: list[str]) -> Iterator[Finding]:
    if "attendance" not in ctx.settings.signals.values():
        return
    rooms = ctx.db.query("core/rooms_down", as_of=as_of, course_ids=course_ids)
    for course_id, source, since, is_relied_on in rooms.rows():
        fault = f"has recorded nobody in a room of {course_id} since {since}, while others work"
        remedy = "Mend the room's reader, set the course's last_class if its classes have ended"
        if is_relied_on:
            yield from _holds(ctx, as_of, source, [course_id], fault, remedy)
        else:
            message = f"Source {source} {fault}. Nobody is counted absent there. {remedy}."
            yield Finding(CHECK, "warning", message, source, course_id)


def _activity_ages(ctx: Context, as_of: date, course_ids: list[str]) -> Iterator[Finding]:
    dates = signals.class_dates(ctx, course_ids)
    ages = ctx.db.query("core/activity_ages", as_of=as_of, class_dates=dates)
    for source, newest, courses in ages.rows():
        if source in ctx.settings.sources:
            yield _age(NEWEST_EVENT, "activity", source, newest, as_of, courses)
            yield from _marks(source, courses, f"No activity from {source} after {newest}.")


def _download_ages(ctx: Context, as_of: date, course_ids: list[str]) -> Iterator[Finding]:
    """In a source with many courses' downloads, one course's may be old while the rest are new."""
    for source in ctx.settings.sources:
        codes = sorted(memory.recall(ctx.db, ctx.settings, source).downloaded_courses)
        if len(codes) < 2:
            continue
        ages = ctx.db.query("core/download_ages", source=source, codes=codes, course_ids=course_ids)
        for course_id, newest in ages.filter(pl.col("newest") < as_of - timedelta(1)).rows():
            yield from _marks(source, [course_id], f"No activity from {source} after {newest}.")
            if as_of - newest > EXPORT_GRACE:
                fault = f"has no download of the course since {newest}"
                yield from _holds(ctx, as_of, source, [course_id], fault, "Download it again")


def _work_ages(ctx: Context, as_of: date, course_ids: list[str]) -> Iterator[Finding]:
    late = old_work(ctx, as_of, course_ids).filter(pl.col("unseen") > 0)
    for course_id, source, read_on, _ in late.rows():
        lack = f"No hand-ins from {source} after {read_on}, so work due since is not counted."
        yield from _marks(source, [course_id], lack)
        yield Finding(CHECK, "warning", f"{lack} Download it again.", source, course_id)


def _extract_ages(ctx: Context, as_of: date, course_ids: list[str]) -> Iterator[Finding]:
    stated = ctx.settings.validation.max_extract_age_days
    usual = pl.col("usual_days")
    age = (pl.lit(as_of) - pl.col("extract_date")).dt.total_days()
    wait = usual.fill_null(LONGEST_USUAL_DAYS).clip(upper_bound=LONGEST_USUAL_DAYS) * PATIENCE
    # Once a later extract has come, there is nothing to wait for.
    stopped = (age > (stated or wait.clip(SHORTEST_WAIT_DAYS))) & ~pl.col("is_superseded")
    late = stopped | (age > (stated or (usual + 1).fill_null(SHORTEST_WAIT_DAYS)))
    courses = ctx.db.query("core/extract_ages", as_of=as_of, course_ids=course_ids)
    courses = _as_confirmed(ctx, as_of, courses).with_columns(stopped=stopped, late=late)

    by_source = courses.group_by("source", maintain_order=True)
    ages = by_source.agg(pl.min("extract_date"), pl.col("course_id").filter("late"))
    for source, oldest, late_for in ages.rows():
        yield _age(NEWEST_EXTRACT, "extract", source, oldest, as_of, late_for)
    alike = courses.filter("late").group_by(
        "source", "extract_date", "stopped", maintain_order=True
    )
    for source, newest, has_stopped, ids in alike.agg("course_id").rows():
        yield from _marks(
            source, ids, f"No enrolments or withdrawals from {source} after {newest}."
        )
        if has_stopped:
            fault = f"has given no extract with the course's roll since {newest}"
            remedy = "Add a newer extract, raise max_extract_age_days under [validation]"
            yield from _holds(ctx, as_of, source, ids, fault, remedy)


def _as_confirmed(ctx: Context, as_of: date, courses: pl.DataFrame) -> pl.DataFrame:
    """A course's newest extract is as fresh as the last time that it was delivered unchanged."""
    days = [
        (source, course_id, min(day, as_of))
        for source in courses["source"].unique()
        for course_id, day in memory.recall(ctx.db, ctx.settings, source).confirmed.items()
    ]
    schema = {"source": pl.String, "course_id": pl.String, "confirmed_on": pl.Date}
    confirmed = pl.DataFrame(days, schema, orient="row")
    still_holds = pl.when(~pl.col("is_superseded")).then("confirmed_on")
    return courses.join(
        confirmed, ["source", "course_id"], "left", maintain_order="left"
    ).with_columns(extract_date=pl.max_horizontal("extract_date", still_holds))


def _age(
    check: str, what: str, source: str, newest: date, as_of: date, late_for: list[str]
) -> Finding:
    message = f"The newest {what} of source {source} by {as_of} is from {newest}."
    if late_for:
        message += f" That is late for {name_some(late_for)}."
    status: Status = "warning" if late_for else "passed"
    return Finding(check, status, message, source, rows=(as_of - newest).days)


def _marks(source: str, courses: list[str], message: str) -> list[Finding]:
    return [Finding(STALE, "info", message, source, course_id) for course_id in courses]


def _holds(
    ctx: Context, as_of: date, source: str, courses: list[str], fault: str, remedy: str
) -> Iterator[Finding]:
    if source not in ctx.settings.sources:
        fault = f"is no longer in the settings, and {fault}"
        remedy = "Put it back, add a source for the course, exclude the course under [matching]"
    accepted = is_accepted(ctx.db, CHECK, source, as_of)
    outcome = (
        "is scored without those days, as an operator accepted."
        if accepted
        else f"is held. {remedy}, or score without those days by "
        f"`stillhere accept {CHECK} --as-of {as_of}`."
    )
    for course_id in courses:
        message = f"Source {source} {fault}, so {course_id} {outcome}"
        yield Finding(CHECK, "accepted" if accepted else "held", message, source, course_id)
