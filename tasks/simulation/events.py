"""The kinds of event that the simulated site logs, and their rows in Moodle's log table."""

import polars as pl

from stillhere.tasks.simulation.roster import SITE_COURSE

SYSTEM_LEVEL, COURSE_LEVEL, MODULE_LEVEL = 10, 50, 70
SYSTEM_CONTEXT = 1
IP_ADDRESS = "192.0.2.1"  # Reserved for documentation by RFC 5737.

# Our name: component, Moodle's name, objecttable, crud, edulevel (1 teaching, 2 taking part).
KINDS = {
    "home": ("core", "course_viewed", None, "r", 2),
    "quiz": ("mod_quiz", "course_module_viewed", "quiz", "r", 2),
    "assign": ("mod_assign", "course_module_viewed", "assign", "r", 2),
    "forum": ("mod_forum", "course_module_viewed", "forum", "r", 2),
    "resource": ("mod_resource", "course_module_viewed", "resource", "r", 2),
    "page": ("mod_page", "course_module_viewed", "page", "r", 2),
    "quiz_submitted": ("mod_quiz", "attempt_submitted", "quiz_attempts", "u", 2),
    "assign_submitted": ("mod_assign", "assessable_submitted", "assign_submission", "u", 2),
    "marked": ("mod_assign", "submission_graded", "assign_grades", "u", 1),
    "extended": ("mod_assign", "extension_granted", "assign", "u", 1),
    "overridden": ("mod_assign", "user_override_created", "assign_overrides", "c", 1),
    "graded": ("core", "user_graded", "grade_grades", "u", 1),
    "completed": ("core", "course_module_completion_updated", "course_modules_completion", "u", 2),
    "notified": ("core", "notification_sent", "notifications", "c", 0),
    "polled": ("core", "webservice_function_called", None, "r", 0),
    "surveyed": ("mod_feedback", "response_submitted", "feedback_completed", "c", 2),
    "edited": ("core", "course_section_updated", "course_sections", "u", 1),
    "created": ("core", "course_created", "course", "c", 1),
    "reset": ("core", "course_reset_ended", None, "u", 0),
    "restored": ("core", "course_restored", "course", "c", 1),
    "deleted": ("core", "course_deleted", "course", "d", 1),
    "enrolled": ("core", "user_enrolment_created", "user_enrolments", "c", 0),
    "suspended": ("core", "user_enrolment_updated", "user_enrolments", "u", 0),
    "unenrolled": ("core", "user_enrolment_deleted", "user_enrolments", "d", 0),
    "role_given": ("core", "role_assigned", "role", "c", 0),
    "role_taken": ("core", "role_unassigned", "role", "d", 0),
    "logged_in": ("core", "user_loggedin", "user", "r", 0),
    "login_failed": ("core", "user_login_failed", None, "r", 0),
    "mail_failed": ("core", "email_failed", None, "c", 0),
}
KIND = pl.Enum(list(KINDS))
ORIGIN = pl.Enum(["web", "ws", "cli", "restore"])

# `enrolment` is set on the events that count as that enrolment's clicks, and on no others.
_IDS = ("user", "course", "cm", "object", "related", "real", "enrolment")
_COLUMNS = pl.Schema(
    [("kind", KIND), ("origin", ORIGIN), ("at", pl.Int64()), ("anonymous", pl.Int8())]
    + [(name, pl.Int32()) for name in _IDS]
)
_DEFAULTS = {"origin": pl.lit("web"), "anonymous": pl.lit(0)}

_DESCRIPTIONS = pl.DataFrame(
    [
        (rf"\{component}\event\{name}", component, *name.rsplit("_", 1)[::-1], *rest)
        for component, name, *rest in KINDS.values()
    ],
    schema=["eventname", "component", "action", "target", "objecttable", "crud", "edulevel"],
    orient="row",
)


def events(rows: pl.DataFrame, kind: str | pl.Expr, **columns: pl.Expr | int) -> pl.DataFrame:
    """One event per row. `user` and `course` come from the rows unless they are given."""
    given = (
        _DEFAULTS
        | {"user": pl.col("user"), "course": pl.col("course")}
        | {"kind": pl.lit(kind) if isinstance(kind, str) else kind}
        | {name: pl.lit(v) if isinstance(v, int) else v for name, v in columns.items()}
    )
    return rows.with_columns(
        given.get(name, pl.lit(None)).cast(dtype).alias(name) for name, dtype in _COLUMNS.items()
    ).select(_COLUMNS.names())


def course_context(course: pl.Expr) -> pl.Expr:
    """The id of a course's row in Moodle's context table."""
    return 2 * course


def module_context(cm: pl.Expr) -> pl.Expr:
    """The id of an activity's row in Moodle's context table."""
    return 2 * cm + 1


def log_table(log: pl.DataFrame) -> pl.DataFrame:
    """Numbered events as rows of logstore_standard_log."""
    cm, course = pl.col("cm"), pl.col("course")
    in_module, in_course = pl.when(cm.is_not_null()), course >= SITE_COURSE
    return log.hstack(_DESCRIPTIONS[log["kind"].to_physical()]).select(
        *("id", "eventname", "component", "action", "target", "objecttable"),
        pl.col("object").alias("objectid"),
        *("crud", "edulevel"),
        contextid=in_module.then(module_context(cm))
        .when(in_course)
        .then(course_context(course))
        .otherwise(SYSTEM_CONTEXT),
        contextlevel=in_module.then(MODULE_LEVEL)
        .when(in_course)
        .then(COURSE_LEVEL)
        .otherwise(SYSTEM_LEVEL),
        contextinstanceid=pl.coalesce(cm, course, 0),
        userid="user",
        courseid="course",
        relateduserid="related",
        anonymous="anonymous",
        other=pl.lit("null"),
        timecreated="at",
        origin=pl.col("origin").cast(pl.String),
        ip=pl.when(pl.col("origin") != "cli").then(pl.lit(IP_ADDRESS)),
        realuserid="real",
    )
