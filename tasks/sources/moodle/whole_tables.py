"""Handing Moodle's tables to the test of completeness, each row with its course and account."""

from typing import TYPE_CHECKING

import polars as pl

from stillhere.tasks.sources.moodle.site import Site
from stillhere.tasks.sources.moodle.tables import NAMES, Copies

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

# A row with no course of its own has that of the row that one of these columns refers to.
PARENTS = {
    "enrolid": "enrol",
    "contextid": "context",
    "assignment": "assign",
    "assignid": "assign",
    "quiz": "quiz",
    "itemid": "grade_items",
    "groupid": "groups",
}
COURSE_LEVEL = 50
# Moodle purges these by age, and a database hands over only the new rows of the first.
NOT_WHOLE = ("grade_grades_history", "grade_items_history")
# These lose rows only when someone is unenrolled.
OF_PEOPLE = ("user_enrolments", "role_assignments")


def hand_over(intake: "Intake", site: Site, copies: Copies, last_read: int | None) -> None:
    """Hand over the tables that this read has copied, and as empty those that are not there."""
    deletions = intake.db.query(
        "sources/moodle/log/deletions", source=intake.name, last_read=last_read
    )
    tables = {
        name: intake.db.connection.table(f"moodle_{name}").pl()
        for name in NAMES
        if name not in NOT_WHOLE and (name in copies.filled or not site.has(name))
    }
    for name, rows in tables.items():
        owned = _owned(name, rows)
        column = next((column for column in PARENTS if column in rows.columns), None)
        if column and site.has(name) and "lms_course_id" not in owned.columns:
            parent = PARENTS[column]
            if parent not in tables:
                continue
            courses = _owned(parent, tables[parent]).select("id", "lms_course_id")
            owned = owned.join(courses, left_on=column, right_on="id", how="left")
            # A row whose parent is missing is lost with it, unless that may be in quarantine.
            if not copies.bad_rows[parent]:
                owned = owned.drop_nulls("lms_course_id")
        quarantined = owned.clear(copies.bad_rows[name])
        intake.whole_table(site.prefix + name, owned.vstack(quarantined), _of(name, deletions))


def _of(name: str, deletions: pl.DataFrame) -> pl.DataFrame:
    """The deletions that can take rows from a table. Deleting an account keeps its row in user."""
    if name == "user":
        return deletions.clear()
    return deletions.filter("unenrols") if name in OF_PEOPLE else deletions


def _owned(name: str, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows, with any course and account of their own under the staged tables' names."""
    if name == "context":
        return rows.filter(contextlevel=COURSE_LEVEL).rename({"instanceid": "lms_course_id"})
    if name == "user":
        return rows.select("id")
    if name == "course":
        return rows.with_columns(lms_course_id="id")
    names = {"course": "lms_course_id", "courseid": "lms_course_id", "userid": "lms_user_id"}
    return rows.rename(names, strict=False)
