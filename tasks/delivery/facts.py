"""Publishing the facts that the scores rest on: courses, enrolments, activity and work."""

from datetime import date

import polars as pl

from stillhere import sql
from stillhere.tasks.context import Context
from stillhere.tasks.warehouse.results import PUBLISHED_FACTS
from stillhere.tasks.warehouse.state import recall, remember


def refresh(ctx: Context, as_of: date) -> None:
    """Bring the published facts up to the latest date run. On most nights one day differs."""
    db = ctx.db
    horizon = max(as_of, date.fromisoformat(recall(db, "horizon", str(as_of))))
    enrolments = db.query("facts/courses", horizon=horizon)
    students = enrolments.remove("is_staff")
    db.execute("facts/student_ids", students=students)
    titled = db.query("facts/titled")
    digests = db.query("facts/digests", enrolled=enrolments, titled=titled, horizon=horizon)
    for table, result in PUBLISHED_FACTS.items():
        ledger = ctx.ledger(result)
        if ledger.is_empty():
            db.connection.execute(f"DELETE FROM published.{table}")
        days = ledger.renew(digests.select("day", inputs=pl.col(table)).drop_nulls())
        if not days.is_empty():
            given = {"days": days, "students": students, "titled": titled}
            db.execute(f"facts/{table}", **sql.pick(f"facts/{table}", given))
    remember(db, "horizon", str(horizon))
