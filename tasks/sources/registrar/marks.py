"""Whether an extract's marks can be believed, and whether its grades agree with them."""

import polars as pl

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.sources.registrar.codes import Meanings
from stillhere.tasks.sources.spreadsheets import from_day_number

_FEWEST_MARKS = 3
# The scales on which low is good run from about 1 to 5, 6 or 9.
_LOW_IS_GOOD = (0.7, 10)


def refuse_converted(rows: pl.DataFrame, pass_mark: float | None) -> None:
    """Stop at marks that a spreadsheet has made into something else.

    The rows have `mark` as a number, and `typed_mark` as the text that it came from.
    """
    mark, typed = pl.col("mark"), pl.col("typed_mark")
    rows = rows.filter(pl.col("problem").is_null())
    is_fraction = mark.is_between(0, 1, "right") & ~typed.str.ends_with("%")
    beside_percentages = typed.str.ends_with("%").any() & (mark < 1)
    all_fractions = (mark.max() <= 1) & (mark < 1) & ((pass_mark or 0) > 1)
    faults = {
        "a date, as it does with 12.5 or 12/20": from_day_number(typed).is_not_null()
        | typed.str.contains(r"^\d{4}-\d\d-\d\d"),
        "a fraction, as it does with 85%": is_fraction
        & (beside_percentages | all_fractions).over("course_id"),
    }
    for what, is_converted in faults.items():
        for file, row in rows.filter(is_converted).select("file", "row").head(1).rows():
            raise DataError(
                f"{file}, row {row}: a spreadsheet seems to have turned the mark into {what}; "
                "export the file again with the marks as plain numbers."
            )


def contradicts(passed: pl.Expr, meanings: Meanings) -> pl.Expr:
    """Whether a row's mark says the opposite of its grade. Null where the marks cannot tell."""
    # Zero often stands for no mark.
    mark = pl.when(pl.col("mark") != 0).then("mark")
    if meanings.pass_mark is not None:
        return meanings.passes(mark) != passed
    return ~passed & (mark > mark.filter(passed).min().over("extract_date", "course_id"))


def mostly_failed(rows: pl.DataFrame) -> tuple[int, int] | None:
    """The fails and the marks, if most of a class fails and its scale may run the other way.

    One hard class among many says nothing about their scale.
    """
    judged = rows.drop_nulls("by_mark")
    if judged.select(
        (pl.min("mark") < _LOW_IS_GOOD[0]) & (pl.max("mark") > _LOW_IS_GOOD[1])
    ).item():
        return None
    classes = (
        judged.filter(pl.col("mark") != 0)
        .group_by("extract_date", "course_id")
        .agg(fails=(~pl.col("by_mark")).sum(), marks=pl.len())
    )
    failed = classes.filter(2 * pl.col("fails") > pl.col("marks"))
    fails, marks = int(failed["fails"].sum()), int(failed["marks"].sum())
    return (fails, marks) if marks >= max(_FEWEST_MARKS, classes["marks"].sum() / 2) else None


def refuse_another_scale(rows: pl.DataFrame) -> None:
    """Stop at a letter that most of its marks contradict: here it means something else.

    `letter` is null unless the outcome rests on what a letter usually means in the system.
    """
    letters = (
        rows.filter(pl.col("problem").is_null())
        .drop_nulls(["letter", "contradicted"])
        .group_by("file", "letter", "passed")
        .agg(pl.mean("contradicted"), low=pl.min("mark"), high=pl.max("mark"))
        .filter(pl.col("contradicted") > 0.5)
        .sort("letter")
    )
    for file, letter, passed, _, low, high in letters.head(1).rows():
        usual, other = ("pass", "fail") if passed else ("fail", "pass")
        raise DataError(
            f"In {file}, the grade {letter} is a {usual} by default, but its marks ({low:g} to "
            f'{high:g}) say otherwise; set grades = {{ "{letter}" = "{other}" }} for the source, '
            f'or "{usual}" if the grade is right.'
        )
