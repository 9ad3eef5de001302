"""Numbers as people and accounts write them, such as $1,250.50 or (1.250,50)."""

import polars as pl

from stillhere.tasks.sources.registrar.grades import number

_CURRENCY = r"[A-Z]{0,3}\p{Sc}"
_NEGATIVE = r"^(?:\((.+)\)|(.+)-)$"
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"


def amounts(cells: pl.DataFrame, column: str) -> pl.DataFrame:
    """Read the column text into `amount`, and say in `is_ambiguous` where that cannot be trusted.

    In 1,250 the mark may be for thousands or decimals. The other cells with the same value of
    `column` must tell which. Where they say nothing, a point is taken for decimals.
    """
    digits = pl.col("digits")
    plain = (
        pl.col("text")
        .str.replace(_CURRENCY, "")
        .str.replace("−", "-")
        .str.replace_all(r"[ '’](\d{3})\b", "$1")
        .str.strip_chars()
        .str.replace(_NEGATIVE, "-$1$2")
    )
    is_either = digits.str.contains(_EITHER)

    def is_grouped(mark: str) -> pl.Expr:
        return digits.str.contains(rf"^[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([^\d{mark}]\d+)?$")

    def has_decimal(mark: str, other: str) -> pl.Expr:
        shows_it = digits.str.contains(rf"^[+-]?\d*[{mark}]\d+%?$") | is_grouped(other)
        return (shows_it & ~is_either).any().over(column)

    point, comma = has_decimal(".", ","), has_decimal(",", ".")
    ungrouped = (
        pl.when(is_grouped(","))
        .then(digits.str.replace_all(",", ""))
        .when(is_grouped("."), comma | ~is_either)
        .then(digits.str.replace_all(".", "", literal=True))
        .otherwise(digits)
    )
    is_in_doubt = pl.when(digits.str.contains(",")).then(comma | ~point).otherwise(comma & point)
    return (
        cells.with_columns(digits=plain)
        .with_columns(amount=number(ungrouped), is_ambiguous=is_either & is_in_doubt)
        .drop("digits")
    )
