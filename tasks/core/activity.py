"""From the stored events to each student's days, and an account of the events that do not count."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.core import signals
from stillhere.tasks.core.courses.uses import LEAD_IN
from stillhere.tasks.core.inputs import among, as_frame
from stillhere.tasks.ingest.history import check_name
from stillhere.tasks.warehouse import Warehouse, results

PLACE = ["source", "lms_course_id"]
# Years of events, grouped at once, would spill to disk and take twice as long.
EVENTS_AT_ONCE = 2_000_000


def sum_events(ctx: Context, earliest_event: dict[str, int], reassignments: pl.DataFrame) -> date:
    """Fill lms_days and source_days from each source's earliest change. Gives the first day.

    `earliest_event` has the new events, which may have replaced as many old ones.
    """
    db, since = ctx.db, date.max
    if ctx.ledger(results.LMS_DAYS).is_empty():
        db.connection.execute("DELETE FROM lms_days")
    changes, recounted = dict(earliest_event), note_events(ctx, reassignments)
    for source, time in recounted.select("source", pl.col("as_of").dt.epoch("s")).rows():
        changes[source] = min(time, changes.get(source, time))
    for source, earliest in changes.items():
        quarters = db.query(
            "core/quarter_hours",
            source=source,
            earliest=earliest,
            reassignments=reassignments,
            timezone=ctx.settings.timezone,
        )
        voided = db.query("core/voided", source=source, earliest=earliest)
        for first, last in _spans(quarters):
            db.execute(
                "core/lms_days",
                source=source,
                quarter_hours=quarters.filter(pl.col("date").is_between(first, last)),
                first_day=first,
                last_day=last,
                voided=voided,
                passive_events=ctx.settings.activity.passive_events,
            )
        # The first days may have lost all their events.
        since = min(since, datetime.fromtimestamp(earliest, ZoneInfo(ctx.settings.timezone)).date())
    return since


def reassignments_of(ctx: Context) -> pl.DataFrame:
    return ctx.db.query(
        "core/reassignments",
        reassigned_on=ctx.settings.matching.reassigned_on,
        timezone=ctx.settings.timezone,
    )


def note_events(ctx: Context, reassignments: pl.DataFrame) -> pl.DataFrame:
    """Record that lms_days has every stored event. Gives the days on which their number differs."""
    days = ctx.db.query("core/inputs/events", reassignments=reassignments)
    return ctx.ledger(results.LMS_DAYS).renew(days)


def visited_places(db: Warehouse, since: date) -> pl.DataFrame:
    """The places whose days may have changed. Call it between `sum_events` and `count_events`."""
    return db.query("core/visited_places", since=_monday(since))


def fill(
    db: Warehouse, members: pl.DataFrame, outranked: pl.DataFrame, since: date, redone: set[str]
) -> None:
    """Fill daily_activity and signal_days: all days of some courses, and the rest's new days."""
    db.execute("core/clear_days", since=since, redone=as_frame(redone))
    is_new = pl.when(~pl.col("course_id").is_in(list(redone))).then(pl.lit(since))
    members = members.with_columns(since=pl.max_horizontal(pl.col("start_date") - LEAD_IN, is_new))
    members = members.filter(pl.col("since") <= pl.col("end_date"))
    if members.is_empty():
        return
    tables = ["daily_activity", *["signal_days"] * db.has_rows("source_signals")]
    days = db.query("core/events_by_day", since=members["since"].min())
    for first, last in _spans(days):
        present = members.filter(pl.col("since") <= last, pl.col("end_date") >= first)
        for table in tables:
            db.execute(
                f"core/{table}",
                members=present,
                outranked=outranked,
                first_day=first,
                last_day=last,
            )


def count_events(
    db: Warehouse,
    members: pl.DataFrame,
    outranked: pl.DataFrame,
    since: date,
    visited: pl.DataFrame,
    redone: pl.DataFrame,
) -> None:
    """Fill event_counts: all weeks of the places in `redone`, and the others' new weeks."""
    if db.has_rows("event_counts"):
        members = members.join(pl.concat([visited, redone]), PLACE, "semi")
    else:
        since = date.min
    db.execute(
        "core/event_counts",
        members=members,
        outranked=outranked,
        redone=redone,
        since=_monday(since),
    )


def places_of(links: pl.DataFrame, course_ids: set[str]) -> pl.DataFrame:
    return among(links, course_ids).select(PLACE).unique()


def report(ctx: Context) -> None:
    counts = ctx.db.query("core/event_totals")
    for source, outcome, rows in counts.rows():
        name = f"events.{check_name(outcome)}"
        ctx.report(Finding(name, "info", f"stored events {outcome}", source, rows=rows))
    signals.report_unused(ctx, counts)


def _spans(counts: pl.DataFrame) -> list[tuple[date, date]]:
    """The first and last day of each batch, given events by date."""
    days = counts.group_by("date").agg(pl.sum("events")).sort("date")
    batches = days.group_by(batch=pl.col("events").cum_sum() // EVENTS_AT_ONCE)
    return sorted(batches.agg(first=pl.min("date"), last=pl.max("date")).drop("batch").rows())


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())
