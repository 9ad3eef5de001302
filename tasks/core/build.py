"""Bringing the core tables in line with the history and the settings."""

from dataclasses import asdict, replace
from datetime import UTC, date, datetime, timedelta

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.core import holds, outages, people, signals, student_values, work
from stillhere.tasks.core.courses.catalogue import catalogue
from stillhere.tasks.core.matching_files import MatchingFiles
from stillhere.tasks.ingest.history import Arrivals, check_name
from stillhere.tasks.ingest.ids import hash_ids
from stillhere.tasks.warehouse.dependencies import CORE_TABLES, LMS_DAYS
from stillhere.tasks.warehouse.state import recall, remember

# For each course, the first day that counts for it, and a digest of whose days do.
Memberships = dict[str, list[str]]


def build(ctx: Context, arrivals: Arrivals) -> None:
    """Rebuild what has changed. What the last build found is reported again on every run."""
    files = MatchingFiles.read(ctx.settings)
    rules = [LMS_DAYS.digest(ctx.settings), seed_for(ctx.settings.matching.reassigned_on)]
    inputs = [CORE_TABLES.digest(ctx.settings), files.digest()]
    last = recall(ctx.db, "core", {})
    if arrivals.any_rows or last.get("inputs") != inputs:
        inner = replace(ctx, findings=[])
        earliest = arrivals.earliest_event
        if last.get("rules") != rules:
            earliest = dict(ctx.db.query("core/first_events").rows())
        memberships = _rebuild(inner, files, earliest, last.get("memberships", {}))
        findings = [asdict(finding) for finding in inner.findings]
        last = {"rules": rules, "inputs": inputs, "memberships": memberships, "findings": findings}
        remember(ctx.db, "core", last)
    for finding in last["findings"]:
        ctx.report(Finding(**finding))


def _rebuild(
    ctx: Context,
    files: MatchingFiles,
    earliest_event: dict[str, int],
    old: Memberships,
) -> Memberships:
    """The order of the core tables. Each reads those above it, and the frames it is given."""
    db, settings = ctx.db, ctx.settings
    db.execute("core/macros", timezone=settings.timezone)
    rebuilds = db.query("core/rebuilds", reassigned_on=settings.matching.reassigned_on)
    for source, earliest in earliest_event.items():
        db.execute(
            "core/lms_days",
            source=source,
            earliest=earliest,
            passive_events=settings.activity.passive_events,
            rebuilds=rebuilds,
        )
        db.execute("core/source_days", source=source, earliest=earliest)
    signals.follow_settings(ctx)
    db.refill("outages", outages.find(ctx))

    courses = catalogue(ctx, files.crosswalk, rebuilds)
    db.refill("course_links", courses.links)
    uncovered = db.query(
        "core/uncovered_days", calendars=courses.calendars, sources=list(settings.sources)
    )
    db.execute("core/courses", calendars=courses.calendars, uncovered_days=uncovered)

    students = people.identify(ctx, files, rebuilds, courses.listings)
    db.refill("holds", pl.DataFrame(courses.holds + students.holds, holds.SCHEMA, orient="row"))
    _fill_enrolments(ctx, students, courses.listings)

    members = db.query("core/enrolled_members", members=students.members)
    outranked = db.query("core/outranked")
    digests = db.query("core/membership_digests", members=members).rows()
    new = {course_id: [since.isoformat(), digest] for course_id, since, digest in digests}
    since = _since(earliest_event, old, new)
    db.execute("core/daily_activity", members=members, outranked=outranked, since=since)
    db.execute("core/signal_days", members=members, outranked=outranked, since=since)
    db.execute("core/first_activity", members=members)
    _report_events(ctx, db.query("core/event_counts", members=members, outranked=outranked))
    gaps = signals.gaps(ctx, courses.calendars, courses.breaks)
    db.execute(
        "core/course_days",
        calendars=courses.calendars,
        breaks=courses.breaks,
        uncovered_days=uncovered,
        signal_gaps=gaps,
    )

    work.fill(db, members)
    student_values.fill(ctx, students.rolls)
    db.execute("core/fact_digests")
    return new


def _fill_enrolments(ctx: Context, students: people.Identities, listings: pl.DataFrame) -> None:
    db = ctx.db
    given = {"rolls": students.rolls, "members": students.members, "listings": listings}
    given["paired_accounts"] = students.paired_accounts
    staff = hash_ids(ctx.settings, pl.Series(ctx.settings.matching.staff, dtype=pl.String))
    for step in ["lms_changes", "suspensions", "account_dates", "statements"]:
        given[step] = db.query(f"core/enrolments/{step}", **given)
    lag = ctx.settings.results_lag_days
    parts = [
        db.query("core/enrolments/from_registrar", results_lag_days=lag, **given),
        db.query("core/enrolments/from_lms", **given).remove(
            pl.col("student_id").is_in(staff.to_list())
        ),
    ]
    db.execute("core/enrolments/enrolments", versions=pl.concat(parts, how="diagonal"), **given)


def _report_events(ctx: Context, counts: pl.DataFrame) -> None:
    for source, outcome, rows in counts.rows():
        name = f"events.{check_name(outcome)}"
        ctx.report(Finding(name, "info", f"stored events {outcome}", source, rows=rows))
    signals.report_unused(ctx, counts)


def _since(earliest_event: dict[str, int], old: Memberships, new: Memberships) -> date:
    """The first day whose activity may differ, through a new event or a change in who counts."""
    days = [
        datetime.fromtimestamp(seconds, UTC).date() - timedelta(days=1)
        for seconds in earliest_event.values()
    ]
    days += [
        date.fromisoformat(side[course_id][0])
        for side in (old, new)
        for course_id in side
        if old.get(course_id) != new.get(course_id)
    ]
    return min(days, default=date.max)
