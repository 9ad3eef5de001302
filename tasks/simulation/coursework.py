"""What each Moodle course holds, and what its students hand in."""

import numpy as np
import polars as pl
from scipy.special import expit

from stillhere.tasks.simulation.behaviour import present
from stillhere.tasks.simulation.clock import HOUR, moment

# Each course's activities in order, with the day of the term on which the assessed ones are due.
SYLLABUS: tuple[tuple[str, int | None], ...] = (
    ("quiz", 18),
    ("assign", 32),
    ("quiz", 39),
    ("assign", 64),
    ("quiz", 81),
    ("assign", 102),
    ("forum", None),
    *[("resource", None), ("page", None)] * 4,
)
DUE_DAYS = tuple(due for _, due in SYLLABUS if due is not None)
FULL_MARKS = {"quiz": 10.0, "assign": 100.0}
OPEN_DAYS = 14
EXTENSION_DAYS = 7
DEADLINE = 22 * HOUR


def list_activities(courses: pl.DataFrame) -> pl.DataFrame:
    """One row per activity (`cm`, Moodle's course module) of each course where work is done."""
    syllabus = pl.DataFrame(
        SYLLABUS, schema={"tool": pl.String, "due": pl.Int64}, orient="row"
    ).with_columns(slot=pl.int_range(pl.len()))
    return (
        courses.filter(pl.col("home") == pl.col("course"))
        .select("course", "start")
        .join(syllabus, how="cross", maintain_order="left_right")
        .with_columns(
            cm=pl.col("course") * len(SYLLABUS) + pl.col("slot"),
            instance=pl.int_range(1, pl.len() + 1).over("tool"),
            due_on=pl.col("start") + pl.col("due"),
            full_marks=pl.col("tool").replace_strict(FULL_MARKS, default=None),
        )
        .drop("due")
    )


def draw_work(
    rng: np.random.Generator, enrolments: pl.DataFrame, activities: pl.DataFrame
) -> pl.DataFrame:
    """One row per student and assessment, numbered by `work`. A time is null if it never comes."""
    assessments = activities.drop_nulls("due_on").drop("start", "slot")
    days = ("enrolled_on", "left_on", "paused_on", "back_on", "unenrolled_on")
    work = (
        enrolments.drop_nulls("user")
        .select("enrolment", "user", "teacher", "course", "effort", "ability", "difficulty", *days)
        .join(assessments, on="course", maintain_order="left_right")
    )
    count = work.height
    effort, ability, due = (work[name].to_numpy() for name in ("effort", "ability", "due_on"))
    is_assignment = (work["tool"] == "assign").to_numpy()

    extended = is_assignment & (rng.random(count) < 0.05) & present(work, due - 3)
    overdue = is_assignment & (rng.random(count) < 0.1 * expit(-effort))
    day = due + EXTENSION_DAYS * extended
    day += np.where(
        overdue, rng.integers(1, 3, count), 1 - np.minimum(rng.geometric(0.5, count), 6)
    )
    begun = present(work, day) & (rng.random(count) < expit(2.9 + 0.9 * effort))
    submitted = begun & (rng.random(count) > 0.015)
    marked = np.where(is_assignment, np.maximum(due + 10, day + 2), day)
    score = expit(0.8 + 0.45 * ability + 0.25 * effort + 0.7 * rng.normal(size=count))

    work = work.with_columns(
        work=pl.int_range(1, pl.len() + 1),
        extended=extended,
        day=day,
        second=rng.integers(9 * HOUR, DEADLINE, count),
        begun=begun,
        submitted=submitted,
        marked_on=marked,
        score=score.round(2),
        appealed=is_assignment & (rng.random(count) < 0.03),
    )
    handed_in = moment(pl.col("day"), pl.col("second"))
    marked_on, unenrolled_on = pl.col("marked_on"), pl.col("unenrolled_on")
    is_marked = pl.col("submitted") & (marked_on < unenrolled_on)
    return work.select(
        *("work", "enrolment", "user", "teacher", "course", "cm", "tool", "instance"),
        *("full_marks", "due_on", "extended", "day", "marked_on", "score", "unenrolled_on"),
        begun_at=pl.when("begun").then(handed_in - HOUR // 2),
        submitted_at=pl.when("submitted").then(handed_in),
        marked_at=pl.when(is_marked).then(moment(marked_on, pl.col("second"))),
        remarked_at=pl.when(is_marked & pl.col("appealed") & (marked_on + 7 < unenrolled_on)).then(
            moment(marked_on + 7, pl.col("second"))
        ),
    )
