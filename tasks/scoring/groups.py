"""The groups of students, such as modules, for which a model learns an effect of their own."""

import polars as pl

from stillhere.tasks.models.risk.cases import Names

# The third of the year in which a course began. December, April and August see few terms start.
_SEASON = pl.col("start_date").dt.month() % 12 // 4


def groups_of(rows: pl.DataFrame, *columns: str) -> Names:
    """Each row's groups by name: the whole site, and then one for each column or `season`."""
    named = (pl.format("{}: {}", pl.lit(column), column).alias(column) for column in columns)
    groups = (
        rows.with_columns(season=_SEASON)
        .with_columns(*named, site=pl.lit("site"))
        .select("site", *columns)
    )
    # Classmates come together and share their groups, so few names need converting.
    runs = groups.select(pl.struct(pl.all()).rle_id()).to_series()
    return groups.filter(runs.is_first_distinct()).to_numpy()[runs.to_numpy()]
