"""Reminders at a simulated university, and a response to them whose size is known."""

import numpy as np
import polars as pl
from polars import col
from scipy.special import expit

from stillhere.tasks.simulation.behaviour import present
from stillhere.tasks.simulation.world import World

_NOTICE_DAYS = 6


def reminders(world: World) -> pl.DataFrame:
    """One for each weaker student and week with work due, and what they would do without it.

    A student's reminders are alike, as one who has left misses everything.
    """
    rng = world.university.random("reminders")
    days = ("enrolled_on", "left_on", "paused_on", "back_on")
    students = world.enrolments.select("enrolment", "student_id", "effort", "visit_rate", *days)
    rows = (
        world.work.join(students, "enrolment", maintain_order="left")
        .filter(col("effort") < 0)
        .unique(["student_id", "due_on"], keep="first", maintain_order=True)
    )
    week = rows["due_on"].to_numpy() - _NOTICE_DAYS + np.arange(1, 8)[:, None]
    visits = present(rows, week) & (rng.random(week.shape) < rows["visit_rate"].to_numpy())
    guess = pl.Series(expit(rng.normal(-1 - rows["effort"].to_numpy(), 0.5)))
    return rows.select(
        "student_id",
        person_id="student_id",
        as_of=(col("due_on") - _NOTICE_DAYS).cast(pl.Date),
        risk_score=guess,
        p_miss_next=guess / 2,
        days_before=pl.Series(rng.binomial(28, rows["visit_rate"].clip(0, 1))),
        handed_in=col("submitted_at").is_not_null(),
        returned=pl.Series(visits.any(axis=0)),
    )


def heeded(rng: np.random.Generator, sent: pl.DataFrame, share: float) -> pl.DataFrame:
    """This `share` of students do as every message asks, and the others never do.

    So a message raises an outcome by that share of the times that it would not have happened.
    """
    students = sent["student_id"].rank("dense").to_numpy()
    heeds = pl.Series(rng.random(students.max() + 1)[students] < share)
    return sent.with_columns(col("handed_in", "returned") | (heeds & ~col("is_held_out")))
