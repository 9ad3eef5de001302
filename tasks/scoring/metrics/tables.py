"""Publishing the results of a test, whether a model's own or a replay."""

from datetime import date

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.scoring.metrics.comparison import calibration
from stillhere.tasks.scoring.metrics.fairness import audit


def attributes_of(ctx: Context, students: pl.DataFrame) -> pl.DataFrame:
    return ctx.db.query(
        "risk/attributes",
        course_ids=students["course_id"].unique().to_list(),
        attributes=ctx.settings.audit.attributes,
    )


def of_test(
    ctx: Context, validation: str, metrics: pl.DataFrame, scored: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    """The rows for each published table, from scores with a row per enrolment and week."""
    threshold = ctx.settings.risk.flag_probability
    return {
        "model_metrics": metrics.with_columns(validation=pl.lit(validation)),
        "model_calibration": calibration(scored),
        "fairness_audit": audit(scored, attributes_of(ctx, scored), threshold),
    }


def publish(ctx: Context, version: str, as_of: date, found: dict[str, pl.DataFrame]) -> None:
    scope = pl.DataFrame({"model_version": [version], "as_of": [as_of]})
    for table, rows in found.items():
        ctx.db.replace(f"published.{table}", rows.join(scope, how="cross"), scope)
