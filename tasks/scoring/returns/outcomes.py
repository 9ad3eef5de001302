"""Each student's terms in order, and what came after each."""

from datetime import date

import polars as pl
from polars import col

IS_FIRST = col("person").ne_missing(col("person").shift())
IS_KEPT = col("outcome") != "left"


def of(
    records: pl.DataFrame, terms: pl.DataFrame, finished: pl.DataFrame, as_of: date
) -> pl.DataFrame:
    """One row per person and term that has begun, each person's together and in order.

    It takes the rows of sql/returns/records.sql, of the calendar, and of `awards.known`.
    """
    records = _one_a_term(records.sort("person", "place", "is_whole"))
    rows = records.with_columns(terms.drop("place", "returns_in", "facts")[records["place"]])
    rows = _with_next_enrolment(rows, terms).filter(col("term_start") <= as_of)
    rows = _with_awards(rows, finished)
    has_returned = col("next_enrolled_on").is_not_null() & (col("next_start") <= as_of)
    row = pl.int_range(pl.len(), dtype=pl.Int32)
    same_next = ~IS_FIRST & col("next_place").eq_missing(col("next_place").shift())
    return rows.with_columns(
        cohort_place=from_the_first(col("place")),
        cohort=from_the_first(col("term")),
        term_number=row - from_the_first(row) + 1,
        # A summer is a sequel to the spring before it, which stands for both.
        is_sequel=col("is_optional") & same_next,
        outcome=pl.when("graduates")
        .then(pl.lit("graduated"))
        .when(has_returned)
        .then(pl.lit("returned"))
        .when(col("settled_on") <= as_of)
        .then(pl.when("has_award").then(pl.lit("graduated")).otherwise(pl.lit("left"))),
    )


def from_the_first(value: pl.Expr) -> pl.Expr:
    """The value in each person's first row. It is many times quicker than a window by person."""
    return pl.when(IS_FIRST).then(value).forward_fill()


def _one_a_term(records: pl.DataFrame) -> pl.DataFrame:
    """A whole term's row gives way to the student's courses, and adds what those leave unsaid."""
    is_second = records.select(
        ~IS_FIRST & col("place").eq_missing(col("place").shift())
    ).to_series()
    if not is_second.any():
        return records

    def of_whole(name: str) -> pl.Expr:
        return pl.when(is_second).then(name).shift(-1)

    return records.with_columns(
        *(col(name).fill_null(of_whole(name)) for name in ("programme", "faculty", "prior_gpa")),
        pl.min_horizontal("enrolled_on", of_whole("enrolled_on")),
    ).remove(is_second)


def _with_next_enrolment(rows: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    pairs = terms.select(earlier="place", place="returns_in").explode("place").drop_nulls()
    enrolled = (
        rows.select("person", "place", "enrolled_on")
        .join(pairs, "place")
        .group_by("person", place="earlier")
        .agg(next_enrolled_on=pl.min("enrolled_on"))
    )
    return rows.join(enrolled, ["person", "place"], how="left", maintain_order="left")


def _with_awards(rows: pl.DataFrame, finished: pl.DataFrame) -> pl.DataFrame:
    """Add whether the student `graduates` in or just after the term, or `has_award` by then."""
    is_in_time = (col("finished_on") < col("next_start")) | col("next_start").is_null()
    found = (
        rows.select("person", "term_start", "next_start")
        .with_row_index("row")
        .join(finished, "person")
        .group_by("row")
        .agg(
            graduates=(is_in_time & (col("finished_on") >= col("term_start"))).any(),
            has_award=is_in_time.any(),
            had_award=(col("finished_on") < col("term_start")).any(),
        )
    )
    flags = pl.repeat(value=False, n=len(rows), eager=True)
    return rows.with_columns(
        flags.clone().scatter(found["row"], found[name]).alias(name) for name in found.columns[1:]
    )
