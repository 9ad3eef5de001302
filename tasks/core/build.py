"""Bringing the core tables in line with the history and the settings."""

from dataclasses import asdict, replace
from datetime import UTC, date, datetime, timedelta

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.core import courses, outages, student_crosswalk
from stillhere.tasks.ingest import ids
from stillhere.tasks.ingest.history import Arrivals, check_name
from stillhere.tasks.warehouse.dependencies import CORE_TABLES, LMS_DAYS
from stillhere.tasks.warehouse.state import recall, remember

# For each course, the first day that counts for it, and a digest of whose days do.
Memberships = dict[str, list[str]]


def build(ctx: Context, arrivals: Arrivals) -> None:
    """Rebuild what has changed. What the last build found is reported again on every run."""
    crosswalk = courses.read_crosswalk(ctx.settings)
    pairs = student_crosswalk.read(ctx.settings)
    rules = LMS_DAYS.digest(ctx.settings)
    inputs = [CORE_TABLES.digest(ctx.settings), seed_for(crosswalk, pairs.rows())]
    last = recall(ctx.db, "core", {})
    if arrivals.any_rows or last.get("inputs") != inputs:
        inner = replace(ctx, findings=[])
        earliest = arrivals.earliest_event
        if last.get("rules") != rules:
            earliest = dict(ctx.db.query("core/first_events").rows())
        memberships = _rebuild(inner, crosswalk, pairs, earliest, last.get("memberships", {}))
        findings = [asdict(finding) for finding in inner.findings]
        last = {"rules": rules, "inputs": inputs, "memberships": memberships, "findings": findings}
        remember(ctx.db, "core", last)
    for finding in last["findings"]:
        ctx.report(Finding(**finding))


def _rebuild(
    ctx: Context,
    crosswalk: list[tuple[str, str]],
    pairs: pl.DataFrame,
    earliest_event: dict[str, int],
    old: Memberships,
) -> Memberships:
    """The order of the core tables. Each reads those above it, and the frames it is given."""
    db, settings = ctx.db, ctx.settings
    db.execute("core/macros", timezone=settings.timezone)
    for source, earliest in earliest_event.items():
        passive = settings.activity.passive_events
        db.execute("core/lms_days", source=source, earliest=earliest, passive_events=passive)
        db.execute("core/source_days", source=source, earliest=earliest)
    _refill(ctx, "outages", outages.find(ctx))

    catalogue = courses.catalogue(ctx, crosswalk)
    _refill(ctx, "course_links", catalogue.links)
    uncovered = db.query(
        "core/uncovered_days", calendars=catalogue.calendars, sources=list(settings.sources)
    )
    db.execute("core/courses", calendars=catalogue.calendars, uncovered_days=uncovered)
    db.execute("core/course_days", breaks=catalogue.breaks, uncovered_days=uncovered)

    with_moodle_ids = [name for name, source in settings.sources.items() if source.has_moodle_ids]
    paired = db.query("core/paired_accounts", student_crosswalk=pairs)
    db.execute("core/accounts", with_moodle_ids=with_moodle_ids, paired_accounts=paired)
    _refill(ctx, "enrolments", _enrolments(ctx, paired))

    members, outranked = db.query("core/members"), db.query("core/outranked")
    digests = db.query("core/membership_digests", members=members).rows()
    new = {course_id: [since.isoformat(), digest] for course_id, since, digest in digests}
    since = _since(earliest_event, old, new)
    db.execute("core/daily_activity", members=members, outranked=outranked, since=since)
    db.execute("core/first_activity", members=members)
    _report_events(ctx, db.query("core/event_counts", members=members, outranked=outranked))

    work_links = db.query("core/work_links")
    for table in ["assessments", "submissions", "marks"]:
        db.execute(f"core/{table}", members=members, work_links=work_links)
    db.execute("core/fact_digests")
    return new


def _enrolments(ctx: Context, paired_accounts: pl.DataFrame) -> pl.DataFrame:
    db = ctx.db
    lms_changes = db.query("core/enrolments/lms_changes")
    from_registrar = db.query(
        "core/enrolments/from_registrar",
        statements=db.query("core/enrolments/statements"),
        account_dates=db.query("core/enrolments/account_dates", paired_accounts=paired_accounts),
        lms_changes=lms_changes,
        results_lag_days=ctx.settings.results_lag_days,
    )
    from_lms = db.query("core/enrolments/from_lms", lms_changes=lms_changes)
    staff = ids.hash_ids(ctx.settings, pl.Series(ctx.settings.matching.staff, dtype=pl.String))
    from_lms = from_lms.remove(pl.col("student_id").is_in(staff.to_list()))
    return pl.concat([from_registrar, from_lms], how="diagonal")


def _report_events(ctx: Context, counts: pl.DataFrame) -> None:
    for source, outcome, rows in counts.rows():
        name = f"events.{check_name(outcome)}"
        ctx.report(Finding(name, "info", f"stored events {outcome}", source, rows=rows))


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


def _refill(ctx: Context, table: str, rows: pl.DataFrame) -> None:
    ctx.db.connection.execute(f"DELETE FROM {table}")
    ctx.db.insert(table, rows)
