"""The graduations that were known by a date."""

from datetime import date

import polars as pl
from polars import col

from stillhere.tasks.base.findings import Finding, name_some
from stillhere.tasks.context import Context

# So many awards in one year and none in the next mean that they have not been loaded.
_USUAL = 5


def stored(ctx: Context) -> pl.DataFrame:
    sources = [name for name, source in ctx.settings.sources.items() if source.has_awards]
    return ctx.db.query("returns/awards", sources=sources)


def known(ctx: Context, awards: pl.DataFrame, terms: pl.DataFrame, as_of: date) -> pl.DataFrame:
    """Each person's awards, with the day on which each counts as `finished_on`.

    An award of a term counts from that term's start, and is known with its results.
    """
    spans = terms.select("term_start", "term_end", term=col("term").str.to_uppercase())
    results_on = col("term_end") + pl.duration(days=ctx.settings.results_lag_days)
    own_day = pl.coalesce("date", pl.min_horizontal(results_on, "extract_date"))
    return (
        awards.join(spans, "term", how="left")
        .with_columns(finished_on=pl.coalesce("term_start", "date"))
        .filter(pl.max_horizontal(own_day, "listed_on") <= as_of, col("finished_on") <= as_of)
        .select("person", "finished_on")
        .drop_nulls()
    )


def are_missing(
    awards: pl.DataFrame, known: pl.DataFrame, terms: pl.DataFrame, as_of: date
) -> pl.Series:
    """For each term, whether its graduates cannot be told from its leavers yet.

    That is so if the ids match nobody, or if the awards stop before a term that usually has some.
    """
    listed = awards.filter(col("listed_on").fill_null(date.min) <= as_of)
    if len(listed) >= _USUAL and listed["person"].is_null().all():
        return pl.repeat(True, len(terms), eager=True)
    days, missing = known["finished_on"].sort(), list[bool]()
    firsts = days.search_sorted(terms["term_start"])
    counts = days.search_sorted(terms["next_start"].fill_null(date.max)) - firsts
    for first, before in zip(firsts, terms["year_before"], strict=True):
        is_usual = before is not None and (counts[before] >= _USUAL or missing[before])
        missing.append(first == len(days) and is_usual)
    return pl.Series(missing, dtype=pl.Boolean)


def report_unused(ctx: Context, awards: pl.DataFrame) -> None:
    """Say which awards go unused, since their students would seem to have left."""
    terms = {name.upper() for name in ctx.settings.terms}
    terms |= set(ctx.db.connection.table("courses").pl()["term"].drop_nulls().str.to_uppercase())
    undated = awards.filter(col("date").is_null(), ~col("term").is_in(list(terms)))
    for (source,), rows in undated.drop_nulls("person").group_by("source", maintain_order=True):
        message = (
            f"{len(rows):,} awards of source {source} are in terms with no dates, so their "
            f"students may count as leavers: {name_some(rows['term'])}. Give start and end under "
            "[terms.NAME], with optional = true if nobody has to enrol in it."
        )
        ctx.report(Finding("returns.award_terms", "warning", message, source, rows=len(rows)))
