"""p_return for the students of one term, from as much as is known of it."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import polars as pl
from polars import col
from scipy.special import expit, logit

from stillhere.tasks.features.definition import percent
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.returns import failures
from stillhere.tasks.models.risk.level import shift_to
from stillhere.tasks.scoring.returns.features import MOST_OPEN, Basis
from stillhere.tasks.scoring.returns.learning import Lesson, Lessons
from stillhere.tasks.scoring.returns.reasons import reasons

_DECIMALS = 8
# The share of open courses that will be failed is taken to be within these limits.
_LEAST_FAILED, _MOST_FAILED = 0.01, 0.9


def of_term(
    rows: pl.DataFrame, open_courses: pl.DataFrame, lessons: Lessons, as_of: date
) -> pl.DataFrame:
    """Add p_return, basis and reasons. `open_courses` is as in sql/returns/open_courses.sql."""
    scored = list(_by_basis(rows, open_courses, lessons, as_of))
    no_reasons = pl.lit([], pl.List(pl.String))
    graduates = rows.filter("has_award").with_columns(
        p_return=1.0, basis=pl.lit("graduated"), reasons=no_reasons
    )
    return pl.concat([*scored, graduates], how="diagonal").with_columns(
        col("p_return").round(_DECIMALS)
    )


def _by_basis(
    rows: pl.DataFrame, open_courses: pl.DataFrame, lessons: Lessons, as_of: date
) -> Iterator[pl.DataFrame]:
    has_results = (col("open") == 0) | ((col("open") <= MOST_OPEN) & (col("term_end") < as_of))
    forecast = open_courses.drop_nulls("p_fail")["person"].implode()
    has_news = col("person").is_in(forecast) | ((col("open") < 1) & col("courses").is_not_null())
    rest = rows.remove("has_award")
    # Until grades come, a student who has withdrawn from everything is judged like their class.
    is_graded = has_results & (col("withdrawn") < 1)
    if len(some := rest.filter(is_graded)) and (lesson := lessons["results"]):
        yield _at_face_value(some, lesson, "results")
        rest = rest.remove(is_graded)
    if len(some := rest.filter(has_news | has_results)) and (lesson := lessons["courses"]):
        yield _over_results(some, _chances(rows, open_courses, lesson), lesson)
        rest = rest.remove(has_news | has_results)
    if len(rest) and (lesson := lessons["record"]):
        yield _at_face_value(rest, lesson, "record")


def _at_face_value(rows: pl.DataFrame, lesson: Lesson, basis: Basis) -> pl.DataFrame:
    return rows.with_columns(
        p_return=expit(lesson.log_odds(rows, basis)),
        basis=pl.lit(basis),
        reasons=reasons(rows, lesson, basis),
    )


def _chances(rows: pl.DataFrame, open_courses: pl.DataFrame, lesson: Lesson) -> pl.DataFrame:
    """Each open course with a chance `p` of failing it, and a chance `by_withdrawal` if so.

    Where p_fail's level is only assumed, or it is missing, the term is taken to lose as much as
    past terms did.
    """
    taking = rows.drop_nulls("courses")
    failed, withdrawn, unknown = taking.select(
        col("failed", "withdrawn", "open").mean().fill_null(0)
    ).row(0)
    usual = float(
        np.clip((lesson.failed - failed) / max(unknown, 1e-9), _LEAST_FAILED, _MOST_FAILED)
    )
    p = open_courses["p_fail"].to_numpy().clip(1e-6, 1 - 1e-6)
    if (assumed := open_courses["level_assumed"].to_numpy()).any():
        p[assumed] = expit(logit(p[assumed]) + shift_to(logit(p[assumed]), usual))
    known = pl.lit(pl.Series(p, nan_to_null=True))
    to_withdraw = (lesson.withdrawn - withdrawn) / max(usual * unknown, 1e-9)
    return open_courses.with_columns(p=known).with_columns(
        p=pl.coalesce("p", col("p").mean().over("person"), usual),
        by_withdrawal=float(np.clip(to_withdraw, 0, 1)),
    )


def _over_results(rows: pl.DataFrame, courses: pl.DataFrame, lesson: Lesson) -> pl.DataFrame:
    """The mean of p_return over how many of the open courses are failed, and whether by leaving."""
    numbered = rows.select("person").with_row_index("row")
    courses = courses.join(numbered, "person", maintain_order="left").with_columns(
        seat=pl.int_range(pl.len()).over("row")
    )
    taken = np.bincount(courses["row"], minlength=len(rows))
    p_fail = np.zeros((len(rows), taken.max()))
    p_fail[courses["row"], courses["seat"]] = courses["p"]
    chances = failures.count_chances(p_fail, lesson.correlation)
    failed, withdrawn, unknown = (
        rows[name].to_numpy()[:, None] for name in ("failed", "withdrawn", "open")
    )
    more = unknown * np.arange(chances.shape[1]) / np.maximum(taken, 1)[:, None]

    part = lesson.additive.part
    record = lesson.log_odds(rows, "record")[:, None]
    stays = record + part("failed", failed + more)
    by_withdrawal = courses["by_withdrawal"][0] if len(courses) else 0.0

    def mean(log_odds: Array) -> Array:
        return np.sum(chances * expit(log_odds), axis=1)

    p_return = (1 - by_withdrawal) * mean(stays + part("withdrawn", withdrawn))
    p_return += by_withdrawal * mean(stays + part("withdrawn", withdrawn + more))
    # What the open courses take off, beside a student whose term ends as the average does.
    so_far = part("failed", failed) + part("withdrawn", withdrawn)
    at_stake = logit(p_return) - (record + np.minimum(so_far, 0))[:, 0]
    told = rows.join(_riskiest(courses), "person", how="left", maintain_order="left")
    return rows.with_columns(
        p_return=p_return,
        basis=pl.lit("courses"),
        reasons=reasons(rows, lesson, "courses", (at_stake, told["reason"])),
    )


def _riskiest(courses: pl.DataFrame) -> pl.DataFrame:
    """A sentence on each student's worst course. A level that is only assumed is not quoted."""
    worst = courses.drop_nulls("p_fail").sort(-col("p"), "course_id").unique("person", keep="first")
    chance = percent(col("p_fail").clip(0.01, 0.99))
    return worst.select(
        "person",
        reason=pl.when("level_assumed")
        .then(pl.format("More at risk than most in {}", "course_id"))
        .otherwise(pl.format("A chance of {} of not passing {}", chance, "course_id")),
    )
