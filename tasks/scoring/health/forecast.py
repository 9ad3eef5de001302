"""Each running course's final rates of failure and of DFW."""

import polars as pl
from polars import col

from stillhere.tasks.models.offerings import Changes, count_interval, level_variance
from stillhere.tasks.scoring.health.flags import share

# A module's own past counts for half against the whole site's once it has this many students.
_HALF_OWN = 30


def final_rates(offerings: pl.DataFrame, chances: pl.DataFrame) -> pl.DataFrame:
    """What is known already, plus each other student's p_fail. One with no score is taken to be
    like their classmates or, if nobody has one, like those who had stayed as long before."""
    ended = offerings.filter(col("terms_ago") > 0, col("ended") > 0).with_columns(
        stayed=col("ended") - col("ended_already"),
        failed=col("ended_failing") - col("ended_already"),
        passed=col("ended") - col("ended_failing"),
    )
    past = ended.group_by("course_id").agg(
        col("stayed", "failed", "passed", "ended_poorly").sum().name.prefix("past_"),
        terms=pl.len(),
        last_fail_rate=col("fail_rate").first(),
        last_dfw_rate=col("dfw_rate").first(),
    )
    rows = (
        offerings.filter(col("terms_ago") == 0, col("students") > 0, ~col("is_rolling"))
        .join(past, "course_id", how="left", maintain_order="left")
        .join(chances, "course_id", how="left", maintain_order="left")
        .with_columns(col("^past_.*$", "terms", "scored", "chances", "variances").fill_null(0))
    )
    is_scored = col("scored") > 0
    # Records with one outcome alone have left the other out.
    has_both = (col("past_failed").sum() > 0) & (col("past_passed").sum() > 0)
    before = pl.when(has_both).then(_leaning_on_site("past_failed", "past_stayed"))
    usual = pl.coalesce(share("chances", "scored"), before)
    unscored = col("pending") - col("scored")
    rows = rows.with_columns(
        mean=col("chances") + unscored * usual,
        own=col("variances") + unscored * usual * (1 - usual),
        poor=_leaning_on_site("past_ended_poorly", "past_passed"),
        forecast_from=pl.when(~is_scored)
        .then(pl.lit("results"))
        .when("level_assumed")
        .then(pl.lit("pass_rate"))
        .otherwise(pl.lit("scores")),
    )
    record = rows.select("past_failed", "past_stayed", "terms").cast(pl.Float64).to_numpy().T
    rows = rows.with_columns(level=level_variance(_spread(ended), *record))
    rows = rows.filter(col("mean").is_not_null(), ~col("ranks_only").fill_null(False))

    failing, passing = col("all_withdrawn") + col("failures"), col("pending") - col("mean")
    poor = col("poor")
    return rows.select(
        *("course_id", "last_fail_rate", "last_dfw_rate", "forecast_from"),
        *_with_interval(rows, "fail_rate", failing, col("mean"), col("own")),
        *_with_interval(
            rows,
            "dfw_rate",
            failing + col("poor_passes"),
            col("mean") + poor * passing,
            (1 - poor) ** 2 * col("own") + poor * (1 - poor) * passing,
        ),
    )


def _leaning_on_site(part: str, whole: str) -> pl.Expr:
    site = pl.when(col(whole).sum() > 0).then(col(part).sum() / col(whole).sum())
    return (col(part) + _HALF_OWN * site) / (col(whole) + _HALF_OWN)


def _spread(ended: pl.DataFrame) -> float:
    """How much results change between offerings here: each module's last against those before."""
    counts = col("failed", "stayed")
    modules = (
        ended.filter(col("stayed") > 0)
        .group_by("course_id", maintain_order=True)
        .agg(
            counts.first(),
            counts.slice(1).sum().name.prefix("past_"),
            terms=pl.len() - 1,
            # A module's running sections have the same past.
            last=col("courses").first(),
        )
        .filter(col("terms") > 0, col("last").is_first_distinct())
    )
    return Changes.of(*modules.drop("course_id", "last").cast(pl.Float64).to_numpy().T).spread()


def _with_interval(
    rows: pl.DataFrame, name: str, known: pl.Expr, mean: pl.Expr, own: pl.Expr
) -> list[pl.Expr]:
    parts = rows.select("pending", mean.alias("mean"), own.alias("own"), "level").cast(pl.Float64)
    low, high = (pl.Series(end, nan_to_null=True) for end in count_interval(*parts.to_numpy().T))
    counts = {name: mean, f"{name}_low": pl.lit(low), f"{name}_high": pl.lit(high)}
    return [share(known + count, "students").alias(column) for column, count in counts.items()]
