"""Moodle's tables of assignments, quizzes and marks, as they stand at the end of a day."""

import polars as pl

from stillhere.tasks.simulation.background import BY_OVERRIDE, SYNC_SECOND
from stillhere.tasks.simulation.clock import midnight, moment
from stillhere.tasks.simulation.coursework import DEADLINE, EXTENSION_DAYS, OPEN_DAYS, SYLLABUS
from stillhere.tasks.simulation.site import created_at, no_rows, private
from stillhere.tasks.simulation.university import COURSE_CREATED
from stillhere.tasks.simulation.world import World

INSERTED, UPDATED, DELETED = 1, 2, 3  # The actions in grade_grades_history.
UNGRADED = -1.0

MARK = (pl.col("score") * pl.col("full_marks")).round(2)
RAISED_MARK = pl.min_horizontal(MARK + 8, "full_marks")
_OPENS_AT = moment(pl.col("due_on") - OPEN_DAYS)
_DUE_AT = moment(pl.col("due_on"), DEADLINE)
_NAME = pl.format("Simulated {} {}", "tool", pl.col("slot") + 1)
# The course total takes the id that the last, unassessed activity leaves free.
_TOTAL_ITEM = (pl.col("course") + 1) * len(SYLLABUS) - 1


def gradebook_tables(world: World, day: int) -> dict[str, pl.LazyFrame]:
    """The tables by name, without their prefix."""
    end = midnight(day + 1)
    assessments = (
        world.activities.lazy().drop_nulls("due_on").filter(pl.col("start") + COURSE_CREATED <= day)
    )
    times = pl.col("begun_at", "submitted_at", "marked_at", "remarked_at")
    work = world.work.lazy().with_columns(pl.when(times < end).then(times).name.keep())
    is_quiz = pl.col("tool") == "quiz"
    items = _items(assessments)
    return (
        _assignments(assessments.filter(~is_quiz), work.filter(~is_quiz), day)
        | _quizzes(assessments.filter(is_quiz), work.filter(is_quiz))
        | {
            "grade_items": items,
            "grade_items_history": items.select(
                "id", "timemodified", "hidden", oldid="id", action=INSERTED
            ),
        }
        | _grades(work, day)
    )


def _assignments(
    assessments: pl.LazyFrame, work: pl.LazyFrame, day: int
) -> dict[str, pl.LazyFrame]:
    extended = work.filter("extended", pl.col("due_on") - 3 <= day)
    new_deadline = moment(pl.col("due_on") + EXTENSION_DAYS, DEADLINE)
    return {
        "assign": assessments.select(
            pl.col("instance").alias("id"),
            "course",
            _NAME.alias("name"),
            private("intro"),
            nosubmissions=0,
            duedate=_DUE_AT,
            allowsubmissionsfromdate=_OPENS_AT,
            grade=pl.col("full_marks").cast(pl.Int64),
            timemodified=created_at(),
            cutoffdate=0,
            teamsubmission=0,
            requireallteammemberssubmit=0,
            teamsubmissiongroupingid=0,
            preventsubmissionnotingroup=0,
            blindmarking=0,
            markingworkflow=0,
        ),
        "assign_submission": work.drop_nulls("begun_at").select(
            id="work",
            assignment="instance",
            userid="user",
            timecreated="begun_at",
            timemodified=pl.coalesce("submitted_at", "begun_at"),
            status=_if_submitted("submitted", "draft"),
            groupid=0,
            attemptnumber=0,
            latest=1,
        ),
        "assign_grades": work.drop_nulls("submitted_at").select(
            id="work",
            assignment="instance",
            userid="user",
            timecreated="submitted_at",
            timemodified=pl.coalesce("remarked_at", "marked_at", "submitted_at"),
            grader=pl.when(pl.col("marked_at").is_null()).then(-1).otherwise("teacher"),
            grade=pl.when(pl.col("remarked_at").is_not_null())
            .then(RAISED_MARK)
            .when(pl.col("marked_at").is_not_null())
            .then(MARK)
            .otherwise(UNGRADED),
            attemptnumber=0,
        ),
        "assign_user_flags": extended.filter(~BY_OVERRIDE).select(
            id="work", userid="user", assignment="instance", extensionduedate=new_deadline
        ),
        "assign_overrides": extended.filter(BY_OVERRIDE).select(
            id="work",
            assignid="instance",
            groupid=pl.lit(None, pl.Int64),
            userid="user",
            sortorder=pl.lit(None, pl.Int64),
            duedate=new_deadline,
        ),
    }


def _quizzes(assessments: pl.LazyFrame, work: pl.LazyFrame) -> dict[str, pl.LazyFrame]:
    return {
        "quiz": assessments.select(
            pl.col("instance").alias("id"),
            "course",
            _NAME.alias("name"),
            private("intro"),
            timeopen=_OPENS_AT,
            timeclose=_DUE_AT,
            grademethod=1,
            sumgrades="full_marks",
            grade="full_marks",
            timecreated=created_at(),
            timemodified=created_at(),
        ),
        "quiz_overrides": no_rows("id", "quiz", "groupid", "userid", "timeclose").lazy(),
        "quiz_attempts": work.drop_nulls("begun_at").select(
            id="work",
            quiz="instance",
            userid="user",
            attempt=1,
            preview=0,
            state=_if_submitted("finished", "inprogress"),
            timestart="begun_at",
            timefinish=pl.col("submitted_at").fill_null(0),
            timemodified=pl.coalesce("submitted_at", "begun_at"),
            sumgrades=pl.when(pl.col("submitted_at").is_not_null()).then(MARK),
        ),
        "quiz_grades": work.drop_nulls("marked_at").select(
            id="work", quiz="instance", userid="user", grade=MARK, timemodified="marked_at"
        ),
    }


def _if_submitted(then: str, otherwise: str) -> pl.Expr:
    return pl.when(pl.col("submitted_at").is_null()).then(pl.lit(otherwise)).otherwise(pl.lit(then))


def _items(assessments: pl.LazyFrame) -> pl.LazyFrame:
    of_activities = assessments.select(
        id="cm",
        courseid="course",
        itemname=_NAME,
        itemtype=pl.lit("mod"),
        itemmodule="tool",
        iteminstance="instance",
        itemnumber=0,
        grademax="full_marks",
        timecreated=created_at(),
    )
    totals = (
        assessments.group_by("course", "start", maintain_order=True)
        .agg(pl.col("full_marks").sum())
        .select(
            id=_TOTAL_ITEM,
            courseid="course",
            itemtype=pl.lit("course"),
            iteminstance="course",
            grademax="full_marks",
            timecreated=created_at(),
        )
    )
    return pl.concat([of_activities, totals], how="diagonal").with_columns(
        calculation=pl.lit(None, pl.String),
        gradetype=1,
        grademin=0.0,
        gradepass=0.0,
        hidden=0,
        timemodified="timecreated",
    )


def _grades(work: pl.LazyFrame, day: int) -> dict[str, pl.LazyFrame]:
    """Every change to a mark or a course total, and the marks that stand after them."""
    shared = ("enrolment", "user", "course", "unenrolled_on", "full_marks")
    marks = pl.concat(
        work.drop_nulls(at).select(
            *shared,
            oldid=2 * pl.col("work"),
            itemid="cm",
            source="mod/" + pl.col("tool"),
            timemodified=at,
            finalgrade=mark,
            gain=gain,
        )
        for at, mark, gain in (
            ("marked_at", MARK, MARK),
            ("remarked_at", RAISED_MARK, RAISED_MARK - MARK),
        )
    ).sort("timemodified", "oldid")
    totals = marks.with_columns(
        oldid=2 * pl.col("enrolment") + 1,
        itemid=_TOTAL_ITEM,
        source=pl.lit("aggregation"),
        finalgrade=pl.col("gain").cum_sum().over("enrolment").round(2),
        full_marks=pl.col("full_marks").cum_sum().over("enrolment"),
    )
    oldid, unenrolled_on = pl.col("oldid"), pl.col("unenrolled_on")
    changes = pl.concat([marks, totals]).with_columns(
        action=pl.when(oldid.is_first_distinct()).then(INSERTED).otherwise(UPDATED)
    )
    latest = changes.filter(oldid.is_last_distinct())
    # Unenrolling a student deletes their marks, and only the history keeps them.
    deletions = latest.filter(unenrolled_on <= day).with_columns(
        action=DELETED, source=pl.lit("userdelete"), timemodified=moment(unenrolled_on, SYNC_SECOND)
    )
    grade: tuple[str | pl.Expr, ...] = (
        "itemid",
        pl.col("user").alias("userid"),
        pl.when(oldid % 2 == 0).then("finalgrade").alias("rawgrade"),
        pl.col("full_marks").alias("rawgrademax"),
        pl.lit(0.0).alias("rawgrademin"),
        "finalgrade",
        *(pl.lit(0).alias(flag) for flag in ("hidden", "overridden", "excluded")),
        private("feedback"),
        "timemodified",
    )
    return {
        "grade_grades": latest.filter(unenrolled_on > day).select(oldid.alias("id"), *grade),
        "grade_grades_history": pl.concat([changes, deletions])
        .sort("timemodified", "oldid", maintain_order=True)
        .with_row_index("id", offset=1)
        .select("id", "action", "oldid", "source", *grade),
    }
