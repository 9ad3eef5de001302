"""The finished courses that a date may learn from, and their students at one phase of the term."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import polars as pl
from polars import col

from stillhere.tasks.base.seeds import digest_of, seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.features import snapshots
from stillhere.tasks.features.cohort import outcomes
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.risk.levels import Levels
from stillhere.tasks.warehouse import digests
from stillhere.tasks.warehouse.digests import SNAPSHOT

# Courses of any length share a model when the same twentieth of each has run.
PHASES = 20
PHASE = (col("progress") * PHASES).round().cast(pl.Int32).alias("phase")
# With fewer enrolments than this, each is seen in three weeks and not in one. That steadies the
# forest, which would otherwise learn where a few courses' deadlines happened to fall.
_PLENTY = 10_000

# Withdrawals are known before results. So while some results are outstanding, those that are in
# stand for them too; otherwise the course would seem to have failed more of its students.
_RESULTS = col("passes") + col("failures")
_RESULT_WEIGHT = (_RESULTS + col("outstanding")) / _RESULTS.clip(1)


@dataclass(frozen=True)
class Past:
    """What a date knows of finished courses. The same digest trains the same models."""

    as_of: date
    known_on: date
    # The courses with results, and the sample of those with activity too that is trained on.
    finished: pl.DataFrame
    courses: pl.DataFrame
    checkpoints: pl.DataFrame
    digest: str

    @classmethod
    def known_by(cls, ctx: Context, as_of: date) -> Self:
        finished = snapshots.finished(ctx.db, as_of).filter("has_results")
        # One outcome alone teaches nothing, not even a level.
        if not (
            finished["passes"].sum() and (finished["failures"] + finished["withdrawals"]).sum()
        ):
            finished = finished.clear()
        finished = finished.with_columns(result_weight=_RESULT_WEIGHT)
        courses = sample_courses(
            finished.filter("has_activity"), ctx.settings.risk.max_training_students
        )
        if courses.is_empty():
            return cls(as_of, as_of, finished, courses, pl.DataFrame(), "")
        checkpoints = snapshots.checkpoints(ctx.db, courses["course_id"])
        known_on, audit = ctx.db.query("risk/results_known", finished=finished, as_of=as_of).row(0)
        outcomes = digests.of_course(ctx.db, finished.select("course_id", as_of=as_of))
        features = digests.of_all_courses(ctx.db, checkpoints.select(pl.max("as_of")).drop_nulls())
        digest = digest_of(outcomes.to_list(), features.to_list(), audit)
        return cls(as_of, known_on, finished, courses, checkpoints, digest)

    def levels(self, ctx: Context, phase: int, for_model: bool) -> Levels:
        """A trained model learns its own courses' levels, so it is given only the others'."""
        others = self.finished.join(self.courses, "course_id", how="anti")
        return Levels.of(ctx, others if for_model else self.finished, self.as_of, phase / PHASES)

    def weeks_at(self, phase: int) -> pl.DataFrame:
        """Each course's checkpoint nearest to a phase and, if students are few, its neighbours."""
        nearest = (col("weeks") * phase / PHASES).round().clip(1)
        reach = int(self.courses["students"].sum() < _PLENTY)
        weeks = self.checkpoints.filter((col("week") - nearest).abs() <= reach)
        return weeks.select(*SNAPSHOT, "week", is_nearest=col("week") == nearest)

    def students_at(self, ctx: Context, phase: int, features: pl.DataFrame) -> pl.DataFrame:
        """Those weeks' classes among the `features`. `failed` is null if there is none to learn."""
        weeks = self.weeks_at(phase)
        ends = known_outcomes(ctx, self.courses, self.as_of)
        courses = self.courses.select("course_id", "result_weight")
        return (
            features.join(weeks, SNAPSHOT)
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
