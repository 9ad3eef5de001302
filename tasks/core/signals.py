"""The signals other than the learning platform's, such as attendance, which add to its activity."""

from collections.abc import Iterable

import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.core.outages import MISSED_USERS

_SIGNALS = {"source": pl.String, "signal": pl.String}
_GAPS = {"course_id": pl.String, "date": pl.Date}
_CLASS_DATES = {"course_id": pl.String, "last_class": pl.Date}


def follow_settings(ctx: Context) -> None:
    """Fill source_signals."""
    rows = pl.DataFrame(list(ctx.settings.signals.items()), _SIGNALS, orient="row")
    ctx.db.replace("source_signals", rows, pl.DataFrame({"source": list(ctx.settings.sources)}))


def class_dates(ctx: Context, course_ids: Iterable[str]) -> pl.DataFrame:
    """Each course with the day of its last class, where the settings give one."""
    terms = dict(ctx.db.connection.table("courses").select("course_id", "term").fetchall())
    calendar = ctx.settings.declared_calendar
    rows = [(each, calendar(each, terms.get(each)).last_class) for each in course_ids]
    return pl.DataFrame(rows, _CLASS_DATES, orient="row")


def find_silent_rooms(ctx: Context, calendars: pl.DataFrame, breaks: pl.DataFrame) -> None:
    if "attendance" in ctx.settings.signals.values() or ctx.db.has_rows("silent_rooms"):
        ctx.db.execute(
            "core/silent_rooms",
            class_dates=class_dates(ctx, calendars["course_id"]),
            breaks=breaks,
            sources=list(ctx.settings.sources),
            missed_users=MISSED_USERS,
        )


def gaps(ctx: Context, calendars: pl.DataFrame, breaks: pl.DataFrame) -> pl.DataFrame:
    """The days on which a course lacked a signal without which some students would seem gone."""
    if not ctx.db.has_rows("source_signals"):
        return pl.DataFrame(schema=_GAPS)
    return ctx.db.query(
        "core/signal_gaps",
        class_dates=class_dates(ctx, calendars["course_id"]),
        calendars=calendars,
        breaks=breaks,
        sources=list(ctx.settings.sources),
    )


def report_unused(ctx: Context, event_counts: pl.DataFrame) -> None:
    """The courses are scored from the platform all the same, so nothing else would show this."""
    uncounted = set(event_counts["source"]) - set(event_counts.filter(outcome="counted")["source"])
    for source in sorted(uncounted & set(ctx.settings.signals)):
        message = (
            f"No row of source {source} counts for a student of a course. If its ids or course "
            "codes are of another kind, set student_crosswalk or crosswalk under [matching]."
        )
        ctx.report(Finding("signal_unused", "warning", message, source))
