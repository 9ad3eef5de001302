"""What was known of each student in each course, and from when."""

import polars as pl

from stillhere.tasks.context import Context
from stillhere.tasks.core.inputs import among, as_frame
from stillhere.tasks.core.people import Identities
from stillhere.tasks.ingest.ids import hash_ids


def fill(ctx: Context, students: Identities, listings: pl.DataFrame, course_ids: set[str]) -> None:
    """Build these courses' rows again."""
    db, settings, redone = ctx.db, ctx.settings, as_frame(course_ids)
    rolls, members = among(students.rolls, course_ids), among(students.members, course_ids)
    lms_changes = db.query(
        "core/enrolments/lms_changes", members=members, timezone=settings.timezone
    )
    statements = db.query("core/enrolments/statements", rolls=rolls, listings=listings)
    parts = []
    if len(statements):
        account_dates = db.query(
            "core/enrolments/account_dates",
            redone=redone,
            rolls=rolls,
            members=members,
            paired_accounts=students.paired_accounts,
        )
        from_registrar = db.query(
            "core/enrolments/from_registrar",
            statements=statements,
            suspensions=db.query("core/enrolments/suspensions", lms_changes=lms_changes),
            lms_changes=lms_changes,
            account_dates=account_dates,
            members=members,
            results_lag_days=settings.results_lag_days,
        )
        parts.append(
            db.query("core/enrolments/unenrolled", versions=from_registrar, lms_changes=lms_changes)
        )
    if not parts or not members["has_registrar"].all():
        staff = hash_ids(settings, pl.Series(settings.matching.staff, dtype=pl.String))
        from_lms = db.query("core/enrolments/from_lms", members=members, lms_changes=lms_changes)
        parts.append(from_lms.remove(pl.col("student_id").is_in(staff.to_list())))
    versions = pl.concat(parts, how="diagonal")
    db.execute("core/enrolments/enrolments", redone=redone, versions=versions, listings=listings)
