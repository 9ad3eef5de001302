"""What every platform knows, in no platform's terms."""

import polars as pl

from stillhere.tasks.simulation.background import SYNC_SECOND
from stillhere.tasks.simulation.clock import HOUR, NEVER, midnight, moment
from stillhere.tasks.simulation.coursework import DEADLINE, EXTENSION_DAYS
from stillhere.tasks.simulation.gradebook import MARK, RAISED_MARK
from stillhere.tasks.simulation.world import World


def iso(seconds: str | pl.Expr) -> pl.Expr:
    return pl.from_epoch(seconds).dt.strftime("%Y-%m-%dT%H:%M:%SZ")


def accounts(world: World) -> pl.DataFrame:
    """Each student's `user`, the registrar's id if their account bears it, and `deleted_on`."""
    student_id = pl.when(pl.col("account") != "blank").then("student_id")
    return world.students.drop_nulls("user").select("user", student_id, "deleted_on")


def named(world: World, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows that belong to an enrolment, with its course_id and its account's student_id."""
    courses = world.enrolments.select("enrolment", "course_id")
    return (
        rows.cast({"enrolment": pl.Int64, "user": pl.Int64})
        .join(courses, on="enrolment", maintain_order="left")
        .join(accounts(world), on="user", maintain_order="left")
        .with_columns(pl.col("student_id").fill_null(pl.format("guest{}", "user")))
    )


def work_versions(world: World, day: int) -> pl.DataFrame:
    """One row per student, piece of work and time `at` that something became of it."""
    due_on, left_on, at = pl.col("due_on"), pl.col("unenrolled_on"), pl.col("at")
    times = {
        "set_at": moment(pl.col("enrolled_on"), SYNC_SECOND),
        "extended_at": pl.when("extended").then(moment(due_on - 3, 12 * HOUR)),
        "left_at": pl.when(left_on != NEVER).then(moment(left_on.clip(0, day + 1), SYNC_SECOND)),
    }
    changes = ["submitted_at", "marked_at", "remarked_at"]

    def so_far(name: str) -> pl.Expr:
        return (pl.col(name) <= at).fill_null(False)

    # Unenrolling a student takes their marks away.
    has_mark = so_far("marked_at") & ~so_far("left_at")
    return (
        world.work.join(world.enrolments.select("enrolment", "enrolled_on"), on="enrolment")
        .with_columns(**times)
        .with_columns(at=pl.concat_list(*times, *changes).list.unique())
        .explode("at")
        .filter(at < midnight(day + 1))
        .select(
            *("work", "enrolment", "user", "course", "cm", "tool", "full_marks", "at"),
            due_at=moment(due_on + EXTENSION_DAYS * so_far("extended_at"), DEADLINE),
            submitted_at=pl.when(so_far("submitted_at")).then("submitted_at"),
            mark=pl.when(has_mark & so_far("remarked_at"))
            .then(RAISED_MARK)
            .when(has_mark)
            .then(MARK),
            marked_at=pl.max_horizontal(
                pl.when(so_far("marked_at") & so_far(name)).then(name)
                for name in ("marked_at", "remarked_at", "left_at")
            ),
        )
        .sort("at", "work")
    )
