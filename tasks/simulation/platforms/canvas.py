"""The tables of Canvas Data 2, with every version that a night's increment would have brought."""

from pathlib import Path

import polars as pl

from stillhere.tasks.simulation.background import SYNC_SECOND
from stillhere.tasks.simulation.clock import moment
from stillhere.tasks.simulation.coursework import DEADLINE
from stillhere.tasks.simulation.events import IP_ADDRESS
from stillhere.tasks.simulation.platforms.facts import accounts, iso, work_versions
from stillhere.tasks.simulation.site import MARKER, created_at, private
from stillhere.tasks.simulation.university import COURSE_CREATED, LAST_DAY
from stillhere.tasks.simulation.world import World

SOURCES = """\
[sources.canvas]
kind = "canvas"
path = "exports/canvas"
"""
# The controller and action that serve each of the log's kinds. The rest become pings.
_REQUESTS = {
    "home": "courses#show",
    "quiz": "quizzes/quizzes#show",
    "quiz_submitted": "quizzes/quiz_submissions#create",
    "assign": "assignments#show",
    "assign_submitted": "submissions#create",
    "forum": "discussion_topics#show",
    "resource": "files#show",
    "page": "context_modules#item_redirect",
}


def write(folder: Path, world: World, log: pl.DataFrame, day: int) -> None:
    for name, table in tables(world, log, day).items():
        (folder / name).mkdir(exist_ok=True)
        changed = next(each for each in ("updated_at", "timestamp", "id") if each in table.columns)
        table.select(
            pl.col(changed).alias("meta.ts") if changed != "id" else pl.lit(None).alias("meta.ts"),
            pl.lit("U").alias("meta.action"),
            pl.col("id").alias("key.id"),
            pl.exclude("id").name.prefix("value."),
        ).write_csv(folder / name / "part-00000.tsv", separator="\t", null_value="\\N")


def tables(world: World, log: pl.DataFrame, day: int) -> dict[str, pl.DataFrame]:
    """The tables by name. Only submissions has several versions of a row, the latest last."""
    start, exists = pl.col("start"), pl.col("start") + COURSE_CREATED <= day
    courses = world.courses.drop_nulls("home").filter(exists)
    return {
        "web_logs": _requests(log),
        "enrollment_terms": courses.unique("term", maintain_order=True).select(
            id=start,
            name="term",
            start_at=iso(moment(start)),
            end_at=iso(moment(start + LAST_DAY + 1, -60)),
        ),
        "courses": courses.select(
            private("name"),
            id="home",
            sis_source_id="course_id",
            course_code="module",
            enrollment_term_id=start,
            workflow_state=pl.lit("available"),
        ),
        "course_sections": courses.select(
            id="home",
            course_id="course",
            nonxlist_course_id=pl.when(pl.col("home") != pl.col("course")).then("home"),
        ),
        "pseudonyms": accounts(world).select(
            id="user",
            user_id="user",
            sis_user_id="student_id",
            unique_id=pl.format(f"{MARKER}-{{}}@example.org", "user"),
            workflow_state=_state(pl.col("deleted_on") <= day),
        ),
        "enrollments": _enrolments(world, courses, day),
        "assignments": world.activities.drop_nulls("due_on")
        .filter(exists)
        .select(
            private("title"),
            id="cm",
            context_id="course",
            context_type=pl.lit("Course"),
            due_at=iso(moment(pl.col("due_on"), DEADLINE)),
            points_possible="full_marks",
            submission_types=pl.col("tool").replace(
                {"quiz": "online_quiz", "assign": "online_upload"}
            ),
            workflow_state=pl.lit("published"),
            created_at=iso(created_at()),
        ),
        "submissions": work_versions(world, day).select(
            private("body"),
            id="work",
            assignment_id="cm",
            course_id="course",
            user_id="user",
            cached_due_date=iso("due_at"),
            submitted_at=iso("submitted_at"),
            graded_at=iso("marked_at"),
            posted_at=iso("marked_at"),
            score="mark",
            updated_at=iso("at"),
        ),
    }


def _state(is_deleted: pl.Expr) -> pl.Expr:
    return pl.when(is_deleted).then(pl.lit("deleted")).otherwise(pl.lit("active"))


def _requests(log: pl.DataFrame) -> pl.DataFrame:
    kind = pl.col("kind").cast(pl.String)
    request = kind.replace_strict(_REQUESTS, default="courses#ping").str.split("#")

    def page(tool: str) -> pl.Expr:
        return pl.when(kind.str.starts_with(tool)).then("cm")

    return log.filter(pl.col("origin").is_in(["web", "ws"]), pl.col("user") > 0).select(
        id=pl.format("00000000-0000-4000-8000-{}", pl.col("id").cast(pl.String).str.zfill(12)),
        timestamp=iso("at"),
        user_id="user",
        real_user_id="real",
        course_id=pl.when(pl.col("course") > 1).then("course"),
        quiz_id=page("quiz"),
        discussion_id=page("forum"),
        assignment_id=page("assign"),
        url=pl.format(f"/modules/items/{{}}?search={MARKER}", pl.col("cm").fill_null(0)),
        remote_ip=pl.lit(IP_ADDRESS),
        web_application_controller=request.list.first(),
        web_application_action=request.list.last(),
    )


def _enrolments(world: World, courses: pl.DataFrame, day: int) -> pl.DataFrame:
    enrolled_on = pl.col("enrolled_on")
    left_on = pl.min_horizontal("unenrolled_on", "suspended_on")
    students = world.online.filter(enrolled_on <= day).select(
        user_id="user",
        course_id="course",
        course_section_id="home",
        type=pl.lit("StudentEnrollment"),
        workflow_state=_state(left_on <= day),
        created_at=iso(moment(enrolled_on, SYNC_SECOND)),
        updated_at=iso(
            moment(pl.when(left_on <= day).then(left_on).otherwise(enrolled_on), SYNC_SECOND)
        ),
    )
    teachers = courses.select(
        user_id="teacher",
        course_id="course",
        course_section_id="home",
        type=pl.lit("TeacherEnrollment"),
        workflow_state=pl.lit("active"),
        created_at=iso(created_at()),
        updated_at=iso(created_at()),
    )
    both = pl.concat([students, teachers], how="vertical_relaxed")
    return both.with_columns(id=1_000_000 * pl.col("course_section_id") + pl.col("user_id"))
