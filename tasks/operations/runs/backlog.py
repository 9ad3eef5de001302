"""Which course was scored on which date from what, and so what is still to do."""

from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass, replace
from datetime import date, timedelta

import polars as pl

from stillhere.tasks.base.errors import SettingsError
from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.core import freshness, holds, scorable
from stillhere.tasks.features.snapshots import in_sets, running
from stillhere.tasks.settings.section import suggestion
from stillhere.tasks.warehouse import digests, results
from stillhere.tasks.warehouse.digests import SNAPSHOT

CoursesByDate = dict[date, list[str]]


@dataclass(frozen=True)
class Running:
    """A date's snapshots: those that can be scored, and those that are held for want of data."""

    fresh: pl.DataFrame
    held: pl.DataFrame
    # Those that are set beside their earlier offerings. A registrar alone is enough for that.
    compared: pl.DataFrame


def running_courses(ctx: Context, as_of: date, only: Collection[str] | None = None) -> Running:
    """The courses running on a date, or some of them, after checking that their data are fresh."""
    wanted = running(ctx.db, as_of)
    if only is not None:
        wanted = wanted.filter(pl.col("course_id").is_in(list(only)))
    # With only a registrar there is no course to score. One whose platform has gone is held.
    if not ctx.settings.has_platform and not ctx.db.has_rows("course_links"):
        return Running(wanted.clear(), wanted.clear(), wanted)
    course_ids = scorable.awaiting_results(ctx, as_of, wanted["course_id"].to_list())
    held = freshness.held_courses(ctx, as_of, course_ids) | holds.in_doubt(ctx, as_of, course_ids)
    if course_ids and not held:
        held = scorable.held_courses(ctx, as_of, course_ids)
    is_held = pl.col("course_id").is_in(list(held))
    return Running(wanted.remove(is_held), wanted.filter(is_held), wanted.remove(is_held))


def running_on_each(ctx: Context, wanted: Mapping[date, Collection[str] | None]) -> Running:
    found = ctx.read_each(lambda own, day: running_courses(own, day, wanted[day]), list(wanted))
    dated = map(astuple, found)
    return Running(*map(pl.concat, zip(*dated, strict=True)))


def note(ctx: Context, courses: Running) -> None:
    scored, held = ctx.ledger(results.SCORES), ctx.ledger(results.HELD)
    held.drop(courses.fresh)
    scored.drop(courses.held)
    scored.record(scored.with_inputs(courses.fresh))
    held.record(held.with_inputs(courses.held))


def to_catch_up(ctx: Context, as_of: date, missed_nights: bool) -> CoursesByDate:
    """Earlier dates to score tonight: held ones whose wait is over, and missed nights."""
    held = ctx.db.query("runs/held_dates", as_of=as_of)
    # An ended course's dates are not looked at again, night after night, while nothing changes.
    is_open = pl.any_horizontal("is_accepted", "is_running")
    changed = ctx.ledger(results.HELD).outdated(held.remove(is_open))
    waiting = pl.concat([held.filter(is_open), changed.drop("inputs")])
    quiet = replace(ctx, findings=[])
    snapshots = [held.clear()]
    snapshots += [running_courses(quiet, *dated).fresh for dated in by_date(waiting).items()]
    last = ctx.db.query("runs/last_night", as_of=as_of).item()
    if missed_nights and last:
        missed = min((as_of - last).days - 1, ctx.settings.schedule.catch_up_days)
        snapshots += [running(ctx.db, as_of - timedelta(days=n + 1)) for n in range(missed)]
    return by_date(pl.concat(part.select(SNAPSHOT) for part in snapshots))


def snapshots_on(ctx: Context, dates: list[date], course_ids: list[str] | None) -> pl.DataFrame:
    """The dates' running courses, or those of them that are named."""
    known = ctx.db.connection.table("courses").pl()["course_id"].to_list()
    for course_id in set(course_ids or ()) - set(known):
        raise SettingsError(f"There is no course {course_id}; {suggestion(course_id, known, 5)}")
    wanted = pl.concat(running(ctx.db, day) for day in dates)
    return wanted.filter(pl.col("course_id").is_in(course_ids)) if course_ids else wanted


def to_do(ctx: Context, dates: list[date], course_ids: list[str] | None) -> list[CoursesByDate]:
    """Those snapshots whose scores are not up to date, in sets of dates."""
    wanted = snapshots_on(ctx, dates, course_ids)
    # A date with no course running still has its finished courses' grids and fits.
    idle = [] if course_ids else sorted(set(dates) - set(wanted["as_of"]))
    due = (
        ctx.ledger(results.SCORES).outdated(wanted),
        pl.DataFrame([idle], {"as_of": pl.Date}, orient="col"),
    )
    return [by_date(some) for some in in_sets(ctx.db, pl.concat(due, how="diagonal"))]


def report_late_data(ctx: Context) -> None:
    """Say which backfill would bring published dates in line with what is now known of them."""
    scored = ctx.db.query("runs/scored_dates")
    stale = scored.filter(scored["scored_from"] != digests.of_all_courses(ctx.db, scored))
    if count := int(stale["courses"].sum()):
        first, last = stale["as_of"].min(), stale["as_of"].max()
        message = (
            f"Data that came late have changed the inputs of {count:,} published scorings "
            f"of a course. To redo them: stillhere backfill --from {first!s} --to {last!s}"
        )
        ctx.report(Finding("late_data", "warning", message, rows=count))


def by_date(snapshots: pl.DataFrame) -> CoursesByDate:
    grouped = snapshots.group_by("as_of").agg(pl.col("course_id").drop_nulls().unique().sort())
    return dict(grouped.sort("as_of").rows())
