"""Publishing the facts that the scores rest on: courses, enrolments, activity and work."""

from datetime import date

from stillhere import sql
from stillhere.tasks.base.seeds import seed_for
from stillhere.tasks.context import Context
from stillhere.tasks.core.build import input_digests
from stillhere.tasks.core.inputs import Digests, as_frame
from stillhere.tasks.warehouse.dependencies import PUBLISHED_FACTS
from stillhere.tasks.warehouse.state import recall, remember

# Each table, with the column by which it grows from night to night.
_DATED = {
    "daily_activity": "date",
    "enrolment_history": "as_of",
    "deadlines": "as_of",
    "student_work": "as_of",
}


def refresh(ctx: Context, as_of: date) -> None:
    """Bring the published facts up to the latest date run, for the courses where they differ."""
    db = ctx.db
    horizon = max(as_of, date.fromisoformat(recall(db, "horizon", str(as_of))))
    old, new = recall(db, "facts", {}), _digests(ctx, horizon)
    listed = db.query("facts/courses", horizon=horizon)["course_id"]
    redone = [name for name in listed if name not in new or new[name] != old.get(name)]
    db.execute("facts/students", horizon=horizon, redone=as_frame(redone))
    for table, day in _DATED.items():
        db.execute(f"facts/{table}")
        db.connection.execute(sql.read("facts/replace_days").format(table=table, day=day))
    remember(db, "facts", new)
    remember(db, "horizon", str(horizon))


def _digests(ctx: Context, horizon: date) -> Digests:
    """Of all that each course's published rows are made from.

    fact_digests has only what a score depends on, so the core tables' own inputs are added.
    """
    inputs, method = input_digests(ctx.db), PUBLISHED_FACTS.digest(ctx.settings)
    return {
        course_id: seed_for(method, known, [digests.get(course_id) for digests in inputs])
        for course_id, known in ctx.db.query("facts/inputs", horizon=horizon).rows()
        if inputs
    }
