"""The nightly step, which writes course_health, course_offerings and assessment_health."""

from datetime import date

import polars as pl
import polars.selectors as cs
from polars import col

from stillhere.tasks.context import Context
from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring.health import flags, forecast
from stillhere.tasks.scoring.health.flags import share
from stillhere.tasks.warehouse import digests, results

EARLIER_TERMS = 4


def update(ctx: Context, fresh: pl.DataFrame) -> None:
    """Replace the rows of the `fresh` snapshots, whose student_scores have been written.

    Every running course is measured even so, since each is judged by the others.
    """
    for (as_of,), snapshots_of_day in fresh.sort("as_of").group_by("as_of", maintain_order=True):
        _update(ctx, as_of, snapshots_of_day)


def _update(ctx: Context, as_of: date, fresh: pl.DataFrame) -> None:
    db = ctx.db
    running = db.query("core/reported_to", running=snapshots.running(db, as_of), as_of=as_of)
    pairs = db.query("health/offerings", running=running, as_of=as_of, terms=EARLIER_TERMS)
    activity, work = _histories(ctx, as_of, pairs)
    offerings = db.query("health/comparisons", pairs=pairs, activity=activity, as_of=as_of)
    ended = pl.when(col("terms_ago") > 0)
    offerings = offerings.with_columns(
        as_of=as_of,
        withdrawn_rate=share("withdrawn", "followed"),
        active_rate=share("active", "seen"),
        fail_rate=ended.then(share("ended_failing", "ended")),
        dfw_rate=ended.then(share(col("ended_failing") + col("ended_poorly"), "ended")),
    )
    pieces = db.query("health/pieces", pairs=pairs, work=work, activity=activity, as_of=as_of)
    pieces = flags.of_pieces(pieces.with_columns(as_of=as_of))
    rates = forecast.final_rates(offerings, db.query("health/chances", as_of=as_of))
    courses = (
        flags.of_courses(offerings.drop("fail_rate", "dfw_rate"), pieces)
        .join(running, "course_id")
        .join(rates, "course_id", how="left")
    )
    tables = {"course_health": courses, "course_offerings": offerings, "assessment_health": pieces}
    for name, rows in tables.items():
        table = f"published.{name}"
        rows = rows.join(fresh, "course_id", how="semi").select(db.connection.table(table).columns)
        rows = rows.with_columns(cs.contains("_rate").round(6)).sort(rows.columns[:3])
        db.replace(table, rows, fresh.select(digests.SNAPSHOT))


def _histories(ctx: Context, as_of: date, pairs: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each offering's weeks of activity and its work. Finished ones are counted only once."""
    running = pairs.filter(terms_ago=0).select("course_id")
    finished = pairs.filter(col("terms_ago") > 0).select(course_id=col("other_id").unique())
    finished = finished.with_columns(
        inputs=digests.of_course(ctx.db, finished.with_columns(as_of=as_of))
    )

    def history(query: str, result: results.Result) -> pl.DataFrame:
        def count(courses: pl.DataFrame) -> pl.DataFrame:
            given = {"wanted": courses.select("course_id"), "as_of": as_of}
            return ctx.db.query(query, members=ctx.db.query("health/members", **given), **given)

        return pl.concat([count(running), ctx.ledger(result).cached(finished, count)])

    return (
        history("health/activity", results.OFFERING_ACTIVITY),
        history("health/work", results.OFFERING_WORK),
    )
