"""The events that are not browsing: enrolments, marking, and all that looks like a click."""

import numpy as np
import polars as pl

from stillhere.tasks.simulation.chance import draw
from stillhere.tasks.simulation.clock import HOUR, NEVER, midnight, moment
from stillhere.tasks.simulation.events import events
from stillhere.tasks.simulation.roster import ADMIN, GUEST, SITE_COURSE
from stillhere.tasks.simulation.university import COURSE_CREATED
from stillhere.tasks.simulation.world import World

STUDENT_ROLE, TEACHER_ROLE = 5, 3
SYNC_SECOND = 5  # The registrar's changes reach Moodle just after midnight.
# Moodle has two ways to give one student more time: an extension and an override.
BY_OVERRIDE = pl.col("work") % 4 == 0

# Logged in a course under a student's id, whether or not the student is still there.
# Each is a kind, its rate per student and week, and the columns that give it away.
DECOYS: tuple[tuple[str, float, dict[str, pl.Expr | int]], ...] = (
    ("notified", 0.08, {}),
    ("completed", 0.03, {}),
    ("polled", 0.04, {"origin": pl.lit("ws")}),
    ("surveyed", 0.005, {"anonymous": 1}),
    ("home", 0.005, {"real": pl.col("teacher")}),
    ("home", 0.003, {"origin": pl.lit("cli")}),
    ("home", 0.003, {"origin": pl.lit("restore")}),
)


def record_events(world: World) -> pl.DataFrame:
    """The events that go with rows in Moodle's other tables, over all terms, in order of time."""
    user, teacher, work = pl.col("user"), pl.col("teacher"), pl.col("work")
    by_sync: dict[str, pl.Expr | int] = {"user": ADMIN, "related": user, "origin": pl.lit("cli")}
    membership = pl.col("membership")
    memberships = world.memberships
    parts = [
        events(
            memberships.filter(pl.col(day) != NEVER),
            kind,
            at=moment(pl.col(day), SYNC_SECOND),
            object=subject,
            **by_sync,
        )
        for kind, day, subject in (
            ("enrolled", "enrolled_on", membership),
            ("role_given", "enrolled_on", pl.lit(STUDENT_ROLE)),
            ("suspended", "suspended_on", membership),
            ("role_taken", "unenrolled_on", pl.lit(STUDENT_ROLE)),
            ("unenrolled", "unenrolled_on", membership),
        )
    ]

    courses, home = world.courses.drop_nulls("home"), pl.col("home")
    set_up: dict[str, pl.Expr | int] = {
        "user": ADMIN,
        "course": home,
        "at": moment(pl.col("start") + COURSE_CREATED, SYNC_SECOND),
    }
    submitted, marked = world.work.drop_nulls("submitted_at"), world.work.drop_nulls("marked_at")
    is_quiz, cm, marked_at = pl.col("tool") == "quiz", pl.col("cm"), pl.col("marked_at")
    parts += [
        events(courses, "created", object=home, **set_up),
        events(courses, "enrolled", object=home, related=teacher, **set_up),
        events(courses, "role_given", object=TEACHER_ROLE, related=teacher, **set_up),
        events(
            submitted,
            pl.col("tool") + "_submitted",
            at=pl.col("submitted_at"),
            cm=cm,
            object=work,
            enrolment=pl.col("enrolment"),
        ),
        events(marked.filter(is_quiz), "graded", at=marked_at, object=work, related=user),
        events(
            marked.filter(~is_quiz),
            "marked",
            at=marked_at,
            user=teacher,
            cm=cm,
            object=work,
            related=user,
        ),
        events(
            world.work.filter("extended"),
            pl.when(BY_OVERRIDE).then(pl.lit("overridden")).otherwise(pl.lit("extended")),
            at=moment(pl.col("due_on") - 3, 12 * HOUR),
            user=teacher,
            cm=cm,
            object=pl.when(BY_OVERRIDE).then(work).otherwise("instance"),
            related=user,
        ),
    ]
    return pl.concat(parts).sort("at", maintain_order=True)


def site_events(rng: np.random.Generator, monday: int, students: pl.DataFrame) -> pl.DataFrame:
    """A week outside any course. Students log in on every day of the year."""
    users = students.filter(pl.col("deleted_on").is_null()).select("user").drop_nulls()
    visits = _spread(rng, monday, draw(rng, users, 7 * (30 + 0.05 * users.height)))
    nights = pl.DataFrame({"at": [midnight(monday + n) - 1 for n in range(1, 8)]})
    at = pl.col("at")
    return pl.concat(
        [
            events(visits, "logged_in", at=at, course=0, object=pl.col("user")),
            events(visits.gather_every(3), "home", at=at + 2, course=SITE_COURSE),
            events(visits.gather_every(40), "login_failed", at=at, user=0, course=pl.lit(None)),
            events(nights, "mail_failed", at=at, user=-1, course=0, origin=pl.lit("cli")),
        ]
    )


def course_events(rng: np.random.Generator, monday: int, enrolments: pl.DataFrame) -> pl.DataFrame:
    """A week of the events in one term's courses that are not an enrolled student's clicks."""
    members = enrolments.select("user", "teacher", "course")
    at = pl.col("at")
    parts = [
        events(_spread(rng, monday, draw(rng, members, rate * members.height)), kind, at=at, **tell)
        for kind, rate, tell in DECOYS
    ]
    classes = members.unique("course", keep="first", maintain_order=True)
    visits = _spread(rng, monday, draw(rng, classes, 10 * classes.height))
    return pl.concat(
        [
            *parts,
            events(visits, "home", at=at, user=pl.col("teacher")),
            events(visits.gather_every(4), "edited", at=at + 30, user=pl.col("teacher")),
            events(visits.gather_every(25), "home", at=at, user=GUEST),
        ]
    )


def _spread(rng: np.random.Generator, monday: int, rows: pl.DataFrame) -> pl.DataFrame:
    """Deal the rows out over the week's days in turn, each at a random time."""
    midnights = np.array([midnight(monday + n) for n in range(7)])
    day = (np.arange(rows.height) + rng.integers(7)) % 7
    return rows.with_columns(at=midnights[day] + rng.integers(60, 23 * HOUR - 60, rows.height))
