"""Bringing the core tables in line with the history and the settings.

Which place served which course, and which account was whose, is worked out whole every time. The
large tables are built again only for the courses whose inputs differ, and for the new days.
"""

from dataclasses import asdict, replace
from datetime import date

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.seeds import seed_for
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
from stillhere.tasks.core.inputs import Digests, Inputs, among, as_frame, in_batches
from stillhere.tasks.core.matching_files import MatchingFiles
from stillhere.tasks.ingest.history import Arrivals
from stillhere.tasks.warehouse import Warehouse
from stillhere.tasks.warehouse.dependencies import CORE_TABLES, LMS_DAYS
from stillhere.tasks.warehouse.state import recall, remember


def build(ctx: Context, arrivals: Arrivals) -> None:
    """Rebuild what has changed. What the last build found is reported again on every run."""
    db, settings = ctx.db, ctx.settings
    files = MatchingFiles.read(settings)
    now = {
        "rules": [LMS_DAYS.digest(settings), seed_for(settings.matching.reassigned_on)],
        "method": CORE_TABLES.digest(settings),
        "files": files.digest(),
    }
    last = recall(db, "core", {})
    differs = {key for key in now if last.get(key) != now[key]}
    if arrivals.any_rows or differs:
        inner, earliest = replace(ctx, findings=[]), arrivals.earliest_event
        if "rules" in differs:
            earliest = dict(db.query("core/sum_afresh").rows())
        is_whole = bool(differs & {"rules", "method"})
        if is_whole:
            db.execute("core/build_afresh")
        inputs = Inputs(db, {} if is_whole else last["inputs"])
        _rebuild(inner, files, earliest, inputs)
        last = now | {"inputs": inputs.new, "findings": list(map(asdict, inner.findings))}
        remember(db, "core", last)
    for finding in last["findings"]:
        ctx.report(Finding(**finding))


def input_digests(db: Warehouse) -> list[Digests]:
    """What the core tables were built from. There are none once a deletion has outdated them."""
    return list(recall(db, "core", {}).get("inputs", {}).values())


def _rebuild(
    ctx: Context, files: MatchingFiles, earliest_event: dict[str, int], inputs: Inputs
) -> None:
    """The order of the core tables. Each reads those above it, and the frames it is given."""
    db, settings = ctx.db, ctx.settings
    rebuilds = db.query(
        "core/rebuilds", reassigned_on=settings.matching.reassigned_on, timezone=settings.timezone
    )
    since = activity.sum_events(ctx, earliest_event, rebuilds)
    if not inputs.old:
        since = date.min
    visited = activity.visited_places(db, since)
    signals.follow_settings(ctx)
    db.refill("outages", outages.find(ctx))

    courses = catalogue(ctx, files.crosswalk, rebuilds)
    calendars, breaks = courses.calendars, courses.breaks
    links = pl.concat([db.connection.table("course_links").pl(), courses.links])
    db.refill("course_links", courses.links)
    uncovered = db.query("core/uncovered_days", calendars=calendars, sources=list(settings.sources))
    db.execute("core/courses", calendars=calendars, uncovered_days=uncovered)

    students = people.identify(ctx, files, rebuilds, courses.listings)
    db.refill("holds", pl.DataFrame(courses.holds + students.holds, holds.SCHEMA, orient="row"))
    paired = students.paired_accounts
    new_links = inputs.changed("links", paired_accounts=paired)
    new_rolls = new_links | inputs.changed(
        "rolls", rolls=students.rolls, members=students.members, listings=courses.listings
    )
    if inputs.old:
        new_rolls |= _ids(
            db.query("core/rolls_by_activity", since=since, visited=visited, paired_accounts=paired)
        )
    for batch in in_batches(new_rolls):
        enrolments.fill(ctx, students, courses.listings, batch)

    members = db.query("core/enrolled_members", members=students.members)
    new_members = new_links | inputs.changed("members", members=members)
    outranked = db.query("core/outranked")
    activity.fill(db, members, outranked, since, new_members)
    places = activity.places_of(links, new_members)
    activity.count_events(db, members, outranked, since, visited, places)
    activity.report(ctx)

    new_work = new_members | inputs.changed("work")
    for batch in in_batches(new_work):
        work.fill(ctx, members, batch)
    student_values.fill(ctx, students.rolls)

    gaps = signals.gaps(ctx, calendars, breaks)
    days = {"breaks": breaks, "uncovered_days": uncovered, "signal_gaps": gaps}
    new_days = inputs.changed("days", calendars=calendars, **days)
    db.execute(
        "core/course_days", redone=as_frame(new_days), calendars=among(calendars, new_days), **days
    )

    unfinished = _ids(calendars.filter(pl.col("end_date") >= since))
    redone = as_frame(unfinished | new_rolls | new_work | new_days | inputs.changed("others"))
    first_day = calendars.join(redone, "course_id", "semi")["start_date"].min()
    db.execute("core/first_activity", redone=redone, first_day=first_day)
    db.execute("core/fact_digests", redone=redone, first_day=first_day)


def _ids(courses: pl.DataFrame) -> set[str]:
    return set(courses["course_id"])
