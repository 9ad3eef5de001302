"""The finished courses that a date may learn from, and their students at one phase of the term."""

import hashlib
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import polars as pl
from polars import col

from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.features import snapshots
from stillhere.tasks.features.cohort import outcomes
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.warehouse import cache
from stillhere.tasks.warehouse.cache import SNAPSHOT
from stillhere.tasks.warehouse.dependencies import RISK_MODELS

# Courses of any length share a forest when the same twentieth of each has run.
PHASES = 20
PHASE = (col("progress") * PHASES).round().cast(pl.Int32).alias("phase")
ENROLMENT = ["course_id", "student_id"]

# A module's failure rate is drawn towards the institution's as if by this many more students.
_MODULE_PRIOR = 30
# Withdrawals are known before results. So while some results are outstanding, those that are in
# stand for them too; otherwise the course would seem to have failed more of its students.
_RESULTS = col("passes") + col("failures")
_RESULT_WEIGHT = (_RESULTS + col("outstanding")) / _RESULTS.clip(1)


@dataclass(frozen=True)
class Past:
    """What a date knows of finished courses. Two with the same digest train the same forests."""

    as_of: date
    known_on: date
    courses: pl.DataFrame
    checkpoints: pl.DataFrame
    modules: pl.DataFrame
    digest: str

    @classmethod
    def known_by(cls, ctx: Context, as_of: date) -> Self | None:
        """None while no finished course has both activity and results."""
        finished = snapshots.finished(ctx.db, as_of).filter("has_results")
        courses = sample_courses(
            finished.filter("has_activity"), ctx.settings.risk.max_training_students
        )
        if courses.is_empty():
            return None
        checkpoints = snapshots.checkpoints(ctx.db, courses["course_id"])
        known_on, audit = ctx.db.query("risk/results_known", finished=finished, as_of=as_of).row(0)
        sources = [
            *cache.digests(ctx.db, finished.select("course_id", as_of=as_of))["course_digest"],
            *cache.digests(ctx.db, checkpoints)["world_digest"],
            audit,
            RISK_MODELS.digest(ctx.settings),
        ]
        digest = hashlib.sha256(" ".join(sources).encode()).hexdigest()
        # The rates come from other courses than the training rows, or a row's own outcome would
        # be among its inputs. The forest learns the training courses' modules for itself.
        modules = _module_failure(finished.join(courses, "course_id", how="anti"))
        return cls(as_of, known_on, courses, checkpoints, modules, digest)

    def with_module_failure(self, students: pl.DataFrame) -> pl.DataFrame:
        return students.join(self.modules, "module", how="left", maintain_order="left")

    def students_at(self, ctx: Context, phase: int) -> pl.DataFrame:
        """Whole classes at the weekly checkpoint nearest to a phase, and a week either side.

        `failed` is null for a student with no outcome to learn from.
        """
        nearest = (col("weeks") * phase / PHASES).round().clip(1)
        weeks = self.checkpoints.filter((col("week") - nearest).abs() <= 1)
        weeks = weeks.select(*SNAPSHOT, "week", is_nearest=col("week") == nearest)
        ends = known_outcomes(ctx, self.courses, self.as_of)
        courses = self.courses.select("course_id", "start_date", result_weight=_RESULT_WEIGHT)
        return (
            self.with_module_failure(student_features(ctx, weeks))
            .join(weeks, SNAPSHOT)
            .join(courses, "course_id")
            .join(ends, ENROLMENT, how="left")
            .with_columns(
                weight=pl.when(state="enrolled").then("result_weight").otherwise(1)
                / col("week").n_unique().over("course_id")
            )
            .sort(*SNAPSHOT, "student_id")
        )


def known_outcomes(ctx: Context, courses: pl.DataFrame, as_of: date) -> pl.DataFrame:
    """Outcomes fit to learn from: not those outstanding, nor withdrawals on an unknown day."""
    undated = (col("state") == "withdrawn") & col("withdrawn_on").is_null()
    found = outcomes(ctx.db, courses["course_id"], as_of).drop_nulls("failed").filter(~undated)
    return found.select(*ENROLMENT, "state", "withdrawn_on", "failed", "gpa")


def sample_courses(courses: pl.DataFrame, students: int) -> pl.DataFrame:
    """Whole courses up to a number of students. A course's chance halves with each year of age."""
    if courses.is_empty():
        return courses
    luck = np.array([(seed_for("training", course) + 1) / 2**32 for course in courses["course_id"]])
    years = (col("end_date").max() - col("end_date")).dt.total_days() / 365
    # Sorting by an exponential draw over each one's weight is a weighted draw without replacement.
    drawn = courses.with_columns(draw=-np.log(luck)).sort(col("draw") * 2.0**years, "course_id")
    before = col("students").cum_sum() - col("students")
    return drawn.filter(before < students).drop("draw").sort("course_id")


def _module_failure(courses: pl.DataFrame) -> pl.DataFrame:
    """The log-odds of failing each module, less those of failing any."""
    failures = (col("withdrawals") + col("failures") * _RESULT_WEIGHT).round().cast(pl.Int64)
    totals = courses.group_by("module").agg(failures.sum().alias("failed"), col("students").sum())
    overall = (col("failed").sum() + 1) / (col("students").sum() + 2)
    rate = (col("failed") + _MODULE_PRIOR * overall) / (col("students") + _MODULE_PRIOR)
    odds_ratio = rate / (1 - rate) * (1 - overall) / overall
    return totals.select("module", module_failure=odds_ratio.log())
