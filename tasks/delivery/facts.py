"""Publishing the facts that the scores rest on: courses, enrolments, activity and work."""

from datetime import date

from stillhere import sql
from stillhere.tasks.context import Context
from stillhere.tasks.warehouse.state import recall, remember

# Each table, with the column by which it grows from night to night.
_DATED = {
    "daily_activity": "date",
    "enrolment_history": "as_of",
    "deadlines": "as_of",
    "student_work": "as_of",
}


def refresh(ctx: Context, as_of: date) -> None:
    """Bring the published facts up to the latest date that has been run."""
    db = ctx.db
    horizon = max(as_of, date.fromisoformat(recall(db, "horizon", str(as_of))))
    db.execute("facts/courses", horizon=horizon)
    db.execute("facts/students", horizon=horizon)
    for table, day in _DATED.items():
        db.execute(f"facts/{table}")
        db.connection.execute(sql.read("facts/replace_days").format(table=table, day=day))
    remember(db, "horizon", str(horizon))
