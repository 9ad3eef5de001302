"""Moodle's tables of users, courses and enrolments, as they stand at the end of a day.

Each has the columns that carry meaning here, under Moodle's names.
"""

import polars as pl

from stillhere.tasks.simulation.background import STUDENT_ROLE, SYNC_SECOND, TEACHER_ROLE
from stillhere.tasks.simulation.clock import NEVER, midnight, moment
from stillhere.tasks.simulation.events import (
    COURSE_LEVEL,
    IP_ADDRESS,
    MODULE_LEVEL,
    SYSTEM_CONTEXT,
    SYSTEM_LEVEL,
    course_context,
    module_context,
)
from stillhere.tasks.simulation.roster import ADMIN, GUEST, NO_END_DATE, SITE_COURSE
from stillhere.tasks.simulation.university import COURSE_CREATED, LAST_DAY
from stillhere.tasks.simulation.world import World

# Every personal or free-text value holds this, so that a search can prove that none has leaked.
MARKER = "SIMULATED-PRIVATE"

ROLES = ("manager", "coursecreator", "editingteacher", "teacher", "student", "guest", "user")
TOOLS = {"assign": 1, "forum": 8, "page": 15, "quiz": 17, "resource": 18}


def private(column: str) -> pl.Expr:
    """A marker in the place of a personal value."""
    return pl.lit(f"{MARKER}-{column}").alias(column)


def no_rows(*columns: str) -> pl.DataFrame:
    """A table that stillhere reads, of a part of Moodle that this university does not use."""
    return pl.DataFrame(schema=dict.fromkeys(columns, pl.Int64))


def created_at() -> pl.Expr:
    """When the course that begins on `start` was set up in Moodle."""
    return moment(pl.col("start") + COURSE_CREATED, SYNC_SECOND)


def site_tables(world: World, day: int) -> dict[str, pl.DataFrame]:
    """The tables by name, without their prefix."""
    exists = pl.col("start") + COURSE_CREATED <= day
    courses = world.courses.drop_nulls("home").filter(exists)
    activities = world.activities.filter(exists)
    members = _members(world, courses, day)
    ids = range(1, len(ROLES) + 1)
    return {
        "user": _users(world, day),
        "course": _courses(world, courses),
        "context": _contexts(courses, activities),
        "enrol": _methods(courses),
        "user_enrolments": members.select(
            *("id", "status", "enrolid"),
            userid="user",
            timestart="timecreated",
            timeend=0,
            modifierid=ADMIN,
            timecreated="timecreated",
            timemodified="timemodified",
        ),
        "role": pl.DataFrame({"id": ids, "shortname": ROLES, "sortorder": ids, "archetype": ROLES}),
        "role_assignments": members.select(
            *("id", "roleid"),
            contextid=course_context(pl.col("course")),
            userid="user",
            timemodified="timecreated",
            modifierid=ADMIN,
            component=pl.when("meta").then(pl.lit("enrol_meta")),
            itemid=pl.when("meta").then("enrolid").otherwise(0),
        ),
        "modules": pl.DataFrame({"id": list(TOOLS.values()), "name": list(TOOLS), "visible": 1}),
        "course_modules": activities.select(
            id="cm",
            course="course",
            module=pl.col("tool").replace_strict(TOOLS),
            instance="instance",
            section="course",
            added=created_at(),
            visible=1,
            groupingid=0,
            availability=pl.lit(None, pl.String),
            deletioninprogress=0,
        ),
        "course_sections": courses.select(
            id="home", course="home", section=0, availability=pl.lit(None, pl.String)
        ),
        "groups": no_rows("id", "courseid"),
        "groups_members": no_rows("id", "groupid", "userid", "timeadded"),
        "groupings_groups": no_rows("id", "groupingid", "groupid"),
    }


def _users(world: World, day: int) -> pl.DataFrame:
    opened = midnight(world.first_day)
    staff = pl.DataFrame({"id": [GUEST, ADMIN, *world.courses["teacher"].unique().sort()]})
    account, deleted_on = pl.col("account"), pl.col("deleted_on")
    deleted = deleted_on.fill_null(NEVER) <= day
    students = world.students.drop_nulls("user").select(
        id="user",
        idnumber=pl.when((account != "blank") & ~deleted).then("student_id"),
        deleted_at=pl.when(deleted).then(moment(deleted_on, SYNC_SECOND)),
    )
    spares = world.students.filter(account == "repeated").select(
        id=pl.col("user") + world.students.height, idnumber="student_id"
    )
    return pl.concat([staff, students, spares], how="diagonal").select(
        "id",
        pl.lit("manual").alias("auth"),
        pl.col("deleted_at").is_not_null().cast(pl.Int8).alias("deleted"),
        pl.lit(0).alias("suspended"),
        pl.format(f"{MARKER}-{{}}", "id").alias("username"),
        private("password"),
        "idnumber",
        private("firstname"),
        private("lastname"),
        email=pl.format(f"{MARKER}-{{}}@example.org", "id"),
        lastip=pl.lit(IP_ADDRESS),
        timecreated=opened,
        timemodified=pl.col("deleted_at").fill_null(opened),
    )


def _courses(world: World, courses: pl.DataFrame) -> pl.DataFrame:
    start = pl.col("start")
    front_page = pl.DataFrame(
        {"id": SITE_COURSE, "category": 0, "fullname": "Simulated University", "shortname": "site"}
        | {"format": "site", "startdate": 0, "enddate": 0, "timecreated": midnight(world.first_day)}
    )
    taught = courses.select(
        id="home",
        category=1,
        fullname=pl.format("Simulated course {}", "course_id"),
        shortname="course_id",
        idnumber="course_id",
        format=pl.lit("topics"),
        startdate=moment(start),
        enddate=pl.when(pl.col("module") == NO_END_DATE)
        .then(0)
        .otherwise(moment(start + LAST_DAY + 1, -60)),
        timecreated=created_at(),
    )
    return pl.concat([front_page, taught], how="diagonal_relaxed").with_columns(
        relativedatesmode=0, visible=1, timemodified="timecreated"
    )


def _contexts(courses: pl.DataFrame, activities: pl.DataFrame) -> pl.DataFrame:
    system = pl.DataFrame(
        {"id": SYSTEM_CONTEXT, "contextlevel": SYSTEM_LEVEL, "instanceid": 0}
        | {"path": "/1", "depth": 1}
    )
    course, cm = pl.col("course"), pl.col("cm")
    of_courses = pl.DataFrame({"course": [SITE_COURSE, *courses["home"]]}).select(
        id=course_context(course),
        contextlevel=COURSE_LEVEL,
        instanceid=course,
        path=pl.format("/1/{}", course_context(course)),
        depth=2,
    )
    of_activities = activities.select(
        id=module_context(cm),
        contextlevel=MODULE_LEVEL,
        instanceid=cm,
        path=pl.format("/1/{}/{}", course_context(course), module_context(cm)),
        depth=3,
    )
    return pl.concat([system, of_courses, of_activities], how="vertical_relaxed")


def _method_id() -> pl.Expr:
    return 2 * pl.col("home") + pl.col("meta").cast(pl.Int64)


def _methods(courses: pl.DataFrame) -> pl.DataFrame:
    manual = courses.with_columns(course="home", meta=False)
    linked = courses.filter(pl.col("home") != pl.col("course")).with_columns(meta=True)
    return pl.concat([manual, linked]).select(
        id=_method_id(),
        enrol=pl.when("meta").then(pl.lit("meta")).otherwise(pl.lit("manual")),
        status=0,
        courseid="course",
        roleid=STUDENT_ROLE,
        customint1=pl.when("meta").then("home"),
        timecreated=created_at(),
        timemodified=created_at(),
    )


def _members(world: World, courses: pl.DataFrame, day: int) -> pl.DataFrame:
    """Teachers and students in each course. Unenrolling leaves no row behind."""
    teachers = courses.select(
        "home",
        id="home",
        user="teacher",
        course="home",
        meta=False,
        roleid=TEACHER_ROLE,
        status=0,
        timecreated=created_at(),
        timemodified=created_at(),
    )
    enrolled_on, suspended_on = pl.col("enrolled_on"), pl.col("suspended_on")
    suspended = suspended_on <= day
    students = world.memberships.filter(enrolled_on <= day, pl.col("unenrolled_on") > day).select(
        *("home", "user", "course", "meta"),
        id="membership",
        roleid=STUDENT_ROLE,
        status=suspended.cast(pl.Int32),
        timecreated=moment(enrolled_on, SYNC_SECOND),
        timemodified=moment(
            pl.when(suspended).then(suspended_on).otherwise(enrolled_on), SYNC_SECOND
        ),
    )
    return pl.concat([teachers, students], how="diagonal_relaxed").with_columns(
        enrolid=_method_id()
    )
