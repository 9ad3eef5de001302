"""From an extract's text to ids, dates and numbers."""

import polars as pl

from stillhere.tasks.sources.dates import Order, parse_times
from stillhere.tasks.sources.mapping import ASK_FOR_ORDER
from stillhere.tasks.sources.registrar.codes import number
from stillhere.tasks.sources.spreadsheets import ROUNDED, is_rounded, plain_id

DATES = {
    "enrolled_on": "enrolment",
    "withdrawn_on": "withdrawal",
    "status_on": "the status",
    "result_on": "the result",
    "start_date": "the course's start",
    "end_date": "the course's end",
    "extract_date": "the extract",
}
# What a database puts in a date that must not be null.
_NO_DATE = r"^(0+$|99991231|1970-01-01|([^:]*[/. -])?(0000|0001|1753|1899|1900|2999|4712|9999)\b)"


def clean(rows: pl.DataFrame, file: str, order: Order | None, timezone: str) -> pl.DataFrame:
    """Type the columns that are not grades. A row that cannot be read gets a problem."""
    texts = rows.select(pl.when(~pl.col(name).str.contains(_NO_DATE)).then(name) for name in DATES)
    times = parse_times(
        texts, file, rows=rows["row"], order=order, timezone=timezone, remedy=ASK_FOR_ORDER
    )
    dates = {
        name: times.slice(place * rows.height, rows.height).dt.date()
        for place, name in enumerate(DATES)
    }
    unreadable = [
        pl.when(texts[name].is_not_null() & dates[name].is_null()).then(
            pl.lit(f"the date of {what} cannot be read")
        )
        for name, what in DATES.items()
    ]
    rounded = pl.when(is_rounded(pl.col("student_id"))).then(pl.lit(ROUNDED))
    worth = {name: number(pl.col(name)) for name in ("course_credits", "credits_earned")}
    return rows.with_columns(
        **dates,
        problem=pl.coalesce("problem", rounded, *unreadable),
        student_id=plain_id(pl.col("student_id")),
        previous_attempts=number(pl.col("previous_attempts")).cast(pl.Int32, strict=False),
        credits=number(pl.col("credits")),
        **{name: pl.when(value.is_between(0, 1000)).then(value) for name, value in worth.items()},
    )
