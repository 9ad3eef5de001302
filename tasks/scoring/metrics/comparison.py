"""Measuring each scorer against what happened."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl
from polars import col

from stillhere.tasks.models.risk import metrics
from stillhere.tasks.models.risk.metrics import Estimate
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT, count
from stillhere.tasks.scoring.metrics.fairness import SMALLEST_GROUP
from stillhere.tasks.scoring.metrics.scorers import P_FAIL, SCORERS, Scorer
from stillhere.tasks.warehouse.digests import SNAPSHOT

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


def compare(scored: pl.DataFrame, flag_probability: float) -> pl.DataFrame:
    """Every metric of every scorer, from a row per enrolment and week. Empty if all ended alike."""
    return _each_scorer(_accuracy, scored, flag_probability)


def warnings(weekly: pl.DataFrame, flag_probability: float) -> pl.DataFrame:
    """How many of those who withdrew had been flagged, and how many days before they did."""
    return _each_scorer(_warning, weekly, flag_probability)


def calibration(scored: pl.DataFrame) -> pl.DataFrame:
    """p_fail against the share that failed, in bands of equal size."""
    ordered = scored.select(*ENROLMENT, "failed", p=P_FAIL.column).sort("p", maintain_order=True)
    bands = min(10, count(scored)[0] // SMALLEST_GROUP)
    rows = []
    for band, places in enumerate(np.array_split(range(len(ordered)), bands) if bands else [], 1):
        members = ordered[places]
        students, repeats = count(members)
        observed = metrics.share(int(members["failed"].sum()), len(members), repeats)
        rows.append((band, students, members["p"].mean(), *observed))
    columns = ["band", "students", "predicted", "observed", "low", "high"]
    return pl.DataFrame(rows, columns, orient="row")


def _each_scorer(
    measure: Callable[[pl.DataFrame, Scorer], Iterator[_Row]],
    scored: pl.DataFrame,
    flag_probability: float,
) -> pl.DataFrame:
    """A scorer is measured on the rows that it scored."""
    rows = []
    for scorer in SCORERS:
        # A probability is measured even if all have the same. A rule then says nothing.
        least = 1 if scorer.flagged_from is None else 2
        if scorer.column in scored and scored[scorer.column].drop_nulls().n_unique() >= least:
            ranked = scored.with_columns(
                risk=scorer.column, flagged=scorer.flagged(flag_probability)
            )
            rows += [
                (scorer.name, metric, *estimate, students)
                for metric, estimate, students in measure(ranked.drop_nulls("risk"), scorer)
            ]
    return pl.DataFrame(rows, _METRICS, orient="row")


def _accuracy(scored: pl.DataFrame, scorer: Scorer) -> Iterator[_Row]:
    if scored["failed"].n_unique() < 2:
        return
    risk, failed, flagged = (scored[name].to_numpy() for name in ("risk", "failed", "flagged"))
    students, repeats = count(scored)
    failures, repeated_failures = count(scored.filter("failed"))
    yield "auroc", metrics.auroc(risk, failed, repeats), students
    yield "share_failed", metrics.share(failed.sum(), len(failed), repeats), students
    yield from _within_courses(scored)
    if scorer.flagged_from is None:
        yield "brier", metrics.mean((risk - failed) ** 2, repeats), students
        yield "calibration_error", Estimate(metrics.calibration_error(risk, failed)), students

    yield "share_flagged", metrics.share(flagged.sum(), len(risk), repeats), students
    lists = {"flagged": (int(flagged.sum()), float(failed[flagged].sum()))}
    # Each week has a list of its own. One list for all would take only the late, sure weeks.
    ranked = scored.select("as_of", "risk", "failed")
    weeks = ranked.partition_by("as_of") if repeats > 1 else [ranked]
    for percentage in LISTS:
        sizes, found_in_each = zip(*(_riskiest(week, percentage) for week in weeks), strict=True)
        lists[f"top_{percentage}"] = sum(sizes), sum(found_in_each)
    for name, (size, found) in lists.items():
        if size:
            yield f"precision_{name}", metrics.share(found, size, repeats), round(size / repeats)
        yield f"recall_{name}", metrics.share(found, failed.sum(), repeated_failures), failures


def _riskiest(scored: pl.DataFrame, percentage: int) -> tuple[int, float]:
    """The size of a list of this share of the students, and how many on it failed."""
    size = max(round(len(scored) * percentage / 100), 1)
    risk, failed = (scored[name].to_numpy() for name in ("risk", "failed"))
    return size, metrics.failures_on_list(risk, failed, size)


def _within_courses(scored: pl.DataFrame) -> Iterator[_Row]:
    """The mean of the classes' own AUROCs, by size: no credit for knowing a hard course."""
    failures, passes = col("failed").sum().cast(pl.Int64), (~col("failed")).sum().cast(pl.Int64)
    wins = col("risk").rank().filter("failed").sum() - failures * (failures + 1) / 2
    classes = scored.group_by(SNAPSHOT).agg(pl.len(), auroc=wins / (failures * passes))
    mixed = classes.filter(col("auroc").is_finite()).sort(SNAPSHOT)
    if not mixed.is_empty():
        value = float(np.average(mixed["auroc"], weights=mixed["len"]))
        students = count(scored.join(mixed, SNAPSHOT, how="semi"))[0]
        yield "auroc_within_courses", Estimate(value), students


def _warning(weekly: pl.DataFrame, _: Scorer) -> Iterator[_Row]:
    notice = (col("withdrawn_on") - col("as_of")).dt.total_days().filter("flagged").max()
    days = weekly.filter(state="withdrawn").group_by(ENROLMENT).agg(days=notice)["days"]
    if len(days):
        yield "share_warned", metrics.share(days.count(), len(days)), len(days)
    if days.count():
        yield "days_of_warning", Estimate(float(np.median(days.drop_nulls()))), days.count()
