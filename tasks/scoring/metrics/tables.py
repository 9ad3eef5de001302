"""Publishing the results of a test, whether a model's own or a replay."""

from collections import defaultdict
from datetime import date

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.scoring.metrics.comparison import calibration
from stillhere.tasks.scoring.metrics.fairness import audit

# The rows of some published tables, by their names.
Tables = dict[str, pl.DataFrame]


def attributes_of(ctx: Context, students: pl.DataFrame) -> pl.DataFrame:
    return ctx.db.query(
        "risk/attributes",
        course_ids=students["course_id"].unique().to_list(),
        attributes=ctx.settings.audit.attributes,
    )


def of_test(
    validation: str,
    metrics: pl.DataFrame,
    scored: pl.DataFrame,
    attributes: pl.DataFrame,
    flag_probability: float,
) -> Tables:
    """From scores with a row per enrolment and week."""
    return {
        "model_metrics": metrics.with_columns(validation=pl.lit(validation)),
        "model_calibration": calibration(scored),
        "fairness_audit": audit(scored, attributes, flag_probability),
    }


def publish(ctx: Context, by_version: dict[tuple[str, date], Tables]) -> None:
    parts = defaultdict(list)
    for (version, as_of), found in by_version.items():
        scope = pl.DataFrame({"model_version": [version], "as_of": [as_of]})
        for table, rows in found.items():
            parts[table].append((rows.join(scope, how="cross"), scope))
    for table, pairs in parts.items():
        all_rows, scopes = (
            pl.concat(each, how="diagonal_relaxed") for each in zip(*pairs, strict=True)
        )
        ctx.db.replace(f"published.{table}", all_rows, scopes)
