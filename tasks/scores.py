"""Putting the models' results together as student_scores, and noting what was scored from what."""

from collections.abc import Iterable
from datetime import date

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.version import code_version
from stillhere.tasks.warehouse import cache
from stillhere.tasks.warehouse.state import recall, remember

STUDENT = ["course_id", "student_id"]
RFD = ["as_of", *STUDENT, "frequency", "recency", "duration", "clicks"]


def recipe(ctx: Context) -> str:
    """Names the code and the settings that scores come from."""
    return f"{code_version()}/{ctx.settings.recipe_digest}"


def drop_outdated_cache(ctx: Context) -> None:
    if recall(ctx.db, "cache") != recipe(ctx):
        cache.clear(ctx.db)
        remember(ctx.db, "cache", recipe(ctx))


def keep_rfd(ctx: Context, snapshots: pl.DataFrame, cohort: pl.DataFrame) -> None:
    rows = cohort.filter(pl.col("status") == "scored").select(*RFD, threshold=0)
    ctx.db.replace("rfd_features", rows, snapshots)


def write(
    ctx: Context, snapshots: pl.DataFrame, cohort: pl.DataFrame, results: Iterable[pl.DataFrame]
) -> pl.DataFrame:
    """Replace these snapshots' rows with the cohort and each model's published columns."""
    published = ctx.db.connection.table("published.student_scores").columns
    rows = cohort.select(column for column in cohort.columns if column in published)
    for result in results:
        new = [column for column in result.columns if column in set(published) - set(rows.columns)]
        rows = rows.join(result.select(*STUDENT, *new), on=STUDENT, how="left", validate="1:1")
    unfitted = (pl.col("status") == "scored") & pl.col("p_alive").is_null()
    rows = rows.with_columns(
        status=pl.when(unfitted).then(pl.lit("not_fitted")).otherwise("status"),
        run_id=pl.lit(ctx.run_id),
    ).sort("course_id", "risk_rank", "student_id", nulls_last=True)
    ctx.db.replace("published.student_scores", rows, snapshots)
    return rows


def note_dates(ctx: Context, snapshots: pl.DataFrame, held: set[str]) -> None:
    """Remember each snapshot's inputs, so that late data can be seen to have changed them."""
    rows = cache.digests(ctx.db, snapshots).with_columns(
        held=pl.col("course_id").is_in(list(held)),
        recipe_digest=pl.lit(recipe(ctx)),
        run_id=pl.lit(ctx.run_id),
    )
    ctx.db.replace("scored_dates", rows, snapshots)


def held_earlier(ctx: Context, as_of: date) -> dict[date, list[str]]:
    """The courses that were held on each earlier date, and whose data have changed since."""
    held = ctx.db.query("scores/held_dates", as_of=as_of)
    now = cache.digests(ctx.db, held.select("course_id", "as_of", "was", "is_accepted"))
    ready = now.filter((pl.col("course_digest") != pl.col("was")) | pl.col("is_accepted"))
    return dict(ready.group_by("as_of").agg("course_id").sort("as_of").rows())


def refresh_facts(ctx: Context, as_of: date) -> None:
    """Bring the published courses and daily_activity up to the latest date that has been run."""
    horizon = max(as_of, date.fromisoformat(recall(ctx.db, "horizon", str(as_of))))
    ctx.db.execute("scores/courses", horizon=horizon)
    ctx.db.execute("scores/daily_activity", horizon=horizon)
    remember(ctx.db, "horizon", str(horizon))
