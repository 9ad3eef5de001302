"""The recipe, threshold and week that the courses finished by a date recommend."""

from collections.abc import Iterable
from datetime import date
from functools import cache as remembered
from functools import partial
from typing import Any

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.models.engagement import grid
from stillhere.tasks.scoring.grid import searches
from stillhere.tasks.warehouse import digests, results
from stillhere.tasks.warehouse.digests import SNAPSHOT

# An era lasts until some finished course's outcomes next change, and is dated by its first day.
_ERA = pl.Schema({"as_of": pl.Date(), "inputs": pl.String()})
_SCHEMA = pl.Schema(
    {
        "as_of": pl.Date(),
        "module": pl.String(),
        "recipe": pl.String(),
        "threshold": pl.Int64(),
        "recommended_week": pl.Int64(),
        "course_ids": pl.List(pl.String),
        **dict.fromkeys(grid.MEASURES, pl.Float64()),
    }
)


def digest_of(versions: pl.DataFrame) -> str:
    """Changes whenever any of these versions does."""
    return digests.of_frame(versions.select("course_id", "module", "as_of", "digest"))


def digest_on(ctx: Context, day: date) -> str:
    """Of the versions that a day's choices are made from."""
    return digest_of(searches.in_force(searches.versions(ctx.db), day))


def choices(ctx: Context, versions: pl.DataFrame, days: Iterable[date]) -> pl.DataFrame:
    """For each `day`, a row for each module with a searched course, and one with none for all."""
    wanted = pl.DataFrame({"day": sorted(set(days))}, {"day": pl.Date})
    changes = versions.select("as_of").unique().sort("as_of")
    wanted = wanted.join_asof(changes, left_on="day", right_on="as_of").drop_nulls()
    eras = [(day, digest_of(searches.in_force(versions, day))) for day in wanted["as_of"].unique()]
    found = ctx.ledger(results.GRID_CHOICES).cached(
        pl.DataFrame(eras, _ERA, orient="row"), partial(_choose_all, ctx, versions)
    )
    return wanted.join(found, "as_of").drop("as_of").sort("day", "module")


def choice_for(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """Add each snapshot's module, and the recipe and threshold that its date would have had.

    They are the module's own, else those chosen on all finished courses, else null.
    """
    made = choices(ctx, searches.versions(ctx.db), snapshots["as_of"].unique())
    made = made.select("module", "recipe", "threshold", as_of="day")
    pooled = made.filter(pl.col("module").is_null()).drop("module")
    modules = ctx.db.query("engagement/modules").select("course_id", "module")
    return (
        snapshots.join(modules, "course_id", maintain_order="left")
        .join(pooled, "as_of", how="left", maintain_order="left")
        .update(made, on=["as_of", "module"])
    )


def _choose_all(ctx: Context, versions: pl.DataFrame, eras: pl.DataFrame) -> pl.DataFrame:
    members = [searches.in_force(versions, as_of) for as_of in eras["as_of"]]
    cells = searches.cells(ctx, pl.concat([versions.clear(), *members]).unique())
    surfaces = {key: searches.surface(rows) for key, rows in cells.group_by(SNAPSHOT)}

    @remembered
    def choose(pool: tuple[tuple[str, date], ...]) -> dict[str, Any]:
        choice = grid.choose([surfaces[version] for version in pool], ctx.settings.grid.rule)
        return {
            "recipe": choice.recipe,
            "threshold": choice.threshold,
            "recommended_week": choice.week,
            "course_ids": [pool[number][0] for number in choice.courses],
            **choice.measures,
        }

    rows = []
    for era, searched in zip(eras.iter_rows(named=True), members, strict=True):
        pools: dict[str | None, list[tuple[str, date]]] = {}
        for course_id, as_of, module in searched.select(*SNAPSHOT, "module").iter_rows():
            if (course_id, as_of) in surfaces:
                for name in (module, None):
                    pools.setdefault(name, []).append((course_id, as_of))
        rows += [{**era, "module": name, **choose(tuple(pool))} for name, pool in pools.items()]
    return pl.DataFrame(rows, _SCHEMA).fill_nan(None)
