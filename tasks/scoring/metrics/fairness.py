"""For whom the forest works: its errors in each group of each protected attribute."""

from collections.abc import Iterator

import polars as pl

from stillhere.tasks.models.risk import metrics
from stillhere.tasks.models.risk.metrics import Estimate

# Counted in people, since one person may take several courses.
SMALLEST_GROUP = 10


def audit(scored: pl.DataFrame, attributes: pl.DataFrame, flag_probability: float) -> pl.DataFrame:
    """From one row per enrolment. No figure rests on fewer people than the smallest group."""
    members = scored.select("course_id", "student_id", "forest", "failed").join(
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
    p, failed = group["forest"].to_numpy(), group["failed"].to_numpy()
    flagged = p >= flag_probability
    if group["student_id"].n_unique() >= SMALLEST_GROUP:
        yield "share_flagged", metrics.share(int(flagged.sum()), len(p)), len(p)
        yield "calibration_gap", metrics.mean(p - failed), len(p)
    if group.filter("failed")["student_id"].n_unique() >= SMALLEST_GROUP:
        failures = int(failed.sum())
        yield "miss_rate", metrics.share(int((failed & ~flagged).sum()), failures), failures
