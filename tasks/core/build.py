"""Bringing the core tables in line with the history and the settings.

Which place served which course, and which account was whose, is worked out whole every time. The
large tables are built again only for the courses whose inputs differ, and for the new days.
"""

from dataclasses import asdict, replace
from datetime import date

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.questions import Question
from stillhere.tasks.base.seeds import digest_of
from stillhere.tasks.context import Context
from stillhere.tasks.core import (
    activity,
    enrolments,
    holds,
    outages,
    people,
    signals,
    student_values,
    work,
)
from stillhere.tasks.core.courses.catalogue import catalogue
from stillhere.tasks.core.inputs import a_few_at_a_time, among, as_frame, changed
from stillhere.tasks.core.matching_files import MatchingFiles
from stillhere.tasks.ingest import memory
from stillhere.tasks.ingest.history import Arrivals
from stillhere.tasks.warehouse import Warehouse, digests, ledger, results, schema
from stillhere.tasks.warehouse.state import recall, remember

_SETTINGS = "sources terms courses matching activity validation timezone results_lag_days"


def build(ctx: Context, arrivals: Arrivals) -> None:
    """Rebuild what has changed. What the last build found or asked comes up on every run."""
    db, core = ctx.db, ctx.ledger(results.CORE)
    files = MatchingFiles.read(ctx.settings)
    # A download with nothing new in it still shows that deadlines have passed.
    reads = memory.last_reads(db, ctx.settings)
    stated = ctx.settings.digest(*_SETTINGS.split()), files.digest()
    now = ledger.whole(digest_of(*stated, _stored_rows(db), digests.of_frame(reads)))
    if not core.renew(now).is_empty() or arrivals.any_rows:
        inner = replace(ctx, findings=[], questions=[])
        _rebuild(inner, files, reads, arrivals.earliest_event)
        remember(db, "core_findings", list(map(asdict, inner.findings)))
        remember(db, "core_questions", list(map(asdict, inner.questions)))
    for finding in recall(db, "core_findings"):
        ctx.report(Finding(**finding))
    for asked in recall(db, "core_questions", []):
        ctx.questions.append(Question(**asked | {"lines": tuple(asked["lines"])}))


def build_without_news(ctx: Context) -> None:
    """Rebuild after an upgrade, an erasure or a deletion, none of which is late data."""
    with digests.carried_over(ctx.db):
        build(replace(ctx, findings=[], questions=[]), Arrivals(False, {}))


def _stored_rows(db: Warehouse) -> list[tuple[int, ...]]:
    """Whatever deletes from the history shows in these counts."""
    counts = (f"(SELECT count(*) FROM {table.name})" for table in schema.in_layer("history"))
    return db.connection.execute(f"SELECT {', '.join(counts)}").fetchall()


def _rebuild(
    ctx: Context, files: MatchingFiles, reads: pl.DataFrame, earliest_event: dict[str, int]
) -> None:
    """The order of the core tables. Each reads those above it, and the frames it is given."""
    db, settings = ctx.db, ctx.settings
    reassignments = activity.reassignments_of(ctx)
    since = activity.sum_events(ctx, earliest_event, reassignments)
    if is_whole := ctx.ledger(results.ENROLMENTS).is_empty():
        db.execute("core/build_afresh")
        since = date.min
    visited = activity.visited_places(db, since)
    signals.follow_settings(ctx)
    db.refill("outages", outages.find(ctx))

    courses = catalogue(ctx, files.crosswalk, reassignments)
    calendars, breaks = courses.calendars, courses.breaks
    links = pl.concat([db.connection.table("course_links").pl(), courses.links])
    db.refill("course_links", courses.links)
    uncovered = db.query("core/uncovered_days", calendars=calendars, sources=list(settings.sources))
    course_holds = pl.DataFrame(courses.holds, holds.SCHEMA, orient="row")
    db.execute("core/courses", calendars=calendars, uncovered_days=uncovered, held=course_holds)

    students = people.identify(ctx, files, reassignments, courses.listings)
    db.refill("holds", pl.DataFrame(courses.holds + students.holds, holds.SCHEMA, orient="row"))
    paired = students.paired_accounts
    of_links = db.query("core/inputs/links", paired_accounts=paired)
    of_rolls = db.query(
        "core/inputs/rolls",
        rolls=students.rolls,
        members=students.members,
        listings=courses.listings,
    )
    new_rolls = changed(ctx, results.ENROLMENTS, of_links, of_rolls)
    if not is_whole:
        new_rolls |= _ids(
            db.query("core/rolls_by_activity", since=since, visited=visited, paired_accounts=paired)
        )
    for batch in a_few_at_a_time(new_rolls):
        enrolments.fill(ctx, students, courses.listings, batch)

    members = db.query("core/enrolled_members", members=students.members)
    of_members = db.query("core/inputs/members", members=members)
    new_members = changed(ctx, results.ACTIVITY, of_links, of_members)
    outranked = db.query("core/outranked")
    activity.fill(db, members, outranked, since, new_members)
    places = activity.places_of(links, new_members)
    activity.count_events(db, members, outranked, since, visited, places)
    activity.report(ctx)

    absences = db.query("core/work/absences", members=members, timezone=settings.timezone)
    seen = work.last_seen(ctx, reads)
    of_work = db.query("core/inputs/work", absences=absences, last_seen=seen)
    new_work = changed(ctx, results.WORK, of_links, of_members, of_work)
    for batch in a_few_at_a_time(new_work):
        work.fill(ctx, members, absences, seen, batch)
    db.run("DELETE FROM titles WHERE assessment_id IS NULL")
    if settings.report.titles:
        db.execute("core/titles", named=db.query("core/courses/titles", listings=courses.listings))
    student_values.fill(ctx, students.rolls)

    signals.find_silent_rooms(ctx, calendars, breaks)
    gaps = signals.gaps(ctx, calendars, breaks)
    of_days = db.query(
        "core/inputs/days",
        calendars=calendars,
        breaks=breaks,
        uncovered_days=uncovered,
        signal_gaps=gaps,
    )
    new_days = changed(ctx, results.COURSE_DAYS, of_days)
    db.execute(
        "core/course_days",
        redone=as_frame(new_days),
        calendars=among(calendars, new_days),
        breaks=breaks,
        uncovered_days=uncovered,
        signal_gaps=gaps,
    )

    unfinished = _ids(calendars.filter(pl.col("end_date") >= since))
    new_others = changed(ctx, results.FACT_DIGESTS, db.query("core/inputs/others"))
    redone = as_frame(unfinished | new_rolls | new_work | new_days | new_others)
    first_day = calendars.join(redone, "course_id", "semi")["start_date"].min()
    db.execute("core/first_activity", redone=redone, first_day=first_day)
    db.execute("core/fact_digests", redone=redone, first_day=first_day)


def _ids(courses: pl.DataFrame) -> set[str]:
    return set(courses["course_id"])
