"""How many of each group will return, beside the same term of earlier years."""

from typing import Any

import polars as pl
from polars import col

from stillhere.tasks.models.returns import drift
from stillhere.tasks.scoring.metrics.fairness import SMALLEST_GROUP
from stillhere.tasks.scoring.returns.careers import ALL, GROUPS, Careers, grouped
from stillhere.tasks.scoring.returns.learning import Lesson

_MOST_YEARS = 10
_KEY = ["group_by", "group_name"]
_PAST = dict.fromkeys(_KEY, pl.String) | {
    "back": pl.Int64,
    "term": pl.String,
    "past_name": pl.String,
}


def of_term(
    scored: pl.DataFrame, term: dict[str, Any], careers: Careers, lesson: Lesson
) -> pl.DataFrame:
    """The intervals rest on the errors of past forecasts, made before their terms' results."""
    shifts = lesson.shifts(optional=term["is_optional"])
    error, freedom = shifts.error(term["term_start"].toordinal())
    p = col("p_return")
    sums = pl.concat(
        grouped(scored, group).agg(
            students=pl.len(),
            expected=p.sum().round(6),
            variance=(p * (1 - p)).sum().round(6),
            strays=pl.lit(lesson.group_variances.get(group, 0.0)),
        )
        for group in (ALL, *GROUPS)
    )
    groups = _with_past(sums, term, careers)
    # What is expected of a group is itself estimated, from its own earlier years.
    years = groups.select(pl.when(col("group_by") != ALL).then(col("years").fill_null(0)))
    doubt = (1 + 1 / (1 + years.to_series())).fill_null(1).to_numpy()
    students, expected, variance, strays = (
        groups.select("students", "expected", "variance", "strays").to_numpy().T
    )
    drifted = variance**2 * error
    low, high = drift.interval(
        students, expected, doubt * (variance + variance**2 * strays), drifted, freedom
    )
    return (
        groups.drop("variance", "strays", "years")
        .with_columns(expected_low=low, expected_high=high)
        .with_columns(
            (col(f"expected{end}") / col("students")).alias(f"rate{end}")
            for end in ("", "_low", "_high")
        )
    )


def without_figures(students: int, term: dict[str, Any], careers: Careers) -> pl.DataFrame:
    row = pl.DataFrame({"group_by": ALL, "group_name": ALL, "students": students})
    return _with_past(row, term, careers).drop("years")


def _with_past(groups: pl.DataFrame, term: dict[str, Any], careers: Careers) -> pl.DataFrame:
    """A cohort is set beside the one that was at the same stage in each year."""
    terms = careers.terms
    year_before = dict(zip(terms["term"], terms["term"].gather(terms["year_before"]), strict=True))
    lessons, rows = set(terms.filter("is_lesson")["term"]), []
    for group, name in groups.select(_KEY).rows():
        past_term, past_name = term["term"], name
        for back in range(1, _MOST_YEARS + 1):
            past_term = year_before.get(past_term)
            past_name = year_before.get(past_name) if group == "cohort" else name
            if past_term in lessons:
                rows.append((group, name, back, past_term, past_name))
    rate = col("kept") / col("students")
    is_shown = col("students") >= SMALLEST_GROUP
    past = (
        pl.DataFrame(rows, _PAST, orient="row")
        .join(careers.counts.rename({"group_name": "past_name"}), ["term", "group_by", "past_name"])
        .sort("back", descending=True)
        .group_by(_KEY)
        .agg(
            past_terms=col("term").filter(is_shown),
            past_rates=rate.filter(is_shown),
            last_year_rate=rate.filter(is_shown, back=1).first(),
            years=pl.len(),
        )
    )
    return groups.join(past, _KEY, how="left", maintain_order="left").with_columns(
        col("past_terms", "past_rates").fill_null([])
    )
