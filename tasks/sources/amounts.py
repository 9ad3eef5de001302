"""Numbers as people and accounts write them, such as $1,250.50 or (1.250,50)."""

import polars as pl

from stillhere.tasks.sources.registrar.codes import number

_CURRENCY = r"[A-Z]{0,3}\p{Sc}"
_NEGATIVE = r"^(?:\((.+)\)|(.+)-)$"
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_DIGITS = (
    pl.col("text")
    .str.replace(_CURRENCY, "")
    .str.replace("−", "-")
    .str.replace_all(r"[ '’](\d{3})\b", "$1")
    .str.strip_chars()
    .str.replace(_NEGATIVE, "-$1$2")
    .alias("digits")
)


def decimal_marks(cells: pl.LazyFrame) -> pl.DataFrame:
    """For each `name`, whether any `text` shows that its decimal mark is a point, or a comma."""
    digits = pl.col("digits")

    def shows(mark: str, other: str) -> pl.Expr:
        is_decimal = digits.str.contains(rf"^[+-]?\d*[{mark}]\d+%?$") | _is_grouped(other)
        return (is_decimal & ~digits.str.contains(_EITHER)).any()

    return (
        cells.with_columns(_DIGITS)
        .group_by("name")
        .agg(point=shows(".", ","), comma=shows(",", "."))
        .collect(engine="streaming")
    )


def amounts(cells: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    """Read the column text into `amount`, and say in `is_ambiguous` where that cannot be trusted.

    In 1,250 the mark may be for thousands or decimals. The whole file's `decimal_marks` must tell
    which. Where they say nothing, a point is taken for decimals.
    """
    digits, point, comma = pl.col("digits"), pl.col("point"), pl.col("comma")
    is_either = digits.str.contains(_EITHER)
    ungrouped = (
        pl.when(_is_grouped(","))
        .then(digits.str.replace_all(",", ""))
        .when(_is_grouped("."), comma | ~is_either)
        .then(digits.str.replace_all(".", "", literal=True))
        .otherwise(digits)
    )
    is_in_doubt = pl.when(digits.str.contains(",")).then(comma | ~point).otherwise(comma & point)
    return (
        cells.join(marks, "name", maintain_order="left")
        .with_columns(_DIGITS)
        .with_columns(amount=number(ungrouped), is_ambiguous=is_either & is_in_doubt)
        .drop("digits", "point", "comma")
    )


def read_with(decimal_mark: str, text: pl.Expr) -> pl.Expr:
    """A number that may have thousands. The decimal mark only settles one like 1,250."""
    digits = text.str.replace_all(r"[ '’](\d{3})\b", "$1").str.strip_chars()
    is_either = digits.str.contains(_EITHER)
    ungrouped = (
        pl.when(_is_grouped(mark, digits), ~is_either | (mark != decimal_mark)).then(
            digits.str.replace_all(mark, "", literal=True)
        )
        for mark in ",."
    )
    return number(pl.coalesce(*ungrouped, digits))


def _is_grouped(mark: str, digits: pl.Expr | None = None) -> pl.Expr:
    grouped = rf"^[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^\d{mark}]\d+)?$"
    return (pl.col("digits") if digits is None else digits).str.contains(grouped)
