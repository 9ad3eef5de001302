"""The nightly step: search what has newly finished, choose, sample, and publish."""

from datetime import date
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.features.rfd import histories
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.engagement.pareto_nbd import ParetoNBD
from stillhere.tasks.scoring.grid import posteriors, searches
from stillhere.tasks.scoring.grid.choices import choices, digest_of
from stillhere.tasks.warehouse import ledger, results

# The limits of a choice's pooled sample.
_MOST_COURSES, _MOST_STUDENTS = 12, 500
_SAMPLED = pl.Schema(
    {
        "pool": pl.String(),
        "log_evidence": pl.Float64(),
        "log_evidence_error": pl.Float64(),
        "sample_size": pl.Int32(),
        "quantities": pl.List(pl.Struct(posteriors.QUANTITY)),
    }
)


def update(ctx: Context, as_of: date) -> None:
    """Bring grid_results, grid_choice and grid_posteriors up to `as_of`, never back to it."""
    day = ctx.db.query("grid/newest", as_of=as_of).item()
    versions = searches.versions(ctx.db)
    now = ledger.whole(digest_of(searches.in_force(versions, day)))
    if not ctx.ledger(results.PUBLISHED_GRID).renew(now).is_empty():
        _publish(ctx, versions, day)


def _publish(ctx: Context, versions: pl.DataFrame, day: date) -> None:
    searched = searches.in_force(versions, day)
    ctx.db.execute("grid/clear", as_of=day)
    ctx.db.execute("grid/publish_cells", cells=searches.cells(ctx, searched))

    # A choice that stood through a deletion names courses that can no longer be sampled.
    ctx.ledger(results.GRID_CHOICES).drop(versions.filter(pl.col("as_of") <= day).tail(1))
    made = choices(ctx, versions, [day]).drop("day")
    if made.is_empty():
        return
    pools = {module: rows for (module,), rows in searched.group_by("module")} | {None: searched}
    made = made.with_columns(
        pool=pl.col("module").fill_null(""),
        as_of=pl.Series([pools[module]["as_of"].max() for module in made["module"]]),
        inputs=pl.Series([digest_of(pools[module]) for module in made["module"]]),
    )
    for chosen in made.remove(pool=""), made.filter(pool=""):
        samples = ctx.ledger(results.GRID_SAMPLES).cached(chosen, partial(_sample_all, ctx))
        rows = chosen.join(samples, "pool").sort("module")
        choice = rows.with_columns(
            rule=pl.lit(ctx.settings.grid.rule), courses=pl.col("course_ids").list.len()
        ).drop("pool", "course_ids", "inputs", "quantities")
        ctx.db.insert("published.grid_choice", choice)
        draws = rows.select("as_of", "module", "quantities").explode("quantities")
        ctx.db.insert("published.grid_posteriors", draws.unnest("quantities"))


def _sample_all(ctx: Context, chosen: pl.DataFrame) -> pl.DataFrame:
    """Each course belongs to one of the `chosen` at most."""
    rows = chosen.to_dicts()
    cells = []
    for row in rows:
        rng = np.random.default_rng(seed_for(row["module"], row["as_of"]))
        row["course_ids"] = rng.permutation(row["course_ids"])[:_MOST_COURSES].tolist()
        cell = {
            "week": row["recommended_week"],
            "recipe": row["recipe"],
            "threshold": row["threshold"],
        }
        cells += [cell | {"course_id": course_id} for course_id in row["course_ids"]]
    students = searches.students_at(ctx, pl.DataFrame(cells))
    pooled = [
        (row, histories(students.filter(pl.col("course_id").is_in(row["course_ids"]))))
        for row in rows
    ]
    return pl.DataFrame(ctx.each(_sample, pooled, "Sampling the grid's choices"), _SAMPLED)


def _sample(pool: tuple[dict[str, Any], Array]) -> dict[str, Any]:
    choice, students = pool
    seed = seed_for(choice["module"], choice["as_of"])
    # Sorted first, so that the sample does not depend on what the students are called.
    ordered = students[:, np.lexsort(students)]
    x, t_x, T = np.random.default_rng(seed).permutation(ordered, axis=1)[:, :_MOST_STUDENTS]
    fit = ParetoNBD.fit(x, t_x, T, "importance", seed=seed)
    assert fit.posterior is not None
    return {
        "pool": choice["pool"],
        "log_evidence": fit.posterior.log_evidence,
        "log_evidence_error": fit.posterior.log_evidence_error,
        "sample_size": len(x),
        "quantities": posteriors.quantities(fit, choice["recipe"]),
    }
