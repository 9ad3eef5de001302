"""All that the models may know of each student in a snapshot."""

from functools import partial

import polars as pl

from stillhere.tasks import engagement
from stillhere.tasks.context import Context
from stillhere.tasks.warehouse import Warehouse, cache
from stillhere.tasks.warehouse.cache import SNAPSHOT

KEY = [*SNAPSHOT, "student_id"]
_QUERIES = ("student_activity", "student_work", "student_record")
_NONE_WITHOUT_WORK = (
    "work_due",
    "work_missed",
    "work_handed_in",
    "work_ahead",
    "work_late",
    "work_carried_over",
)
_STUDENTS_PER_QUERY = 50_000


def student_features(ctx: Context, snapshots: pl.DataFrame) -> pl.DataFrame:
    """The engagement scores of each scored student, with their activity, work and record."""
    students = engagement.score(ctx, snapshots)
    # A student's other courses are among the features, so any course's facts may change them.
    keys = cache.world_keys(ctx.db, snapshots)
    measures = cache.cached(ctx.db, "student_features", keys, partial(_measure, ctx.db, students))
    return students.join(measures, KEY).sort(KEY)


def _measure(db: Warehouse, students: pl.DataFrame, snapshots: pl.DataFrame) -> pl.DataFrame:
    wanted = students.join(snapshots, SNAPSHOT, how="semi").sort(KEY)
    # A class is never split, since its students are compared with each other.
    first_row = pl.col("row").first().over(SNAPSHOT)
    numbered = wanted.with_row_index("row").with_columns(batch=first_row // _STUDENTS_PER_QUERY)
    batches = numbered.partition_by("batch") or [wanted]
    return pl.concat(_measure_classes(db, batch) for batch in batches)


def _measure_classes(db: Warehouse, students: pl.DataFrame) -> pl.DataFrame:
    snapshots = students.select(SNAPSHOT).unique()
    progress = db.query("features/course_progress", snapshots=snapshots)
    measures = students.select(KEY).join(progress, SNAPSHOT)
    for name in _QUERIES:
        found = db.query(
            f"features/{name}", students=students.select(*KEY, "duration", "enrolled_on")
        )
        measures = measures.join(found, KEY, how="left")
    return measures.with_columns(pl.col(_NONE_WITHOUT_WORK).fill_null(0))
