"""What was known of each student in each course, and from when."""

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.core.inputs import among, as_frame
from stillhere.tasks.core.people import Identities
from stillhere.tasks.ingest.ids import hash_ids


def fill(ctx: Context, students: Identities, listings: pl.DataFrame, course_ids: set[str]) -> None:
    """Build these courses' rows again."""
    db = ctx.db
    given = {
        "redone": as_frame(course_ids),
        "rolls": among(students.rolls, course_ids),
        "members": among(students.members, course_ids),
        "listings": listings,
        "paired_accounts": students.paired_accounts,
    }
    for step in ["lms_changes", "suspensions", "account_dates", "statements"]:
        given[step] = db.query(f"core/enrolments/{step}", **given)
    lag = ctx.settings.results_lag_days
    versions = db.query("core/enrolments/from_registrar", results_lag_days=lag, **given)
    if not given["members"]["has_registrar"].all():
        staff = hash_ids(ctx.settings, pl.Series(ctx.settings.matching.staff, dtype=pl.String))
        from_lms = db.query("core/enrolments/from_lms", **given)
        from_lms = from_lms.remove(pl.col("student_id").is_in(staff.to_list()))
        versions = pl.concat([versions, from_lms], how="diagonal")
    db.execute("core/enrolments/enrolments", versions=versions, **given)
