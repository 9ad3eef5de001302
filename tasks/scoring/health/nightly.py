"""The nightly step, which writes course_health, course_offerings and assessment_health."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import NamedTuple

import polars as pl
import polars.selectors as cs
from polars import col

from stillhere.tasks.context import Context
from stillhere.tasks.features import snapshots
from stillhere.tasks.scoring.health import flags, forecast
from stillhere.tasks.scoring.health.flags import share
from stillhere.tasks.warehouse import digests, results

EARLIER_TERMS = 4
# An offering's weeks of activity and its work, each with where a finished one's are kept.
_HISTORIES = {"health/activity": results.OFFERING_ACTIVITY, "health/work": results.OFFERING_WORK}


class _Day(NamedTuple):
    as_of: date
    running: pl.DataFrame
    pairs: pl.DataFrame
    histories: list[pl.DataFrame]


def count(ctx: Context, fresh: pl.DataFrame) -> Callable[[], list[_Day]]:
    """Begin to measure every course on these snapshots' dates, since each is judged by the others.

    Several dates have connections of their own, so other steps can go on meanwhile.
    """
    dates = fresh["as_of"].unique().sort().to_list()

    def counted() -> list[_Day]:
        return list(ctx.read_each(_running, dates))

    return ctx.aside.submit(counted).result if len(dates) > 1 else counted


def update(ctx: Context, fresh: pl.DataFrame, counted: Callable[[], list[_Day]]) -> None:
    """Replace the rows of the `fresh` snapshots, whose student_scores have been written."""
    if fresh.is_empty():
        return
    db, days = ctx.db, list(_with_the_past(ctx, counted()))
    # Only this connection sees the scores, which are not yet committed.
    chances = {day.as_of: db.query("health/chances", as_of=day.as_of) for day in days}
    found = list(ctx.read_each(lambda own, day: _compare(own, day, chances[day.as_of]), days))
    for name in found[0]:
        table = f"published.{name}"
        columns = db.connection.table(table).columns
        rows = pl.concat((each[name].select(columns) for each in found), how="vertical_relaxed")
        rows = rows.join(fresh, digests.SNAPSHOT, how="semi")
        rows = rows.with_columns(cs.contains("_rate").round(6)).sort(columns[:3])
        db.replace(table, rows, fresh.select(digests.SNAPSHOT))


def _running(ctx: Context, as_of: date) -> _Day:
    db = ctx.db
    running = db.query("core/reported_to", running=snapshots.running(db, as_of), as_of=as_of)
    pairs = db.query("health/offerings", running=running, as_of=as_of, terms=EARLIER_TERMS)
    return _Day(as_of, running, pairs, _count(ctx, as_of, _HISTORIES, pairs.filter(terms_ago=0)))


def _count(
    ctx: Context, as_of: date, queries: Iterable[str], courses: pl.DataFrame
) -> list[pl.DataFrame]:
    given = {"wanted": courses.select("course_id"), "as_of": as_of}
    members = ctx.db.query("health/members", **given)
    return [ctx.db.query(query, members=members, **given) for query in queries]


def _with_the_past(ctx: Context, days: list[_Day]) -> Iterator[_Day]:
    """Add the finished offerings, which are counted only once."""
    earlier = pl.concat(day.pairs.with_columns(as_of=day.as_of) for day in days)
    earlier = earlier.filter(col("terms_ago") > 0).select("as_of", course_id="other_id").unique()
    earlier = earlier.with_columns(inputs=digests.of_course(ctx.db, earlier))
    found: dict[str, list[pl.DataFrame]] = {}
    for day in days:
        finished = earlier.filter(as_of=day.as_of).drop("as_of")
        if (digest := digests.of_frame(finished)) not in found:
            found[digest] = [_kept(ctx, day.as_of, query, finished) for query in _HISTORIES]
        both = zip(day.histories, found[digest], strict=True)
        yield day._replace(histories=list(map(pl.concat, both)))


def _kept(ctx: Context, as_of: date, query: str, finished: pl.DataFrame) -> pl.DataFrame:
    ledger = ctx.ledger(_HISTORIES[query])
    return ledger.cached(finished, lambda missing: _count(ctx, as_of, [query], missing)[0])


def _compare(ctx: Context, day: _Day, chances: pl.DataFrame) -> dict[str, pl.DataFrame]:
    db, (as_of, running, pairs, (activity, work)) = ctx.db, day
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
    rates = forecast.final_rates(offerings, chances)
    courses = (
        flags.of_courses(offerings.drop("fail_rate", "dfw_rate"), pieces)
        .join(running, "course_id")
        .join(rates, "course_id", how="left")
    )
    return {"course_health": courses, "course_offerings": offerings, "assessment_health": pieces}
