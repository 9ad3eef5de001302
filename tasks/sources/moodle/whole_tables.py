"""Handing Moodle's tables to the test of completeness, each row with its course and account."""

from typing import TYPE_CHECKING

import polars as pl

from stillhere import sql
from stillhere.tasks.ingest.whole_tables import WholeTable
from stillhere.tasks.sources.moodle.site import Site
from stillhere.tasks.sources.moodle.tables import NAMES, Copies

if TYPE_CHECKING:
    from stillhere.tasks.ingest.intake import Intake

# The table from which each of these takes its course, in sql/sources/moodle/copies/counts.sql.
PARENTS = {
    "assign_grades": "assign",
    "assign_overrides": "assign",
    "assign_submission": "assign",
    "assign_user_flags": "assign",
    "grade_grades": "grade_items",
    "groupings_groups": "groups",
    "groups_members": "groups",
    "quiz_attempts": "quiz",
    "quiz_grades": "quiz",
    "quiz_overrides": "quiz",
    "role_assignments": "context",
    "user_enrolments": "enrol",
}
# Moodle purges these by age, and a database hands over only the new rows of the first.
NOT_WHOLE = ("grade_grades_history", "grade_items_history")
# These lose rows only when someone is unenrolled.
OF_PEOPLE = ("user_enrolments", "role_assignments")


def hand_over(intake: "Intake", site: Site, copies: Copies, last_read: int | None) -> None:
    """Hand over the tables that this read has copied, and as empty those that are not there."""
    db = intake.db
    deletions = db.query("sources/moodle/log/deletions", source=intake.source, last_read=last_read)
    unsound = [name for name, rows in copies.bad_rows.items() if rows]
    query = "sources/moodle/copies/counts"
    counts = db.query(
        query, source=intake.source, unsound=unsound, **sql.pick(query, copies.tables)
    )
    known = [name for name in NAMES if name in copies.filled or not site.has(name)]
    for name in known:
        if name in NOT_WHOLE or (site.has(name) and PARENTS.get(name, name) not in known):
            continue
        rows = counts.filter(name=name).drop("name")
        if name in unsound:
            quarantined = pl.DataFrame({"by_account": True, "rows": copies.bad_rows[name]})
            rows = pl.concat([rows, quarantined], how="diagonal")
            rows = rows.group_by(pl.exclude("rows")).sum()
        owners = _of(name, deletions).drop("unenrols")
        intake.whole_tables[site.prefix + name] = WholeTable(rows, owners)


def _of(name: str, deletions: pl.DataFrame) -> pl.DataFrame:
    """The deletions that can take rows from a table. Deleting an account keeps its row in user."""
    if name == "user":
        return deletions.clear()
    return deletions.filter("unenrols") if name in OF_PEOPLE else deletions
