"""Each student's share of their course's risk, learnt from finished courses."""

from collections.abc import Iterator
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from stillhere.tasks.base.findings import Finding
from stillhere.tasks.context import Context
from stillhere.tasks.features import cohort, snapshots
from stillhere.tasks.features.measures import KEY
from stillhere.tasks.models.arrays import Array
from stillhere.tasks.models.survival import relative_risk
from stillhere.tasks.scoring.metrics.enrolments import ENROLMENT
from stillhere.tasks.scoring.students import student_features
from stillhere.tasks.scoring.withdrawal.covariates import COVARIATES
from stillhere.tasks.warehouse import Warehouse, digests, ledger, results
from stillhere.tasks.warehouse.digests import SNAPSHOT

HORIZON = 28
# The newest courses are the most like tonight's, and this many students settle the weights.
_MOST_STUDENTS = 20_000


def p_withdraw(ctx: Context, students: pl.DataFrame, chances: pl.DataFrame) -> pl.DataFrame:
    """Spread each course's `chance` over its students. It is NULL where the course has none."""
    rows = students.join(chances.drop_nulls(), on=SNAPSHOT).sort("as_of", *ENROLMENT)
    values = [np.zeros(0)]
    if days := rows.partition_by("as_of"):
        for day, weights in zip(days, _weights(ctx, [d["as_of"][0] for d in days]), strict=True):
            by_class = day.unique("course_id", maintain_order=True)["chance"].to_numpy()
            classes = snapshots.numbers(day)
            values.append(relative_risk.probabilities(_matrix(day), weights, classes, by_class))
    found = rows.select(KEY).with_columns(p_withdraw_28d=np.concatenate(values))
    return students.select(KEY).join(found, on=KEY, how="left").sort(KEY)


def _weights(ctx: Context, nights: list[date]) -> Iterator[Array]:
    """Nights that know the same of the same courses share theirs."""
    db, stored = ctx.db, ctx.ledger(results.WITHDRAWAL_WEIGHTS)
    courses = pl.concat(_newest_finished(db, night) for night in nights)
    lessons = snapshots.spread_over_term(db, courses["course_id"].unique())
    lessons = lessons.join(courses, "course_id")
    lessons = lessons.with_columns(
        features=digests.of_all_courses(db, lessons),
        outcomes=digests.of_course(db, lessons.with_columns(as_of="night")),
    )
    learnt: dict[str, Array] = {}
    for night in nights:
        own = lessons.filter(night=night).drop("night")
        digest = digests.of_frame(own)
        if digest not in learnt and not own.is_empty():
            row = stored.cached(ledger.whole(digest), partial(_train, ctx, night, own))
            learnt[digest] = row.to_numpy()[0]
        weights = learnt.get(digest, np.zeros(len(COVARIATES)))
        if not weights.any():
            message = (
                "No finished course has both activity and dated withdrawals to learn from, "
                "so all the students of a course have the same p_withdraw_28d."
            )
            ctx.report(Finding("withdrawal.students", "info", message, as_of=night))
        yield weights


def _newest_finished(db: Warehouse, night: date) -> pl.DataFrame:
    return (
        snapshots.finished(db, night)
        .filter("has_activity", pl.col("withdrawals") > 0)
        .sort("end_date", "course_id", descending=True)
        .filter(pl.col("students").cum_sum() - pl.col("students") < _MOST_STUDENTS)
        .select("course_id", "end_date")
        .with_columns(night=night)
    )


def _train(ctx: Context, as_of: date, lessons: pl.DataFrame, _: object) -> pl.DataFrame:
    courses = lessons.select("course_id", "end_date").unique()
    outcomes = cohort.outcomes(ctx.db, courses["course_id"], as_of).filter(
        (pl.col("state") == "enrolled") | pl.col("withdrawn_on").is_not_null()
    )
    left, seen = pl.col("withdrawn_on"), pl.col("as_of")
    window_end = pl.min_horizontal(seen + pl.duration(days=HORIZON), "end_date")
    rows = (
        student_features(ctx, lessons)
        .join(outcomes.select(*ENROLMENT, "withdrawn_on"), on=ENROLMENT)
        .join(courses, on="course_id")
        # A withdrawal that the registrar backdated leaves a row for a student who had gone.
        .filter(left.is_null() | (left > seen))
        .with_columns(withdrew=(left <= window_end).fill_null(False))
        .filter(pl.col("withdrew").any().over(SNAPSHOT))
        .sort(*SNAPSHOT, "student_id")
    )
    weights = np.zeros(len(COVARIATES))
    if not rows.is_empty():
        withdrew = rows["withdrew"].cast(pl.Float64).to_numpy()
        signs = np.array([covariate.sign for covariate in COVARIATES.values()])
        weights = relative_risk.fit_weights(_matrix(rows), withdrew, snapshots.numbers(rows), signs)
    return pl.DataFrame(weights[None], schema=list(COVARIATES), orient="row")


def _matrix(rows: pl.DataFrame) -> Array:
    return (
        rows.select(c.value.alias(name) for name, c in COVARIATES.items())
        .cast(pl.Float64)
        .to_numpy()
    )
