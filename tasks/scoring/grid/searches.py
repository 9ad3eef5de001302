"""The search of each finished course, redone only when what was known of the course changes."""

from collections.abc import Iterator
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.features.courses import Course, load_gradually
from stillhere.tasks.features.rfd import ANY_CLICK, rfd_features
from stillhere.tasks.models.engagement import grid
from stillhere.tasks.settings.engagement import GridSettings
from stillhere.tasks.warehouse import Warehouse, digests, results
from stillhere.tasks.warehouse.digests import SNAPSHOT

_CELL = pl.Schema(
    {
        "recipe": pl.String(),
        **dict.fromkeys(["week", "duration", "threshold", "students", "failures"], pl.Int64()),
        **dict.fromkeys(grid.MEASURES, pl.Float64()),
        "converged": pl.Boolean(),
    }
)
_SCHEMA = pl.Schema({"course_id": pl.String(), "as_of": pl.Date(), **_CELL})


def versions(db: Warehouse) -> pl.DataFrame:
    """Each state that a finished course's outcomes have been in: see sql/grid/versions.sql."""
    found = db.query("grid/versions")
    return found.with_columns(digests.of_course(db, found))


def in_force(versions: pl.DataFrame, day: date) -> pl.DataFrame:
    """The versions that could be searched on that day, one at most for each course."""
    return versions.filter("searchable", pl.col("as_of") <= day, pl.col("until") > day)


def cells(ctx: Context, versions: pl.DataFrame) -> pl.DataFrame:
    """The rows of grid_results for these versions, in no order."""
    keys = versions.select(SNAPSHOT)
    return ctx.ledger(results.GRID_CELLS).cached(keys, partial(_search_all, ctx))


def students_at(ctx: Context, cells: pl.DataFrame) -> pl.DataFrame:
    """The rows of rfd_features at one cell (course_id, week, recipe, threshold) of each course."""
    dated = ctx.db.query("grid/week_ends", cells=cells)
    return rfd_features(ctx, dated).filter(~ANY_CLICK)


def surface(cells: pl.DataFrame) -> grid.Surface:
    """One version's cells, ready for a choice."""
    columns = {name: cells[name].to_numpy() for name in _CELL}
    return grid.Surface.of(columns)


def _search_all(ctx: Context, keys: pl.DataFrame) -> pl.DataFrame:
    found = [pl.DataFrame(schema=_SCHEMA)]
    if not keys.is_empty():
        jobs = dict(keys.group_by("course_id").agg("as_of").iter_rows())
        work = partial(_search_course, ctx.settings.grid)
        for courses in load_gradually(ctx, sorted(jobs), max(keys["as_of"]), "Loading courses"):
            # The largest go first, so that no core is left waiting for one at the end.
            courses.sort(key=lambda course: -course.clicks.size)
            dated = [(course.anonymous(), jobs[course.course_id]) for course in courses]
            found += ctx.each(work, dated, "Searching finished courses")
    return pl.concat(found).fill_nan(None)


def _search_course(settings: GridSettings, job: tuple[Course, list[date]]) -> pl.DataFrame:
    course, dates = job
    found = [pl.DataFrame(schema=_SCHEMA)]
    for as_of in dates:
        day = course.day(as_of)
        _, whole = course.class_on(day)
        if not whole.daily.any():
            continue
        levels, recipes = grid.thresholds(whole.daily), sorted(set(settings.recipes))
        if columns := grid.search(_weeks(course, day), levels, settings.share, recipes):
            version = pl.lit(course.course_id).alias("course_id"), pl.lit(as_of).alias("as_of")
            found.append(pl.DataFrame(columns).select(*version, *_CELL))
    return pl.concat(found)


def _weeks(course: Course, known_on: int) -> Iterator[grid.Week]:
    """The class as it stood each week, with the outcomes known later of those still enrolled.

    A search tries hundreds of cells once, so it counts them as rfd_features does but stores none.
    """
    final = course.roster.on(known_on)
    outcome = np.full(len(course.clicks), np.nan)
    outcome[final.student] = final.failed
    length = int(course.teaching_day[-1])
    for week in range(1, length // 7 + 1):
        roster, activity = course.class_on(course.end_of_week(week))
        failed = np.where(roster.enrolled, outcome[roster.student], np.nan)
        yield grid.Week(week, activity, failed, share_to_run=1 - 7 * week / length)
