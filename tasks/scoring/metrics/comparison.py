"""Measuring each scorer against what happened. A frame of scores has a column for each scorer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from polars import col

from stillhere.tasks.models.risk import metrics
from stillhere.tasks.models.risk.metrics import Estimate
from stillhere.tasks.scoring.metrics.fairness import SMALLEST_GROUP

# The sizes of list, as percentages of the students.
LISTS = (5, 10, 20)

_Row = tuple[str, Estimate, int]
_METRICS = pl.Schema(
    {
        "scorer": pl.String(),
        "metric": pl.String(),
        "value": pl.Float64(),
        "low": pl.Float64(),
        "high": pl.Float64(),
        "students": pl.Int32(),
    }
)


@dataclass(frozen=True)
class Scorer:
    name: str
    risk: pl.Expr
    flagged_from: float
    is_p_fail: bool = False

    @property
    def flagged(self) -> pl.Expr:
        return self.risk >= self.flagged_from


def _scorers(scored: pl.DataFrame, flag_probability: float) -> list[Scorer]:
    scorers = [
        Scorer("forest", col("forest"), flag_probability, is_p_fail=True),
        Scorer("cold_start", col("cold_start"), 0.5),
        Scorer("days_since_active", col("days_since_active"), 14),
        Scorer("p_alive", 1 - col("p_alive"), 0.5),
        Scorer("paper_forest", col("paper_forest"), flag_probability, is_p_fail=True),
    ]
    return [scorer for scorer in scorers if scored[scorer.name].count()]


def compare(scored: pl.DataFrame, flag_probability: float) -> pl.DataFrame:
    """Every metric of every scorer, from one row per enrolment. Empty if all ended alike."""
    scorers = _scorers(scored, flag_probability) if scored["failed"].n_unique() == 2 else []
    return _table({scorer.name: _accuracy(scored, scorer) for scorer in scorers})


def warnings(weekly: pl.DataFrame, flag_probability: float) -> pl.DataFrame:
    """How many of those who withdrew had been flagged, and how many days before they did."""
    left = weekly.filter(state="withdrawn")
    return _table(
        {scorer.name: _warning(left, scorer) for scorer in _scorers(left, flag_probability)}
    )


def calibration(scored: pl.DataFrame) -> pl.DataFrame:
    """The forest's p_fail against the share that failed, in bands of equal size."""
    p, failed = scored["forest"].to_numpy(), scored["failed"].to_numpy()
    bands = min(10, len(p) // SMALLEST_GROUP)
    members = np.array_split(np.argsort(p, kind="stable"), bands) if bands else []
    rows = [
        (band, len(who), p[who].mean(), *metrics.share(int(failed[who].sum()), len(who)))
        for band, who in enumerate(members, start=1)
    ]
    columns = ["band", "students", "predicted", "observed", "low", "high"]
    return pl.DataFrame(rows, columns, orient="row")


def _table(by_scorer: dict[str, Iterator[_Row]]) -> pl.DataFrame:
    rows = [
        (scorer, metric, *estimate, students)
        for scorer, found in by_scorer.items()
        for metric, estimate, students in found
    ]
    return pl.DataFrame(rows, _METRICS, orient="row")


def _accuracy(scored: pl.DataFrame, scorer: Scorer) -> Iterator[_Row]:
    risk = scored.select(scorer.risk).to_series().to_numpy()
    failed = scored["failed"].to_numpy()
    students, failures = len(failed), int(failed.sum())
    yield "auroc", metrics.auroc(risk, failed), students
    yield from _within_courses(scored, scorer)
    if scorer.is_p_fail:
        yield "brier", metrics.mean((risk - failed) ** 2), students
        yield "calibration_error", Estimate(metrics.calibration_error(risk, failed)), students

    flagged = risk >= scorer.flagged_from
    yield "share_flagged", metrics.share(int(flagged.sum()), students), students
    lists = {"flagged": (int(flagged.sum()), float(failed[flagged].sum()))}
    for percentage in LISTS:
        size = max(round(students * percentage / 100), 1)
        lists[f"top_{percentage}"] = size, metrics.failures_on_list(risk, failed, size)
    for name, (size, found) in lists.items():
        if size:
            yield f"precision_{name}", metrics.share(found, size), size
        yield f"recall_{name}", metrics.share(found, failures), failures


def _within_courses(scored: pl.DataFrame, scorer: Scorer) -> Iterator[_Row]:
    """The mean of the courses' own AUROCs, by size: no credit for knowing a hard course."""
    failures, passes = col("failed").sum().cast(pl.Int64), (~col("failed")).sum().cast(pl.Int64)
    wins = scorer.risk.rank().filter("failed").sum() - failures * (failures + 1) / 2
    courses = scored.group_by("course_id").agg(pl.len(), auroc=wins / (failures * passes))
    mixed = courses.filter(col("auroc").is_finite()).sort("course_id")
    if not mixed.is_empty():
        value = np.average(mixed["auroc"], weights=mixed["len"])
        yield "auroc_within_courses", Estimate(float(value)), int(mixed["len"].sum())


def _warning(left: pl.DataFrame, scorer: Scorer) -> Iterator[_Row]:
    notice = (col("withdrawn_on") - col("as_of")).dt.total_days().filter(scorer.flagged).max()
    days = left.group_by("course_id", "student_id").agg(days=notice)["days"]
    yield "share_warned", metrics.share(days.count(), len(days)), len(days)
    if days.count():
        yield "days_of_warning", Estimate(float(np.median(days.drop_nulls()))), days.count()
