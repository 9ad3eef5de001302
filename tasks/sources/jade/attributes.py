"""Protected attributes, reduced to the groups that the audit compares."""

from collections.abc import Sequence

import polars as pl

from stillhere.tasks.sources.jade.grades import number

_AGE_BANDS = {20: "under 20", 25: "20-24", 35: "25-34", 120: "35 and over"}
# Such as 20-24 or over 55, and so never a date of birth.
_BAND = r"^\D{0,10}\d\d?(\D{1,4}\d\d)?\D{0,12}$"
# Anything longer, or an address, was typed by the student.
_LABEL = r"^[^@]{1,50}$"


def groups(rows: pl.DataFrame, attributes: Sequence[str]) -> pl.DataFrame:
    """One row per record and attribute that it has a value for."""
    value = pl.col("value")
    years = number(value)
    band = pl.coalesce(
        *(
            pl.when(years.is_between(1, top, "left")).then(pl.lit(name))
            for top, name in _AGE_BANDS.items()
        ),
        pl.when(years.is_null() & value.str.contains(_BAND)).then(value),
    )
    label = (
        pl.when(value.str.contains(_LABEL))
        .then(value.str.strip_suffix("."))
        .otherwise(pl.lit("other"))
    )
    return (
        rows.sort("extract_date", "row")
        .unpivot(
            attributes, index=["file", "row", "course_id", "student_id"], variable_name="attribute"
        )
        .drop_nulls()
        .with_columns(value=pl.when(pl.col("attribute") == "age").then(band).otherwise(label))
        .drop_nulls()
        .with_columns(value.min().over("attribute", value.str.to_lowercase()))
    )
