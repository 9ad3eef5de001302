"""For whom p_fail works: its errors in each group of each protected attribute."""

from collections.abc import Iterator

import polars as pl

from stillhere.tasks.models.risk import metrics
from stillhere.tasks.models.risk.metrics import Estimate
from stillhere.tasks.scoring.metrics.enrolments import count
from stillhere.tasks.scoring.metrics.scorers import P_FAIL

# Counted in people, since one person may take several courses.
SMALLEST_GROUP = 10


def audit(scored: pl.DataFrame, attributes: pl.DataFrame, flag_probability: float) -> pl.DataFrame:
    """From a row per enrolment and week. No figure rests on fewer than ten people."""
    members = scored.select("course_id", "student_id", "failed", p=P_FAIL.column).join(
        attributes, ["course_id", "student_id"], maintain_order="left"
    )
    rows = [
        (*names, metric, *estimate, students)
        for names, group in members.group_by("attribute", "group_name")
        for metric, estimate, students in _errors(group, flag_probability)
    ]
    columns = ["attribute", "group_name", "metric", "value", "low", "high", "students"]
    return pl.DataFrame(sorted(rows), columns, orient="row")


def _errors(group: pl.DataFrame, flag_probability: float) -> Iterator[tuple[str, Estimate, int]]:
    p, failed = group["p"].to_numpy(), group["failed"].to_numpy()
    flagged = p >= flag_probability
    if group["student_id"].n_unique() >= SMALLEST_GROUP:
        students, repeats = count(group)
        yield "share_flagged", metrics.share(flagged.sum(), len(p), repeats), students
        yield "calibration_gap", metrics.mean(p - failed, repeats), students
    if group.filter("failed")["student_id"].n_unique() >= SMALLEST_GROUP:
        failures, repeats = count(group.filter("failed"))
        yield "miss_rate", metrics.share((failed & ~flagged).sum(), failed.sum(), repeats), failures
