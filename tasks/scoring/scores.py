"""Putting the models' results together as student_scores."""

import polars as pl

from stillhere.tasks.base.seeds import draws
from stillhere.tasks.context import Context
from stillhere.tasks.features.measures import KEY
from stillhere.tasks.warehouse.digests import SNAPSHOT

_LATER = " later"


def write(
    ctx: Context, snapshots: pl.DataFrame, cohort: pl.DataFrame, *results: pl.DataFrame
) -> pl.DataFrame:
    """Replace these snapshots' rows with the cohort and each model's published columns."""
    published = ctx.db.connection.table("published.student_scores").columns
    rows = cohort.select(column for column in cohort.columns if column in published)
    for result in results:
        given = result.select(column for column in result.columns if column in published)
        rows = rows.join(given, on=KEY, how="left", validate="1:1", suffix=_LATER)
        # Where two results have a column, the later one fills in for other students.
        repeated = [column for column in given.columns if column + _LATER in rows.columns]
        rows = rows.with_columns(pl.coalesce(column, column + _LATER) for column in repeated)
        rows = rows.drop(column + _LATER for column in repeated)
    unfitted = (pl.col("status") == "scored") & pl.col("p_alive").is_null()
    rows = rows.with_columns(
        status=pl.when(unfitted).then(pl.lit("not_fitted")).otherwise("status"),
        run_id=pl.lit(ctx.run_id),
    )
    rows = _ranked(rows)
    ctx.db.replace("published.student_scores", rows, snapshots)
    return rows


def _ranked(rows: pl.DataFrame) -> pl.DataFrame:
    names = rows.select(pl.format("{} {} {}", "course_id", "as_of", "student_id")).to_series()
    luck = pl.Series(draws(names, "rank"), dtype=pl.Int64)
    ordered = rows.sort(
        "as_of", "course_id", -pl.col("risk_score"), luck, "student_id", nulls_last=True
    )
    place = pl.col("risk_score").rank("ordinal", descending=True).over(SNAPSHOT)
    return ordered.with_columns(risk_rank=place)
