"""Brightspace's data sets, zipped, with every version that a night's differential would bring."""

import zipfile
from pathlib import Path

import polars as pl

from stillhere.tasks.simulation.background import SYNC_SECOND
from stillhere.tasks.simulation.clock import TIMEZONE, moment
from stillhere.tasks.simulation.coursework import DEADLINE
from stillhere.tasks.simulation.platforms.facts import accounts, work_versions
from stillhere.tasks.simulation.site import MARKER, created_at
from stillhere.tasks.simulation.university import COURSE_CREATED, LAST_DAY
from stillhere.tasks.simulation.world import World

SOURCES = """\
[sources.brightspace]
kind = "brightspace"
path = "exports/brightspace"
"""
_ROLES = {"Student": 110, "Instructor": 109}
_FORMAT = "%Y-%m-%dT%H:%M:%S.0000000Z"


def write(folder: Path, world: World, log: pl.DataFrame, day: int) -> None:
    courses = world.courses.drop_nulls("home").filter(pl.col("start") + COURSE_CREATED <= day)
    for name, table in (_site(world, courses, day) | _visits(log) | _work(world, day)).items():
        with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
            # With no time of its own, the same rows make the same file.
            archive.writestr(zipfile.ZipInfo(f"{name}.csv"), table.write_csv().encode("utf-8-sig"))


def _utc(seconds: str | pl.Expr) -> pl.Expr:
    return pl.from_epoch(seconds).dt.strftime(_FORMAT)


def _site(world: World, courses: pl.DataFrame, day: int) -> dict[str, pl.DataFrame]:
    start, left_on = pl.col("start"), pl.min_horizontal("unenrolled_on", "suspended_on")
    moves = [
        world.online.filter(on <= day).select(
            OrgUnitId="home",
            UserId="user",
            RoleId=_ROLES["Student"],
            Action=pl.lit(action),
            EnrollmentDate=_utc(moment(on, SYNC_SECOND)),
        )
        for action, on in {"Enroll": pl.col("enrolled_on"), "Withdraw": left_on}.items()
    ]
    teachers = courses.select(
        OrgUnitId="home",
        UserId="teacher",
        RoleId=_ROLES["Instructor"],
        Action=pl.lit("Enroll"),
        EnrollmentDate=_utc(created_at()),
    )
    log = pl.concat([*moves, teachers], how="vertical_relaxed").sort("EnrollmentDate")
    return {
        "Users": accounts(world).select(
            UserId="user",
            OrgDefinedId="student_id",
            FirstName=pl.lit(MARKER),
            ExternalEmail=pl.format(f"{MARKER}-{{}}@example.org", "user"),
        ),
        "Organizational Units": courses.select(
            OrgUnitId="home",
            Type=pl.lit("Course Offering"),
            Code="course_id",
            StartDate=_utc(moment(start)),
            EndDate=_utc(moment(start + LAST_DAY + 1, -60)),
        ),
        "SIS Course Merge Log": courses.filter(pl.col("home") != pl.col("course")).select(
            BatchId="home",
            JobType=pl.lit("Merge"),
            Status=pl.lit("Completed"),
            OriginalTargetOrgUnitId="course",
            OriginalSourceOrgUnitId="home",
            Timestamp=_utc(created_at()),
        ),
        "Role Details": pl.DataFrame({"RoleId": list(_ROLES.values()), "RoleName": list(_ROLES)}),
        "Enrollments and Withdrawals": _in_parents(log, courses).with_row_index("LogId", 1),
    }


def _in_parents(log: pl.DataFrame, courses: pl.DataFrame) -> pl.DataFrame:
    """A merged course's students were enrolled in it, and then moved to the one that it joined."""
    parent = pl.col("OrgUnitId").replace(courses["home"], courses["course"])
    moved = log.filter(parent != pl.col("OrgUnitId"), pl.col("RoleId") == _ROLES["Student"])
    return pl.concat([log, moved.with_columns(parent)])


def _visits(log: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """A browser leaves one row a day, and the app one each half hour."""
    own = log.drop_nulls("enrolment").with_columns(OrgUnitId="course", UserId="user")
    local = pl.from_epoch("at").dt.replace_time_zone("UTC").dt.convert_time_zone(TIMEZONE)
    in_app = pl.col("origin") == "ws"
    return {
        "Course Access": own.remove(in_app)
        .select("OrgUnitId", "UserId", DayAccessed=local.dt.truncate("1d").dt.strftime(_FORMAT))
        .unique(maintain_order=True),
        "Course Access Log": own.filter(in_app)
        .select(
            *("OrgUnitId", "UserId"),
            Timestamp=_utc(pl.col("at") // 1800 * 1800),
            Source=pl.lit("Pulse"),
        )
        .unique(maintain_order=True),
    }


def _work(world: World, day: int) -> dict[str, pl.DataFrame]:
    pieces = (
        world.activities.drop_nulls("due_on")
        .filter(pl.col("start") + COURSE_CREATED <= day)
        .with_columns(OrgUnitId="course", DueDate=_utc(moment(pl.col("due_on"), DEADLINE)))
    )
    work = work_versions(world, day).with_columns(OrgUnitId="course", UserId="user")
    handed_in = work.drop_nulls("submitted_at").unique("work", maintain_order=True)
    usual = pl.col("due_at").first().over("work")
    return {
        "Assignment Summary": pieces.filter(tool="assign").select(
            *("OrgUnitId", "DueDate"), DropboxId="cm", GradeItemId="cm"
        ),
        "Quiz Objects": pieces.filter(tool="quiz").select(
            *("OrgUnitId", "DueDate"), QuizId="cm", GradeObjectId="cm"
        ),
        "Grade Objects": pieces.select("OrgUnitId", GradeObjectId="cm", GradeObjectTypeId=1),
        "Assignment Special Access": work.filter(pl.col("due_at") != usual)
        .unique("work", keep="first", maintain_order=True)
        .select("UserId", DropboxId="cm", DueDate=_utc("due_at"), LastModified=_utc("at")),
        "Assignment Submissions": handed_in.filter(tool="assign").select(
            DropboxId="cm",
            SubmitterId="user",
            SubmitterType=pl.lit("User"),
            LastSubmissionDate=_utc("submitted_at"),
            Feedback=pl.lit(MARKER),
        ),
        "Quiz Attempts": handed_in.filter(tool="quiz").select(
            "UserId", AttemptId="work", QuizId="cm", TimeCompleted=_utc("submitted_at")
        ),
        "Grade Results": work.drop_nulls("mark").select(
            *("OrgUnitId", "UserId"),
            GradeObjectId="cm",
            PointsNumerator="mark",
            PointsDenominator="full_marks",
            IsReleased=True,
            LastModified=_utc("marked_at"),
            Comments=pl.lit(MARKER),
            Version="at",
        ),
    }
